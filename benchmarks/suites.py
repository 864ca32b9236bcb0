"""A suite cut from recorded harbour traffic, to tune the adviser on.

    python benchmarks/suites.py TRACKS [--day 2020-12-05] > harbour.json

`ferrypilot evaluate` and the referee both read it.
"""

import argparse
import json
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import numpy as np

from onboard.geo import Frame, bearing_deg, norm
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


def target(mmsi, track, length_m):
    hull = {"length_m": length_m, "beam_m": length_m / 5, "ship_type": 70}
    return {"mmsi": mmsi, "ais_class": "A", "track": track.round(1).tolist()} | hull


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
    parser.add_argument("tracks", type=Path)
    parser.add_argument("--day", help="take runs from this UTC day only")
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    cases = harbours(rng, args.tracks, args.day)
    print(json.dumps(list(islice(cases, args.cases))))


if __name__ == "__main__":
    main()
