"""Where the targets will be, and how sure that is."""
