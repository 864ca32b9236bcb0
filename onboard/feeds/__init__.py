"""Serial ports, sockets and log files, to timed lines."""
