"""The report of a test bed or of a run: one HTML file with its own data and script."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry import shape

from onboard.chart.water import Water, polygons
from onboard.shore.report.templating import opening, render
from onboard.shore.testbed.reporting.terminal import beside_the_paper
from onboard.shore.testbed.store import WATER, Bed, Cluster

CLUSTERS_DRAWN = 10_000
TYPES_LISTED = 10
UNITS_PER_DEGREE = 100_000
MARGIN_DEG = 0.08
_AREA_INKS = ("#2a9db5", "#8fae3c", "#e0a020", "#d9692a", "#b0447f", "#5b3a9b")
# A bed of the first release tells a distance over the whole window, not the scenario's part of it.
_WINDOWS_CLOSEST = re.compile(r"; closest [\d,]+ m(?=\))")


class Run(NamedTuple):
    number: int
    changes: Sequence[str]
    totals: list[tuple[str, ...]]
    scores: dict[str, dict[str, Any]]  # by cluster, from the worst to the best


def write_report(
    path: Path, folder: Path, bed: Bed, run: Run | None = None, runs: Sequence[int] = ()
) -> None:
    """Of one run; or of the bed itself, with a link to each of `runs`."""
    rank = {name: n for n, name in enumerate(run.scores if run else ())}
    drawn = sorted(bed.clusters, key=lambda c: rank.get(c.name, len(rank)))[:CLUSTERS_DRAWN]
    branches, active = defaultdict(list), Counter[str]()
    for cluster in bed.clusters:
        stem = cluster.name.rpartition("-")[0]
        branches[stem, cluster.area, cluster.helm, cluster.ship_types].append(cluster.situations)
        active[cluster.area] += cluster.situations * ("-h1-" not in stem)
    inks = np.linspace(0, len(_AREA_INKS) - 1, len(bed.areas)).astype(int)
    data = bed.model_dump(include={"counts", "areas", "places", "window_s"}) | {
        "area_inks": [_AREA_INKS[ink] for ink in inks],
        "branches": sorted((*key, sum(sizes), len(sizes)) for key, sizes in branches.items()),
        "clusters": [*map(_card, drawn)],
        "chart": _chart(Water.load(folder / WATER), bed),
        "scores": run and run.scores,
    }
    page = render(
        "testbed/reporting/templates/page.html",
        bed=bed,
        run=run,
        runs=runs,
        figures=[(label, here, f"paper: {paper}") for label, here, paper in beside_the_paper(bed)],
        active=active,
        types=_commonest(bed.ship_types),
        meetings=sorted({meeting for cluster in drawn for meeting in cluster.meetings}),
        data=data,
    )
    path.write_text(opening("test bed") + page, encoding="utf-8")


def _card(cluster: Cluster) -> dict[str, Any]:
    sentence = _WINDOWS_CLOSEST.sub("", cluster.sentence)
    return cluster.model_dump() | {"scenario": cluster.scenario.as_posix(), "sentence": sentence}


def _commonest(types: dict[str, int]) -> dict[str, int]:
    listed, rest = dict([*types.items()][:TYPES_LISTED]), [*types.values()][TYPES_LISTED:]
    return listed | ({f"{len(rest)} other mixes": sum(rest)} if rest else {})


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
