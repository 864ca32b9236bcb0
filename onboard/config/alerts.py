"""Settings for the alerts."""

from pydantic import Field

from onboard.config.table import Table


class Alerts(Table):
    cpa_nm: float | None = Field(None, gt=0, le=12)
    tcpa_min: float = Field(6.0, gt=0, le=60)
