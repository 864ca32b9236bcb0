"""What a master would find wrong: with a meeting that has expectations, or in a lane or channel."""

import numpy as np
import shapely

from onboard.chart.water import Lane
from onboard.geo import Array, bearing_deg, norm, signed_deg, vector
from onboard.shore.evaluation.passings import PORT_TURN_DEG, Passing
from onboard.shore.simulation.ferry import Voyage
from onboard.shore.simulation.model import Expected

PASSING_S = 20  # so near the closest approach, she may be coming back to her course
HELD_SPEED_SHARE = 0.85
ALONG_DEG = 25.0  # within this of its direction she is following a lane, and not crossing it
SQUARE_DEG = 20.0
MOSTLY = 0.7


def lapses(voyage: Voyage, passing: Passing, expected: Expected) -> list[str]:
    altered_deg = signed_deg(voyage.heading_deg - voyage.heading_deg[0])
    found = {
        f"not passed {expected.side}": expected.side
        not in (None, passing.left_to, passing.crossed),
        "told to stand on": expected.keeps_clear and voyage.told_to_stand_on,
        "turned too far": np.abs(altered_deg[: passing.at_s + 1]).max() > expected.largest_turn_deg,
    }
    course_deg = bearing_deg(voyage.velocity_mps)
    # A current can set her course or turn her head, but only a turn of her own does both.
    made_deg = signed_deg(course_deg - course_deg[0])
    turned_deg = np.median([altered_deg, made_deg, np.zeros(len(made_deg))], axis=0)
    if expected.no_port_turn:
        before_deg = turned_deg[: max(1, passing.at_s - PASSING_S)]
        found["turned to port"] = before_deg.min() < -PORT_TURN_DEG
    if expected.stands_on_until_s is not None:
        held = slice(max(1, passing.at_s - round(expected.stands_on_until_s)))
        speed_mps = norm(voyage.velocity_mps[held])
        slowed = speed_mps.min() < HELD_SPEED_SHARE * speed_mps[0]
        found["did not stand on"] = slowed or np.abs(turned_deg[held]).max() > PORT_TURN_DEG
    return [lapse for lapse, present in found.items() if present]


def lane_breaches(voyage: Voyage) -> list[str]:
    """Judged over the whole of her time in each, so that avoiding a ship is no breach."""
    found = set()
    for lane in voyage.scenario.lanes_m:
        inside = shapely.contains_xy(lane.area, *voyage.position_m.T)
        inside &= norm(voyage.velocity_mps) > 1
        if inside.any() and (breach := _breach(lane, voyage, inside)):
            found.add(breach)
    return sorted(found)


def _breach(lane: Lane, voyage: Voyage, inside: Array) -> str | None:
    places_m = voyage.position_m[inside]
    off_deg = abs(signed_deg(bearing_deg(places_m[-1] - places_m[0]) - lane.direction_deg))
    if lane.kind == "channel":
        if ALONG_DEG < off_deg < 180 - ALONG_DEG:
            return None
        to_starboard = vector(np.array(1.0), lane.direction_deg + (90 if off_deg < 90 else -90))
        right_m, left_m = (_room_m(lane, places_m[::5], way * to_starboard) for way in (1, -1))
        kept = right_m <= left_m + voyage.scenario.beam_m
        return None if kept.mean() >= MOSTLY else "Rule 9: kept to the port side of a channel"
    if off_deg <= ALONG_DEG:
        return None
    slant_deg = np.abs(np.abs(signed_deg(voyage.heading_deg[inside] - lane.direction_deg)) - 90)
    return None if (slant_deg <= SQUARE_DEG).mean() >= MOSTLY else "Rule 10: crossed at a slant"


def _room_m(lane: Lane, places_m: Array, way: Array) -> Array:
    rays = shapely.linestrings(np.stack([places_m, places_m + way * lane.area.length], axis=1))
    return shapely.distance(
        shapely.points(places_m), shapely.intersection(rays, lane.area.boundary)
    )
