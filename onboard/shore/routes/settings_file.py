"""Terminals and legs as they stand in a settings file."""

from collections.abc import Sequence

import tomlkit
from tomlkit.items import AoT, InlineTable, Table

from onboard.config.route import Leg, Place, Terminal
from onboard.text import printable


def inline(place: Place) -> InlineTable:
    row = tomlkit.inline_table()
    row.update(place.model_dump(include={"name"}) | place.model_dump(exclude_none=True))
    return row


def leg_table(leg: Leg, comment: str) -> Table:
    waypoints = tomlkit.array()
    waypoints.extend(map(inline, leg.waypoints))
    table = tomlkit.table()
    table.update(origin=leg.origin, destination=leg.destination)
    table.add("waypoints", waypoints.multiline(True))
    table.comment(printable(comment))
    return table


def with_legs(text: str, terminals: Sequence[Terminal], legs: Sequence[tuple[Leg, str]]) -> str:
    """A settings file with more terminals, and with legs added or replaced. Its comments stay."""
    document = tomlkit.parse(text)
    route = document.setdefault("route", tomlkit.table())
    for terminal in terminals:
        listed = route.setdefault("terminals", tomlkit.array().multiline(True))
        listed.append(inline(terminal).unwrap() if isinstance(listed, AoT) else inline(terminal))
    for leg, comment in legs:
        listed = route.setdefault("legs", tomlkit.aot())
        table = leg_table(leg, comment)
        row = table if isinstance(listed, AoT) else table.unwrap()
        pairs = [(old["origin"], old["destination"]) for old in listed]
        if (leg.origin, leg.destination) in pairs:
            listed[pairs.index((leg.origin, leg.destination))] = row
        else:
            listed.append(row)
    return tomlkit.dumps(document)
