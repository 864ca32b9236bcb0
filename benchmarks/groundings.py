"""Sail generated crossings on real charts through the engine, and count the groundings.

    python benchmarks/groundings.py ../shared/data/charts/boston ../shared/data/charts/tacoma

Both berths lie on the water's edge, and every other crossing has land or a shoal on the direct
line. Each second, the whole hull is laid on the exact polygons; only what is within a berth's
arrival radius is excused. Nothing here uses the adviser's own idea of the water.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import shapely

from onboard.chart.water import Water
from onboard.config.vessel import Planner, Ship
from onboard.geo import KNOT_MPS, Array, Frame, bearing_deg, norm, vector
from onboard.shore.charting import Needs, read_chart, safe_water
from onboard.shore.evaluation.score import score
from onboard.shore.simulation.model import FIRST_TARGET_MMSI, WARM_UP_S
from onboard.shore.simulation.scenario import Scenario, Target, save_scenario
from onboard.shore.simulation.voyage import Voyage, sail

# Length, beam, speed in knots, turn rate, acceleration, and the depth that she needs.
FERRIES = [(30, 8, 14, 4.0, 0.25, 2.5), (55, 12, 11, 3.0, 0.12, 3.5), (100, 20, 10, 1.5, 0.08, 5.5)]
APPROACH_KN = 3.0
HEADROOM_M = 15
RUN_M = (700, 2200)


@dataclass(frozen=True)
class Waters:
    name: str
    ship: Ship
    file: Path
    frame: Frame
    water_m: shapely.Geometry
    shore_m: shapely.Geometry  # the water's edge, but for buoys and rocks
    roomy_m: shapely.Geometry  # a ship's length across, at the least


def chart_waters(path: Path, folder: Path) -> Iterator[Waters]:
    chart = read_chart([path])
    frame = Frame(chart.coverage.centroid.y, chart.coverage.centroid.x)
    for length_m, beam_m, speed_kn, turn_deg_s, push_mps2, depth_m in FERRIES:
        file = folder / f"{path.stem}-{length_m}.geojson"
        file.write_bytes(safe_water(chart, Needs(depth_m, HEADROOM_M)).to_bytes())
        water_m = Water.load(file).in_metres(frame, np.full(2, -5e4), np.full(2, 5e4))
        ship = Ship(
            length_m=length_m,
            beam_m=beam_m,
            service_speed_kn=speed_kn,
            turn_rate_deg_s=turn_deg_s,
            acceleration_mps2=push_mps2,
        )
        roomy_m = max(shapely.get_parts(water_m.buffer(-length_m / 2 - beam_m)), key=shapely.area)
        shapely.prepare(water_m)
        rings = shapely.get_parts(water_m.boundary)
        shore_m = shapely.multilinestrings(rings[shapely.length(rings) > 500])
        yield Waters(path.stem, ship, file, frame, water_m, shore_m, roomy_m)


def berth(waters: Waters, rng: np.random.Generator) -> tuple[Array, Array]:
    """A place on the edge, and the place off it where she has room to swing."""
    off = waters.roomy_m.boundary.interpolate(rng.random(), normalized=True)
    return tuple(shapely.get_coordinates(shapely.shortest_line(waters.water_m.boundary, off)))


def traffic(waters: Waters, ends_m: Array, rng: np.random.Generator) -> Iterator[Target]:
    """Up to three ships on straight runs, each near the direct line at about the ferry's time."""
    run_m = ends_m[1] - ends_m[0]
    for mmsi in range(FIRST_TARGET_MMSI, FIRST_TARGET_MMSI + 3):
        for _ in range(20):
            share, speed_mps = rng.uniform(0.3, 0.7), rng.uniform(2, 6)
            meet_m = ends_m[0] + share * run_m + rng.normal(0, 100, 2)
            meet_s = 40 + share * norm(run_m) / (waters.ship.service_speed_kn * KNOT_MPS)
            times_s = np.array([max(meet_s - 240, -WARM_UP_S), meet_s + 120])
            track_m = meet_m + vector(speed_mps * (times_s - meet_s), rng.uniform(0, 360))
            track = shapely.LineString(track_m)
            off_berths = track.distance(shapely.MultiPoint(ends_m)) > 2 * waters.ship.length_m + 30
            if off_berths and waters.water_m.covers(track.buffer(20)):
                yield Target(mmsi, np.column_stack([times_s, track_m]), length_m=40, beam_m=9)
                break


def crossing(waters: Waters, number: int, seed: int) -> Scenario:
    rng = np.random.default_rng([seed, number])
    while True:
        (start_m, off_start_m), (end_m, off_end_m) = berth(waters, rng), berth(waters, rng)
        direct = shapely.LineString([off_start_m, off_end_m])
        if not RUN_M[0] < direct.length < RUN_M[1]:
            continue
        if not shapely.dwithin(waters.shore_m, shapely.points([start_m, end_m]), 0.1).all():
            continue
        if waters.water_m.covers(direct) == bool(number % 2):
            continue
        # The way round must be near enough to be sailed within the simulator's time limit.
        near = shapely.get_parts(waters.roomy_m.intersection(direct.buffer(direct.length / 2)))
        if shapely.dwithin(near[:, None], shapely.get_parts(direct.boundary), 1).all(axis=1).any():
            break
    return Scenario(
        name=f"{waters.name}-{number:03d}",
        origin=(waters.frame.lat, waters.frame.lon),
        start_m=start_m,
        course_deg=float(bearing_deg(off_start_m - start_m)),
        speed_mps=0.0,
        destination_m=end_m,
        targets=tuple(traffic(waters, np.array([start_m, end_m]), rng)),
        ship=waters.ship,
        planner=Planner(rules="inland" if number // 2 % 2 else "colreg"),
        water=waters.file,
        arrival_radius_m=max(50.0, 0.75 * waters.ship.length_m),
        approach_speed_kn=APPROACH_KN,
        berthed=True,
        seed=number,
    )


def hull_room_m(voyage: Voyage, water_m: shapely.Geometry) -> float:
    """The least distance from her hull to anything that is not water; zero is a grounding."""
    scenario = voyage.scenario
    ahead = vector(scenario.length_m / 2, voyage.heading_deg)
    abeam = vector(scenario.beam_m / 2, voyage.heading_deg + 90)
    corners = np.stack([ahead + abeam, ahead - abeam, -ahead - abeam, abeam - ahead], axis=1)
    hulls = shapely.geometrycollections(shapely.polygons(voyage.position_m[:, None] + corners))
    berths = shapely.MultiPoint([scenario.start_m, scenario.destination_m])
    ashore = hulls.envelope.buffer(500).difference(water_m)
    return hulls.distance(ashore.difference(berths.buffer(scenario.arrival_radius_m)))


def cross(seed: int, folder: Path, waters: Waters, number: int) -> tuple[dict[str, int], float]:
    voyage = sail(crossing(waters, number, seed))
    result, room_m = score(voyage), hull_room_m(voyage, waters.water_m)
    arrival_kn = float(norm(voyage.velocity_mps[-1])) / KNOT_MPS
    faults = {
        "grounded": int(room_m == 0),
        "not_arrived": int(voyage.outcome != "arrived"),
        "arrived_too_fast": int(arrival_kn > APPROACH_KN + 1),
        "domain_entered": int(result.domain_entered),
    }
    ending = f"hull {room_m:.0f} m clear; in at {arrival_kn:.1f} kn"
    print(f"{result.name}: {result.verdict}; {ending}", flush=True)
    if any(faults.values()):
        save_scenario(voyage.scenario, folder / f"{result.name}.toml")
    return {"crossings": 1, "targets": len(voyage.scenario.targets), **faults}, room_m


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("charts", type=Path, nargs="+")
    parser.add_argument("--crossings", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="save each failed crossing in this folder")
    args = parser.parse_args()
    counts, rooms_m = Counter(), []
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        everywhere = [waters for path in args.charts for waters in chart_waters(path, folder)]
        numbers = range(args.crossings)
        each = [everywhere[number // 2 % len(everywhere)] for number in numbers]
        with ProcessPoolExecutor() as pool:
            for found, room_m in pool.map(partial(cross, args.seed, folder), each, numbers):
                counts.update(found)
                rooms_m.append(room_m)
    least_m, median_m = np.percentile(rooms_m, [0, 50]).round(1)
    print(json.dumps({**counts, "least_room_m": least_m, "median_room_m": median_m}))


if __name__ == "__main__":
    main()
