"""The files that the settings name, carried in a recording so that it replays anywhere."""

import tempfile
from base64 import b64decode, b64encode
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from onboard.config import Settings

# A model's folder may hold much else, private or large, that the daemon never reads.
MODEL_SUFFIXES = (".onnx", ".json", ".npz")
MOST_MODEL_BYTES = 30_000_000


def water_of(settings: Settings) -> str | None:
    water = settings.route.water
    return water.read_text(encoding="utf-8-sig") if water else None


def models_of(settings: Settings) -> dict[str, dict[str, str]]:
    """The operator's own, each as its files in base64. One that is too large is left out."""
    packed = {}
    for name, folder in settings.models:
        with suppress(OSError):
            files = sorted(folder.iterdir()) if folder else []
            files = [file for file in files if file.suffix in MODEL_SUFFIXES and file.is_file()]
            if 0 < sum(file.stat().st_size for file in files) <= MOST_MODEL_BYTES:
                packed[name] = {file.name: b64encode(file.read_bytes()).decode() for file in files}
    return packed


def unpack(header: dict[str, Any]) -> dict[str, Any]:
    """A recording's settings, naming copies of the files that it carries."""
    settings = header["settings"]
    if (water := header.get("water")) is not None:
        folder = _copied({"water.geojson": water.encode()})
        settings.setdefault("route", {})["water"] = folder / "water.geojson"
    for name, files in header.get("own_models", {}).items():
        copies = {file: b64decode(content) for file, content in files.items()}
        settings.setdefault("models", {})[name] = _copied(copies)
    return settings


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="ferrypilot-")


def _copied(files: dict[str, bytes]) -> Path:
    """The same files give the same folder, so that equal settings compare equal."""
    folder = Path(_scratch().name, sha256(b"".join(files.values())).hexdigest()[:16])
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / Path(name).name).write_bytes(content)
    return folder
