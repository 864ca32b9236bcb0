"""Settings for the broker and the recorder."""

from onboard.config.table import Table


class Mqtt(Table):
    url: str | None = None
    prefix: str = "ferrypilot"


class Recorder(Table):
    enabled: bool = True
