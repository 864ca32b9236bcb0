"""Settings that own ship's sensors show to be wrong."""

import math

from onboard.config import Settings
from onboard.config.route import Terminal
from onboard.geo import NAUTICAL_MILE_M
from onboard.picture.integrity.assessment import Assessment
from onboard.picture.scene import Own

_NEAREST_M = 100_000.0  # beyond half the span of the route
_FARTHEST_M = 1_000_000.0
_SIZE_HEARD_S = 420.0  # a transponder sends it every six minutes
_EARTH_M = 6_371_000.0


def judge_settings(settings: Settings, own: Own, running_s: float, found: Assessment) -> None:
    if reason := _misfit(settings, own):
        found.withhold_advice(reason)
        found.note("settings", reason)
    if own.size_from == "default" and settings.route.terminals and running_s > _SIZE_HEARD_S:
        found.note("own_size", "Own size is guessed: set ship.length_m and ship.beam_m")


def _misfit(settings: Settings, own: Own) -> str | None:
    """Why no advice can follow from these settings."""
    ship, terminals = settings.ship, settings.route.terminals
    if own.size_from != "default":
        for name, given_m, size_m in (
            ("gps_to_bow_m", ship.gps_to_bow_m, own.length_m),
            ("gps_to_port_m", ship.gps_to_port_m, own.beam_m),
        ):
            if (given_m or 0) > size_m:
                return f"ship.{name} = {given_m:g} puts the GPS antenna off the ship"
    if not terminals:
        return None
    ranges_m = [_range_m(own, terminal.lat, terminal.lon) for terminal in terminals]
    farthest = terminals[ranges_m.index(max(ranges_m))]
    if max(ranges_m) < _FARTHEST_M:
        span_m = max(_range_m(farthest, other.lat, other.lon) for other in terminals)
        if min(ranges_m) < _NEAREST_M + span_m / 2:
            return None
    miles = round(max(ranges_m) / NAUTICAL_MILE_M, -1)
    return f"terminal {farthest.name} is {miles:,.0f} NM away: {_remedy(own, farthest)}"


def _remedy(own: Own, terminal: Terminal) -> str:
    lat, lon = terminal.lat, terminal.lon
    for remedy, place in (
        ("its lon has the wrong sign (west is negative)", (lat, -lon)),
        ("its lat has the wrong sign (south is negative)", (-lat, lon)),
        ("its lat and lon have the wrong signs", (-lat, -lon)),
        ("its lat and lon are swapped", (lon, lat)),
    ):
        if _range_m(own, *place) < _NEAREST_M:
            return remedy
    return "check its lat and lon"


def _range_m(start: Own | Terminal, lat: float, lon: float) -> float:
    """Along the great circle: a flat frame is no use across an ocean."""
    first, second, east = math.radians(start.lat), math.radians(lat), math.radians(lon - start.lon)
    cosine = math.sin(first) * math.sin(second) + math.cos(first) * math.cos(second) * math.cos(
        east
    )
    return _EARTH_M * math.acos(min(max(cosine, -1.0), 1.0))
