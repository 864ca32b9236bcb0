"""Charts ashore: S-57 cells and polygon files, to charted objects and to safe water."""

from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import shapely

from onboard.errors import UserError
from onboard.shore.charting.chart import PAPER_CLASSES, Chart, Objects
from onboard.shore.charting.exchange import cell_files
from onboard.shore.charting.outlines import read_outlines
from onboard.shore.charting.s57 import read_cells
from onboard.shore.charting.safe_water import Needs, safe_water

__all__ = ["PAPER_CLASSES", "Chart", "Needs", "Objects", "read_chart", "safe_water"]


def read_chart(
    paths: Sequence[Path],
    *,
    layer: str | None = None,
    depth_field: str | None = None,
    bounds: Sequence[float] = (-360, -90, 360, 90),
    harmless: Collection[str] = (),
) -> Chart:
    """S-57 cells, exchange sets or zips of them; or else files of water polygons.

    Only what lies within `bounds` is kept: west, south, east and north, in degrees.
    `harmless` names unknown classes that the user vouches for.
    """
    window = shapely.box(*bounds)
    with TemporaryDirectory(prefix="ferrypilot-") as scratch:
        found = [cell_files(path, Path(scratch, str(n))) for n, path in enumerate(paths)]
        if all(found):
            files = [file for files in found for file in files]
            chart = read_cells(files, Path(scratch), window, harmless)
        elif any(found):
            stray = paths[found.index([])]
            raise UserError(f"{stray}: not S-57; give cells or polygon files, not both")
        else:
            chart = read_outlines(paths, layer, depth_field).within(window)
    if not chart.coverage.area:
        raise UserError("the bounds lie outside the chart; give longitude before latitude")
    return chart
