"""What the navigator has chosen and the adviser has learned, kept across a restart."""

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
BLOCK_BYTES = 4096
REFRESH_S = 60
PASSAGE_KEPT_S = 1800
_LASTING = ("take_over", "economy_weight", "visibility", "learned")

log = structlog.get_logger()


class _File:
    """It is padded and rewritten in place, which works on a full disk too."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.fault: str | None = None
        self._saved: list[Command] | None = None
        self._saved_s = 0.0

    def load(self) -> list[Command]:
        try:
            content = orjson.loads(self.path.read_bytes())
            if content["format"] > FORMAT:
                raise UserError(f"{self.path}: format {content['format']} needs a later ferrypilot")
            # After a long stop she may have been anywhere, and an old destination would mislead.
            recent = abs(time.time() - content["saved_s"]) < PASSAGE_KEPT_S
            commands = [Command(name, value, None, "memory") for name, value in content["commands"]]
        except FileNotFoundError, NotADirectoryError:
            return []
        except OSError, ValueError, TypeError, KeyError:
            log.warning("the saved state cannot be read: starting without it", file=self.path)
            return []
        return [command for command in commands if recent or command.name in _LASTING]

    def save(self, commands: list[Command]) -> None:
        ages = any(command.name not in _LASTING for command in commands)
        if commands == self._saved and not (ages and time.monotonic() - self._saved_s > REFRESH_S):
            return
        pairs = [(command.name, command.value) for command in commands]
        text = orjson.dumps({"format": FORMAT, "saved_s": time.time(), "commands": pairs})
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with os.fdopen(os.open(self.path, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
                file.write(text + b" " * (-len(text) % BLOCK_BYTES))
                file.truncate()
                if commands != self._saved:  # slices must not wait on the disk each minute
                    os.fsync(file.fileno())
        except OSError as error:
            if self.fault is None:
                log.error("the state cannot be saved", file=self.path, cause=cause(error))
            self.fault = cause(error)
        else:
            self._saved, self._saved_s, self.fault = commands, time.monotonic(), None


class Memory:
    """What was learned may outgrow a block and be torn by a power cut, so it is kept apart."""

    def __init__(self, folder: Path) -> None:
        self._chosen, self._learned = _File(folder / "state.json"), _File(folder / "learned.json")

    @property
    def fault(self) -> str | None:
        return self._chosen.fault

    def load(self) -> list[Command]:
        return self._chosen.load() + self._learned.load()

    def save(self, commands: list[Command]) -> None:
        self._chosen.save([command for command in commands if command.name != "learned"])
        if learned := [command for command in commands if command.name == "learned"]:
            self._learned.save(learned)

    def health(self) -> dict[str, Any]:
        return {"state": "failed" if self.fault else "saved", "detail": self.fault or ""}
