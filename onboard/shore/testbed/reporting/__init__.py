"""Showing a test bed and its runs, as a page and on the terminal."""
