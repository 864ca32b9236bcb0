"""The way to a terminal: the company's track, speed limits, lanes and berths."""
