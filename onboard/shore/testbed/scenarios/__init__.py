"""Turning a situation into a scenario that the adviser can sail."""
