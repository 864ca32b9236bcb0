"""DNV's traffic-situation JSON (maritime schema 0.2.0), in and out."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from onboard.config.vessel import PAPER_BEAM_M, PAPER_LENGTH_M, Planner, Ship
from onboard.geo import KNOT_MPS, NAUTICAL_MILE_M, Array, Frame, bearing_deg, norm, vector
from onboard.shore.simulation.model import (
    FIRST_TARGET_MMSI,
    LONGEST_S,
    WARM_UP_S,
    Scenario,
    Target,
    position_at,
    steady_track,
    velocity_at,
)

# The format has neither a domain nor handling. Its baseline starts ships as near as 0.4 NM.
DOMAIN_M = 0.25 * NAUTICAL_MILE_M
OPEN_WATER_HANDLING: dict[str, Any] = {"turn_rate_deg_s": 1.0, "acceleration_mps2": 0.03}
OPEN_WATER_ARRIVAL_M = 100.0
RUN_WITHOUT_ROUTE_S = 1800
SHIP_TYPES = {
    **{0: "Not available", 20: "Wing in ground", 30: "Fishing", 31: "Towing", 32: "Towing large"},
    **{35: "Military operations", 36: "Sailing", 37: "Pleasure craft", 40: "High speed craft"},
    **{50: "Pilot vessel", 52: "Tug", 53: "Port tender", 55: "Law enforcement"},
    **{60: "Passenger", 70: "Cargo", 80: "Tanker", 90: "Other"},
}
_TYPE_CODES = {name.lower(): code for code, name in SHIP_TYPES.items()}
Json = dict[str, Any]


def _positions(ship: Json) -> Array:
    points = [point["position"] for point in ship.get("waypoints") or [ship["initial"]]]
    return np.array([(point["lat"], point["lon"]) for point in points], float)


def _leg_speed_kn(waypoint: Json) -> float | None:
    leg = waypoint.get("leg") or {}
    return ((leg.get("data") or {}).get("sog") or {}).get("value", leg.get("sog"))


def _route(ship: Json, frame: Frame) -> Array:
    """Her waypoints, timed. As in RTZ, a waypoint's leg is the one that leads to it."""
    points_m = frame.to_metres(*_positions(ship).T)
    initial, waypoints = ship.get("initial") or {}, ship.get("waypoints") or [{}]
    rows, speed_kn = [(0.0, *points_m[0])], initial.get("sog")
    for waypoint, point_m in zip(waypoints, points_m, strict=True):
        speed_kn = speed_kn if (given := _leg_speed_kn(waypoint)) is None else given
        if (run_m := norm(point_m - rows[-1][1:])) > 0.1:
            if speed_kn is None:
                raise KeyError("sog")
            if speed_kn <= 0:
                rows.append((rows[-1][0] + RUN_WITHOUT_ROUTE_S, *rows[-1][1:]))
                break
            rows.append((rows[-1][0] + run_m / (speed_kn * KNOT_MPS), *point_m))
    if len(rows) == 1:
        run_m = (speed_kn or 0) * KNOT_MPS * RUN_WITHOUT_ROUTE_S
        course_deg = initial["cog"] if run_m else 0
        rows.append((RUN_WITHOUT_ROUTE_S, *(points_m[0] + vector(run_m, course_deg))))
    return np.array(rows)


def _size(ship: Json) -> Json:
    size = ship["static"].get("dimensions") or {}
    length_m = size.get("length") or (size.get("a") or 0) + (size.get("b") or 0)
    beam_m = size.get("width") or (size.get("c") or 0) + (size.get("d") or 0)
    return {"length_m": float(length_m or PAPER_LENGTH_M), "beam_m": float(beam_m or PAPER_BEAM_M)}


def _target(number: int, ship: Json, frame: Frame) -> Target:
    """A ship that comes in along her first leg, and holds on beyond her last."""
    route, static = _route(ship, frame), ship["static"]
    first_mps, last_mps = velocity_at(route, route[[0, -1], 0])
    before = route[0] - 2 * WARM_UP_S * np.array([1, *first_mps])
    after = route[-1] + LONGEST_S * np.array([1, *last_mps])
    kind = str(static.get("shipType")).lower().replace("_", " ")
    return Target(
        int(static.get("mmsi") or FIRST_TARGET_MMSI + number),
        np.vstack([before, route, after]),
        static.get("name") and str(static["name"]),
        ship_type=_TYPE_CODES.get(kind, 0),
        **_size(ship),
    )


def from_dnv(situation: Json, name: str) -> Scenario:
    """Own ship makes for her last waypoint, under COLREG."""
    own = situation["ownShip"]
    origin = _positions(own)[0]
    frame = Frame(*origin)
    route, size = _route(own, frame), _size(own)
    velocities_mps = velocity_at(route, route[1:, 0])
    return Scenario(
        name=name,
        description=situation.get("title") or "",
        origin=(float(origin[0]), float(origin[1])),
        start_m=route[0, 1:],
        course_deg=float(bearing_deg(velocities_mps[0])),
        speed_mps=float(norm(velocities_mps[0])),
        destination_m=route[-1, 1:],
        arrival_radius_m=OPEN_WATER_ARRIVAL_M,
        ship=Ship(
            mmsi=own["static"].get("mmsi"),
            service_speed_kn=round(norm(velocities_mps).max() / KNOT_MPS, 3),
            **size,
            **OPEN_WATER_HANDLING,
        ),
        planner=Planner(domain_lengths=min(100, DOMAIN_M / size["length_m"])),
        targets=tuple(
            _target(number, ship, frame)
            for number, ship in enumerate(situation.get("targetShips") or [])
        ),
    )


def _ship(number: int, ship: Target, scenario: Scenario, until_s: float) -> Json:
    # The format has no times: a ship that appears later is run back along her first leg.
    track = ship.track
    start_s, end_s = max(0.0, track[0, 0]), min(until_s, track[-1, 0])
    inside_s = track[(track[:, 0] > start_s) & (track[:, 0] < end_s), 0]
    times_s = np.array([start_s, *inside_s, end_s])
    points_m, velocities_mps = position_at(track, times_s), velocity_at(track, times_s)
    velocities_mps[0] = velocities_mps[1]
    points_m[0] -= start_s * velocities_mps[0]
    waypoints = [
        {
            "position": {"lon": round(lon, 8), "lat": round(lat, 8)},
            "leg": {"sog": round(speed_mps / KNOT_MPS, 3)},
        }
        for lat, lon, speed_mps in zip(
            *scenario.frame.to_degrees(points_m), norm(velocities_mps), strict=True
        )
    ]
    course_deg = round(bearing_deg(velocities_mps[0]), 2)
    kind = ship.ship_type
    return {
        "initial": {
            "position": waypoints[0]["position"],
            "sog": waypoints[0]["leg"]["sog"],
            "cog": course_deg,
            "heading": course_deg,
            "navStatus": "Under way using engine",
        },
        "waypoints": waypoints,
        "static": {
            "id": number,
            **({"mmsi": int(ship.mmsi)} if ship.mmsi >= 100_000_000 else {}),
            "name": ship.label,
            "dimensions": {"length": float(ship.length_m), "width": float(ship.beam_m)},
            "shipType": SHIP_TYPES.get(kind)
            or SHIP_TYPES.get(kind // 10 * 10 * (kind >= 60), "Other"),
        },
    }


def save_dnv(scenario: Scenario, path: Path) -> None:
    """Own ship's route is the direct line at service speed. Water and conditions are left out."""
    run_m = scenario.destination_m - scenario.start_m
    speed_mps = scenario.ship.service_speed_kn * KNOT_MPS
    line = steady_track(scenario.start_m, bearing_deg(run_m), speed_mps)
    own = Target(scenario.mmsi, line, "Own ship", scenario.length_m, scenario.beam_m, ship_type=60)
    limit_s = scenario.time_limit_s
    present = [t for t in scenario.targets if t.track[-1, 0] > 0 and t.track[0, 0] < limit_s]
    situation = {
        "trafficgenVersion": "0.9.1",  # the schema demands one: the release that this is read by
        "schemaVersion": "0.2.0",
        "title": scenario.name,
        "description": scenario.description,
        "ownShip": _ship(1, own, scenario, norm(run_m) / speed_mps),
        "targetShips": [_ship(n, ship, scenario, limit_s) for n, ship in enumerate(present, 2)],
    }
    path.write_text(json.dumps(situation, indent=2) + "\n", encoding="utf-8")
