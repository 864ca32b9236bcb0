"""Legs as they stand in a settings file."""

import tomlkit
from tomlkit.items import Table

from onboard.config.route import Leg


def leg_table(leg: Leg, comment: str) -> Table:
    waypoints = tomlkit.array()
    for waypoint in leg.waypoints:
        row = tomlkit.inline_table()
        row.update(waypoint.model_dump(exclude_none=True))
        waypoints.append(row)
    table = tomlkit.table()
    table.update(
        origin=leg.origin, destination=leg.destination, waypoints=waypoints.multiline(True)
    )
    table.comment(comment)
    return table
