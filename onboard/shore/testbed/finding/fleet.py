"""The vessels' particulars, with what has to be assumed where the history is silent."""

from typing import Any

import numpy as np

from onboard.config import Settings
from onboard.config.vessel import Ship
from onboard.geo import KNOT_MPS, Array
from onboard.shore.evaluation.hulls import CLEARANCE_M
from onboard.shore.history import Vessel
from onboard.shore.simulation.scenario import Target
from onboard.shore.testbed.features import ship_type

ASSUMED_LENGTH_M = 30.0
TURNING_RADIUS_LENGTHS = 1.5
_TAKEN_FROM_SETTINGS = {
    "length_m",
    "beam_m",
    "turn_rate_deg_s",
    "acceleration_mps2",
    "helm_delay_s",
}


def _usual_beam_m(length_m: Array) -> Array:
    return np.round(length_m ** (2 / 3))


def _static(vessel: Vessel, length_m: float, beam_m: float) -> dict[str, Any]:
    name = "".join(filter(str.isprintable, vessel.name or ""))[:40].strip() or f"MMSI {vessel.mmsi}"
    code = vessel.ship_type if vessel.ship_type in range(100) else 0
    return {"name": name, "length_m": length_m, "beam_m": beam_m, "ship_type": code}


class Fleet:
    """The size and handling in `settings`, where given, stand in for those of every own ship."""

    def __init__(self, vessels: dict[int, Vessel], settings: Settings) -> None:
        self.planner = settings.planner
        self._given = settings.ship.model_dump(include=_TAKEN_FROM_SETTINGS, exclude_unset=True)
        self._mmsi = np.array(sorted(vessels))
        listed = [vessels[mmsi] for mmsi in sorted(vessels)]
        self.ship_type = np.array([ship_type(vessel.ship_type) for vessel in listed])
        self.length_m = np.array([vessel.length_m for vessel in listed], float)  # NaN if unknown
        beam_m = np.array([vessel.beam_m for vessel in listed], float)
        length_m = np.nan_to_num(self.length_m, nan=ASSUMED_LENGTH_M).clip(min=3)
        beam_m = np.where(np.isnan(beam_m), _usual_beam_m(length_m), beam_m).clip(1, 100)
        self._hull_m = np.column_stack([length_m, beam_m])
        self._own_hull_m = self._hull_m.copy()
        if length := self._given.get("length_m"):
            self._own_hull_m[:] = length, _usual_beam_m(length)
        if beam := self._given.get("beam_m"):
            self._own_hull_m[:, 1] = beam
        self._static = {
            vessel.mmsi: _static(vessel, *hull_m)
            for vessel, hull_m in zip(listed, self._hull_m.tolist(), strict=True)
        }

    def rows(self, mmsi: Array | int) -> Array:
        return np.asarray(np.searchsorted(self._mmsi, mmsi))

    def notes(self) -> list[str]:
        lacks = {
            f"length, and are taken as {ASSUMED_LENGTH_M:.0f} m": np.isnan(self.length_m).sum(),
            "ship type, and count as unknown": (self.ship_type == ship_type(None)).sum(),
        }
        total = len(self._mmsi)
        return [
            f"{count:,} of {total:,} vessels have no {it}" for it, count in lacks.items() if count
        ]

    def label(self, mmsi: int) -> str:
        return self._static[mmsi]["name"]

    def room_m(self, own_mmsi: Array | int, target_mmsi: Array) -> Array:
        """The range that is outside the domain, and clear of her hull whichever way she lies."""
        own_m, hers_m = (
            self._own_hull_m[self.rows(own_mmsi), 0],
            self._hull_m[self.rows(target_mmsi), 0],
        )
        return np.maximum(self.planner.domain_lengths * own_m, (own_m + hers_m) / 2 + CLEARANCE_M)

    def target(self, mmsi: int, track: Array) -> Target:
        return Target(mmsi, track, **self._static[mmsi])

    def own_ship(self, mmsi: int, speed_mps: float) -> Ship:
        """AIS tells nothing of handling, so it goes by her length."""
        length_m, beam_m = self._own_hull_m[self.rows(mmsi)].tolist()
        turn_deg_s = np.degrees(speed_mps / (TURNING_RADIUS_LENGTHS * length_m))
        assumed = {
            "length_m": length_m,
            "beam_m": beam_m,
            "turn_rate_deg_s": round(min(max(turn_deg_s, 0.5), 3.0), 2),
            "acceleration_mps2": round(min(4 / length_m, 0.2), 3),
        }
        speed_kn = round(min(max(speed_mps / KNOT_MPS, 0.5), 60), 2)
        return Ship(mmsi=mmsi, service_speed_kn=speed_kn, **assumed | self._given)
