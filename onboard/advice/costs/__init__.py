"""The look-ahead's costs, a file for each kind."""
