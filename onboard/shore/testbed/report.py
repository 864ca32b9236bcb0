"""The report: one HTML file that holds its own data, styles and script."""

from collections import defaultdict
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import shapely
from shapely.geometry import shape

from onboard.chart.water import Water, polygons
from onboard.shore.testbed.store import WATER, Bed
from onboard.shore.testbed.summary import beside_the_paper

CLUSTERS_DRAWN = 10_000
UNITS_PER_DEGREE = 100_000
MARGIN_DEG = 0.08


def write_report(path: Path, folder: Path, bed: Bed, run: dict[str, Any] | None = None) -> None:
    """`run` holds `totals`, `changes`, and `scores` by cluster from the worst to the best."""
    rank = {name: n for n, name in enumerate(run["scores"] if run else ())}
    drawn = sorted(bed.clusters, key=lambda c: rank.get(c.name, len(rank)))[:CLUSTERS_DRAWN]
    branches = defaultdict(list)
    for cluster in bed.clusters:
        stem = cluster.name.rpartition("-")[0]
        branches[stem, cluster.area, cluster.helm, cluster.ship_types].append(cluster.situations)
    data = bed.model_dump(exclude={"clusters", "training", "coverage"}) | {
        "figures": beside_the_paper(bed),
        "branches": sorted((*key, sum(sizes), len(sizes)) for key, sizes in branches.items()),
        "clusters": [c.model_dump() | {"scenario": c.scenario.as_posix()} for c in drawn],
        "chart": _chart(Water.load(folder / WATER), bed),
        "run": run,
    }
    parts = files(__package__) / "page"
    style, drawings, script, page = (
        (parts / name).read_text(encoding="utf-8")
        for name in ("report.css", "drawings.js", "report.js", "report.html")
    )
    # With no "<" left in it, no ship's name can end the element that holds the data.
    text = orjson.dumps(data).decode().replace("<", "\\u003c")
    page = page.replace("/* style */", style).replace("/* script */", drawings + script)
    path.write_text(page.replace("/* data */", text), encoding="utf-8")


def _chart(water: Water, bed: Bed) -> dict[str, Any]:
    """Areas near the situations, as SVG paths in whole units east and north of Greenwich."""
    places = np.array(bed.places)[:, :2]
    near = shapely.box(*(places.min(axis=0) - MARGIN_DEG), *(places.max(axis=0) + MARGIN_DEG))

    def outline(area: shapely.Geometry) -> str:
        simple = shapely.simplify(polygons(area.intersection(near)), 2 / UNITS_PER_DEGREE)
        moves = []
        for ring in shapely.get_rings(shapely.get_parts(simple)):
            corners = (shapely.get_coordinates(ring)[:-1] * UNITS_PER_DEGREE).round().astype(int)
            steps = " ".join(map(str, np.diff(corners, axis=0).ravel().tolist()))
            moves.append("M{} {}l{}z".format(*corners[0], steps))
        return "".join(moves)

    return {
        "units": UNITS_PER_DEGREE,
        "coverage": outline(shape(bed.coverage)),
        "land": outline(water.land) if water.land else None,
        "water": outline(water.geometry),
        "marks": [(round(mark.lon, 5), round(mark.lat, 5)) for mark in water.marks],
    }
