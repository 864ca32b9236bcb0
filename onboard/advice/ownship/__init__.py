"""Own ship as she is learned: her handling, her helm and the current."""
