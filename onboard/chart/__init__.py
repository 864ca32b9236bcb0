"""Where the ship may go."""
