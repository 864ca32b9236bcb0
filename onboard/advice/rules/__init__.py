"""The steering rules, a file for each."""
