"""Scoring of voyages, one at a time and over a suite."""
