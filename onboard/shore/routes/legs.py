"""Between a file's route, which is only a line, and legs that join named terminals."""

import re
from collections.abc import Sequence
from itertools import count, pairwise

from onboard.config.route import Leg, Route, Terminal, Waypoint
from onboard.errors import UserError
from onboard.shore.routes.plan import Plan
from onboard.text import printable

AT_TERMINAL_M = 500.0  # a company's track often starts clear of the berth
MOST_WAYPOINTS = 998  # with room for the terminals at its ends


def _nearest(point: Waypoint, terminals: Sequence[Terminal], within_m: float) -> Terminal | None:
    near = [each for each in terminals if each.range_m(point.lat, point.lon) <= within_m]
    return min(near, key=lambda each: each.range_m(point.lat, point.lon), default=None)


def new_terminals(plan: Plan, terminals: Sequence[Terminal]) -> list[Terminal]:
    """One for each end of the route that is near none."""
    added: list[Terminal] = []
    for end in (0, -1):
        point, taken = plan.waypoints[end], {each.name for each in (*terminals, *added)}
        if not (_nearest(point, terminals, AT_TERMINAL_M) or _nearest(point, added, 50.0)):
            name = printable(" ".join(plan.names[end].split()))[:80]
            if not name or name in taken:
                name = next(free for n in count(1) if (free := f"Terminal {n}") not in taken)
            added.append(Terminal(name=name, lat=point.lat, lon=point.lon))
    return added


def _leg(origin: Terminal, destination: Terminal, points: list[Waypoint], radius_m: float) -> Leg:
    if len(points) > MOST_WAYPOINTS:
        raise UserError(f"a leg may have {MOST_WAYPOINTS} waypoints, not {len(points):,}")
    if origin.range_m(points[0].lat, points[0].lon) <= radius_m:
        points = [Waypoint(lat=points[0].lat, lon=points[0].lon), *points[1:]]
    else:
        first = points[1].model_copy(update={"lat": points[0].lat, "lon": points[0].lon})
        points = [Waypoint(lat=origin.lat, lon=origin.lon), first, *points[1:]]
    if destination.range_m(points[-1].lat, points[-1].lon) > radius_m:
        points.append(
            points[-1].model_copy(update={"lat": destination.lat, "lon": destination.lon})
        )
    moved = [end for start, end in pairwise(points) if start.range_m(end.lat, end.lon)]
    return Leg(origin=origin.name, destination=destination.name, waypoints=(points[0], *moved))


def legs_of(plan: Plan, terminals: Sequence[Terminal], radius_m: float) -> list[Leg]:
    """A route that goes by way of other terminals is cut at each."""
    calls: list[tuple[Terminal, list[int]]] = []
    for number, point in enumerate(plan.waypoints):
        at_end = number in (0, len(plan.waypoints) - 1)
        terminal = _nearest(point, terminals, max(AT_TERMINAL_M * at_end, radius_m))
        if terminal is None and at_end:
            raise UserError(
                f"its {'end' if number else 'start'} at {point.lat:.5f}, {point.lon:.5f} is over"
                f" {AT_TERMINAL_M:.0f} m from every terminal; --add-terminals makes it one"
            )
        if terminal and calls and calls[-1][0] is terminal:
            calls[-1][1].append(number)
        elif terminal:
            calls.append((terminal, [number]))
    if len(calls) < 2:
        raise UserError(
            f"it starts and ends at {calls[0][0].name!r}, and calls at no other terminal"
        )
    berths = [
        (terminal, [n for n in numbers if off_m[n] == min(off_m.values())])
        for terminal, numbers in calls
        for off_m in [{n: plan.waypoints[n].range_m(terminal.lat, terminal.lon) for n in numbers}]
    ]
    return [
        _leg(origin, destination, plan.waypoints[left[-1] : reached[0] + 1], radius_m)
        for (origin, left), (destination, reached) in pairwise(berths)
    ]


def plans_of(route: Route) -> list[Plan]:
    """Each is named so that the name will do for its file, as RTZ requires."""
    plans: dict[str, Plan] = {}
    for leg in route.legs:
        stem = re.sub(r"[^\w -]+", "_", f"{leg.origin[:40]} to {leg.destination[:40]}")
        names = (stem if n == 1 else f"{stem} {n}" for n in count(1))
        name = next(name for name in names if name.lower() not in plans)
        between = [f"WP {number}" for number in range(2, len(leg.waypoints))]
        ends = printable(leg.origin), printable(leg.destination)
        plans[name.lower()] = Plan(name, list(leg.waypoints), [ends[0], *between, ends[1]])
    return list(plans.values())
