"""Suites to tune the adviser on, so that the scoring suites need not be.

    python benchmarks/suites.py river > river.json
    python benchmarks/suites.py lively-river > lively.json
    python benchmarks/suites.py harbour TRACKS [--day 2020-12-05] > harbour.json

`ferrypilot evaluate` and the referee both read them.
"""

import argparse
import json
from datetime import UTC, datetime
from itertools import count, islice
from pathlib import Path

import numpy as np

from onboard.geo import Frame, bearing_deg, norm, vector
from onboard.shore.history import open_history
from onboard.shore.simulation.model import position_at

RUN_S = 240


def case(name, origin, ferry, ends_m, domain_m, water_m, targets, **reference):
    start_m, destination_m = ends_m
    place = {"start": start_m.tolist(), "destination": destination_m.tolist()}
    return {
        "name": name,
        "seed": len(targets),
        "origin": origin,
        "ferry": ferry | place | {"helm_delay_s": 5, "arrival_radius_m": 50},
        "domain_m": domain_m,
        "water": [np.array(water_m).tolist()],
        "targets": targets,
        "reference": reference,
    }


def target(mmsi, track, length_m, ais_class="A"):
    hull = {"length_m": length_m, "beam_m": length_m / 5, "ship_type": 70}
    return {"mmsi": mmsi, "ais_class": ais_class, "track": track.round(1).tolist()} | hull


def river_ship(rng, destination_m, passage_s, lively):
    """She crosses the direct line about when the ferry would, and may change lane or speed."""
    share, times_s = rng.uniform(0.15, 0.85), np.arange(-90, 2001, 10.0)
    begins_s = (
        1.2 * share * passage_s - rng.uniform(0, 110) if lively else rng.uniform(0, passage_s)
    )
    done = ((times_s - begins_s) / 120).clip(0, 1)
    kind = rng.choice(3, p=(0.45, 0.35, 0.2) if lively else (0.7, 0.15, 0.15))
    swerve_deg = (kind == 1) * rng.choice([-1, 1]) * rng.uniform(12, 25) * np.sin(np.pi * done)
    course_deg = (90 if share < 0.5 else 270) + rng.normal(0, 2) + swerve_deg
    speed_mps = rng.uniform(1.5, 5) * (1 + (kind == 2) * rng.uniform(-0.4, 0.4) * done)
    track = np.column_stack([times_s, 10 * vector(speed_mps, course_deg).cumsum(0)])
    meets_s = np.clip((share + rng.normal(0.06, 0.33)) * passage_s, -80, 1900)
    track[:, 1:] += share * destination_m - position_at(track, np.array([meets_s]))
    return track


def rivers(rng, lively):
    for number in count():
        width_m, speed_mps = rng.uniform(900, 1600), rng.uniform(3, 5)
        destination_m = width_m * np.array([rng.uniform(-0.55, 0.55), 1])
        course_deg = float(bearing_deg(destination_m))
        passage_s = (norm(destination_m) - 50) / speed_mps + (speed_mps - 1) ** 2 / speed_mps * 10
        times_s = np.arange(passage_s)
        direct_m = vector(np.minimum(1 + 0.05 * times_s, speed_mps).cumsum(), course_deg)
        tracks = [river_ship(rng, destination_m, passage_s, lively) for _ in range(14)]
        tracks = [t for t in tracks if norm(position_at(t, times_s[:50])).min() > 220]
        tracks = tracks[: rng.integers(3, 15)]
        if not any(norm(position_at(t, times_s) - direct_m).min() < 118 for t in tracks):
            continue
        targets = [
            target(413_100_001 + 7 * n, t, rng.uniform(40, 110), "B" if rng.random() < 0.3 else "A")
            for n, t in enumerate(tracks)
        ]
        ferry = {"length_m": 79, "beam_m": 14, "turn_rate_deg_s": 2, "acceleration_mps2": 0.05}
        ferry |= {"course_deg": course_deg, "speed_mps": 1, "service_speed_mps": speed_mps}
        water_m = [[-1500, -100], [1500, -100], [1500, width_m + 100], [-1500, width_m + 100]]
        ends_m, name = (np.zeros(2), destination_m), f"river-{number}"
        yield case(
            name, [31.9, 118.6], ferry, ends_m, 118.5, water_m, targets, straight_s=passage_s
        )


def recorded_runs(path):
    """The origin, and each vessel's tracks, cut where she went unheard."""
    with open_history([path], progress=False) as history:
        query = "SELECT mmsi, time_s, lat, lon FROM fixes ORDER BY mmsi, time_s"
        mmsi, time_s, lat, lon = history.db.execute(query).fetchnumpy().values()
    origin = [float(np.median(lat)), float(np.median(lon))]
    table = np.column_stack([time_s, Frame(*origin).to_metres(lat, lon)])
    cuts = np.flatnonzero((np.diff(mmsi) != 0) | (np.diff(time_s) > RUN_S)) + 1
    runs = zip(mmsi[np.append(0, cuts)].tolist(), np.split(table, cuts), strict=True)
    return origin, [(vessel, track) for vessel, track in runs if len(track) > 2]


def harbours(rng, path, day):
    """Four nearly straight minutes of a real run, which another ship crossed within 300 m."""
    (origin, runs), taken = recorded_runs(path), set()
    for number in range(2_000_000):
        own, track = runs[rng.integers(len(runs))]
        start_s = round(rng.uniform(track[0, 0], track[-1, 0]))
        other_day = day and datetime.fromtimestamp(start_s, UTC).date().isoformat() != day
        if other_day or start_s + RUN_S > track[-1, 0] or (own, start_s // 400) in taken:
            continue
        times_s = start_s + np.arange(0, RUN_S + 1, 2.0)
        sailed_m = position_at(track, times_s)
        run_m, across_m = norm(np.diff(sailed_m, axis=0)).sum(), sailed_m[-1] - sailed_m[0]
        if not 3.5 < run_m / RUN_S < 14.5 or norm(across_m) < 0.9 * run_m:
            continue
        ahead, direct_m = across_m / norm(across_m), np.linspace(*sailed_m[[0, -1]], len(times_s))
        targets, crossed, fair = {}, False, True
        for mmsi, hers in runs:
            if mmsi == own or hers[0, 0] > times_s[-1] or hers[-1, 0] < start_s:
                continue
            seen_m = position_at(hers, times_s)
            range_m, seen_m = norm(seen_m - direct_m), seen_m[np.isfinite(seen_m[:, 0])]
            if not (range_m < 2500).any():
                continue
            fair &= not ((range_m[:12] < 150).any() or (range_m[-15:] < 100).any())
            made_m = seen_m[-1] - seen_m[0]
            crossing = norm(made_m) > 300 and abs(made_m @ ahead) < 0.87 * norm(made_m)
            crossed |= bool(crossing and (range_m < 300).any())
            kept = hers[(hers[:, 0] > start_s - 330) & (hers[:, 0] < start_s + 1100)]
            if len(kept) > 1:
                targets[mmsi] = target(mmsi, kept - [start_s, 0, 0], 30)
        if not (fair and crossed):
            continue
        taken.add((own, start_s // 400))
        speed_mps, course_deg = run_m / RUN_S, float(bearing_deg(sailed_m[1] - sailed_m[0]))
        ferry = {"length_m": 30, "beam_m": 8, "turn_rate_deg_s": 3, "acceleration_mps2": 0.2}
        ferry |= {"course_deg": course_deg, "speed_mps": speed_mps, "service_speed_mps": speed_mps}
        abeam_m, ends_m = 600 * ahead[::-1] * [1, -1], sailed_m[[0, -1]]
        back_m, front_m = ends_m + 900 * np.array([-ahead, ahead])
        water_m = [back_m + abeam_m, front_m + abeam_m, front_m - abeam_m, back_m - abeam_m]
        times = {
            "straight_s": (norm(across_m) - 50) / speed_mps,
            "master_s": RUN_S - 50 / speed_mps,
        }
        name = f"harbour-{number}"
        yield case(name, origin, ferry, ends_m, 90, water_m, [*targets.values()], **times)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kind", choices=("river", "lively-river", "harbour"))
    parser.add_argument("tracks", type=Path, nargs="?")
    parser.add_argument("--day", help="take harbour runs from this UTC day only")
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    if args.kind == "harbour":
        cases = harbours(rng, args.tracks or parser.error("harbour needs TRACKS"), args.day)
    else:
        cases = rivers(rng, lively=args.kind == "lively-river")
    print(json.dumps(list(islice(cases, args.cases))))


if __name__ == "__main__":
    main()
