"""Which cell speaks for a place that several cover. In doubt all do, and the worst counts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from onboard.chart.water import merged, polygons
from onboard.shore.charting.chart import Objects
from onboard.shore.charting.classes import BATHYMETRY, DEPTH_AREAS
from onboard.shore.charting.exchange import Issue

# The third character of a cell's name is its use: 1 to 6 at sea, 7 to 9 inland, or a letter.
_SEA_NAME, _OVERLAY_NAME = re.compile(r"\w\w[1-6]\w{5}"), re.compile(r"\w\w[A-Z]\w{5}")


@dataclass(frozen=True, eq=False)
class Cell:
    issue: Issue
    cover: shapely.Geometry
    objects: dict[str, Objects]

    @cached_property
    def is_overlay(self) -> bool:
        """Whether it only adds to a chart, as Inland ENC's cells of depths or of buoys do."""
        name = self.issue.path.stem
        if _OVERLAY_NAME.fullmatch(name):
            return True
        # At sea a whole cell may be open water. A river has banks.
        ground = {"LNDARE", "UNSARE", *DEPTH_AREAS} if _SEA_NAME.fullmatch(name) else {"LNDARE"}
        return ground.isdisjoint(self.objects)

    @cached_property
    def sounded(self) -> shapely.Geometry:
        """Where it gives a depth."""
        areas = [self.objects[name] for name in DEPTH_AREAS if name in self.objects]
        return merged([shape for some in areas for shape in some.geometry[~np.isnan(some.depth_m)]])

    def __str__(self) -> str:
        issue, date = self.issue, self.issue.date
        return (
            f"{issue.path.stem} 1:{issue.scale:,.0f}, edition {issue.edition}, "
            f"update {issue.update} of {date[:4]}-{date[4:6]}-{date[6:]}"
        )


def gathered(found: Iterable[tuple[str, Objects]]) -> dict[str, Objects]:
    classes = defaultdict(list)
    for name, objects in found:
        classes[name].append(objects)
    return {name: Objects.joined(some) for name, some in classes.items()}


def laid_together(cells: Sequence[Cell]) -> dict[str, Objects]:
    """The cells come at the largest scale first, and at one scale the later first."""
    return gathered(found for rank in range(len(cells)) for found in _showing(cells, rank))


def _showing(cells: Sequence[Cell], rank: int) -> Iterator[tuple[str, Objects]]:
    """What the other cells leave of one."""
    cell, issue = cells[rank], cells[rank].issue
    redrawn, resurveyed, sounded = [], [], []
    for other_rank, other in enumerate(cells):
        if other is cell or not other.cover.intersection(cell.cover).area:
            continue
        if other.issue.scale < issue.scale and not (other.is_overlay or cell.is_overlay):
            redrawn.append(other.cover)
        elif other_rank < rank and not (cell.is_overlay and issue.date > other.issue.date):
            resurveyed.append(other.sounded)
        elif other.is_overlay or other.issue.scale <= issue.scale:
            sounded.append(other.sounded)
    for_objects = _less(cell.cover, redrawn)
    for_depths = _less(for_objects, resurveyed)
    for_depthless = _less(for_depths, sounded)
    for name, objects in cell.objects.items():
        if name in DEPTH_AREAS:
            depthless = np.isnan(objects.depth_m)
            yield name, objects[~depthless].within(for_depths)
            yield name, objects[depthless].within(for_depthless)
        else:
            yield name, objects.within(for_depths if name in BATHYMETRY else for_objects)


def _less(area: shapely.Geometry, others: list[shapely.Geometry]) -> shapely.Geometry:
    return polygons(area.difference(shapely.union_all(others))) if others else area
