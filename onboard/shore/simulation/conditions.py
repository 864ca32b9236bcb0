"""What the ferry meets, and the adviser is not told."""

from typing import Literal

import numpy as np
from pydantic import Field

from onboard.config.table import Table


class Conditions(Table):
    current_kn: float = Field(0.0, ge=0, le=12)  # where it is strongest
    current_set_deg: float | None = Field(None, ge=0, le=360)  # absent: across the direct line
    bank_current: float = Field(1.0, ge=-1, le=1)  # the share of it that runs at either end
    stream_at: float = Field(0.5, ge=0.1, le=0.9)  # how far across it is strongest
    hull: Literal["ideal", "rudder"] = "ideal"
    turn_factor: float = Field(1.0, ge=0.2, le=3)  # her true turn rate over the setting
    acceleration_factor: float = Field(1.0, ge=0.2, le=3)
    yaw_lengths: float = Field(0.35, ge=0.05, le=2)  # how far she runs while a swing builds
    pivot_lengths: float = Field(0.28, ge=0.05, le=0.6)  # her pivot point, forward of amidships
    helm: Literal["robot", "human"] = "robot"
    helm_delay_s: float | None = Field(None, ge=0, le=60)  # absent: as the adviser expects
    class_a_every_s: int = Field(10, ge=1, le=600)
    class_b_every_s: int = Field(30, ge=1, le=600)
    ais_loss: float = Field(0.05, ge=0, le=1)
    ais_delay_s: float = Field(0.0, ge=0, le=25)  # the mean; some reports take twice as long
    speed_log: bool = False
    rate_of_turn: bool = False
    noise: float = Field(1.0, ge=0, le=20)  # times the usual errors of the sensors

    def made_real(self, seed: int, service_speed_kn: float) -> Conditions:
        """A ship, helmsman and river drawn by the seed. What is already stated stands."""
        rng = np.random.default_rng([seed, *b"real"])
        drawn = {
            "hull": "rudder",
            "turn_factor": rng.uniform(0.72, 1.2),
            "acceleration_factor": rng.uniform(0.72, 1.2),
            "yaw_lengths": rng.uniform(0.15, 0.5),
            "pivot_lengths": rng.uniform(0.17, 0.38),
            "helm": "human",
            "current_kn": min(rng.uniform(0.05, 0.38) * service_speed_kn, 3.2),
            "bank_current": rng.uniform(0, 0.45),
            "stream_at": rng.uniform(0.35, 0.65),
            "ais_delay_s": rng.uniform(0, 3),
            "speed_log": rng.random() < 0.4,
            "rate_of_turn": rng.random() < 0.4,
        }
        drawn = {key: round(v, 3) if isinstance(v, float) else v for key, v in drawn.items()}
        return Conditions.model_validate(drawn | self.model_dump(exclude_unset=True))
