"""The files of an S-57 exchange set: finding the cells, and lining up their updates."""

import re
import shutil
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from onboard.errors import UserError
from onboard.shore.charting.gdal import read_layer, reading

MAX_UNZIPPED_BYTES = 4_000_000_000
_CATALOGUE = "CATALOG.031"
_CELL_FILE = re.compile(r"[^.].*\.\d{3}")  # a leading dot is a Mac's resource fork
# A binary file's entry: its name, two fields, its format, its bounds and its check sum.
_ENTRY = re.compile(r"(\w{8}\.\d{3})\x1f(?:[^\x1f]*\x1f){2}BIN(?:[^\x1f]*\x1f){4}(\w*)")


@dataclass(frozen=True, slots=True)
class Issue:
    """What a cell's file says of itself. Edition 0 cancels the cell."""

    path: Path
    edition: int
    update: int
    date: str
    scale: float
    metric: bool


def cell_files(path: Path, scratch: Path) -> list[Path]:
    """The cells, updates and catalogues that a path stands for; none if it is not S-57."""
    path.stat()  # a missing file is reported as such
    if path.suffix.lower() == ".zip":
        _unzip(path, scratch)
        path = scratch
    elif path.name.upper() == _CATALOGUE:
        path = path.parent
    if path.is_file():
        if not _CELL_FILE.fullmatch(path.name):
            return []
        candidates = [file for file in path.parent.iterdir() if _cell(file) == _cell(path)]
    else:
        candidates = list(path.rglob("*"))
    return sorted(file for file in candidates if _CELL_FILE.fullmatch(file.name) and file.is_file())


def _unzip(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if _CELL_FILE.fullmatch(Path(m.filename).name)]
            if sum(member.file_size for member in members) > MAX_UNZIPPED_BYTES:
                raise UserError(f"{path}: over {MAX_UNZIPPED_BYTES // 10**9} GB of cells")
            archive.extractall(folder, members)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise UserError(f"{path}: cannot be unzipped: {error}") from None


def _cell(path: Path) -> str:
    return path.stem.upper()


def identify(path: Path, updates: str = "IGNORE") -> Issue:
    with reading(path.name, "an unencrypted S-57 file"):
        head = read_layer(path, "DSID", UPDATES=updates)
    try:
        edition, update = (int(head.columns[key][0]) for key in ("DSID_EDTN", "DSID_UPDN"))
    except LookupError, TypeError, ValueError:
        raise UserError(f"{path.name}: the S-57 header is damaged") from None
    metric = not head.numbers("DSPM_DUNI")[0] > 1 and not head.numbers("DSPM_HUNI")[0] > 1
    date, scale = head.columns["DSID_ISDT"][0] or "", head.numbers("DSPM_CSCL")[0]
    return Issue(path, edition, update, date, scale, metric)


def updated_cells(files: list[Path], scratch: Path) -> tuple[list[Issue], list[str]]:
    """Each cell's newest edition with its updates, and a note of each update left unapplied."""
    issues = defaultdict(list)
    notes: list[str] = []
    for file in files:
        if file.name.upper() == _CATALOGUE:
            notes += _check_catalogue(file, files)
        else:
            issues[_cell(file)].append(identify(file))
    cells = [_updated(name, found, scratch, notes) for name, found in issues.items()]
    return [cell for cell in cells if cell], notes


def _check_catalogue(catalogue: Path, files: list[Path]) -> Iterator[str]:
    """Refuse a file that has changed since it was issued, and name each one that is missing."""
    beside = {file.name.upper(): file for file in files if file.is_relative_to(catalogue.parent)}
    for name, issued in _ENTRY.findall(catalogue.read_text("latin-1").upper()):
        if name not in beside:
            yield f"{name} is in the catalogue but missing, so not applied"
            continue
        found = zlib.crc32(beside[name].read_bytes()).to_bytes(4)
        # Producers differ on the order of the bytes.
        if issued and issued not in (found.hex().upper(), found[::-1].hex().upper()):
            raise UserError(f"{name} is damaged: it fails the check sum in {_CATALOGUE}")


def _updated(name: str, issues: list[Issue], scratch: Path, notes: list[str]) -> Issue | None:
    bases = [issue for issue in issues if issue.path.suffix == ".000"]
    if not bases:
        notes += [f"{issue.path.name} was not applied: {name}.000 is missing" for issue in issues]
        return None
    base = max(bases, key=lambda issue: (issue.edition, issue.update))
    if any(issue.edition == 0 and issue.date >= base.date for issue in issues):
        notes.append(f"{name} has been cancelled by its producer, and is left out")
        return None
    # GDAL looks for updates from .001 on, but those to a reissued cell start later: renumber them.
    staged = Path(shutil.copyfile(base.path, scratch / f"{name}.000"))
    reached = base.update
    for issue in sorted(issues, key=lambda issue: issue.update):
        if issue.edition < base.edition or (
            issue.edition == base.edition and issue.update <= reached
        ):
            continue  # the cell holds it already
        if issue.edition > base.edition:
            cause = f"it is for edition {issue.edition}, and the cell is edition {base.edition}"
        elif issue.update > reached + 1:
            cause = f"update {reached + 1:03d} is missing"
        else:
            reached += 1
            shutil.copyfile(issue.path, staged.with_suffix(f".{reached - base.update:03d}"))
            continue
        notes.append(f"{issue.path.name} was not applied: {cause}")
    cell = identify(staged, "APPLY")
    if cell.update != reached:
        raise UserError(f"{name}.{cell.update + 1:03d} is damaged, and could not be applied")
    return cell
