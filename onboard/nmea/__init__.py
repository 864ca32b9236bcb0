"""Lines to checked reports, in SI units."""
