"""The slice record, as docs/messages.md describes it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from onboard.advice.predict.pattern import FORECAST_S, Outlook
from onboard.advice.result import Decision
from onboard.bridge.alerts import PRIORITIES, iso_time
from onboard.bridge.console import Console
from onboard.bridge.handover import Status
from onboard.bridge.risk import Risk
from onboard.config import Settings
from onboard.config.vessel import Planner
from onboard.events import VALID_FOR_S
from onboard.geo import KNOT_MPS, Array, Frame, bearing_deg, norm
from onboard.picture.geometry import cpa
from onboard.picture.scene import Own, Scene, mmsi_of

SCHEMA = 1
FORESEEABLE_S = 3600

# The measured fields of a target, and the decimals that each keeps.
_DECIMALS = {
    **{"lat": 7, "lon": 7, "sog_kn": 2, "cog_deg": 1, "heading_deg": 1, "length_m": 1, "beam_m": 1},
    **{"range_m": 1, "bearing_deg": 1, "dcpa_m": 1, "tcpa_s": 1, "cpa_lat": 7, "cpa_lon": 7},
    **{"bcr_m": 1, "bct_s": 1, "domain_m": 1, "bow_probability": 3, "age_s": 1},
}
_SCALES = 10.0 ** np.array(list(_DECIMALS.values()))[:, None]
_ANGLES = [row for row, name in enumerate(_DECIMALS) if name.endswith("_deg")]
_FIELDS = (
    *("id", "mmsi", "name", "class", *_DECIMALS),
    *("grade", "cpa_grade", "encounter", "pattern", "plan_side", "alert", "lost"),
)
_ENCOUNTERS = [kind.name.lower() if kind else None for kind in cpa.Encounter]


@dataclass(frozen=True, slots=True)
class Slice:
    time_s: float
    record: dict[str, Any]
    why: dict[str, Any] | None
    scene: Scene
    risk: Risk | None = None


def heading(time_s: float) -> dict[str, Any]:
    until = iso_time(time_s + VALID_FOR_S)
    return {"schema": SCHEMA, "time": iso_time(time_s), "valid_until": until}


def console_parts(settings: Settings, console: Console, now: Status) -> dict[str, Any]:
    """The parts that a command can change."""
    route, passage, handover = settings.route, console.passage, console.handover
    state, reason = handover.state(now, passage, bool(route.terminals))
    return {
        "route": {
            "terminals": [{"name": t.name, "lat": t.lat, "lon": t.lon} for t in route.terminals],
            "arrival_radius_m": route.arrival_radius_m,
            "berth": passage.berth and passage.berth.name,
            "destination": passage.destination and passage.destination.name,
            "destination_from": passage.destination_from,
            "to_go_m": None if passage.to_go_m is None else round(passage.to_go_m, 1),
            "economy_weight": console.economy_weight,
            "rules": settings.planner.rules,
        },
        "handover": {"state": state, "reason": reason, "taken_over": handover.taken_over},
        "advice": None if now.decision is None else now.decision.advice,
        "alerts": console.alerts.listed(),
    }


def why(scene: Scene, outlook: Outlook | None, decision: Decision | None) -> dict[str, Any] | None:
    """The adviser's reasons, and the track of each target that is expected to turn or stop."""
    if decision is None:
        return None
    forecasts, traffic = [], scene.traffic
    for row, offsets_m in outlook.forecasts.items() if outlook else ():
        lat, lon = Frame(traffic.lat[row], traffic.lon[row]).to_degrees(offsets_m)
        track = np.column_stack([FORECAST_S, lat, lon]).round(6).tolist()
        forecasts.append({"id": traffic.ids[row], "track": track})
    return {**decision.why(), "forecasts": forecasts}


def own_part(own: Own | None, planner: Planner) -> dict[str, Any] | None:
    if own is None:
        return None
    domain_m = float(planner.domain_m(own.length_m, own.beam_m, np.zeros(())))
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


def _figures(scene: Scene, risk: Risk, bow_probability: Array) -> Array:
    """One row for each of `_DECIMALS`, rounded, with NaN for the unknown."""
    traffic = scene.traffic
    position_m, velocity_mps = traffic.position_m, traffic.velocity_mps
    known = np.where(traffic.motion_known, 1.0, np.nan)
    ahead_s = np.where((risk.tcpa_s >= 0) & (risk.tcpa_s <= FORESEEABLE_S), risk.tcpa_s, np.nan)
    frame = Frame(scene.own.lat, scene.own.lon) if scene.own else Frame(0.0, 0.0)
    cpa_lat, cpa_lon = frame.to_degrees(position_m + velocity_mps * ahead_s[:, None])
    bcr_m, bct_s = cpa.bow_crossing(position_m, risk.own_mps, velocity_mps)
    crosses = np.where((bct_s >= 0) & (bct_s <= FORESEEABLE_S), 1.0, np.nan)
    figures = np.array(
        [
            *(traffic.lat, traffic.lon, norm(velocity_mps) * known / KNOT_MPS),
            *(bearing_deg(velocity_mps) * known, traffic.heading_deg),
            *(traffic.length_m, traffic.beam_m, risk.range_m, bearing_deg(position_m)),
            *(risk.dcpa_m, risk.tcpa_s, cpa_lat, cpa_lon, bcr_m * crosses, bct_s * crosses),
            *(traffic.domain_m, bow_probability, traffic.age_s),
        ]
    )
    figures = np.rint(figures * _SCALES) / _SCALES + 0.0  # adding zero mends -0.0
    figures[_ANGLES] %= 360
    return figures


def targets_part(
    scene: Scene,
    risk: Risk,
    planner: Planner,
    outlook: Outlook | None,
    decision: Decision | None,
    alert_levels: dict[int, int],
    order: Array,
) -> list[dict[str, Any]]:
    traffic, ids = scene.traffic, scene.traffic.ids
    bow_probability = np.full(len(ids), np.nan) if outlook is None else outlook.bow_probability
    figures = _figures(scene, risk, bow_probability)
    grades: list[Any] = [[None] * len(ids)] * 3
    if scene.own is not None:
        distances_m = np.array([risk.range_m, risk.closest_m])
        radius_m = traffic.domain_m * planner.policy_radius_domains
        kinds = cpa.encounter(traffic.position_m, risk.own_mps, traffic.velocity_mps).tolist()
        grades = cpa.grade(distances_m, traffic.domain_m, radius_m).tolist()
        grades.append([_ENCOUNTERS[kind] for kind in kinds])
    passings = decision.advice["passings"] if decision else ()
    sides = {passing["id"]: passing["side"] for passing in passings}
    columns = (
        ids,
        map(mmsi_of, ids),
        traffic.names,
        traffic.classes,
        *np.where(np.isfinite(figures), figures, None).tolist(),  # type: ignore[call-overload]
        *grades,
        ["ahead" if p >= 0.5 else "astern" if p >= 0 else None for p in bow_probability.tolist()],
        [sides.get(name) for name in ids],
        [PRIORITIES.get(alert_levels.get(name, 0)) for name in ids],
        traffic.lost.tolist(),
    )
    rows = list(zip(*columns, strict=True))
    return [dict(zip(_FIELDS, rows[row], strict=False)) for row in order.tolist()]
