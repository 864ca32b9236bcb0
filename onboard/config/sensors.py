"""Settings for the inputs and the tracker."""

from pathlib import PurePosixPath
from typing import Annotated, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import AfterValidator, Field, field_validator, model_validator

from onboard.config.table import Table

_OPTIONS = {"serial": {"baud"}, "udp": {"interface"}, "tcp": set()}
_FORMS = "serial:///dev/ttyUSB0?baud=38400, udp://0.0.0.0:10110 or tcp://host:port"


class Input(Table):
    url: str
    # What health, alerts and recordings call it. Absent: made from the url.
    name: str = Field("", pattern=r"^[^/\x00-\x1f]*$", max_length=300)
    require_checksum: bool = True

    @field_validator("url")
    @classmethod
    def _can_be_opened(cls, url: str) -> str:
        parts = urlsplit(url)
        options = dict(parse_qsl(parts.query, keep_blank_values=True))
        if parts.scheme == "serial":
            whole = not parts.netloc and len(parts.path) > 1 and parts.path[0] == "/"
        else:
            whole = bool(parts.port and (parts.hostname or parts.scheme == "udp"))
            whole = whole and parts.path in ("", "/") and parts.username is None
        if parts.scheme not in _OPTIONS or not whole:
            raise ValueError(f"must look like {_FORMS}")
        if unknown := sorted(options.keys() - _OPTIONS[parts.scheme]):
            raise ValueError(f"{parts.scheme} has no option {unknown[0]!r}")
        baud = options.get("baud", "38400")
        if not (baud.isdecimal() and 300 <= int(baud) <= 4_000_000):
            raise ValueError("baud must be a whole number from 300 to 4000000")
        return url

    @model_validator(mode="after")
    def _named(self) -> Self:
        if not self.name:
            name = PurePosixPath(self.device).name or f"{self.scheme} {self.host}:{self.port}"
            object.__setattr__(self, "name", name)  # the table is frozen
        return self

    @property
    def scheme(self) -> str:
        return urlsplit(self.url).scheme

    @property
    def device(self) -> str:
        return unquote(urlsplit(self.url).path)

    @property
    def baud(self) -> int:
        return int(self._option("baud") or 38400)

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def port(self) -> int:
        return urlsplit(self.url).port or 0

    @property
    def interface(self) -> str | None:
        """The network card on which to join a multicast group."""
        return self._option("interface")

    def _option(self, name: str) -> str | None:
        return dict(parse_qsl(urlsplit(self.url).query)).get(name)


def _names_differ(inputs: tuple[Input, ...]) -> tuple[Input, ...]:
    names = [feed.name for feed in inputs]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise ValueError(f"two inputs are called {twice!r}")
    return inputs


Inputs = Annotated[tuple[Input, ...], AfterValidator(_names_differ)]


class Tracking(Table):
    max_targets: int = Field(3000, ge=1, le=20_000)
    require_checksum: bool = True  # false lifts the need for every input, and for logs
