"""The folder of a test bed, and its index."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import isnan
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import orjson
from pydantic import BaseModel, Field, ValidationError

from onboard.errors import UserError
from onboard.geo import Array

FORMAT = 1
INDEX, WATER, REPORT = "testbed.json", "water.geojson", "report.html"
CLUSTER_TABLE = "clusters.csv"
SCORING, SET_ASIDE, TRAINING = "scoring", "set-aside", "training"
Name = Annotated[str, Field(pattern=r"^[0-9a-z-]+$")]


class Drawing(BaseModel):
    """A track is "east,north" for each minute, in metres from `lat` and `lon`."""

    lat: float
    lon: float
    own: str
    targets: list[str]  # nearest first
    closest: str  # own ship, then the nearest target


def points(positions_m: Array) -> str:
    """A track as a drawing holds it."""
    rows = positions_m.tolist()
    return " ".join([f"{round(east)},{round(north)}" for east, north in rows if not isnan(east)])


class Cluster(BaseModel):
    """A cluster, and the situation that stands for it."""

    name: Name  # its number at each of the four stages
    situations: int
    area: str
    helm: str
    ship_types: str
    meetings: list[str]
    mmsi: int
    time: str
    from_s: int  # the part of the window that the scenario covers
    to_s: int
    closest_m: int  # as recorded, in that part
    set_aside: str | None  # why its scenario would be no fair test
    sentence: str
    drawing: Drawing

    @property
    def scenario(self) -> Path:
        return Path(SET_ASIDE if self.set_aside else SCORING, f"{self.name}.toml")


class Bed(BaseModel):
    format: int = FORMAT
    seed: int
    sources: list[str]
    criteria: str
    window_s: int
    period: tuple[str, str]
    notes: list[str]
    counts: dict[str, int]
    laplacian: dict[str, float | None]
    selected: list[str]
    areas: dict[str, int]  # situations in each, from the least restricted
    ship_types: dict[str, int]
    places: list[tuple[float, float, int]]  # longitude, latitude and area of a sample
    coverage: dict[str, Any]  # of the chart, as GeoJSON
    training: list[Name]
    clusters: list[Cluster]  # the most frequent first

    def files(self) -> list[Path]:
        fixed = map(Path, (WATER, REPORT, CLUSTER_TABLE, INDEX))
        training = (Path(TRAINING, f"{name}.toml") for name in self.training)
        return [*(cluster.scenario for cluster in self.clusters), *training, *fixed]


def load_bed(folder: Path) -> Bed:
    path = folder / INDEX
    if not path.is_file():
        raise UserError(f"{folder}: not a test bed; `ferrypilot testbed mine` makes one")
    try:
        values = orjson.loads(path.read_bytes())
        if values["format"] > FORMAT:
            raise UserError(f"{path}: test bed format {values['format']} needs a newer ferrypilot")
        return Bed.model_validate(values)
    except orjson.JSONDecodeError, ValidationError, KeyError, TypeError:
        raise UserError(f"{path}: damaged; mine the test bed again, into a new folder") from None


def save_bed(bed: Bed, folder: Path) -> None:
    (folder / INDEX).write_text(bed.model_dump_json(), encoding="utf-8")
    rows = (
        cluster.model_dump(exclude={"drawing"})
        | {"meetings": ", ".join(cluster.meetings), "scenario": cluster.scenario.as_posix()}
        for cluster in bed.clusters
    )
    write_table(folder / CLUSTER_TABLE, rows)


def write_table(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    """No cell may begin with outside text, such as a ship's name: it could run as a formula."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file)
        for number, row in enumerate(rows):
            table.writerows([row.values()] if number else [row.keys(), row.values()])


def runs(folder: Path) -> list[int]:
    """The numbers of the runs whose reports are in a folder."""
    numbers = (path.stem.removeprefix("run-") for path in folder.glob("run-*.html"))
    return sorted(int(number) for number in numbers if number.isdecimal())


def require_empty(folder: Path) -> None:
    if folder.exists() and any(not file.name.startswith(".") for file in folder.iterdir()):
        raise UserError(f"{folder}: is not empty; give a new or empty folder")


@contextmanager
def building(folder: Path, *, replace: bool) -> Iterator[Path]:
    """A scratch folder to build a test bed in. `folder` changes only once that has succeeded."""
    old: Sequence[Path] = ()
    if (folder / INDEX).exists():
        if not replace:
            raise UserError(f"{folder}: holds a test bed; give --replace, or another folder")
        old = load_bed(folder).files()
    else:
        require_empty(folder)
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(prefix=".mining-", dir=folder) as name:
            scratch = Path(name)
            for part in (SCORING, SET_ASIDE, TRAINING):
                (scratch / part).mkdir()
            yield scratch
            _move(scratch, folder, old)
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()


def _move(scratch: Path, folder: Path, old: Sequence[Path]) -> None:
    new = [file.relative_to(scratch) for file in scratch.rglob("*.*")]
    for file in set(new).difference(old):
        if (folder / file).exists():
            raise UserError(f"{folder / file}: is in the way, and is not the old test bed's")
    for file in old:
        (folder / file).unlink(missing_ok=True)
    for part in (SCORING, SET_ASIDE, TRAINING):
        (folder / part).mkdir(exist_ok=True)
    for file in new:
        (scratch / file).replace(folder / file)
