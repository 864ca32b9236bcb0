"""Charts ashore: S-57 cells and polygon files, to charted objects and to safe water."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from onboard.errors import UserError
from onboard.shore.charting.chart import PAPER_CLASSES, Chart, Objects
from onboard.shore.charting.exchange import cell_files
from onboard.shore.charting.outlines import read_outlines
from onboard.shore.charting.s57 import read_cells
from onboard.shore.charting.safe_water import Needs, safe_water

__all__ = ["PAPER_CLASSES", "Chart", "Needs", "Objects", "read_chart", "safe_water"]


def read_chart(
    paths: Sequence[Path], *, layer: str | None = None, depth_field: str | None = None
) -> Chart:
    """S-57 cells, exchange sets or zips of them; or else files of water polygons."""
    with TemporaryDirectory(prefix="ferrypilot-") as scratch:
        found = [cell_files(path, Path(scratch, str(n))) for n, path in enumerate(paths)]
        if not any(found):
            return read_outlines(paths, layer, depth_field)
        if not all(found):
            raise UserError(
                f"{paths[found.index([])]}: not S-57; give cells or polygon files, not both"
            )
        return read_cells([file for files in found for file in files], Path(scratch))
