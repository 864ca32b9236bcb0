"""Own ship, targets, closest approaches and grades."""
