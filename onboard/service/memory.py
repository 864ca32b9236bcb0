"""What the navigator has chosen, kept across a restart."""

import os
import time
from pathlib import Path
from typing import Any

import orjson
import structlog

from onboard.errors import UserError
from onboard.events import Command
from onboard.feeds.links import cause

FORMAT = 1
FILE_BYTES = 4096
REFRESH_S = 60
PASSAGE_KEPT_S = 1800
_LASTING = ("take_over", "economy_weight")

log = structlog.get_logger()


class Memory:
    """The file keeps one size and is rewritten in place, which works on a full disk too."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "state.json"
        self._saved: list[Command] | None = None
        self._saved_s = 0.0
        self._fault: str | None = None

    def load(self) -> list[Command]:
        try:
            content = orjson.loads(self.path.read_bytes())
            if content["format"] > FORMAT:
                raise UserError(f"{self.path}: format {content['format']} needs a later ferrypilot")
            # After a long stop she may have been anywhere, and an old destination would mislead.
            recent = abs(time.time() - content["saved_s"]) < PASSAGE_KEPT_S
            commands = [Command(name, value, None, "memory") for name, value in content["commands"]]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except (OSError, ValueError, TypeError, KeyError):
            log.warning("the saved state cannot be read: starting without it", file=self.path)
            return []
        return [command for command in commands if recent or command.name in _LASTING]

    def save(self, commands: list[Command]) -> None:
        if commands == self._saved and time.monotonic() - self._saved_s < REFRESH_S:
            return
        pairs = [(command.name, command.value) for command in commands]
        text = orjson.dumps({"format": FORMAT, "saved_s": time.time(), "commands": pairs})
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with os.fdopen(os.open(self.path, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
                file.write(text.ljust(FILE_BYTES))
                file.truncate()
                if commands != self._saved:  # slices must not wait on the disk each minute
                    os.fsync(file.fileno())
        except OSError as error:
            if self._fault is None:
                log.error("the state cannot be saved", file=self.path, cause=cause(error))
            self._fault = cause(error)
        else:
            self._saved, self._saved_s, self._fault = commands, time.monotonic(), None

    def health(self) -> dict[str, Any]:
        return {"state": "failed" if self._fault else "saved", "detail": self._fault or ""}
