"""The chosen plan in the navigator's words."""
