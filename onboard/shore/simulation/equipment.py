"""What the ferry's GPS, compass and transponder send, with their errors and losses."""

import math
from collections import defaultdict

import numpy as np

from onboard.geo import KNOT_MPS, bearing_deg, norm
from onboard.nmea import encode
from onboard.shore.simulation.ferry import Ferry
from onboard.shore.simulation.model import Scenario, Target, position_at, velocity_at

# Standard deviations: metres east and north, degrees of course, metres a second.
GPS_ERRORS = np.array([1.5, 1.5, 0.5])
AIS_ERRORS = np.array([3.0, 3.0, 1.0, 0.1 * KNOT_MPS])
OWN_REPORT_EVERY_S = 5
STATIC_EVERY_S = 60
BLOCK_S = 600  # the random errors and the targets' reports are worked out this far at a time


class Equipment:
    """Ask for each second in turn. The errors depend on the seed alone, not on how she steers."""

    def __init__(self, scenario: Scenario, start_s: int) -> None:
        self._scenario, self._start_s = scenario, start_s
        self._rng = np.random.default_rng(scenario.seed)
        self._gps_errors: list[list[float]] = []
        self._reports: dict[int, list[tuple[Target, list[float]]]] = {}

    def sentences(self, ferry: Ferry) -> list[str]:
        scenario, second, time_s = self._scenario, ferry.second, self._start_s + ferry.second
        if not self._gps_errors:
            self._draw_block(second)
        east_m, north_m, off_deg = self._gps_errors.pop()
        place = np.array([ferry.east_m + east_m, ferry.north_m + north_m])
        lat, lon = map(float, scenario.frame.to_degrees(place))
        speed_mps = math.hypot(ferry.east_mps, ferry.north_mps)
        course_deg = math.degrees(math.atan2(ferry.east_mps, ferry.north_mps)) + off_deg
        fix = lat, lon, speed_mps, course_deg
        lines = [encode.rmc(time_s, *fix), encode.hdt(ferry.heading_deg)]
        if second % OWN_REPORT_EVERY_S == 0:
            lines.append(encode.ais_position(scenario.mmsi, *fix, ferry.heading_deg, own=True))
        for target, (lat, lon, speed_mps, course_deg, static) in self._reports.get(second, ()):
            fix, class_b = (lat, lon, speed_mps, course_deg), target.ais_class == "B"
            lines.append(encode.ais_position(target.mmsi, *fix, time_s=time_s, class_b=class_b))
            if static:
                about = target.mmsi, target.name, target.length_m, target.beam_m
                lines += encode.ais_static(*about, ship_type=target.ship_type, class_b=class_b)
        return lines

    def _draw_block(self, first_s: int) -> None:
        scenario, rng, conditions = self._scenario, self._rng, self._scenario.conditions
        self._gps_errors = (rng.normal(size=(BLOCK_S, 3)) * GPS_ERRORS * conditions.noise).tolist()
        self._reports = defaultdict(list)
        for target in scenario.targets:
            class_a = target.ais_class == "A"
            every_s = conditions.class_a_every_s if class_a else conditions.class_b_every_s
            # The MMSI sets her place in the cycle, so that ships do not all report at once.
            due_s = first_s + -(first_s + target.mmsi) % every_s
            times_s = np.arange(due_s, first_s + BLOCK_S, every_s)
            errors = rng.normal(size=(len(times_s), 4)) * AIS_ERRORS * conditions.noise
            position_m = position_at(target.track, times_s) + errors[:, :2]
            velocity_mps = velocity_at(target.track, times_s)
            reports = np.column_stack(
                [
                    *scenario.frame.to_degrees(position_m),
                    (norm(velocity_mps) + errors[:, 3]).clip(0),
                    bearing_deg(velocity_mps) + errors[:, 2],
                    (times_s + target.mmsi) % STATIC_EVERY_S < every_s,
                ]
            )
            heard = np.isfinite(position_m[:, 0]) & (
                rng.random(len(times_s)) >= conditions.ais_loss
            )
            for second, report in zip(
                times_s[heard].tolist(), reports[heard].tolist(), strict=True
            ):
                self._reports[second].append((target, report))
