"""The `targets` part of the slice record."""

from typing import Any

import numpy as np

from onboard.advice.predict.forecast import Forecast
from onboard.bridge.alerts import PRIORITIES
from onboard.bridge.console import Console
from onboard.bridge.handover import Status
from onboard.bridge.ranking import Ranked
from onboard.bridge.risk import Risk
from onboard.config.vessel import Planner
from onboard.geo import KNOT_MPS, Array, Frame, bearing_deg
from onboard.picture.geometry import cpa
from onboard.picture.scene import Scene, mmsi_of, ship_label

FORESEEABLE_S = 3600

# The measured fields of a target, and the decimals that each keeps.
_DECIMALS = {
    **{"lat": 7, "lon": 7, "sog_kn": 2, "cog_deg": 1, "heading_deg": 1, "length_m": 1, "beam_m": 1},
    **{"range_m": 1, "bearing_deg": 1, "dcpa_m": 1, "tcpa_s": 1, "cpa_lat": 7, "cpa_lon": 7},
    **{"bcr_m": 1, "bct_s": 1, "domain_m": 1, "bow_probability": 3, "age_s": 1},
    **{"axis_deg": 1, "stem_m": 1, "stern_m": 1, "half_beam_m": 1, "clearance_m": 1, "tow_m": 0},
}
_SCALES = 10.0 ** np.array(list(_DECIMALS.values()))[:, None]
_FULL_TURNS = np.array([[360 if name.endswith("_deg") else np.nan] for name in _DECIMALS])
_FIELDS = (
    *("id", "mmsi", "name", "label", "class", "status", "ship_type", "blue_sign", "moored"),
    *_DECIMALS,
    *("grade", "cpa_grade", "encounter", "danger", "ruled_out", "pattern", "lost"),
)
# What a command can change. Few targets have any of these.
_UNMARKED = dict.fromkeys(("plan_side", "plan_distance_m", "plan_in_s", "agreed", "alert"))
_BLANK = dict.fromkeys(_FIELDS) | _UNMARKED
_ENCOUNTERS = [kind.name.lower() if kind else None for kind in cpa.Encounter]

# ITU-R M.1371's navigational status and type of ship, in the bridge's words.
_STATUSES = {
    **{0: "under way", 1: "at anchor", 2: "not under command"},
    **{3: "restricted in ability to manoeuvre", 4: "constrained by draught", 5: "moored"},
    **{6: "aground", 7: "fishing", 8: "sailing", 11: "towing astern"},
    **{12: "pushing or towing alongside"},
}
_TYPES_BY_TENS = {
    **{2: "wing in ground", 4: "high-speed craft", 6: "passenger", 7: "cargo", 8: "tanker"},
    **{9: "other"},
}
_TYPES = {
    **{10 * tens + unit: name for tens, name in _TYPES_BY_TENS.items() for unit in range(10)},
    **{30: "fishing", 31: "towing", 32: "long tow", 33: "dredging", 34: "diving", 35: "military"},
    **{36: "sailing", 37: "pleasure craft", 50: "pilot", 51: "search and rescue", 52: "tug"},
    **{53: "port tender", 54: "anti-pollution", 55: "law enforcement", 58: "medical"},
}


def _figures(scene: Scene, risk: Risk, bow_probability: Array) -> Array:
    """One row for each of `_DECIMALS`, rounded, with NaN for the unknown."""
    traffic, outlines = scene.traffic, risk.outlines
    position_m, velocity_mps = traffic.position_m, traffic.velocity_mps
    known = np.where(traffic.motion_known, 1.0, np.nan)
    ahead_s = np.where((risk.tcpa_s >= 0) & (risk.tcpa_s <= FORESEEABLE_S), risk.tcpa_s, np.nan)
    frame = Frame(scene.own.lat, scene.own.lon) if scene.own else Frame(0.0, 0.0)
    cpa_lat, cpa_lon = frame.to_degrees(position_m + velocity_mps * ahead_s[:, None])
    bcr_m, bct_s = cpa.bow_crossing(position_m, risk.own_mps, velocity_mps)
    crosses = np.where((bct_s >= 0) & (bct_s <= FORESEEABLE_S), 1.0, np.nan)
    axis_deg = np.where(outlines.stem_m > 0, bearing_deg(outlines.ahead), np.nan)
    figures = np.array(
        [
            *(traffic.lat, traffic.lon, risk.speed_mps * known / KNOT_MPS),
            *(bearing_deg(velocity_mps) * known, traffic.heading_deg),
            *(traffic.length_m, traffic.beam_m, risk.range_m, bearing_deg(position_m)),
            *(risk.dcpa_m, risk.tcpa_s, cpa_lat, cpa_lon, bcr_m * crosses, bct_s * crosses),
            *(traffic.domain_m, bow_probability, traffic.age_s),
            *(axis_deg, outlines.stem_m, outlines.stern_m, outlines.half_beam_m),
            *(outlines.clearance_m, outlines.tow_m),
        ]
    )
    figures = np.rint(figures * _SCALES) / _SCALES + 0.0  # adding zero mends -0.0
    figures[figures == _FULL_TURNS] = 0
    return figures


def targets_part(
    scene: Scene,
    risk: Risk,
    planner: Planner,
    forecast: Forecast,
    ranked: Ranked,
) -> list[dict[str, Any]]:
    traffic, ids = scene.traffic, scene.traffic.ids
    bow_probability = forecast.bow_probability
    figures = _figures(scene, risk, bow_probability)
    grades: list[Any] = [[None] * len(ids)] * 3
    if scene.own is not None:
        distances_m = np.array([risk.range_m, risk.closest_m])
        radius_m = traffic.domain_m * planner.policy_radius_domains
        kinds = cpa.encounter(
            traffic.position_m,
            risk.own_mps,
            traffic.velocity_mps,
            scene.own.heading_deg,
            traffic.heading_deg,
        ).tolist()
        grades = cpa.grade(distances_m, traffic.domain_m, radius_m).tolist()
        grades.append([_ENCOUNTERS[kind] for kind in kinds])
    columns = (
        ids,
        map(mmsi_of, ids),
        traffic.names,
        map(ship_label, traffic.names, ids, strict=True),
        traffic.classes,
        map(_STATUSES.get, traffic.status.tolist()),
        map(_TYPES.get, traffic.ship_type.tolist()),
        traffic.blue_sign.tolist(),
        risk.outlines.moored.tolist(),
        *np.where(np.isfinite(figures), figures, None).tolist(),  # type: ignore[call-overload]
        *grades,
        ranked.danger,
        ranked.ruled_out,
        ["ahead" if p >= 0.5 else "astern" if p >= 0 else None for p in bow_probability.tolist()],
        traffic.lost.tolist(),
    )
    targets = [_BLANK.copy() for _ in ids]  # a copy needs no growing, which is the costly part
    for field, column in zip(_FIELDS, columns, strict=True):
        for target, value in zip(targets, column):  # noqa: B905 - the keyword doubles its cost
            target[field] = value
    return [targets[row] for row in ranked.order.tolist()]


def unmarked(targets: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [target | _UNMARKED for target in targets]


def mark(targets: list[dict[str, Any]], console: Console, now: Status) -> None:
    """Fill in what the plan, the radio and the alerts say of each target."""
    passings = (
        {item["id"]: item for item in now.decision.advice["passings"]} if now.decision else {}
    )
    sides, levels = console.agreements.sides, console.alerts.target_levels()
    marked = {*passings, *sides, *levels}
    for target in targets if marked else ():
        if (name := target["id"]) in marked:
            target.update(agreed=sides.get(name), alert=PRIORITIES.get(levels.get(name, 0)))
            if passing := passings.get(name):
                target["plan_side"], target["plan_in_s"] = passing["side"], passing["in_s"]
                target["plan_distance_m"] = passing["distance_m"]
