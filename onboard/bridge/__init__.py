"""The handover and alert state machines."""
