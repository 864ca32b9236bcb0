"""The scenario file: TOML that a person can write."""

import os
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import orjson
import shapely
from pydantic import AwareDatetime, Field, field_validator, model_validator

from onboard.chart.water import Lane
from onboard.config import checked, read_toml
from onboard.config.route import Route
from onboard.config.table import RelativePath, Table
from onboard.config.vessel import PAPER_BEAM_M, PAPER_LENGTH_M, Planner, Ship
from onboard.errors import UserError
from onboard.geo import KNOT_MPS, Array, Frame, bearing_deg
from onboard.shore.simulation.conditions import Conditions
from onboard.shore.simulation.model import (
    FIRST_TARGET_MMSI,
    OPEN_SEA,
    USUAL_START,
    Expected,
    Scenario,
    Target,
    TimedCommand,
    steady_track,
)

FORMAT = 1
Point = tuple[float, float]
Track = list[tuple[float, float, float]]


class _Own(Table):
    start: Point
    destination: Point
    course_deg: float | None = Field(None, ge=0, le=360)  # absent: for the destination
    speed_kn: float | None = Field(None, ge=0, le=60)  # absent: service speed
    arrival_radius_m: float = Field(50.0, ge=5, le=5000)
    approach_speed_kn: float | None = Field(None, ge=0.3, le=60)
    berthed: bool = False
    recorded: Track | None = None


class _Water(Table):
    file: RelativePath | None = None
    outline: list[Point] | None = Field(None, min_length=3)
    islands: list[list[Point]] = Field(default_factory=list)

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if (self.file is None) == (self.outline is None) or (self.file and self.islands):
            raise ValueError("give either a file, or an outline and its islands")
        if any(len(island) < 3 for island in self.islands):
            raise ValueError("an island needs three or more corners")
        return self


class _Lane(Table):
    kind: Literal["lane", "channel"]
    direction_deg: float = Field(ge=0, le=360)
    name: str = ""
    outline: list[Point] = Field(min_length=3)


class _Target(Table):
    name: str | None = Field(None, max_length=80)
    mmsi: int | None = Field(None, gt=0, le=999_999_999)
    length_m: float = Field(PAPER_LENGTH_M, gt=0, le=1000)
    beam_m: float = Field(PAPER_BEAM_M, gt=0, le=126)
    ais_class: Literal["A", "B"] = "A"
    ship_type: int = Field(70, ge=0, le=255)
    status: int = Field(0, ge=0, le=15)
    blue_sign: bool = False
    tow_m: float = Field(0.0, ge=0, le=2000)
    heading_deg: float | None = Field(None, ge=0, le=360)
    gives_way_s: float | None = Field(None, gt=0, le=3600)
    expected: Expected | None = None
    start: Point | None = None
    course_deg: float | None = Field(None, ge=0, le=360)
    speed_kn: float | None = Field(None, ge=0, le=100)
    track: Track | None = None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        given = [value is not None for value in (self.start, self.course_deg, self.speed_kn)]
        if not (all(given) if self.track is None else not any(given)):
            raise ValueError("give either start, course_deg and speed_kn, or a track")
        if self.ais_class == "B" and (self.status or self.blue_sign):
            raise ValueError("class B sends no status or blue sign")
        return self


_PARTICULARS = [
    name
    for name in _Target.model_fields
    if name not in ("mmsi", "start", "course_deg", "speed_kn", "track")
]


class _File(Table):
    format: int = FORMAT
    name: str | None = Field(None, min_length=1, max_length=200)
    description: str = ""
    positions: Literal["metres", "lat_lon"]  # no default: either would be misread as the other
    origin: Point | None = None
    start_time: AwareDatetime = USUAL_START
    weight: float = Field(1.0, gt=0)
    seed: int = Field(1, ge=0)
    domain_m: float | None = Field(None, gt=0)
    ship: Ship = Field(default_factory=Ship)
    planner: Planner = Field(default_factory=Planner)
    conditions: Conditions = Field(default_factory=Conditions)
    own: _Own
    water: list[_Water] = Field(default_factory=list)
    lanes: list[_Lane] = Field(default_factory=list)
    route: Route | None = None
    commands: tuple[TimedCommand, ...] = ()
    reference: dict[str, float] = Field(default_factory=dict)
    targets: list[_Target] = Field(default_factory=list)

    @field_validator("positions", mode="before")
    @classmethod
    def _either_spelling(cls, value: Any) -> Any:
        return str(value).lower().replace("meters", "metres")


def read_scenario(path: Path) -> Scenario:
    values = read_toml(path, quoting=True)
    if values.get("format", FORMAT) != FORMAT:
        raise UserError(f"{path}: this release reads scenario format {FORMAT} only")
    if isinstance(values.get("water"), dict):
        values["water"] = [values["water"]]
    file = checked(_File, values, path)
    own, in_degrees = file.own, file.positions == "lat_lon"
    origin = file.origin or (own.start if in_degrees else OPEN_SEA)

    def degrees(points: Array) -> tuple[Array, Array]:
        if (np.abs(points) > (89, 180)).any():
            raise UserError(f"{path}: a position is not [latitude, longitude] in degrees")
        return points[..., 0], points[..., 1]

    frame = Frame(*map(float, degrees(np.array(origin))))

    def metres(points: Any) -> Array:
        points = np.array(points, float)
        return frame.to_metres(*degrees(points)) if in_degrees else points

    def timed(track: Track) -> Array:
        rows = np.array(track, float).reshape(-1, 3)
        return np.column_stack([rows[:, 0], metres(rows[:, 1:])])

    def target(number: int, ship: _Target) -> Target:
        if ship.track is None:
            speed_mps = (ship.speed_kn or 0) * KNOT_MPS
            track = steady_track(metres(ship.start), ship.course_deg or 0, speed_mps)
        else:
            track = timed(ship.track)
        static = {name: getattr(ship, name) for name in _PARTICULARS}
        return Target(ship.mmsi or FIRST_TARGET_MMSI + number, track, **static)

    def area(ring: Any) -> shapely.Geometry:
        if not (polygon := shapely.Polygon(metres(ring))).area:
            raise UserError(f"{path}: an outline or island encloses nothing")
        return shapely.make_valid(polygon, method="structure", keep_collapsed=False)

    water = next((part.file for part in file.water if part.file), None)
    if water and len(file.water) > 1:
        raise UserError(f"{path}: water: give one file, or outlines")
    if file.water and not water:
        water = shapely.union_all(
            [
                shapely.difference(
                    area(part.outline), shapely.union_all([*map(area, part.islands)])
                )
                for part in file.water
            ]
        )
    start_m, destination_m = metres(own.start), metres(own.destination)
    if (
        isinstance(water, shapely.Geometry)
        and not own.berthed
        and not shapely.intersects_xy(water, *start_m)
    ):
        raise UserError(f"{path}: the ferry starts outside the water")
    direct_deg = float(bearing_deg(destination_m - start_m))
    speed_kn = file.ship.service_speed_kn if own.speed_kn is None else own.speed_kn
    return Scenario(
        name=file.name or path.stem,
        start_m=start_m,
        course_deg=direct_deg if own.course_deg is None else own.course_deg,
        speed_mps=0.0 if own.berthed else speed_kn * KNOT_MPS,
        destination_m=destination_m,
        targets=tuple(target(*numbered) for numbered in enumerate(file.targets)),
        origin=origin,
        ship=file.ship,
        planner=file.planner,
        conditions=file.conditions,
        water=water,
        lanes=tuple(Lane(area(n.outline), n.kind, n.direction_deg, n.name) for n in file.lanes),
        route=file.route,
        start_time=file.start_time,
        commands=file.commands,
        recorded=None if own.recorded is None else timed(own.recorded),
        arrival_radius_m=(file.route or own).arrival_radius_m,
        **own.model_dump(include={"approach_speed_kn", "berthed"}),
        **file.model_dump(include={"description", "weight", "seed", "reference", "domain_m"}),
    )


def _toml_value(value: Any) -> str:
    """Strings, numbers and their arrays are spelt in TOML as they are in JSON."""
    if isinstance(value, Table):
        value = value.model_dump(mode="json", exclude_defaults=True)
    if isinstance(value, dict):
        pairs = (f"{key} = {_toml_value(part)}" for key, part in value.items() if part is not None)
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml_value, value))}]"
    text = orjson.dumps(value, default=lambda array: array.tolist()).decode()
    return text.replace("\x7f", "\\u007f") if isinstance(value, str) else text.replace(",", ", ")


def toml_table(header: str, values: dict[str, Any]) -> str:
    lines = [f"{key} = {_toml_value(value)}" for key, value in values.items() if value is not None]
    return "\n".join([header, *lines]) + "\n\n" if lines else ""


def save_scenario(scenario: Scenario, path: Path) -> None:
    """Write the scenario in metres, to the decimetre. A water file is named, not copied."""

    def pick(source: object, *names: str) -> dict[str, Any]:
        return {name: getattr(source, name) for name in names}

    def ring(line: shapely.LinearRing) -> Array:
        return shapely.get_coordinates(line)[:-1].round(1)

    head = pick(scenario, "name", "description", "origin", "weight", "seed", "domain_m")
    if scenario.start_time != USUAL_START:
        head["start_time"] = scenario.start_time.isoformat()
    own = {
        "start": scenario.start_m.round(1),
        "destination": scenario.destination_m.round(1),
        "course_deg": round(scenario.course_deg % 360, 2),
        "speed_kn": round(scenario.speed_mps / KNOT_MPS, 3),
        **pick(scenario, "arrival_radius_m", "approach_speed_kn", "berthed"),
        "recorded": None if scenario.recorded is None else scenario.recorded.round(1),
    }
    tables = [
        ("# A ferrypilot scenario.", {"format": FORMAT, "positions": "metres", **head}),
        *(
            (f"[{name}]", getattr(scenario, name).model_dump(exclude_defaults=True))
            for name in ("ship", "planner", "conditions")
        ),
        ("[own]", own),
        ("[reference]", scenario.reference),
    ]
    if scenario.route:
        route = scenario.route.model_dump(mode="json", exclude_defaults=True)
        if scenario.route.water:
            route["water"] = os.path.relpath(scenario.route.water, path.parent)
        tables.append(("[route]", route))
    tables += [("[[commands]]", dict(command)) for command in scenario.commands]
    for lane in scenario.lanes:
        about = pick(lane, "kind", "direction_deg", "name")
        tables.append(("[[lanes]]", {**about, "outline": ring(lane.area.exterior)}))
    if isinstance(scenario.water, Path):
        tables.append(("[water]", {"file": os.path.relpath(scenario.water, path.parent)}))
    else:
        tables += [
            ("[[water]]", {"outline": ring(part.exterior), "islands": [*map(ring, part.interiors)]})
            for part in shapely.get_parts(scenario.water)
            if part.area > 1
        ]
    for target in scenario.targets:
        static = pick(target, "mmsi", *_PARTICULARS)
        tables.append(("[[targets]]", {**static, "track": target.track.round(1)}))
    text = "".join(toml_table(*table) for table in tables)
    path.write_text(text.rstrip() + "\n", encoding="utf-8")
