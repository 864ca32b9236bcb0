"""The slice record, as docs/messages.md describes it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from onboard.advice.predict.forecast import Forecast
from onboard.advice.predict.pattern import FORECAST_S
from onboard.advice.result import Decision
from onboard.bridge.alerts import iso_time
from onboard.bridge.causes import beacon_sight
from onboard.bridge.conflicts import LONGEST_FORECAST_S
from onboard.bridge.console import Console
from onboard.bridge.handover import Status
from onboard.bridge.risk import Risk
from onboard.config import Settings
from onboard.config.vessel import Planner
from onboard.events import VALID_FOR_S
from onboard.geo import KNOT_MPS, Frame
from onboard.motion import Handling
from onboard.picture.scene import Own, Scene
from onboard.record.targets import mark, unmarked

SCHEMA = 1
DRAWN_EVERY_S = 10.0
_TERMINAL_FIELDS = ("name", "lat", "lon", "zone_m", "zone_speed_kn")


@dataclass(frozen=True, slots=True)
class Slice:
    time_s: float
    record: dict[str, Any]
    why: dict[str, Any] | None
    scene: Scene
    risk: Risk | None = None
    handling: Handling | None = None  # as it was learned when the advice was made


def heading(time_s: float) -> dict[str, Any]:
    until = iso_time(time_s + VALID_FOR_S)
    return {"schema": SCHEMA, "time": iso_time(time_s), "valid_until": until}


def make(
    scene: Scene,
    settings: Settings,
    console: Console,
    now: Status,
    targets: list[dict[str, Any]],
    health: dict[str, Any],
) -> dict[str, Any]:
    """`health` is what only the engine knows of it."""
    trust = {
        "ais_silent": scene.ais_silent,
        "distrust": scene.distrust,
        "blind": scene.blind,
        "findings": [finding._asdict() for finding in scene.findings],
    }
    return {
        **heading(scene.time_s),
        "own": _own_part(scene.own, settings.planner),
        **_console_parts(settings, console, now, targets),
        "beacons": _beacons_part(scene),
        "health": scene.health | trust | health,
    }


def renewed(
    record: dict[str, Any], settings: Settings, console: Console, now: Status
) -> dict[str, Any]:
    """A copy that shows the effect of a command."""
    return record | _console_parts(settings, console, now, unmarked(record["targets"]))


def _console_parts(
    settings: Settings, console: Console, now: Status, targets: list[dict[str, Any]]
) -> dict[str, Any]:
    route, progress, handover = settings.route, console.progress, console.handover
    state, reason = handover.state(now, progress, bool(route.terminals))
    mark(targets, console, now)
    return {
        "route": {
            "terminals": [
                {key: getattr(t, key) for key in _TERMINAL_FIELDS} for t in route.terminals
            ],
            "arrival_radius_m": route.arrival_radius_m,
            "berth": progress.berth and progress.berth.name,
            "origin": progress.origin and progress.origin.name,
            "destination": progress.destination and progress.destination.name,
            "destination_from": progress.destination_from,
            "to_go_m": None if progress.to_go_m is None else round(progress.to_go_m, 1),
            "economy_weight": console.economy_weight,
            "rules": settings.planner.rules,
            "visibility": console.visibility,
            "zone": progress.zone and progress.zone.name,
            "leg": progress.leg and progress.leg.model_dump(mode="json"),
            "land_checked": route.water is not None,
        },
        "handover": {"state": state, "reason": reason, "taken_over": handover.taken_over},
        "advice": None if now.decision is None else now.decision.advice,
        "alerts": console.alerts.listed(),
        "targets": targets,
    }


def why(scene: Scene, forecast: Forecast, decision: Decision | None) -> dict[str, Any] | None:
    """The adviser's reasons, and the forecast of each target that it passes or expects to turn."""
    if decision is None or scene.own is None:
        return None
    ids, advice = scene.traffic.ids, decision.advice
    rows = sorted({*forecast.turning(), *(ids.index(item["id"]) for item in advice["passings"])})
    forecasts = []
    if rows:
        until_s = min(max(advice["track"][-1][0], FORECAST_S[-1]), LONGEST_FORECAST_S)
        times_s = np.arange(DRAWN_EVERY_S, until_s + DRAWN_EVERY_S, DRAWN_EVERY_S)
        tracks_m = forecast.track_m(np.array(rows), times_s)
        lats, lons = Frame(scene.own.lat, scene.own.lon).to_degrees(tracks_m)
        for row, lat, lon in zip(rows, lats, lons, strict=True):
            track = np.column_stack([times_s, lat, lon]).round(6).tolist()
            forecasts.append({"id": ids[row], "track": track})
    return {**decision.why(), "forecasts": forecasts}


def _own_part(own: Own | None, planner: Planner) -> dict[str, Any] | None:
    if own is None:
        return None
    domain_m = planner.domain_m(own.length_m)
    return {
        "lat": round(own.lat, 7),
        "lon": round(own.lon, 7),
        "sog_kn": round(own.speed_mps / KNOT_MPS, 2),
        "cog_deg": round(own.course_deg, 1) % 360,
        "heading_deg": None if own.heading_deg is None else round(own.heading_deg, 1) % 360,
        "length_m": own.length_m,
        "beam_m": own.beam_m,
        "size_from": own.size_from,
        "domain_m": round(domain_m, 1),
        "policy_radius_m": round(domain_m * planner.policy_radius_domains, 1),
    }


def _beacons_part(scene: Scene) -> list[dict[str, Any]]:
    rows = []
    for beacon in scene.beacons:
        placed, sight = not math.isnan(beacon.lat), beacon_sight(beacon, scene.own)
        row = {
            "mmsi": beacon.mmsi,
            "kind": beacon.kind,
            "lat": round(beacon.lat, 7) if placed else None,
            "lon": round(beacon.lon, 7) if placed else None,
            "range_m": sight and round(sight[0], 1),
            "bearing_deg": sight and round(sight[1], 1) % 360,
            "age_s": round(beacon.age_s, 1),
        }
        rows.append((sight[0] if sight else math.inf, row))
    return [row for _, row in sorted(rows, key=lambda pair: pair[0])]
