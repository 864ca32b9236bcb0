"""Writing a result without harm to what is already there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from onboard.errors import UserError


@contextmanager
def replacing(path: Path, opening: str) -> Iterator[TextIO]:
    """A file that begins with `opening`, and appears only once whole. It replaces only its kind."""
    if path.exists() and not _begins(path, opening):
        raise UserError(
            f"{path} is not an earlier result of this kind: remove it, or use a new name"
        )
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        file = draft.open("x", encoding="utf-8", newline="")
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    try:
        with file:
            file.write(opening)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _begins(path: Path, opening: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(opening.encode())) in (opening.encode(), b"")
