"""Settings for the alerts."""

from pydantic import Field

from onboard.config.table import Table


class Alerts(Table):
    cpa_nm: float | None = Field(None, gt=0, le=12)  # absent: each target's domain
    tcpa_min: float = Field(6.0, gt=0, le=60)
    alarm_s: float = Field(60.0, ge=10, le=600)
    escalate_s: float = Field(60.0, ge=10, le=300)  # MSC.302(87) allows five minutes at most
