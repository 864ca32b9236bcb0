"""Plans, and sailing them."""
