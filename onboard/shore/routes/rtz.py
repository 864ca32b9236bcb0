"""RTZ, the route plan format of IEC 61174, in schemas 1.0 to 1.2."""

from xml.etree.ElementTree import Element, SubElement

from pyproj import Geod

from onboard.config.route import Waypoint
from onboard.errors import UserError
from onboard.geo import NAUTICAL_MILE_M
from onboard.shore.routes.plan import Plan, decimal, document, number, position, waypoint

# Schema 1.0 misspells the element.
SCHEDULE_ELEMENT = {"1.0": "sheduleElement", "1.1": "scheduleElement", "1.2": "scheduleElement"}
WIDEST_NM = 9.999
GREAT_CIRCLE_STEP_M = 100_000.0  # a leg's stretches are rhumb lines
# Each attribute of a leg, its setting, and the setting's units in one of the attribute's.
_LEG = (
    ("starboardXTD", "starboard_m", NAUTICAL_MILE_M),
    ("portsideXTD", "port_m", NAUTICAL_MILE_M),
    ("speedMax", "limit_kn", 1.0),
)


def _leg(parent: Element | None) -> dict[str, str]:
    leg = None if parent is None else parent.find("{*}leg")
    return {} if leg is None else leg.attrib


def _speeds(root: Element) -> dict[str | None, str | None]:
    """By waypoint, from the first schedule. What the navigator entered overrides the rest."""
    schedule = root.find("{*}schedules/{*}schedule")
    return {
        element.get("waypointId"): element.get("speed")
        for part in ("calculated", "manual")
        for element in ([] if schedule is None else schedule.findall(f"{{*}}{part}/*"))
        if element.get("speed")
    }


def _great_circle(start: Waypoint, end: Waypoint) -> list[Waypoint]:
    steps = int(start.range_m(end.lat, end.lon) // GREAT_CIRCLE_STEP_M)
    between = (
        Geod(ellps="WGS84").npts(start.lon, start.lat, end.lon, end.lat, steps) if steps else []
    )
    return [
        end.model_copy(update={"lat": round(lat, 5), "lon": round(lon, 5)}) for lon, lat in between
    ]


def read(root: Element) -> list[Plan]:
    if (version := root.get("version", "1.0")) not in SCHEDULE_ELEMENT:
        raise UserError(f"RTZ {version[:20]!r} is not known; export it as 1.0, 1.1 or 1.2")
    info, speeds = root.find("{*}routeInfo"), _speeds(root)
    usual = _leg(root.find("{*}waypoints/{*}defaultWaypoint"))
    plan = Plan("" if info is None else info.get("routeName", ""), [], [])
    for count, element in enumerate(root.findall("{*}waypoints/{*}waypoint"), 1):
        # A waypoint's leg is the one that ends at it.
        leg, stretch = usual | _leg(element), {}
        for attribute, key, scale in _LEG:
            value = number(leg.get(attribute), f"waypoint {count}: {attribute}")
            stretch[key] = value and round(value * scale, 1)
        stretch["speed_kn"] = number(speeds.get(element.get("id")), f"waypoint {count}: speed")
        end = waypoint(count, element.find("{*}position"), **stretch)
        curved = plan.waypoints and leg.get("geometryType") == "Orthodrome"
        between = _great_circle(plan.waypoints[-1], end) if curved else []
        plan.waypoints.extend([*between, end])
        plan.names.extend([""] * len(between) + [element.get("name", "")])
    return [plan]


def write(plan: Plan, version: str) -> bytes:
    root = Element(
        "route", xmlns=f"http://www.cirm.org/RTZ/{version.replace('.', '/')}", version=version
    )
    SubElement(root, "routeInfo", routeName=plan.name)
    waypoints, speeds = SubElement(root, "waypoints"), Element("manual")
    for count, (point, name) in enumerate(zip(plan.waypoints, plan.names, strict=True), 1):
        element = SubElement(waypoints, "waypoint", id=str(count), revision="0", name=name)
        SubElement(element, "position", position(point))
        if count == 1:
            continue
        leg = SubElement(element, "leg", geometryType="Loxodrome")
        for attribute, key, scale in _LEG:
            if (value := getattr(point, key)) is not None:
                leg.set(attribute, decimal(value if scale == 1 else min(value / scale, WIDEST_NM)))
        if point.speed_kn:
            SubElement(
                speeds,
                SCHEDULE_ELEMENT[version],
                waypointId=str(count),
                speed=decimal(point.speed_kn),
            )
    if len(speeds):
        SubElement(SubElement(root, "schedules"), "schedule", id="1").append(speeds)
    return document(root)
