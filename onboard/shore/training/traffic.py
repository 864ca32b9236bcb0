"""Crossings for the policy to learn on: generated rivers and harbours, and scenario files."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from onboard.geo import KNOT_MPS, Array, norm, vector
from onboard.shore.simulation.model import position_at
from onboard.shore.simulation.scenario import load_scenarios

ISLANDS = 2
FIXES = 160
FAR_M = 1e6


@dataclass(frozen=True)
class Crossing:
    """The ferry starts at the origin. The banks run east and west."""

    service_mps: float
    turn_rate_deg_s: float
    acceleration_mps2: float
    length_m: float
    domain_m: float
    arrival_radius_m: float
    course_deg: float
    speed_mps: float
    destination_m: Array
    fix_s: float  # between the fixes of the tracks, which begin at 0
    tracks_m: Array  # (FIXES, ships, 2)
    ship_length_m: Array
    banks_m: tuple[float, float] = (-FAR_M, FAR_M)  # how far north the two banks lie
    islands_m: tuple[tuple[float, float, float], ...] = ((FAR_M, FAR_M, 0.0),) * ISLANDS


def _tracks(
    rng: np.random.Generator,
    times_s: Array,
    speed_mps: Array,
    course_deg: Array,
    near_s: Array,
    river: bool,
) -> Array:
    """Tracks from the origin. Some ships change lane or speed, or turn, as the ferry nears."""
    count, lively = len(speed_mps), rng.uniform(0.2, 0.6)
    start_s, lasting_s = near_s + rng.uniform(-200, 60, count), rng.uniform(60, 140, count)
    done = ((times_s[:, None] - start_s) / lasting_s).clip(0, 1)
    shares = np.array([0.55, 0.45, 0] if river else [0.15, 0.35, 0.5])
    kind = rng.choice(4, count, p=(1 - lively, *(lively * shares)))
    course = course_deg + (kind == 1) * rng.uniform(-28, 28, count) * np.sin(np.pi * done)
    course += (kind == 3) * rng.uniform(-60, 60, count) * done
    speed = speed_mps * (1 + (kind == 2) * rng.uniform(-0.5, 0.4, count) * done)
    return np.cumsum(vector(speed, course), axis=0) * times_s[1]


def generate(rng: np.random.Generator) -> Crossing:
    """Ferries of 25 to 130 m at 5 to 30 kn. Most are slow, and the long ones are less handy."""
    river = rng.random() < 0.7
    length_m = rng.uniform(25, 130) if river else rng.triangular(25, 25, 110)
    speed_kn = rng.uniform(5, 11) if river and rng.random() < 0.8 else 5 * 6 ** rng.random()
    handy, service_mps = (79 / length_m) ** 0.6 * rng.uniform(0.7, 1.4), speed_kn * KNOT_MPS
    turning_m = service_mps / np.radians(2 * handy)
    domain_m = max(length_m * rng.uniform(1.3, 2), rng.uniform(45, 100), 0.3 * turning_m)
    width_m = max(domain_m, 0.8 * turning_m, 16 * service_mps) * rng.uniform(6, 15)
    destination_m = width_m * np.array([rng.uniform(-0.55, 0.55), 1])
    passage_s = float(np.hypot(*destination_m)) / service_mps
    times_s = np.linspace(0, 2.5 * passage_s + 120, FIXES)

    count = rng.integers(3 if river else 1, 15 if river else 9)
    share = rng.uniform(0.14, 0.86, count)
    if river:
        course_deg = np.where(share < 0.5, 90, 270) + rng.choice([0, 180]) + rng.normal(0, 2, count)
        speed_mps = rng.uniform(1.3, 5.3, count) * max(1, service_mps / 6) ** rng.random()
    else:
        course_deg = rng.uniform(0, 360, count)
        speed_mps = max(service_mps, 6) * rng.uniform(-0.2, 1.5, count).clip(0.001)
    tracks_m = _tracks(rng, times_s, speed_mps, course_deg, 1.15 * share * passage_s, river)
    # Each ship crosses the direct line at about the time that the ferry would.
    meeting_s = (share + 0.06 + rng.normal(0, 0.33 if river else 0.15, count)) * passage_s
    fix = (meeting_s / times_s[1]).astype(int).clip(0, FIXES - 1)
    tracks_m -= tracks_m[fix, np.arange(count)]
    tracks_m += share[:, None] * destination_m + vector(
        speed_mps * -meeting_s.clip(max=0), course_deg
    )
    lengths_m = np.where(
        rng.random(count) < 0.06, rng.uniform(120, 320), rng.uniform(20, 110, count)
    )
    room_m = np.maximum(domain_m, lengths_m)
    early = times_s < 45
    straight_m = times_s[early, None, None] * destination_m / passage_s * 0.6
    fair = norm(tracks_m[early] - straight_m).min(0) > 1.7 * room_m
    fair &= norm(tracks_m[-1] - destination_m) > 1.5 * room_m

    shore_m = max(domain_m, turning_m) * rng.uniform(0.5, 1.5 if river else 6)
    islands_m = []
    for _ in range(ISLANDS):
        radius_m = domain_m * rng.uniform(0.3, 1.5)
        aside_m = rng.choice([-1, 1]) * (radius_m + domain_m * rng.uniform(0.5, 3))
        east_m, north_m = destination_m * rng.uniform(0.3, 0.7) + [aside_m, 0]
        islands_m.append((east_m if rng.random() < 0.15 else FAR_M, north_m, radius_m))
    return Crossing(
        service_mps=service_mps,
        turn_rate_deg_s=2 * handy,
        acceleration_mps2=0.007 * speed_kn * handy**1.5,
        length_m=length_m,
        domain_m=domain_m,
        arrival_radius_m=rng.uniform(28, 60),
        course_deg=np.degrees(np.arctan2(*destination_m)) + rng.normal(0, 20),
        speed_mps=service_mps if rng.random() < (0.4 if river else 0.85) else rng.uniform(0, 1.5),
        destination_m=destination_m,
        fix_s=times_s[1],
        tracks_m=tracks_m[:, fair],
        ship_length_m=lengths_m[fair],
        banks_m=(-shore_m, width_m + shore_m),
        islands_m=tuple(islands_m),
    )


def from_scenarios(path: Path) -> list[Crossing]:
    """Each scenario's ferry and traffic, nearest ships first. Its water is left out."""
    crossings = []
    for scenario in load_scenarios(path):
        times_s = np.linspace(0, scenario.time_limit_s, FIXES)
        tracks_m = np.zeros((len(times_s), len(scenario.targets), 2))
        for n, target in enumerate(scenario.targets):
            tracks_m[:, n] = position_at(target.track, times_s) - scenario.start_m
        tracks_m = np.nan_to_num(tracks_m, nan=FAR_M)
        destination_m = scenario.destination_m - scenario.start_m
        nearest = np.argsort(norm(tracks_m - destination_m / 2).min(0))
        crossings.append(
            Crossing(
                service_mps=scenario.ship.service_speed_kn * KNOT_MPS,
                turn_rate_deg_s=scenario.ship.turn_rate_deg_s,
                acceleration_mps2=scenario.ship.acceleration_mps2,
                length_m=scenario.length_m,
                domain_m=scenario.planner.domain_m(scenario.length_m),
                arrival_radius_m=scenario.arrival_radius_m,
                course_deg=scenario.course_deg,
                speed_mps=scenario.speed_mps,
                destination_m=destination_m,
                fix_s=times_s[1],
                tracks_m=tracks_m[:, nearest],
                ship_length_m=np.array([target.length_m for target in scenario.targets])[nearest],
            )
        )
    return crossings
