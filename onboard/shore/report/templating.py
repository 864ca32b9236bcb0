"""How every HTML report is built: Jinja templates on one base, with all outside text escaped."""

from base64 import b64encode
from collections.abc import Iterator
from typing import Any

import orjson
from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from markupsafe import Markup

from onboard.text import clock, duration, moment, printable

MISSING = "–"


@pass_context  # so that Jinja leaves a template's own text alone
def _shown(_: object, value: object) -> object:
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value)
    return MISSING if value is None else value


def _number(value: float | None, unit: str = "", places: int = 0) -> str:
    if value is None:
        return MISSING
    return f"{value:,.{places}f} {unit}".strip()


def _percent(share: float | None, places: int = 0) -> str:
    return MISSING if share is None else f"{share:.{places}%}"


def _json(value: object) -> Markup:
    """With no "<" left in it, no ship's name can end the element that holds the data."""
    return Markup(orjson.dumps(value).decode().replace("<", "\\u003c"))


def _image(data: bytes, kind: str = "svg+xml") -> str:
    return f"data:image/{kind};base64,{b64encode(data).decode()}"


_TEMPLATES = Environment(
    loader=PackageLoader("onboard", "shore"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {
    "number": _number,
    "course": lambda deg: MISSING if deg is None else f"{round(deg) % 360:03d}°",
    "percent": _percent,
    "clock": clock,
    "moment": moment,
    "duration": duration,
    "json": _json,
    "image": _image,
}


def opening(kind: str) -> str:
    """How a report of this kind begins, by which `files.replacing` knows it again."""
    return f'<!doctype html>\n<html lang="en" data-kind="ferrypilot {kind} report">\n'


def pieces(template: str, /, **values: Any) -> Iterator[str]:
    """A page bit by bit, for one too long to hold. The template's path is under `shore/`."""
    return _TEMPLATES.get_template(template).generate(values)


def render(template: str, /, **values: Any) -> str:
    return "".join(pieces(template, **values))
