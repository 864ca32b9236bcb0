"""The causes of alerts other than a close target."""

from collections.abc import Iterator
from typing import Any

from onboard.bridge.alerts import ALARM, CAUTION, WARNING, Cause
from onboard.bridge.handover import Status

FAILED_SOURCE_STATES = ("down", "garbled")


def ship_causes(now: Status) -> Iterator[Cause]:
    if now.decision is not None and not now.decision.advice["safe"]:
        yield Cause("no_safe_plan", ALARM, "No safe plan: the advice is only the least dangerous")
    if now.outside_water:
        yield Cause("outside_water", WARNING, "Outside the safe water", grave=True)


def equipment_causes(
    now: Status, health: dict[str, Any], pattern_fault: str | None, starting: bool
) -> Iterator[Cause]:
    """While `starting`, inputs that have yet to speak make no sound."""
    level = CAUTION if starting else WARNING
    if now.distrust:
        yield Cause("unavailable", level, f"No advice: {now.distrust}")
    if now.ais_silent:
        text = "AIS is silent: an empty picture is not clear water"
        yield Cause("ais_silent", CAUTION if now.distrust else level, text)
    # One pulled cable makes one sound, from its gravest effect.
    level = CAUTION if now.distrust or now.ais_silent else level
    for source in health.get("sources", ()):
        if source["state"] in FAILED_SOURCE_STATES:
            text = f"Input {source['name']}: {source['detail']}"
            yield Cause(f"input:{source['name']}", level, text)
    if pattern_fault:
        yield Cause("pattern_model", WARNING, f"No crossing patterns: {pattern_fault}")
    if health.get("targets_dropped"):
        yield Cause("target_limit", CAUTION, "Too many targets: the farthest are not tracked")
