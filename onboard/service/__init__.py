"""What the daemon needs in order to be left running: its clock, memory, log and checks."""
