"""What the ferry's GPS, compass, log and transponder send, with their errors and losses."""

import math
from collections import defaultdict

import numpy as np

from onboard.geo import KNOT_MPS, Array, bearing_deg, norm
from onboard.nmea import encode
from onboard.shore.simulation.ferry import Ferry
from onboard.shore.simulation.model import Scenario, Target, position_at, velocity_at

# Standard deviations: metres east and north, degrees of course, metres a second.
GPS_ERRORS = np.array([1.5, 1.5, 0.5])
AIS_ERRORS = np.array([3.0, 3.0, 1.0, 0.1 * KNOT_MPS])
LOG_ERROR_MPS, TURN_ERROR_DEG_S = 0.05, 0.03
OWN_REPORT_EVERY_S = 5
STATIC_EVERY_S = 60
BLOCK_S = 600  # the random errors and the targets' reports are worked out this far at a time


class Equipment:
    """Ask for each second in turn. The errors depend on the seed alone, not on how she steers."""

    def __init__(self, scenario: Scenario, start_s: int) -> None:
        self._scenario, self._start_s = scenario, start_s
        self._rng = np.random.default_rng(scenario.seed)
        self._other_rng = np.random.default_rng([scenario.seed, *b"log"])
        self._gps_errors: list[list[float]] = []
        self._draws: list[tuple[Array, Array, Array]] = []  # when made, errors, and when heard
        self._targets: tuple[Target, ...] | None = None
        self._reports: dict[int, list[tuple[Target, list[float]]]] = {}

    def sentences(self, ferry: Ferry) -> list[str]:
        if not self._gps_errors:
            self._draw_block(ferry.second)
        if ferry.targets is not self._targets:
            self._work_out_reports(ferry.targets)
        lines = self._own(ferry)
        for target, report in self._reports.get(ferry.second, ()):
            lines += self._from_target(target, *report)
        return lines

    def roll_call(self, second: int) -> list[str]:
        """An exact report, with name and size, from every target that exists at that second."""
        times_s, exact = np.array([second]), np.zeros((1, len(AIS_ERRORS)))
        lines = []
        for target in self._scenario.targets:
            *report, _ = self._reported(target, times_s, exact)[0].tolist()
            lines += self._from_target(target, *report, True) if math.isfinite(report[0]) else []
        return lines

    def _own(self, ferry: Ferry) -> list[str]:
        scenario, conditions, hull = self._scenario, self._scenario.conditions, ferry.hull
        east_m, north_m, off_deg = self._gps_errors.pop()
        place = np.array([ferry.east_m + east_m, ferry.north_m + north_m])
        lat, lon = map(float, scenario.frame.to_degrees(place))
        speed_mps = math.hypot(ferry.east_mps, ferry.north_mps)
        course_deg = math.degrees(math.atan2(ferry.east_mps, ferry.north_mps)) + off_deg
        fix = lat, lon, speed_mps, course_deg
        lines = [encode.rmc(self._start_s + ferry.second, *fix), encode.hdt(hull.heading_deg)]
        if conditions.speed_log:
            error_mps = self._other_rng.normal(0, LOG_ERROR_MPS * conditions.noise)
            lines.append(encode.vhw(hull.surge_mps + error_mps))
        if conditions.rate_of_turn:
            error_deg_s = self._other_rng.normal(0, TURN_ERROR_DEG_S * conditions.noise)
            lines.append(encode.rot(hull.turn_deg_s + error_deg_s))
        if ferry.second % OWN_REPORT_EVERY_S == 0:
            lines.append(encode.ais_position(scenario.mmsi, *fix, hull.heading_deg, own=True))
        return lines

    def _from_target(self, target: Target, *report: float) -> list[str]:
        lat, lon, speed_mps, course_deg, heading_deg, second, static = report
        class_b = target.ais_class == "B"
        position = encode.ais_position(
            *(target.mmsi, lat, lon, speed_mps, course_deg),
            None if target.heading_deg is None else heading_deg,
            time_s=self._start_s + second,
            class_b=class_b,
            status=target.status,
            blue_sign=target.blue_sign,
        )
        if not static:
            return [position]
        about = target.mmsi, target.name, target.length_m, target.beam_m
        return [position, *encode.ais_static(*about, ship_type=target.ship_type, class_b=class_b)]

    def _draw_block(self, first_s: int) -> None:
        rng, conditions = self._rng, self._scenario.conditions
        self._gps_errors = (rng.normal(size=(BLOCK_S, 3)) * GPS_ERRORS * conditions.noise).tolist()
        self._draws, self._targets = [], None
        for target in self._scenario.targets:
            every_s = self._every_s(target)
            # The MMSI sets her place in the cycle, so that ships do not all report at once.
            due_s = first_s + -(first_s + target.mmsi) % every_s
            times_s = np.arange(due_s, first_s + BLOCK_S, every_s)
            errors = rng.normal(size=(len(times_s), 4)) * AIS_ERRORS * conditions.noise
            kept = rng.random(len(times_s)) >= conditions.ais_loss
            late_s = self._other_rng.uniform(0, 2 * conditions.ais_delay_s, len(times_s))
            heard_s = np.minimum(times_s + late_s.round().astype(int), first_s + BLOCK_S - 1)
            self._draws.append((times_s[kept], errors[kept], heard_s[kept]))

    def _every_s(self, target: Target) -> int:
        conditions = self._scenario.conditions
        return conditions.class_a_every_s if target.ais_class == "A" else conditions.class_b_every_s

    def _work_out_reports(self, targets: tuple[Target, ...]) -> None:
        self._targets, self._reports = targets, defaultdict(list)
        for target, (times_s, errors, heard_s) in zip(targets, self._draws, strict=True):
            reports = self._reported(target, times_s, errors).tolist()
            for second, report in zip(heard_s.tolist(), reports, strict=True):
                if math.isfinite(report[0]):
                    self._reports[second].append((target, report))

    def _reported(self, target: Target, times_s: Array, errors: Array) -> Array:
        """A row for each time, as `_from_target` takes it. The position is NaN if she is absent."""
        velocity_mps = velocity_at(target.track, times_s)
        return np.column_stack(
            [
                *self._scenario.frame.to_degrees(
                    position_at(target.track, times_s) + errors[:, :2]
                ),
                (norm(velocity_mps) + errors[:, 3]).clip(0),
                bearing_deg(velocity_mps) + errors[:, 2],
                target.headings_deg(times_s),
                times_s,
                (times_s + target.mmsi) % STATIC_EVERY_S < self._every_s(target),
            ]
        )
