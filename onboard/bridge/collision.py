"""Which targets call for an alert, and how urgently."""

import math
from dataclasses import dataclass

import numpy as np

from onboard.bridge.alerts import ALARM, CAUTION, WARNING, Cause
from onboard.bridge.risk import Risk
from onboard.config.alerts import Alerts
from onboard.geo import KNOT_MPS, NAUTICAL_MILE_M, norm
from onboard.picture.scene import Scene, mmsi_of

UNDER_WAY_MPS = 0.5 * KNOT_MPS
RELEASE = 1.3  # an alert ends only beyond this multiple of its limits
DOUBT = 0.25  # at the time limit, a CPA must be this share inside its limit to sound
CONFIRM_S = 10
CLEAR_S = 15


def ship_label(name: str | None, target_id: int) -> str:
    return name or str(mmsi_of(target_id) or f"radar target {-target_id}")


@dataclass(slots=True)
class _Threat:
    level: int = CAUTION
    level_s: float = 0.0  # when that level was last earned
    rising_since_s: float | None = None


class CollisionWatch:
    def __init__(self, settings: Alerts) -> None:
        self._limit_m = (settings.cpa_nm or 0.0) * NAUTICAL_MILE_M
        self._horizon_s = settings.tcpa_min * 60
        self._alarm_s = settings.alarm_s
        self._threats: dict[int, _Threat] = {}

    def stand_down(self) -> None:
        self._threats = {}

    def causes(self, time_s: float, scene: Scene, risk: Risk, arrives_in_s: float) -> list[Cause]:
        traffic = scene.traffic
        limits_m = np.maximum(traffic.domain_m, self._limit_m)
        before, self._threats = self._threats, {}
        near = risk.closest_m < RELEASE * limits_m
        if before:
            near |= np.array([name in before for name in traffic.ids], bool)
        causes = []
        for row in np.flatnonzero(near).tolist():
            name = traffic.ids[row]
            threat = before.get(name)
            level, urgent = self._level(scene, risk, row, limits_m[row], arrives_in_s, threat)
            if threat is None and not level:
                continue
            threat = threat or _Threat()
            _settle(threat, level, urgent, time_s)
            if threat.level:
                self._threats[name] = threat
                text = _describe(scene, risk, row)
                causes.append(Cause(f"collision:{name}", threat.level, text, name, grave=True))
        return causes

    def _level(
        self,
        scene: Scene,
        risk: Risk,
        row: int,
        limit_m: float,
        arrives_in_s: float,
        threat: _Threat | None,
    ) -> tuple[int, bool]:
        """The level that this slice earns (0 for none), and whether it is too urgent to confirm."""
        slack = RELEASE if threat is not None and threat.level > CAUTION else 1.0
        range_m, closest_m, tcpa_s = risk.range_m[row], risk.closest_m[row], risk.tcpa_s[row]
        domain_m = scene.traffic.domain_m[row]
        closing_mps = float(norm(risk.relative_mps[row]))

        def within_s(radius_m: float) -> float:
            """The time until she is within that distance."""
            if range_m < radius_m:
                return 0.0
            if closest_m >= radius_m:
                return math.inf
            return tcpa_s - math.sqrt(radius_m**2 - closest_m**2) / closing_mps

        hold = RELEASE if threat is not None else 1.0
        if within_s(hold * limit_m) > hold * self._horizon_s:
            return 0, False
        if tcpa_s <= 0:
            return CAUTION, False
        if norm(scene.traffic.velocity_mps[row]) < UNDER_WAY_MPS:
            # Ships at their moorings line every fairway: only one that lies in the way is a danger.
            if closing_mps < UNDER_WAY_MPS or tcpa_s > arrives_in_s:
                return CAUTION, False
            if closest_m < domain_m / 2 and tcpa_s <= self._alarm_s:
                return ALARM, True
            in_the_way = closest_m < slack * domain_m and tcpa_s <= 2 * slack * self._alarm_s
            return (WARNING if in_the_way else CAUTION), False
        if closest_m < domain_m and (tcpa_s <= self._alarm_s or range_m < domain_m):
            return ALARM, True
        if within_s(slack * limit_m) <= self._alarm_s:
            return WARNING, True
        # A degree of yaw moves a distant CPA a long way, so one that only grazes the limit waits.
        sure_m = slack * limit_m * (1 - DOUBT * tcpa_s / (slack * self._horizon_s))
        soon = closest_m < sure_m and tcpa_s <= slack * self._horizon_s
        return (WARNING if soon else CAUTION), False


def _settle(threat: _Threat, level: int, urgent: bool, time_s: float) -> None:
    """Rise only once the danger has lasted, unless it is urgent; fall only once it has gone."""
    if level <= threat.level:
        threat.rising_since_s = None
    elif threat.rising_since_s is None:
        threat.rising_since_s = time_s
    if level >= threat.level:
        threat.level_s = time_s
        since_s = threat.rising_since_s
        if since_s is not None and (urgent or time_s - since_s >= CONFIRM_S):
            threat.level, threat.rising_since_s = level, None
    elif time_s - threat.level_s >= CLEAR_S:
        threat.level, threat.level_s = level, time_s


def _describe(scene: Scene, risk: Risk, row: int) -> str:
    traffic = scene.traffic
    label = ship_label(traffic.names[row], traffic.ids[row])
    if traffic.lost[row]:
        label += f" (lost, last heard {traffic.age_s[row]:.0f} s ago)"
    if risk.tcpa_s[row] <= 0:
        return f"{label} is {risk.range_m[row]:.0f} m off, not closing"
    minutes, seconds = divmod(round(risk.tcpa_s[row]), 60)
    return f"{label}: CPA {risk.dcpa_m[row]:.0f} m in {minutes}:{seconds:02d}"
