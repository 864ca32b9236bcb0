"""Make the demo's recordings and water from the New York positions of December 2020.

python replay/demo/make.py ../shared/data/tracks/new-york-2020-12
"""

import gzip
import json
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import shapely
from scipy.interpolate import PchipInterpolator

from onboard.config import load_settings
from onboard.geo import Array, Frame, bearing_deg, norm
from onboard.nmea import encode
from onboard.shore.history import History, Track, open_history

HERE = Path(__file__).parent
START_S = int(datetime(2020, 12, 2, 14, 37, 40, tzinfo=UTC).timestamp())
CROSSING_S = np.arange(START_S - 160, START_S + 370)  # the picture fills while she is berthed
TRAFFIC_S = np.arange(START_S - 420, START_S + 1000)
FRAME = Frame(40.7145, -74.0247)  # midstream
RADIO_RANGE_M = 6000
WATER_BOX_M = (-4000, -4500, 4000, 4500)
STOPPED_MPS = 0.25
SHIP = load_settings(HERE / "ferry.toml").ship


def sentences(track: Track, history: History, times_s: Array) -> Iterator[tuple[int, str]]:
    """One vessel's reports at a transponder's rates, and for own ship her GPS and compass too."""
    vessel, own = history.vessels[track.mmsi], track.mmsi == SHIP.mmsi
    times_s = times_s[(times_s >= track.time_s[0]) & (times_s <= track.time_s[-1])]
    if len(track.time_s) < 2 or not len(times_s):
        return
    # This curve does not overshoot, so a boat that stops at a pier does not run through it.
    curve = PchipInterpolator(track.time_s, FRAME.to_metres(track.lat, track.lon))
    if norm(curve(times_s)).min() > RADIO_RANGE_M:
        return
    velocity = curve(times_s, 1)
    speeds, courses = norm(velocity), bearing_deg(velocity)
    heading_deg = courses[np.argmax(speeds > STOPPED_MPS)]
    size = (SHIP.length_m, SHIP.beam_m) if own else (vessel.length_m, vessel.beam_m)
    due_s = times_s[0] + (0 if own else track.mmsi % 4)
    static_due_s = due_s
    places = FRAME.to_degrees(curve(times_s))
    for time_s, lat, lon, speed, course in zip(
        times_s.tolist(), *places, speeds, courses, strict=True
    ):
        heading_deg = course if speed > STOPPED_MPS else heading_deg
        if own:
            yield time_s, encode.rmc(time_s, lat, lon, speed, heading_deg)
            yield time_s, encode.hdt(heading_deg)
        if time_s >= due_s:
            due_s = time_s + (1 if own else 6 if speed > 7.2 else 10)  # 6 s above 14 kn
            yield (
                time_s,
                encode.ais_position(track.mmsi, lat, lon, speed, course, time_s=time_s, own=own),
            )
        if time_s >= static_due_s:
            static_due_s = time_s + 360
            kind = vessel.ship_type or 0
            for part in encode.ais_static(track.mmsi, vessel.name, *size, ship_type=kind, own=own):
                yield time_s, part


def water(history: History) -> shapely.Polygon:
    """Where ships sailed that week, with the gaps between their tracks filled in."""
    steps = []
    for track in history.tracks():
        points = FRAME.to_metres(track.lat, track.lon)
        ends = np.stack([points[:-1], points[1:]], axis=1)
        length_m = norm(ends[:, 1] - ends[:, 0])
        # A long step may cut a corner of the land.
        near = (np.abs(ends[:, 0]).max(axis=1) < 5200) & (length_m > 20) & (length_m < 700)
        steps.append(ends[near & (np.diff(track.time_s) < 100)])
    along = shapely.get_coordinates(
        shapely.segmentize(shapely.linestrings(np.concatenate(steps)), 20)
    )
    cells = np.unique(np.rint(along / 20), axis=0) * 20
    sailed = shapely.union_all(shapely.box(*(cells - 20).T, *(cells + 20).T))
    smooth = sailed.buffer(170).buffer(-200).buffer(70).simplify(4)
    pieces = shapely.get_parts(shapely.clip_by_rect(smooth, *WATER_BOX_M))
    return max(pieces, key=lambda piece: piece.area)


def record(name: str, history: History, times_s: Array, *, with_own: bool) -> None:
    during = history.tracks(int(times_s[0]) - 400, int(times_s[-1]) + 401)
    tracks = [track for track in during if with_own or track.mmsi != SHIP.mmsi]
    lines = [line for track in tracks for line in sentences(track, history, times_s)]
    lines.sort(key=lambda line: line[0])
    text = "".join(f"{encode.tag_block(time_s)}{sentence}\r\n" for time_s, sentence in lines)
    (HERE / name).write_bytes(gzip.compress(text.encode(), mtime=0))


def main(tracks: Path) -> None:
    with open_history([tracks]) as history:
        record("crossing.nmea.gz", history, CROSSING_S, with_own=True)
        record("traffic.nmea.gz", history, TRAFFIC_S, with_own=False)
        outline = water(history)
    in_degrees = shapely.transform(outline, lambda m: np.round(FRAME.to_degrees(m)[::-1], 5).T)
    geometry = shapely.orient_polygons(in_degrees).__geo_interface__
    (HERE / "water.geojson").write_text(json.dumps(geometry, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
