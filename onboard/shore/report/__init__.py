"""What an engineer takes away from a replay: an HTML report, and encounters as CSV."""
