"""What a chart holds, by S-57 object class, whatever file it came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Self

import numpy as np
import shapely

from onboard.geo import Array

# The physical objects of Table 3 in the clustering paper.
PAPER_CLASSES = (
    *("BCNCAR", "BCNISD", "BOYISD", "BOYCAR", "BOYLAT", "BOYSPP"),
    *("COALNE", "LNDARE", "DEPCNT", "DEPARE", "SOUNDG"),
    *("WRECKS", "BRIDGE", "OBSTRN", "PONTON", "PYLONS"),
)


# What producers write for a value that they do not know.
_PLACEHOLDERS = (99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 9999.99)
_DEEPEST_M, _HIGHEST_M = 11_000, 200


def known_depth_m(values: Array) -> Array:
    return np.where(np.isin(values, _PLACEHOLDERS) | (values > _DEEPEST_M), np.nan, values)


def known_headroom_m(values: Array) -> Array:
    return np.where(np.isin(values, (99, *_PLACEHOLDERS)) | (values > _HIGHEST_M), np.nan, values)


@dataclass(frozen=True, slots=True)
class Objects:
    """The objects of one class, one to a row. What the chart does not say is NaN or empty."""

    geometry: Array  # longitude and latitude
    depth_m: Array  # the least water over it, at chart datum
    headroom_m: Array  # under a bridge or a cable
    direction_deg: Array  # of the traffic in a lane
    name: Array
    colour: Array

    @classmethod
    def plain(cls, geometry: Sequence[shapely.Geometry] | Array) -> Self:
        unknown, blank = np.full(len(geometry), np.nan), np.full(len(geometry), "", object)
        return cls(np.array(geometry, object), unknown, unknown, unknown, blank, blank)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.geometry)

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(*(getattr(self, f.name)[rows] for f in fields(self)))

    def within(self, area: shapely.Geometry) -> Self:
        """The parts that lie in an area."""
        shapely.prepare(area)
        near = self[shapely.intersects(area, self.geometry)]
        geometry = near.geometry.copy()
        astride = ~shapely.covers(area, geometry)
        geometry[astride] = shapely.intersection(geometry[astride], area)
        # An area that only touches the border would be left as a line along it.
        whole = shapely.get_dimensions(geometry) == shapely.get_dimensions(near.geometry)
        return replace(near, geometry=geometry)[whole]


@dataclass(frozen=True, slots=True)
class Chart:
    """`chart["WRECKS"]` gives a class's objects, none if it has none.

    A polygon file gives its polygons as DEPARE and their shore as COALNE.
    """

    objects: dict[str, Objects]
    coverage: shapely.Geometry
    sources: list[str]  # a line for each cell or file
    notes: list[str] = field(default_factory=list)  # what the user must be told
    has_depths: bool = True

    def __getitem__(self, name: str) -> Objects:
        return self.objects.get(name) or Objects.plain([])

    def within(self, area: shapely.Geometry) -> Self:
        objects = {name: objects.within(area) for name, objects in self.objects.items()}
        return replace(self, objects=objects, coverage=self.coverage.intersection(area))
