"""Crossings for the policy to learn on: generated rivers and harbours, and scenario files."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from onboard.geo import KNOT_MPS, Array, norm, vector
from onboard.motion import Handling
from onboard.shore.simulation.model import position_at
from onboard.shore.simulation.scenario import load_scenarios

ISLANDS = 2
FAR_M = 1e6


@dataclass(frozen=True)
class Crossing:
    """The ferry starts at the origin. The banks run east and west."""

    handling: Handling
    domain_m: float
    arrival_radius_m: float
    course_deg: float
    speed_mps: float
    destination_m: Array
    times_s: Array  # evenly spaced, from 0
    tracks_m: Array  # (times, ships, 2)
    ship_domain_m: Array
    banks_m: tuple[float, float] = (-FAR_M, FAR_M)  # how far north the two banks lie
    islands_m: tuple[tuple[float, float, float], ...] = ((FAR_M, FAR_M, 0.0),) * ISLANDS


def _ferry(rng: np.random.Generator) -> tuple[float, Handling]:
    """Ferries of 25 to 130 m at 5 to 30 kn. Most are slow, and the long ones are less handy."""
    length_m = rng.uniform(25, 130)
    speed_kn = 5 * 6 ** rng.random() if rng.random() < 0.5 else rng.uniform(5, 11)
    handy = (79 / length_m) ** 0.6 * rng.uniform(0.7, 1.4)
    return length_m, Handling(speed_kn * KNOT_MPS, 2 * handy, 0.007 * speed_kn * handy**1.5, 0.0)


def _tracks(
    rng: np.random.Generator, times_s: Array, speed_mps: Array, course_deg: Array, lively: bool
) -> Array:
    """Tracks from the origin. Some ships change lane or speed; in a harbour, they also turn."""
    count, span_s = len(speed_mps), times_s[-1]
    start_s, lasting_s = rng.uniform(-0.05, 0.4, count) * span_s, rng.uniform(40, 140, count)
    done = ((times_s[:, None] - start_s) / lasting_s).clip(0, 1)
    kind = rng.choice(4, count, p=(0.4, 0.1, 0.2, 0.3) if lively else (0.6, 0.2, 0.2, 0))
    course = course_deg + (kind == 1) * rng.uniform(-28, 28, count) * np.sin(np.pi * done)
    course += (kind == 3) * rng.uniform(-70, 70, count) * done
    speed = speed_mps * (1 + (kind == 2) * rng.uniform(-0.5, 0.4, count) * done)
    return np.cumsum(vector(speed, course), axis=0) * times_s[1]


def generate(rng: np.random.Generator) -> Crossing:
    length_m, handling = _ferry(rng)
    service_mps = handling.service_speed_mps
    turning_m = service_mps / np.radians(handling.turn_rate_deg_s)
    domain_m = max(length_m * rng.uniform(1.3, 2.2), rng.uniform(70, 100), 0.4 * turning_m)
    width_m = max(domain_m, 0.8 * turning_m) * rng.uniform(6, 15)
    destination_m = width_m * np.array([rng.uniform(-0.55, 0.55), 1])
    passage_s = float(np.hypot(*destination_m)) / service_mps
    times_s = np.linspace(0, 2.5 * passage_s + 60, 160)

    river = rng.random() < 0.75
    count = rng.integers(2, 15 if river else 9)
    share = rng.uniform(0.14, 0.86, count)
    if river:
        course_deg = np.where(share < 0.5, 90, 270) + rng.choice([0, 180]) + rng.normal(0, 2, count)
        speed_mps = rng.uniform(1.3, 5.3, count) * max(1, service_mps / 6) ** rng.random()
    else:
        course_deg = rng.uniform(0, 360, count)
        speed_mps = service_mps * rng.uniform(-0.2, 1.5, count).clip(0)
    tracks_m = _tracks(rng, times_s, speed_mps, course_deg, lively=not river)
    # Each ship crosses the direct line at about the time that the ferry would.
    meeting_s = (share + 0.06 + rng.normal(0, 0.33, count)) * passage_s
    tracks_m += share[:, None] * destination_m - vector(speed_mps * meeting_s, course_deg)
    ship_domain_m = domain_m * np.where(rng.random(count) < 0.15, rng.uniform(1, 1.4, count), 1)
    fair = np.hypot(*tracks_m[: len(times_s) // 16].T).min(-1) > 1.3 * ship_domain_m
    fair &= np.hypot(*(tracks_m[-1] - destination_m).T) > 1.5 * ship_domain_m

    shore_m = max(domain_m, turning_m) * rng.uniform(0.4, 1.5 if river else 6)
    islands_m = []
    for _ in range(ISLANDS):
        radius_m = domain_m * rng.uniform(0.3, 1.5)
        aside_m = rng.choice([-1, 1]) * (radius_m + domain_m * rng.uniform(0.5, 3))
        east_m, north_m = destination_m * rng.uniform(0.3, 0.7) + [aside_m, 0]
        islands_m.append((east_m if rng.random() < 0.2 else FAR_M, north_m, radius_m))
    return Crossing(
        handling=handling,
        domain_m=domain_m,
        arrival_radius_m=max(rng.uniform(28, 60), 0.15 * turning_m),
        course_deg=np.degrees(np.arctan2(*destination_m)) + rng.normal(0, 25),
        speed_mps=service_mps if rng.random() < 0.3 else rng.uniform(0.4, 1.5),
        destination_m=destination_m,
        times_s=times_s,
        tracks_m=tracks_m[:, fair],
        ship_domain_m=ship_domain_m[fair],
        banks_m=(-shore_m, width_m + shore_m),
        islands_m=tuple(islands_m),
    )


def from_scenarios(path: Path) -> list[Crossing]:
    """Each scenario's ferry and traffic, nearest ships first. Its water is left out."""
    crossings = []
    for scenario in load_scenarios(path):
        times_s = np.linspace(0, scenario.time_limit_s, 160)
        tracks_m = np.zeros((len(times_s), len(scenario.targets), 2))
        for n, target in enumerate(scenario.targets):
            tracks_m[:, n] = position_at(target.track, times_s) - scenario.start_m
        tracks_m = np.nan_to_num(tracks_m, nan=FAR_M)
        destination_m = scenario.destination_m - scenario.start_m
        nearest = np.argsort(norm(tracks_m - destination_m / 2).min(0))
        crossings.append(
            Crossing(
                handling=scenario.ship.handling,
                domain_m=scenario.planner.domain_lengths * scenario.length_m,
                arrival_radius_m=scenario.arrival_radius_m,
                course_deg=scenario.course_deg,
                speed_mps=scenario.speed_mps,
                destination_m=destination_m,
                times_s=times_s,
                tracks_m=tracks_m[:, nearest],
                ship_domain_m=scenario.domains_m[nearest],
            )
        )
    return crossings
