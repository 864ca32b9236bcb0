"""A made-up harbour, and traffic in it whose clusters are known."""

import itertools

import numpy as np
import shapely
from typer.testing import CliRunner

from onboard.cli import build
from onboard.geo import KNOT_MPS, Frame, vector

FRAME = Frame(50.0, -4.0)
START_S = 1_600_000_200  # a multiple of three minutes
OWN, CARGO, FISHER = 235000001, 235000002, 235000003
TYPES = {OWN: 60, CARGO: 70, FISHER: 30}
EPISODE_S = 1800
TIMES_S = np.arange(0, 361, 20)
OPEN_EAST_M, NARROW_EAST_M = 0, 10_000


def in_degrees(geometry_m):
    return shapely.transform(geometry_m, lambda p: np.column_stack(FRAME.to_degrees(p)[::-1]))


def water_m():
    """A long island beside the open lane, and rows of islets on both sides of the narrow one."""
    islands = [shapely.box(-1600, -4000, -1500, 6000)] + [
        shapely.Point(NARROW_EAST_M + east, north).buffer(60, quad_segs=2)
        for east in (-1100, -800, 1000, 1300)
        for north in range(-4000, 6000, 400)
    ]
    return shapely.box(-6000, -8000, 16_000, 10_000).difference(shapely.union_all(islands))


def write_chart(folder):
    path = folder / "harbour.geojson"
    path.write_text(shapely.to_geojson(in_degrees(water_m())))
    return path


def steady_m(start_m, course_deg, speed_kn, times_s=TIMES_S):
    return np.asarray(start_m) + vector(speed_kn * KNOT_MPS * times_s, course_deg)


def fixes(*tracks, **reported):
    """The columns of a history, from (mmsi, seconds, positions in metres) for each vessel."""
    lat, lon = FRAME.to_degrees(np.concatenate([track[2] for track in tracks]))
    unknown = dict.fromkeys(("sog_kn", "cog_deg", "heading_deg"), np.nan)
    return {
        "mmsi": np.concatenate([np.full(len(times_s), mmsi) for mmsi, times_s, _ in tracks]),
        "time_s": START_S + np.concatenate([track[1] for track in tracks]).astype(float),
        "lat": lat,
        "lon": lon,
        **{
            name: np.broadcast_to(value, len(lat)) * 1.0
            for name, value in (unknown | reported).items()
        },
    }


def _episode(east_m, weaving, target, meeting, rng):
    """Met head-on or overtaken, the target draws from the starboard bow to the quarter."""
    origin_m = np.array([east_m, 0]) + rng.uniform(-1, 1, 2) * (100, 600)
    swing = np.sin(TIMES_S / 360 * 2 * np.pi) * weaving * rng.uniform(0.95, 1.05)
    steps_m = vector((12 + 4 * swing) * KNOT_MPS * 20, 20 * swing)
    own_m = np.cumsum(steps_m, axis=0) - steps_m[0]
    middle_m = own_m[len(own_m) // 2] + (350, 0)
    course_deg, speed_kn = {"head on": (180, 6), "overtaking": (0, 3), "crossing": (90, 8)}[meeting]
    target_m = steady_m(middle_m, course_deg, speed_kn, TIMES_S - 170)
    return [(OWN, origin_m + own_m), (target, origin_m + target_m)]


def write_traffic(folder, name="FAIR WIND"):
    """Sixteen kinds of situation four times each, and one more once. Gives the file and kinds."""
    rng = np.random.default_rng(0)
    areas, meetings = (OPEN_EAST_M, NARROW_EAST_M), ("head on", "overtaking")
    kinds = 4 * [*itertools.product(areas, (False, True), (CARGO, FISHER), meetings)]
    kinds.append((OPEN_EAST_M, False, CARGO, "crossing"))
    lines = ["mmsi,time,lat,lon,name,ship_type,length"]
    for number, kind in enumerate(kinds):
        for mmsi, track_m in _episode(*kind, rng):
            times = (START_S + number * EPISODE_S + TIMES_S).astype("datetime64[s]")
            lines += [
                f"{mmsi},{time},{lat:.6f},{lon:.6f},{name if mmsi == OWN else ''},{TYPES[mmsi]},40"
                for time, lat, lon in zip(times, *FRAME.to_degrees(track_m), strict=True)
            ]
    path = folder / "traffic.csv"
    path.write_text("\n".join(lines) + "\n")
    return path, kinds


def command(*words):
    """Run `ferrypilot testbed ...`; a UserError comes through."""
    words = ["testbed", *map(str, words)]
    result = CliRunner().invoke(build(("testbed",)), words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result
