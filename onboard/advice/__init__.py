"""Crossing pattern, policy, look-ahead and helm orders."""
