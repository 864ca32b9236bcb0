"""Sorting situations into clusters, naming them, and choosing one to stand for each."""
