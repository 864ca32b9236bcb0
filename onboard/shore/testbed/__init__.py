"""A test bed mined from real traffic, by clustering collision risk situations."""
