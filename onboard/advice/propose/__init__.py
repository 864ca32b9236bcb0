"""Plans for the look-ahead to try."""
