"""Crossings of busy water. Each needs avoiding action, and has a way through with room to spare."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import shapely

from onboard.config.vessel import Planner, Ship
from onboard.geo import KNOT_MPS, Array, bearing_deg, norm, vector
from onboard.shore.simulation.generated.hindsight import hindsight_s
from onboard.shore.simulation.model import FIRST_TARGET_MMSI, Scenario, Target, position_at

Rng = np.random.Generator
SPARE = 1.3
_FIX_S = 10.0
_TIMES_S = np.arange(-90, 2001, _FIX_S)


def _track(speed_mps: Array, course_deg: Array, at_s: float, through_m: Array) -> Array:
    track = np.column_stack([_TIMES_S, _FIX_S * vector(speed_mps, course_deg).cumsum(0)])
    track[:, 1:] += through_m - position_at(track, np.clip([at_s], -80, 1900))
    return track


def _target(rng: Rng, number: int, track: Array, length_m: float) -> Target:
    class_b = rng.random() < 0.3
    mmsi, length_m = FIRST_TARGET_MMSI + 7 * number, round(length_m)
    return Target(mmsi, track, None, length_m, round(length_m / 5.5), "B" if class_b else "A")


def _fair(empty: Scenario, ships: list[Target], most: int) -> Scenario | None:
    """With those ships that leave her time to act, if the case is then worth sailing."""
    ship, domain_m = empty.ship, empty.planner.domain_m(empty.length_m)
    times_s = np.arange(0, empty.straight_s + 60, 2.0)
    speed_mps = np.minimum(
        empty.speed_mps + ship.acceleration_mps2 * times_s, ship.service_speed_kn * KNOT_MPS
    )
    direct_m = vector(2 * speed_mps.cumsum(), bearing_deg(empty.destination_m))
    kept: list[Target] = []
    in_the_way = False
    for target in ships:
        ranges_m = norm(position_at(target.track, times_s) - direct_m)
        if ranges_m[times_s < 50].min() > 1.85 * domain_m and len(kept) < most:
            kept.append(target)
            in_the_way |= ranges_m[norm(direct_m) < norm(empty.destination_m)].min() < domain_m
    scenario = replace(empty, targets=tuple(kept))
    if not in_the_way or not hindsight_s(scenario, SPARE) or not (best_s := hindsight_s(scenario)):
        return None
    return replace(scenario, reference={"hindsight_s": round(best_s, 1)})


def _river(rng: Rng, swerving: bool) -> Scenario | None:
    """Two-way traffic. Swerving, over half the ships change lane or speed as the ferry nears."""
    width_m, speed_mps = rng.uniform(900, 1600), rng.uniform(3, 5)
    destination_m = width_m * np.array([rng.uniform(-0.55, 0.55), 1])
    empty = Scenario(
        *("", np.zeros(2), float(bearing_deg(destination_m)), 1.0, destination_m),
        ship=Ship(length_m=79, beam_m=14, service_speed_kn=round(speed_mps / KNOT_MPS, 2)),
        planner=Planner(rules="inland"),
        water=shapely.box(-1500, -100, 1500, width_m + 100),
    )
    passage_s, ships = empty.straight_s + 10 * (speed_mps - 1) ** 2 / speed_mps, []
    for number in range(14):
        share = rng.uniform(0.15, 0.85)
        near_s = 1.2 * share * passage_s - rng.uniform(0, 110)
        done = ((_TIMES_S - (near_s if swerving else rng.uniform(0, passage_s))) / 120).clip(0, 1)
        kind = rng.choice(3, p=(0.45, 0.35, 0.2) if swerving else (0.7, 0.15, 0.15))
        swerve_deg = (kind == 1) * rng.choice([-1, 1]) * rng.uniform(12, 25) * np.sin(np.pi * done)
        course_deg = (90 if share < 0.5 else 270) + rng.normal(0, 2) + swerve_deg
        her_mps = rng.uniform(1.5, 5) * (1 + (kind == 2) * rng.uniform(-0.4, 0.4) * done)
        meets_s = (share + rng.normal(0.06, 0.33)) * passage_s
        track = _track(her_mps, course_deg, meets_s, share * destination_m)
        ships.append(_target(rng, number, track, rng.uniform(40, 110)))
    return _fair(empty, ships, int(rng.integers(3, 15)))


def _harbour(rng: Rng) -> Scenario | None:
    """A small fast ferry among ships on all courses, which turn, stop, and sometimes give way."""
    speed_mps, course_deg = rng.uniform(4, 13), rng.uniform(0, 360)
    destination_m = vector(np.array(speed_mps * rng.uniform(200, 280)), course_deg)
    handling = {"turn_rate_deg_s": 3, "acceleration_mps2": 0.2}
    fairway = shapely.LineString([-0.2 * destination_m, 1.2 * destination_m])
    empty = Scenario(
        *("", np.zeros(2), (course_deg + rng.normal(0, 10)) % 360, speed_mps, destination_m),
        ship=Ship(length_m=30, beam_m=8, service_speed_kn=speed_mps / KNOT_MPS, **handling),
        planner=Planner(rules="inland", domain_lengths=3),
        water=fairway.buffer(rng.uniform(250, 700), cap_style="square"),
    )
    ships = []
    for number in range(9):
        share = rng.uniform(0.25, 0.85)
        meets_s = (share + rng.normal(0, 0.12)) * empty.straight_s
        begins_s, lasts_s = meets_s + rng.uniform(-160, 60, (2, 1)), rng.uniform(20, 80, (2, 1))
        turned, eased = ((_TIMES_S - begins_s) / lasts_s).clip(0, 1)
        her_deg = rng.uniform(0, 360) + turned * rng.normal(0, 35) * (rng.random() < 0.5)
        her_mps = rng.choice([0, 3, 5, 8, 12], p=(0.12, 0.23, 0.25, 0.2, 0.2)) * rng.uniform(
            0.7, 1.2
        )
        her_mps *= 1 + eased * rng.uniform(-0.8, 0.4) * (rng.random() < 0.3)
        track = _track(her_mps, her_deg, meets_s, share * destination_m + rng.normal(0, 90, 2))
        gives_way_s = rng.uniform(40, 110) if rng.random() < 0.3 else None
        target = _target(rng, number, track, rng.uniform(20, 45))
        ships.append(replace(target, gives_way_s=gives_way_s))
    return _fair(empty, ships, int(rng.integers(2, 10)))


def _first(draw: Callable[[Rng], Scenario | None], rng: Rng) -> Scenario:
    while (scenario := draw(rng)) is None:
        pass
    return scenario


KINDS: dict[str, Callable[[Rng], Scenario]] = {
    "river": partial(_first, partial(_river, swerving=False)),
    "swerving": partial(_first, partial(_river, swerving=True)),
    "harbour": partial(_first, _harbour),
}
