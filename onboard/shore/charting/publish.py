"""Writing the water file and its picture, and telling the user what went into them."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from onboard.chart.fairway import Fairway
from onboard.chart.water import MAX_BYTES, Water, area_km2
from onboard.config import Settings
from onboard.config.vessel import PAPER_BEAM_M, PAPER_LENGTH_M
from onboard.errors import UserError
from onboard.geo import Array, Frame, norm
from onboard.shore.charting.chart import Chart
from onboard.shore.charting.classes import OVERHEAD
from onboard.shore.charting.lanes import lanes
from onboard.shore.charting.picture import draw
from onboard.shore.charting.safe_water import Needs, in_the_way, safe_water
from onboard.text import count

# How each of the two files shows, near its start, that this command wrote it.
_SIGNATURES = (b'"FeatureCollection","ferrypilot":{', b"Software\0ferrypilot")


def publish(
    chart: Chart, needs: Needs, settings: Settings, out: Path, picture: Path
) -> tuple[list[str], list[str]]:
    """Write both files. Gives the lines of a summary, and warnings."""
    if out.resolve() == picture.resolve():
        raise UserError(f"{out}: the water file and the picture need different names")
    for path in (out, picture):
        _refuse_others_file(path)
    water = safe_water(chart, needs)
    water.lanes = lanes(chart)
    contents = water.to_bytes(
        depth_m=needs.depth_m if chart.has_depths else None,
        headroom_m=needs.headroom_m,
        sources=chart.sources,
        notes=chart.notes,
    )
    if len(contents) > MAX_BYTES:
        raise UserError(f"the water file would be over {MAX_BYTES // 10**6} MB; give --bounds")
    title = f"{area_km2(water.geometry):,.2f} km² of water"
    title += f" at least {needs.depth_m:g} m deep at chart datum" if chart.has_depths else ""
    summary, warnings, ways = list(chart.sources), [*chart.notes, *_low_spans(chart, needs)], []
    for leg, way, fault in _ways(water, settings):
        if fault:
            warnings.append(f"{leg}: {fault}")
        else:
            summary.append(leg)
            ways.append(way)
    png = draw(chart, water, needs, title, settings.route.terminals, ways)
    for path, data in ((out, contents), (picture, png)):
        _write_whole(path, data)
    pieces = Counter(f"{lane.kind} piece" for lane in water.lanes)
    held = ", ".join(count(n, noun) for noun, n in {"mark": len(water.marks), **pieces}.items())
    summary += [f"{out}: {title}, with {held}", f"{picture}: check it by eye"]
    return summary, warnings


def _refuse_others_file(path: Path) -> None:
    if path.exists():
        with path.open("rb") as file:
            start = file.read(200)
        if start and not any(signature in start for signature in _SIGNATURES):
            raise UserError(f"{path} was not written by this command; move it or name another")


def _write_whole(path: Path, data: bytes) -> None:
    """A daemon that starts meanwhile finds the old file or the new, never half of one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(data)
    partial.replace(path)


def _low_spans(chart: Chart, needs: Needs) -> Iterator[str]:
    if low := sum(int(in_the_way(chart, name, needs).sum()) for name in OVERHEAD):
        if np.isinf(needs.headroom_m):
            yield f"{low} bridge spans and overhead lines close the water; give --air-draught"
        else:
            yield f"{low} bridge spans and overhead lines are too low, or of unknown height"


def _ways(water: Water, settings: Settings) -> Iterator[tuple[str, Array, str | None]]:
    """From each terminal to the next: a description, the way in degrees, and why there is none."""
    terminals, ship = settings.route.terminals, settings.ship
    for start, end in pairwise(terminals):
        frame = Frame(end.lat, end.lon)
        berths_m = frame.to_metres([end.lat, start.lat], [end.lon, start.lon])
        fairway = Fairway(
            water,
            frame,
            berths_m,
            berths_m[0],
            length_m=ship.length_m or PAPER_LENGTH_M,
            beam_m=ship.beam_m or PAPER_BEAM_M,
            berth_radius_m=settings.route.arrival_radius_m,
            start_m=berths_m[1],
        )
        way_m, fault = fairway.way_m(berths_m[1]), fairway.no_way(berths_m[1])
        for terminal, clearance_m in zip((end, start), fairway.clearance_m(berths_m), strict=True):
            if clearance_m < 0:
                fault = f"{terminal.name} is not in the charted water, nor near enough to it"
        leg = f"{start.name} to {end.name}"
        leg += "" if fault else f": {norm(np.diff(way_m, axis=0)).sum():,.0f} m by water"
        yield leg, np.column_stack(frame.to_degrees(way_m)[::-1]), fault
