"""The causes of alerts other than a close target."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping

from onboard.bridge.alerts import ALARM, CAUTION, WARNING, Cause
from onboard.bridge.handover import Status
from onboard.geo import Frame, bearing_deg, norm
from onboard.picture.scene import Beacon, Own, Scene


def passage_causes(now: Status, scene: Scene, close: Iterable[Cause]) -> Iterator[Cause]:
    """`close` holds the collision alerts."""
    if decision := now.decision:
        if not decision.advice["safe"]:
            threat = decision.threat
            past = "" if threat is None else f" past {scene.traffic.label(threat)}"
            text = f"No safe plan{past}: the advice is only the least dangerous"
            # A master on his own way is judged by where he is going, and not by the plan.
            sounding = {cause.target_id for cause in close if cause.level > CAUTION}
            spared = decision.own_way and threat is not None and threat not in sounding
            yield Cause("no_safe_plan", CAUTION if spared else ALARM, text, threat, subject=threat)
        for name in sorted(decision.broken):
            text = f"The passing agreed with {scene.traffic.label(name)} is no longer safe"
            yield Cause(f"agreement:{name}", ALARM, text, name)
    if now.outside_water:
        yield Cause("outside_water", WARNING, "Outside the safe water", grave=True)


def beacon_sight(beacon: Beacon, own: Own | None) -> tuple[float, float] | None:
    """Its range in metres and its bearing."""
    if own is None or math.isnan(beacon.lat):
        return None
    position_m = Frame(own.lat, own.lon).to_metres(beacon.lat, beacon.lon)
    return float(norm(position_m)), float(bearing_deg(position_m))


def distress_causes(scene: Scene) -> Iterator[Cause]:
    for beacon in scene.beacons:
        where = "with no position yet"
        if sight := beacon_sight(beacon, scene.own):
            where = f"bearing {round(sight[1]) % 360:03d}° true, {sight[0]:,.0f} m"
        elif not math.isnan(beacon.lat):
            where = f"at {beacon.lat:.5f}, {beacon.lon:.5f}"
        text = f"Distress: {beacon.kind} beacon {beacon.mmsi} {where}"
        yield Cause(f"distress:{beacon.mmsi}", ALARM, text)


def sensor_causes(distrust: str | None, scene: Scene, starting: bool) -> Iterator[Cause]:
    """While `starting`, inputs that have yet to speak make no sound."""
    level = CAUTION if starting else WARNING
    if distrust:
        # Figures in the reason change while the fault stays the same.
        fault = re.sub(r"[\d.,]+", "", distrust)
        yield Cause("unavailable", level, f"No advice: {distrust}", subject=fault)
    for key, text, sounds in scene.findings:
        if text != distrust:
            yield Cause(key, level if sounds else CAUTION, text[:1].upper() + text[1:])
    if scene.health.get("targets_dropped"):
        yield Cause("target_limit", CAUTION, "Too many targets: the farthest are not tracked")


def service_causes(faults: Mapping[str, str], pattern_fault: str | None) -> Iterator[Cause]:
    for key, text in faults.items():
        yield Cause(f"service:{key}", WARNING, text)
    if pattern_fault:
        yield Cause("pattern_model", WARNING, f"No crossing patterns: {pattern_fault}")
