"""Settings for the ship and the adviser."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from onboard.config.table import RelativePath, Table
from onboard.geo import KNOT_MPS
from onboard.motion import Handling

_ANY_CASE = BeforeValidator(lambda text: str(text).lower())
PAPER_LENGTH_M = 79.0
PAPER_BEAM_M = 14.0


class Ship(Table):
    mmsi: int | None = Field(None, gt=0, le=999_999_999)
    length_m: float | None = Field(None, ge=3, le=500)  # absent: from AIS, else the paper's
    beam_m: float | None = Field(None, ge=1, le=100)
    gps_to_bow_m: float | None = Field(None, ge=0, le=500)  # absent: from AIS, else amidships
    gps_to_port_m: float | None = Field(None, ge=0, le=100)
    service_speed_kn: float = Field(5.8, ge=0.5, le=60)
    turn_rate_deg_s: float = Field(2.0, ge=0.05, le=30)
    acceleration_mps2: float = Field(0.05, ge=0.002, le=3)
    helm_delay_s: float = Field(5.0, ge=0, le=60)
    double_ended: bool | None = None  # absent: judged from how she is seen to run

    @property
    def handling(self) -> Handling:
        return Handling(
            self.service_speed_kn * KNOT_MPS,
            self.turn_rate_deg_s,
            self.acceleration_mps2,
            self.helm_delay_s,
        )


class Planner(Table):
    rules: Annotated[Literal["colreg", "inland"], _ANY_CASE] = "colreg"
    visibility: Annotated[Literal["good", "restricted"], _ANY_CASE] = "good"
    domain_lengths: float = Field(1.5, gt=0, le=100)
    policy_radius_domains: float = Field(2.0, ge=1, le=10)
    economy_weight: float = Field(0.7, ge=0, le=1)
    speed_advice: bool = True
    # These three are for measuring what each part adds.
    policy: bool = True
    look_ahead: bool = True
    pattern: bool = True
    tuning: dict[str, float] = Field(default_factory=dict)  # see advice/tuning.py

    @model_validator(mode="after")
    def _something_plans(self) -> Self:
        if not (self.policy or self.look_ahead):
            raise ValueError("policy and look_ahead cannot both be false")
        return self

    def domain_m(self, length_m: float) -> float:
        """The distance to keep between hull centres, for own ship of that length."""
        return self.domain_lengths * length_m


class Models(Table):
    """Folders of trained models to use in place of the shipped ones."""

    policy: RelativePath | None = None
    pattern: RelativePath | None = None
