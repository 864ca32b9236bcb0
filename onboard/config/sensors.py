"""Settings for the inputs and the tracker."""

from pydantic import Field

from onboard.config.table import Table


class Input(Table):
    url: str


class Tracking(Table):
    max_targets: int = Field(3000, ge=1, le=20_000)
