"""The watch for collisions: which targets are near, and how their alerts rise and fall."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from onboard.advice.predict.forecast import Forecast
from onboard.advice.result import Decision
from onboard.bridge.alerts import CAUTION, Cause
from onboard.bridge.conflicts import TIMES_S, Approach, conflicts
from onboard.bridge.danger import RELEASE, Limits, Near, grounds
from onboard.bridge.expected import expected_track_m, on_plan
from onboard.bridge.progress import RouteProgress
from onboard.bridge.risk import Risk, land_between
from onboard.config import Settings
from onboard.geo import Array, norm
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.picture.scene import Own, Scene

if TYPE_CHECKING:
    from onboard.chart.water import Water

CONFIRM_S = 10
CLEAR_S = 15
UNCHECKED_S = 60  # with no position, an alert keeps its priority this long past its CPA
LONGEST_REACH_M = 1000.0  # of any outline, with its tow
TURNING_SHARE = 0.45  # of their runs, by which two ships that turn may close a passing distance


@dataclass(slots=True)
class _Threat:
    cause: Cause
    label: str
    level_s: float = 0.0  # when its level was last earned
    rising_since_s: float | None = None
    closest_s: float = 0.0

    def held(self, time_s: float) -> Cause | None:
        """What stands for a sounding alert while own position is unknown or in doubt."""
        if self.cause.level <= CAUTION:
            return None
        due_s = self.closest_s - time_s
        when = f"is due in {_clock(due_s)}" if due_s > 0 else "was due by now"
        text = f"{self.label}: cannot be checked; her closest approach {when}"
        level = self.cause.level if due_s > -UNCHECKED_S else CAUTION
        return self.cause._replace(level=level, text=text, due_s=due_s)


class Watched(NamedTuple):
    causes: list[Cause]
    conflicting: set[int]  # the targets whose expected track conflicts with own ship's


class CollisionWatch:
    def __init__(self, settings: Settings, water: Water | None) -> None:
        self._limits, self._handling = Limits.of(settings), settings.ship.handling
        self._water, horizon_s = water, self._limits.horizon_s
        self._times_s = TIMES_S if horizon_s <= TIMES_S[-1] else np.append(TIMES_S, horizon_s)
        self.stand_down()

    def stand_down(self) -> None:
        self._threats: dict[int, _Threat] = {}
        self._before: Own | None = None

    def unchecked(self, time_s: float) -> list[Cause]:
        """The alerts as they stood. A danger that can no longer be seen has not gone."""
        self._before = None
        held = (threat.held(time_s) for threat in self._threats.values())
        return [cause for cause in held if cause is not None]

    def watch(
        self,
        time_s: float,
        scene: Scene,
        risk: Risk,
        forecast: Forecast,
        progress: RouteProgress,
        decision: Decision | None,
    ) -> Watched:
        own, traffic = scene.own, scene.traffic
        assert own is not None
        own_before, self._before = self._before, own
        rows, before = self._near_rows(scene, own, risk), self._threats
        if not len(rows):
            self._threats = {}
            return Watched([], set())
        names = [traffic.ids[row] for row in rows.tolist()]
        levels = np.array([before[name].cause.level if name in before else 0 for name in names])
        near = Near(
            risk.outlines[rows],
            risk.range_m[rows],
            risk.speed_mps[rows],
            traffic.lost[rows],
            levels,
        )
        own_m = expected_track_m(own, own_before, progress, decision, self._handling, self._times_s)
        found = conflicts(scene, rows, near.outlines, forecast, own_m, self._times_s, progress)
        earned = grounds(found, near, self._limits, own.beam_m, on_plan(decision))
        threats, conflicting = {}, set()
        for n in np.flatnonzero(earned.level + levels).tolist():
            row, name, level, pressing = int(rows[n]), names[n], earned.level[n], earned.pressing[n]
            if level and not pressing and land_between(scene, risk, row, self._water):
                level = 0
            elif earned.expected[n]:
                conflicting.add(name)
            blank = Cause(f"collision:{name}", CAUTION if level else 0, "", name, grave=True)
            threat = before.get(name) or _Threat(blank, "")
            held = threat.held(time_s) if scene.distrust else None
            if held and held.level > max(level, CAUTION):
                threat.cause, threats[name] = held, threat
            elif level := _settle(threat, int(level), bool(pressing), time_s):
                threat.label = traffic.label(name)
                expected = found.expected if earned.level[n] > CAUTION else None
                text, due_s = _describe(scene, risk, row, expected, n)
                threat.closest_s = time_s + max(due_s, 0)
                threat.cause = blank._replace(
                    level=level,
                    text=text,
                    subject=bool(traffic.lost[row]),
                    due_s=due_s if due_s > 0 else math.inf,
                )
                threats[name] = threat
        self._threats = threats
        return Watched([threat.cause for threat in threats.values()], conflicting)

    def _near_rows(self, scene: Scene, own: Own, risk: Risk) -> Array:
        """The targets that could earn an alert, or have one. This spares most slices the rest."""
        limits, traffic = self._limits, scene.traffic
        runs_m = (own.speed_mps + risk.speed_mps) * limits.act_s * (risk.speed_mps > STOPPED_MPS)
        # How near each could come: on present courses, or if either ship is turning.
        least_m = np.minimum(
            np.maximum(
                risk.closest_m, risk.range_m - RELEASE * limits.horizon_s * norm(risk.relative_mps)
            ),
            np.maximum(risk.closest_m - TURNING_SHARE * runs_m, risk.range_m - RELEASE * runs_m),
        )
        limit_m = np.maximum(traffic.domain_m, limits.cpa_m)
        near = least_m < RELEASE * np.maximum(limit_m, LONGEST_REACH_M)
        if near.any():
            near = least_m < RELEASE * np.maximum(limit_m, risk.outlines.hull_reach_m(own.length_m))
        if self._threats:
            near |= np.array([name in self._threats for name in traffic.ids], bool)
        return np.flatnonzero(near)


def _settle(threat: _Threat, earned: int, pressing: bool, time_s: float) -> int:
    """Rise only once the danger has lasted, unless it is pressing; fall only once it has gone."""
    level = threat.cause.level
    if earned <= level:
        threat.rising_since_s = None
    elif threat.rising_since_s is None:
        threat.rising_since_s = time_s
    if earned < level and time_s - threat.level_s < CLEAR_S:
        return level
    threat.level_s, since_s = time_s, threat.rising_since_s
    if since_s is not None and not pressing and time_s - since_s < CONFIRM_S:
        return level
    threat.rising_since_s = None
    return earned


def _clock(seconds: float) -> str:
    return "{}:{:02d}".format(*divmod(round(seconds), 60))


def _describe(
    scene: Scene, risk: Risk, row: int, expected: Approach | None, n: int
) -> tuple[str, float]:
    """The words, and the time to the closest approach."""
    traffic = scene.traffic
    label, due_s = traffic.label(traffic.ids[row]), float(risk.tcpa_s[row])
    if traffic.lost[row]:
        label += f" (lost, last heard {traffic.age_s[row]:.0f} s ago)"
    if expected is not None and risk.closest_m[row] > traffic.domain_m[row]:
        step = expected.distance_m[:, n].argmin()
        distance_m, in_s = expected.distance_m[step, n], float(expected.in_s[step, n])
        if distance_m < risk.closest_m[row] / RELEASE:
            return f"{label}: expected to pass {distance_m:.0f} m off in {_clock(in_s)}", in_s
    if due_s <= 0:
        return f"{label} is {risk.range_m[row]:.0f} m off, not closing", due_s
    return f"{label}: CPA {risk.dcpa_m[row]:.0f} m in {_clock(due_s)}", due_s
