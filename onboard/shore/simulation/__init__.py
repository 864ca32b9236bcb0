"""Scenarios, and sailing them in closed loop through the engine."""
