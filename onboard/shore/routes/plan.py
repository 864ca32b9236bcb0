"""A route as a file holds it, and what the readers of each format share."""

from typing import NamedTuple
from xml.etree.ElementTree import Element, indent, tostring

from pydantic import ValidationError

from onboard.config import faults
from onboard.config.route import Waypoint
from onboard.errors import UserError


class Plan(NamedTuple):
    name: str
    waypoints: list[Waypoint]
    names: list[str]  # of the waypoints; empty where one has none


def number(text: str | None, what: str) -> float | None:
    if text is None or not text.strip():
        return None
    try:
        return float(text)
    except ValueError:
        raise UserError(f"{what} {text[:40]!r} is not a number such as 12.5") from None


def waypoint(count: int, place: Element | None, **stretch: float | None) -> Waypoint:
    """Chart systems write 0 for a speed or a limit that is not set."""
    given = {} if place is None else place.attrib
    position = {
        key: number(given[key], f"waypoint {count}: {key}")
        for key in ("lat", "lon")
        if key in given
    }
    try:
        return Waypoint.model_validate(
            position | {key: value or None for key, value in stretch.items()}
        )
    except ValidationError as error:
        raise UserError(f"waypoint {count}: {faults.of_values(error)}") from None


def decimal(value: float) -> str:
    """Both schemas forbid an exponent."""
    return f"{value:.7f}".rstrip("0").rstrip(".")


def position(place: Waypoint) -> dict[str, str]:
    return {"lat": decimal(place.lat), "lon": decimal(-180 if place.lon == 180 else place.lon)}


def document(root: Element) -> bytes:
    indent(root)
    return tostring(root, encoding="UTF-8", xml_declaration=True) + b"\n"
