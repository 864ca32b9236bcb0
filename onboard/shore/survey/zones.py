"""How ferries come and go at a terminal: the zone in which they manoeuvre, and the slip."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from onboard.geo import Array, bearing_deg, norm, signed_deg
from onboard.picture.geometry.cpa import closest_on_run
from onboard.shore.survey.calls import Passage

ON_PASSAGE_SHARE = 0.6  # of a passage's top speed
ON_PASSAGE_DEG = 45.0  # from straight towards or away from the terminal
LONGEST_ZONE_SHARE = 0.3  # of the shortest leg, so that some of every leg is advised
# Farther out she may still be gathering way, but she is on passage and is to be advised.
WIDEST_ZONE_M, WIDEST_ZONE_LENGTHS = 250.0, 4.5
LEAST_FIXES = 4
SELDOM = 0.9  # the share of speeds that lie below one that is seldom exceeded
SLIP_AGREEMENT = 0.85  # the length of the mean of unit vectors: about 30° of scatter
SLIP_DEG = 40.0


class Zone(NamedTuple):
    radius_m: float
    speed_mps: float | None
    slip_deg: float | None


class Visit(NamedTuple):
    """The half of a passage next to a terminal, as if sailed away from the terminal."""

    time_s: Array
    offset_m: Array  # from the terminal

    @property
    def speed_mps(self) -> Array:
        return norm(np.diff(self.offset_m, axis=0)) / np.diff(self.time_s)

    def speed_at(self, range_m: float) -> float:
        """Her speed as she passed a range, from the square law of steady acceleration."""
        middle_m = np.maximum.accumulate(norm(self.offset_m[:-1] + self.offset_m[1:]) / 2)
        return float(np.sqrt(np.interp(range_m, middle_m, self.speed_mps**2)))


def visits(passages: Sequence[Passage], place_m: Array, *, leaving: bool) -> list[Visit]:
    order = 1 if leaving else -1
    return [Visit(order * p.time_s[::order], p.place_m[::order] - place_m) for p in passages]


def _settled_m(visit: Visit) -> float:
    """The range at which she is first making a good speed away from the terminal."""
    step_m, middle_m = (
        np.diff(visit.offset_m, axis=0),
        (visit.offset_m[:-1] + visit.offset_m[1:]) / 2,
    )
    away = np.abs(signed_deg(bearing_deg(step_m) - bearing_deg(middle_m))) <= ON_PASSAGE_DEG
    settled = away & (visit.speed_mps >= ON_PASSAGE_SHARE * visit.speed_mps.max())
    return float(norm(visit.offset_m[settled.argmax()]))


def _side_deg(seen: Sequence[Visit], length_m: float) -> float | None:
    """The bearing from the berth of a ferry just clear of it, if that is always much the same."""
    sides = []
    for visit in seen:
        range_m = norm(visit.offset_m)
        near = np.flatnonzero((range_m >= max(length_m, 25.0)) & (range_m <= 100 + length_m))
        sides += [visit.offset_m[fix] / range_m[fix] for fix in near[:1]]
    if len(sides) < LEAST_FIXES or norm(np.mean(sides, axis=0)) < SLIP_AGREEMENT:
        return None
    return float(bearing_deg(np.mean(sides, axis=0)))


def passing_speed_mps(passages: Sequence[Passage], place_m: Array, radius_m: float) -> float:
    """A speed seldom exceeded by ferries that only pass through a zone; 0 if too few do."""
    speeds_mps: list[float] = []
    for visit in visits(passages, place_m, leaving=True):
        within = closest_on_run(visit.offset_m[:-1], visit.offset_m[1:]) < radius_m
        speeds_mps += visit.speed_mps[within].tolist()
    return float(np.quantile(speeds_mps, SELDOM)) if len(speeds_mps) >= LEAST_FIXES else 0.0


def find_zone(
    leaving: Sequence[Visit], arriving: Sequence[Visit], length_m: float, arrival_radius_m: float
) -> Zone:
    both = [*leaving, *arriving]
    if not both:
        return Zone(arrival_radius_m + 2 * length_m, None, None)
    shortest_m = np.quantile([norm(visit.offset_m[-1]) for visit in both], 0.1)
    settled_m = max(
        np.quantile([_settled_m(visit) for visit in way], 0.75)
        for way in (leaving, arriving)
        if way
    )
    radius_m = max(settled_m + length_m, arrival_radius_m + 2 * length_m)
    widest_m = max(WIDEST_ZONE_M, WIDEST_ZONE_LENGTHS * length_m)
    radius_m = float(
        max(min(radius_m, widest_m, LONGEST_ZONE_SHARE * shortest_m), arrival_radius_m)
    )
    speed_mps = float(np.quantile([visit.speed_at(radius_m) for visit in both], SELDOM))
    out_deg, in_deg = _side_deg(leaving, length_m), _side_deg(arriving, length_m)
    # Alongside a quay she comes from one side and goes on to the other.
    slip = (
        out_deg is not None and in_deg is not None and abs(signed_deg(out_deg - in_deg)) < SLIP_DEG
    )
    return Zone(radius_m, speed_mps, out_deg if slip else None)
