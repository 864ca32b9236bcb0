"""Settings for the bridge display."""

from onboard.config.table import Table


class Display(Table):
    listen: str = "127.0.0.1:8080"
