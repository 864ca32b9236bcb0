"""The one door to GDAL, which turns its complaints into plain errors."""

import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from onboard.errors import UserError
from onboard.geo import Array
from onboard.shore.charting.classes import INLAND_CODES

_INLAND_ATTRIBUTES = "OBJNAM;COLOUR;DRVAL1;VALSOU;VERCLR;VERCCL;VERCSA;"


@dataclass(frozen=True, slots=True)
class Layer:
    geometry: Array
    columns: dict[str, Array]  # by name in capitals
    crs: str | None

    def numbers(self, *names: str) -> Array:
        """For each row, the least of these columns, or NaN if none has a value."""
        least = np.full(len(self.geometry), np.nan)
        for name in self.columns.keys() & names:
            values = self.columns[name]
            least = np.fmin(least, np.where(values == "", np.nan, values).astype(float))
        return least


@cache
def _teach_inland_classes() -> TemporaryDirectory[str]:
    """GDAL drops the attributes of a class that its table lacks. It reads the table only once."""
    folder = TemporaryDirectory(prefix="ferrypilot-")
    for table in Path(pyogrio.get_gdal_data_path()).glob("s57*.csv"):
        shutil.copyfile(table, Path(folder.name, table.name))
    with Path(folder.name, "s57objectclasses.csv").open("a", encoding="ascii") as file:
        for code, name in INLAND_CODES.items():
            file.write(f"{code},{name},{name},{_INLAND_ATTRIBUTES},,,G,Point;Line;Area;\n")
    pyogrio.set_gdal_config_options({"S57_CSV": folder.name})
    return folder


@contextmanager
def reading(name: object, what: str) -> Iterator[list[warnings.WarningMessage]]:
    """Gather GDAL's warnings, and report a failure under the name that the user knows."""
    _teach_inland_classes()
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always", RuntimeWarning)
        try:
            yield complaints
        except (
            DataSourceError,
            DataLayerError,
            shapely.errors.GEOSException,
            UnicodeError,
        ) as error:
            cause = " ".join(str(error).split(";")[0].split())
            raise UserError(f"{name}: cannot be read as {what}: {cause}") from None


def layer_names(path: Path) -> list[str]:
    return [name for name, _ in pyogrio.list_layers(path.absolute())]


def is_geojson(path: Path) -> bool:
    return pyogrio.read_info(path.absolute(), layer=0)["driver"] == "GeoJSON"


def read_layer(path: Path, layer: int | str, **options: str) -> Layer:
    meta, _, shapes, values = pyogrio.raw.read(path.absolute(), layer=layer, **options)
    columns = {name.upper(): column for name, column in zip(meta["fields"], values, strict=True)}
    if shapes is None:
        shapes = np.full(len(values[0]) if len(values) else 0, None)
    return Layer(shapely.from_wkb(shapes, on_invalid="fix"), columns, meta["crs"])
