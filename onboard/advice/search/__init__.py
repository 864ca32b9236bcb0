"""Costing plans, and choosing one."""
