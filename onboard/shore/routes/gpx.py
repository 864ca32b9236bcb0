"""GPX routes. The format has no speeds or limits, so those go in extensions."""

from xml.etree.ElementTree import Element, SubElement

from onboard.shore.routes.plan import Plan, decimal, document, number, position, waypoint

EXTENSIONS = "urn:ferrypilot:route:1"
_STRETCH = ("speed_kn", "limit_kn", "port_m", "starboard_m")


def _plan(route: Element, points: list[Element]) -> Plan:
    plan = Plan(route.findtext("{*}name", ""), [], [])
    for count, point in enumerate(points, 1):
        texts = {key: point.findtext(f"{{*}}extensions/{{{EXTENSIONS}}}{key}") for key in _STRETCH}
        # OpenCPN gives a planned speed for the route, and may give one for the way to a point.
        planned = point.find("{*}extensions/{*}rte_properties[@planned_speed]")
        texts["speed_kn"] = (
            texts["speed_kn"]
            or (None if planned is None else planned.get("planned_speed"))
            or route.findtext("{*}extensions/{*}planned_speed")
        )
        stretch = {key: number(text, f"waypoint {count}: {key}") for key, text in texts.items()}
        plan.waypoints.append(waypoint(count, point, **stretch))
        plan.names.append(point.findtext("{*}name", ""))
    return plan


def read(root: Element) -> list[Plan]:
    """Its routes, or its tracks if it has none."""
    routes = [_plan(route, route.findall("{*}rtept")) for route in root.findall("{*}rte")]
    return routes or [
        _plan(track, track.findall("{*}trkseg/{*}trkpt")) for track in root.findall("{*}trk")
    ]


def write(plan: Plan) -> bytes:
    spaces = {"xmlns": "http://www.topografix.com/GPX/1/1", "xmlns:ferrypilot": EXTENSIONS}
    root = Element("gpx", spaces, version="1.1", creator="ferrypilot")
    route = SubElement(root, "rte")
    SubElement(route, "name").text = plan.name
    for point, name in zip(plan.waypoints, plan.names, strict=True):
        element = SubElement(route, "rtept", position(point))
        SubElement(element, "name").text = name
        if stretch := point.model_dump(include={*_STRETCH}, exclude_none=True):
            extensions = SubElement(element, "extensions")
            for key, value in stretch.items():
                SubElement(extensions, f"ferrypilot:{key}").text = decimal(value)
    return document(root)
