"""The water file: GeoJSON polygons where the ship may go, with its marks and lanes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import mapping, shape

from onboard.errors import UserError
from onboard.geo import Array, Frame, metres_per_degree

FORMAT = 1
MAX_BYTES = 50_000_000
# A file may run on past 180° so as to keep a polygon whole across the date line.
_TURNS_DEG = np.array([-360.0, 0.0, 360.0])
LANE_KINDS = ("lane", "channel")
_WET_KINDS = (
    *("", "water", "sea", "ocean", "bay", "strait", "fjord", "lake", "reservoir", "river"),
    *("riverbank", "canal", "harbour", "harbor", "basin", "fairway", "channel"),
)
_DRY_KINDS = ("land", "island", "islet", "pier", "shoal", "rock", "wreck", "obstruction")


@dataclass(frozen=True, slots=True)
class Mark:
    """A buoy, a beacon or a danger, for the display to draw."""

    lat: float
    lon: float
    kind: str
    name: str = ""
    colour: str = ""


@dataclass(frozen=True, slots=True)
class Lane:
    """Water with a rule of its own."""

    area: shapely.Geometry  # longitude and latitude
    kind: str  # "lane" of a separation scheme (Rule 10), or narrow "channel" (Rule 9)
    direction_deg: float  # of a lane's traffic; of a channel's axis, either way
    name: str = ""


@dataclass(frozen=True, slots=True)
class Shore:
    """Edges of the water, in metres."""

    starts_m: Array
    ends_m: Array
    opens: Array  # whether each is the first of its ring
    bounds_m: Array  # of all the water

    def __len__(self) -> int:
        return len(self.opens)

    def touching(self, box_m: Array) -> Shore:
        """Those whose own boxes meet one with these south-west and north-east corners."""
        near = np.ones(len(self), bool)
        for start, end, (low, high) in zip(self.starts_m.T, self.ends_m.T, box_m.T, strict=True):
            near &= ((start >= low) | (end >= low)) & ((start <= high) | (end <= high))
        if near.all():
            return self
        starts_m, ends_m = self.starts_m.compress(near, 0), self.ends_m.compress(near, 0)
        return Shore(starts_m, ends_m, self.opens[near], self.bounds_m)


def polygons(geometry: Any) -> shapely.MultiPolygon:
    """The areas in a geometry or a list of them, without the lines that clipping leaves."""
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return shapely.MultiPolygon(list(parts[shapely.get_dimensions(parts) == 2]))


def merged(areas: Any) -> shapely.MultiPolygon:
    """One valid area from several that may overlap or cross themselves."""
    if (whole := polygons(areas)).is_valid:
        return whole
    parts = shapely.get_parts(whole)
    faulty = ~shapely.is_valid(parts)
    parts[faulty] = shapely.make_valid(parts[faulty], method="structure", keep_collapsed=False)
    whole = shapely.multipolygons(shapely.get_parts(parts))
    return polygons(whole if shapely.is_valid(whole) else shapely.union_all(parts))


def grown(area: shapely.Geometry, by: float) -> shapely.Geometry:
    """A buffer that keeps its distance at a headland with one or two corners, not an arc."""
    with np.errstate(divide="ignore", invalid="ignore"):  # GEOS tries a mitre on a straight edge
        buffer = area.buffer(by, join_style="mitre", mitre_limit=1.2)
    return buffer if buffer.is_valid else merged(buffer)  # a mitre can cross its own ring


def area_km2(area: shapely.Geometry) -> float:
    """Of an area in longitude and latitude."""
    return area.area and area.area * float(np.prod(metres_per_degree(area.centroid.y))) / 1e6


def in_degrees(geometry: Any) -> bool:
    return bool((np.abs(shapely.get_coordinates(geometry)) <= (360, 90)).all())


def is_dry(kind: object) -> bool:
    """Whether a polygon of this kind is kept off. A kind that is not known is not guessed at."""
    word = _word(kind)
    if word not in _WET_KINDS + _DRY_KINDS:
        raise UserError(f'a polygon is of kind {kind!r:.60}; make it "water" or "land"')
    return word in _DRY_KINDS


def _word(text: object) -> str:
    return str(text or "").strip().casefold()


class Water:
    def __init__(
        self,
        geometry: shapely.Geometry,
        marks: Sequence[Mark] = (),
        land: shapely.Geometry | None = None,
        lanes: Sequence[Lane] = (),
        charted: bool = True,
    ) -> None:
        self.lanes = tuple(lanes)
        self.charted = charted  # if not, it is only where ships have sailed: no depth is known
        self.geometry = geometry  # longitude and latitude
        self.land = land  # only for drawing
        self.marks = tuple(marks)
        shapely.prepare(geometry)
        rings = shapely.get_rings(shapely.get_parts(geometry))
        self._corners, ring = shapely.get_coordinates(rings, return_index=True)
        self._opens = np.diff(ring, prepend=-1) != 0

    @staticmethod
    def load(path: Path) -> Water:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(
                f"{path}: a water file may hold {MAX_BYTES // 10**6} MB; "
                "cut it down with `ferrypilot chart --bounds`"
            )
        try:
            document = orjson.loads(path.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise UserError(
                f"{path}: not GeoJSON in UTF-8 ({error}); `ferrypilot chart` converts other charts"
            ) from None
        try:
            return _read(document)
        except UserError as error:
            raise UserError(f"{path}: {error}") from None
        except (AttributeError, LookupError, TypeError, ValueError, ShapelyError) as error:
            raise UserError(
                f"{path}: not a GeoJSON geometry, Feature or FeatureCollection ({error!r:.120}); "
                "`ferrypilot chart` converts other charts"
            ) from None

    def contains(self, lat: float, lon: float) -> bool:
        return bool(shapely.intersects_xy(self.geometry, lon + _TURNS_DEG, lat).any())

    def in_metres(self, frame: Frame, low_m: Array, high_m: Array) -> shapely.MultiPolygon:
        """The water between a south-west and a north-east corner, in a frame's metres."""
        scale = np.array(metres_per_degree(frame.lat))
        pieces = []
        for turn_deg in _TURNS_DEG:
            origin = np.array([frame.lon + turn_deg, frame.lat])
            window = shapely.box(*(origin + low_m / scale), *(origin + high_m / scale))
            piece = polygons(self.geometry.intersection(window))
            pieces.append(
                shapely.set_coordinates(piece, (shapely.get_coordinates(piece) - origin) * scale)
            )
        return merged(pieces)

    def shore(self, frame: Frame, low_m: Array, high_m: Array) -> Shore:
        """The edges in a window, and those to the west, which tell its water from its land."""
        scale = np.array(metres_per_degree(frame.lat))
        origins = np.column_stack([frame.lon + _TURNS_DEG, np.full(3, frame.lat)])
        spans_m = (np.reshape(self.geometry.bounds, (2, 2)) - origins[:, None]) * scale
        near = (spans_m[:, 0, 0] <= high_m[0]) & (spans_m[:, 1, 0] >= low_m[0])
        corners_m = ((self._corners - origins[near, None]) * scale).reshape(-1, 2)
        opens = np.tile(self._opens, near.sum())
        first = np.flatnonzero(~opens[1:])
        bounds_m = np.array(
            [spans_m[near, 0].min(0, initial=np.inf), spans_m[near, 1].max(0, initial=-np.inf)]
        )
        shore = Shore(
            corners_m.take(first, 0), corners_m.take(first + 1, 0), opens[first], bounds_m
        )
        return shore.touching(np.array([(-np.inf, low_m[1]), high_m]))

    def geojson(self) -> dict[str, Any]:
        """For drawing: features whose `kind` is water, land, or that of a mark or a lane."""
        land = [_feature(mapping(self.land), kind="land")] if self.land else []
        features = self._features() + land + self._lane_features()
        return {"type": "FeatureCollection", "charted": self.charted, "features": features}

    def to_bytes(self, **provenance: Any) -> bytes:
        """The water file. Land and lanes are no features, lest a program take them for water."""
        own = {
            "format": FORMAT,
            "charted": self.charted,
            **provenance,
            "land": mapping(self.land) if self.land else None,
            "lanes": self._lane_features(),
        }
        return orjson.dumps(
            {"type": "FeatureCollection", "ferrypilot": own, "features": self._features()}
        )

    def _lane_features(self) -> list[dict[str, Any]]:
        return [
            _feature(
                mapping(lane.area),
                kind=lane.kind,
                direction_deg=float(lane.direction_deg),
                name=lane.name,
            )
            for lane in self.lanes
        ]

    def _features(self) -> list[dict[str, Any]]:
        features = [_feature(mapping(self.geometry), kind="water")]
        for mark in self.marks:
            point = {"type": "Point", "coordinates": [mark.lon, mark.lat]}
            features.append(_feature(point, kind=mark.kind, name=mark.name, colour=mark.colour))
        return features


def _feature(geometry: dict[str, Any], **properties: str | float) -> dict[str, Any]:
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def _shapes(node: dict[str, Any]) -> Iterator[tuple[shapely.Geometry, dict[str, Any]]]:
    if node["type"] == "FeatureCollection":
        for feature in node["features"]:
            yield from _shapes(feature)
    elif node["type"] != "Feature":
        yield shape(node), {}
    elif node["geometry"] is not None:
        said = node.get("properties") or {}
        yield shape(node["geometry"]), {_word(key): value for key, value in said.items()}


def _lane(area: shapely.Geometry, said: dict[str, Any]) -> Lane:
    kind, name = _word(said.get("kind")), str(said.get("name") or "")
    try:
        direction_deg = float(said["direction_deg"])
    except KeyError, TypeError, ValueError:
        direction_deg = np.nan
    if kind not in LANE_KINDS or not 0 <= direction_deg <= 360:
        raise UserError(
            f'lane {name!r:.60} needs a `kind` of "lane" or "channel", '
            "and a `direction_deg` from 0 to 360"
        )
    return Lane(merged(shapely.force_2d(area)), kind, direction_deg % 360, name)


def _read(document: dict[str, Any]) -> Water:
    own = document.get("ferrypilot", {})
    if (version := own.get("format", FORMAT)) > FORMAT:
        raise UserError(f"water format {version} needs a newer ferrypilot")
    features = list(_shapes(document))
    geometries = shapely.force_2d([geometry for geometry, _ in features])
    if not in_degrees(geometries):
        raise UserError(
            "positions are not degrees of longitude, then latitude; "
            "`ferrypilot chart` converts a projected file"
        )
    wet: list[shapely.Geometry] = []
    dry: list[shapely.Geometry] = []
    lanes = [_lane(*lane) for node in own.get("lanes") or () for lane in _shapes(node)]
    for index in np.flatnonzero(shapely.get_dimensions(geometries) == 2):
        area, said = geometries[index], features[index][1]
        # A "channel" with no direction is only water by another name.
        if _word(said.get("kind")) == "lane" or said.get("direction_deg") not in (None, ""):
            lanes.append(_lane(area, said))
        else:
            (dry if is_dry(said.get("kind")) else wet).append(area)
    water = merged(np.array(wet, object))
    if dry:
        water = polygons(water.difference(merged(dry)))
    if water.is_empty:
        raise UserError("holds no polygon, so there is no water")
    marks = [
        Mark(point.y, point.x, *(str(said.get(key) or "") for key in ("kind", "name", "colour")))
        for point, said in features
        if isinstance(point, shapely.Point) and not point.is_empty
    ]
    land = shape(own["land"]) if own.get("land") else None
    return Water(water, marks, land, lanes, charted=bool(own.get("charted", True)))
