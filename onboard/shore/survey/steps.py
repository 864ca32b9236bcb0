"""The steps of a survey, in order."""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
import shapely

from onboard.chart.water import Water
from onboard.config import Settings
from onboard.config.table import Table
from onboard.errors import UserError
from onboard.geo import Array, Frame, metres_per_degree
from onboard.shore.history import History, Track
from onboard.shore.history.logs import UNNAMED_OWN_SHIP
from onboard.shore.history.store import DAY_S
from onboard.shore.survey import berths, handling, sailed_water
from onboard.shore.survey.calls import Passage
from onboard.shore.survey.findings import Finding, Survey, metres
from onboard.shore.survey.network import Network, find_network
from onboard.shore.survey.route import RouteSurvey
from onboard.shore.survey.sailing import Sailing
from onboard.shore.survey.tracks import Room
from onboard.text import count

STEERING_ROOM_M = 25.0  # beyond her hull, for a helm that is late or wanders
MOST_DAYS = 30  # routes and timetables change, so older history misleads
REACH_M = 30_000.0  # beyond her own track, for her sisters' routes
MOST_FIXES = 15_000_000  # they are all held in memory
MARGIN_M = 1500.0
LEAST_PASSAGES = 4
ASSUMED_LENGTH_M = 30.0


def _when(time_s: float) -> str:
    return f"{datetime.fromtimestamp(time_s, UTC):%Y-%m-%d %H:%M}"


def _her_track(history: History, mmsi: int) -> Track:
    history.rename(UNNAMED_OWN_SHIP, mmsi)
    for track in history.tracks(mmsi=mmsi):
        recent = track.time_s > track.time_s[-1] - MOST_DAYS * DAY_S
        return Track(mmsi, *(column[recent] for column in track[1:]))
    ferries = [f"{v.mmsi} {v.name or ''}".strip() for v in history.vessels.values() if v.ferry]
    listed = f" Its ferries include {', '.join(ferries[:8])}." if ferries else ""
    raise UserError(f"the history has no position of ship.mmsi {mmsi}.{listed}")


def _too_little(own: Sailing, network: Network, passages: int) -> UserError:
    return UserError(
        f"too little history: from {_when(own.time_s[0])} to {_when(own.time_s[-1])} UTC she has"
        f" {count(len(own.time_s), 'position')}, which show"
        f" {count(len(own.stays.lasted_s), 'stop')} and {count(passages, 'passage')} of a"
        " regular round. A survey needs the round sailed at least twice. Give it a working day or"
        " more, or list her terminals in the settings."
    )


def _size(history: History, known: Settings, mmsi: int) -> dict[str, Finding]:
    found = {}
    for key, least in (("length_m", 3), ("beam_m", 1)):
        said = getattr(history.vessels[mmsi], key)
        found[key] = (
            Finding(said, "confirm", "as the history gives it")
            if said and said >= least
            else Finding(None, "confirm", "not in the history; left out, it is taken from her AIS")
        )
    return _kept("ship", known.ship, {"mmsi": Finding(mmsi, "given", "as given"), **found})


def _kept(name: str, known: Table, found: dict[str, Finding]) -> dict[str, Finding]:
    return {
        f"{name}.{key}": Finding(getattr(known, key), "given", "as given")
        if key in known.model_fields_set
        else finding
        for key, finding in found.items()
    }


def _ship(own: Sailing, network: Network, length_m: float) -> dict[str, Finding]:
    passages = network.all_passages
    hers = sorted((p for p in passages if p.ship is own), key=lambda p: p.time_s[0])
    enough = len(hers) >= LEAST_PASSAGES
    return {
        "service_speed_kn": handling.service_speed(hers if enough else passages, enough),
        **handling.handling(hers, length_m),
        "double_ended": handling.double_ended(own, hers, network.terminals_m, length_m),
    }


def _bounds_m(passages: Sequence[Passage]) -> tuple[Array, Array]:
    places_m = np.concatenate([passage.place_m for passage in passages])
    return places_m.min(axis=0) - MARGIN_M, places_m.max(axis=0) + MARGIN_M


def _room(water: Water, frame: Frame, passages: Sequence[Passage], beam_m: float) -> Room:
    water_m = water.in_metres(frame, *_bounds_m(passages))
    clear_m = water_m.simplify(1.0).buffer(-2 * beam_m, quad_segs=2)
    room = Room(water_m, clear_m, clear_m.buffer(-STEERING_ROOM_M, quad_segs=2))
    shapely.prepare(room)
    return room


def _sailed(
    found: Survey, ships: Sequence[Sailing], passages: Sequence[Passage], length_m: float
) -> Water:
    cell_m = max(length_m, ASSUMED_LENGTH_M)
    legs_m = shapely.union_all(
        [found.corridor_m(leg.value) for leg in found.legs]
        + [
            shapely.LineString(found.metres(leg.value.waypoints)).buffer(cell_m)
            for leg in found.legs
        ]
    )
    area_m = sailed_water.sailed_water(ships, legs_m, cell_m, *_bounds_m(passages))
    origin, scale_m = (found.frame.lon, found.frame.lat), metres_per_degree(found.frame.lat)
    # Longitudes run on past 180°, so that a polygon stays whole.
    return Water(shapely.transform(area_m, lambda at_m: at_m / scale_m + origin), charted=False)


def survey(history: History, known: Settings, mmsi: int) -> Survey:
    """Also drops from `history` all that is too old or too far away to matter to her."""
    water = Water.load(known.route.water) if known.route.water else None
    track = _her_track(history, mmsi)
    middle = len(track.lat) // 2
    frame = Frame(track.lat[middle], track.lon[middle])
    own = Sailing.of(track, frame)
    reach_m = np.quantile(own.place_m, [0.001, 0.999], axis=0) + np.array([[-REACH_M], [REACH_M]])
    history.keep_only(own.time_s[-1] - MOST_DAYS * DAY_S, frame, *reach_m)
    if history.rows > MOST_FIXES:
        raise UserError(
            f"the history has {history.rows:,} positions near her, and a survey takes"
            f" {MOST_FIXES:,}: give it fewer days"
        )
    size = _size(history, known, mmsi)
    length_m = size["ship.length_m"].value or ASSUMED_LENGTH_M
    beam_m = size["ship.beam_m"].value or length_m / 4

    others = [Sailing.of(each, frame) for each in history.tracks() if each.mmsi != mmsi]
    known_m = metres(frame, known.route.terminals)
    sisters = berths.sisters_of(own, others, history.vessels, length_m, known_m)
    network = find_network(own, sisters, length_m, known_m)
    passages = network.all_passages
    if len(passages) < LEAST_PASSAGES:
        raise _too_little(own, network, len(passages))

    sisters = [ship for ship in sisters if any(passage.ship is ship for passage in passages)]
    found = Survey(
        history.vessels[mmsi].name or f"MMSI {mmsi}",
        f"{count(len(passages), 'passage')} by her and {count(len(sisters), 'sister')}."
        f" Her history runs from {_when(own.time_s[0])} to {_when(own.time_s[-1])} UTC, with"
        f" a position about every {np.median(own.step_s) if len(own.step_s) else 0:.0f} s.",
        frame,
        notes=list(history.notes),
    )
    settings = found.settings
    settings |= size | _kept("ship", known.ship, _ship(own, network, length_m))
    route = RouteSurvey(network, own, length_m, known.route, frame)
    radius = route.arrival_radius([own, *sisters])
    settings |= _kept("route", known.route, {"arrival_radius_m": radius})
    radius_m = settings["route.arrival_radius_m"].value
    settings |= _kept("route", known.route, {"approach_speed_kn": route.approach_speed(radius_m)})
    found.terminals, found.calls = list(route.terminals(radius_m)), list(route.calls())
    room = _room(water, frame, passages, beam_m) if water else None
    terminals = [terminal.value for terminal in found.terminals]
    found.legs = list(route.legs(terminals, settings["ship.service_speed_kn"].value, room))
    found.tracks_m = {
        (terminals[origin].name, terminals[destination].name): [each.place_m for each in leg]
        for (origin, destination), leg in network.passages.items()
    }

    large = [ship for ship in others if sailed_water.as_large(history.vessels[ship.mmsi], length_m)]
    found.water = water or _sailed(found, list({own, *sisters, *large}), passages, length_m)
    return found
