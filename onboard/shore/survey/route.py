"""A network of passages, put as the settings' terminals, calls and legs."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from onboard.config.route import Leg, Route, Terminal, Waypoint
from onboard.geo import KNOT_MPS, Array, Frame, norm
from onboard.shore.survey import berths, zones
from onboard.shore.survey.calls import LAID_UP_S, Passage
from onboard.shore.survey.findings import UNNAMED, Finding, Sureness
from onboard.shore.survey.network import ENOUGH_OF_HER_OWN, Network
from onboard.shore.survey.sailing import Sailing, Stays
from onboard.shore.survey.tracks import Room, usual_track
from onboard.text import count

SURE_PASSAGES = 5
SURE_ROUNDS = 3
NEGLIGIBLE_M = 10.0


def _knots(speed_mps: float) -> float:
    return float(np.clip(round(speed_mps / KNOT_MPS, 1), 1.0, 60.0))


def _sure(enough: bool) -> Sureness:
    return "measured" if enough else "confirm"


class RouteSurvey:
    """What `known` holds is kept, and what it lacks is filled in."""

    def __init__(
        self, network: Network, own: Sailing, length_m: float, known: Route, frame: Frame
    ) -> None:
        self._network, self._own, self._length_m = network, own, length_m
        self._known, self._frame = known, frame
        self._names = [terminal.name for terminal in known.terminals]
        free = (name for n in itertools.count(1) if (name := f"{UNNAMED}{n}") not in self._names)
        self._names += [next(free) for _ in network.terminals_m[len(self._names) :]]

    def _position(self, place_m: Array) -> dict[str, float]:
        lat, lon = self._frame.to_degrees(place_m)
        return {"lat": round(float(lat), 5), "lon": round(float(lon), 5)}

    def _hers_if_enough(self, passages: Sequence[Passage]) -> Sequence[Passage]:
        hers = [passage for passage in passages if passage.ship is self._own]
        return hers if len(hers) >= ENOUGH_OF_HER_OWN else passages

    def _whose(self, passages: Sequence[Passage], noun: str) -> str:
        hers = sum(passage.ship is self._own for passage in passages)
        share = "all" if hers == len(passages) else hers or "none"
        return f"{count(len(passages), noun)}, {share} of them hers"

    def _at(self, terminal: int, end: int) -> list[Passage]:
        legs = self._network.passages.items()
        return [passage for pair, passages in legs if pair[end] == terminal for passage in passages]

    def _visits(self, terminal: int, *, leaving: bool) -> list[zones.Visit]:
        passages = self._hers_if_enough(self._at(terminal, 0 if leaving else 1))
        return zones.visits(passages, self._network.terminals_m[terminal], leaving=leaving)

    def arrival_radius(self, fleet: Sequence[Sailing]) -> Finding:
        stays = self._own.stays
        if len(stays.lasted_s) < ENOUGH_OF_HER_OWN:
            stays = Stays.join([ship.stays for ship in fleet])
        off_m = norm(stays.place_m[:, None] - self._network.terminals_m).min(axis=1)
        off_m = off_m[(off_m < berths.terminal_m(self._length_m)) & (stays.lasted_s < LAID_UP_S)]
        spread_m = np.quantile(off_m, 0.9) if len(off_m) else 0.0
        radius_m = np.clip(spread_m + self._length_m / 2, 50, berths.terminal_m(self._length_m) / 2)
        basis = f"holds {np.sum(off_m <= radius_m)} of {count(len(off_m), 'stop')} at a terminal"
        return Finding(round(float(radius_m), -1), _sure(len(off_m) >= SURE_PASSAGES), basis)

    def approach_speed(self, arrival_radius_m: float) -> Finding:
        passages = self._hers_if_enough(self._network.all_passages)
        speeds_mps = [
            visit.speed_at(arrival_radius_m)
            for passage in passages
            for visit in zones.visits(
                [passage], self._network.terminals_m[passage.pair[1]], leaving=False
            )
        ]
        basis = f"usual at that radius, in {self._whose(passages, 'arrival')}"
        return Finding(_knots(float(np.median(speeds_mps))), "measured", basis)

    def terminals(self, arrival_radius_m: float) -> Iterator[Finding]:
        for number, name in enumerate(self._names):
            leaving, arriving = (self._visits(number, leaving=way) for way in (True, False))
            zone = zones.find_zone(leaving, arriving, self._length_m, arrival_radius_m)
            others = [each for each in self._network.all_passages if number not in each.pair]
            place_m = self._network.terminals_m[number]
            passing_mps = zones.passing_speed_mps(others, place_m, zone.radius_m)
            speed_mps = zone.speed_mps and max(zone.speed_mps, passing_mps)
            given = self._known.terminals[number : number + 1]
            values = {
                "name": name,
                **self._position(place_m),
                "zone_m": round(zone.radius_m, -1),
                "zone_speed_kn": speed_mps and float(np.ceil(_knots(speed_mps))),
                "slip_deg": zone.slip_deg and round(zone.slip_deg),
                **(given[0].model_dump(exclude_none=True) if given else {}),
            }
            arrivals = self._at(number, 1)
            basis = self._whose(arrivals, "call") if arrivals else "no call was seen here"
            sureness = "given" if given and arrivals else _sure(len(arrivals) >= SURE_PASSAGES)
            yield Finding(Terminal.model_validate(values), sureness, basis)

    def calls(self) -> Iterator[Finding]:
        for calls in self._known.calls:
            yield Finding(calls, "given", "as given")
        for pattern in () if self._known.calls else self._network.patterns:
            hers = round(pattern.own_rounds) or "none"
            basis = f"{count(max(round(pattern.rounds), 1), 'round')}, {hers} of them hers"
            names = tuple(self._names[call] for call in pattern.calls)
            yield Finding(names, _sure(pattern.rounds >= SURE_ROUNDS), basis)

    def legs(
        self, terminals: Sequence[Terminal], service_speed_kn: float, room: Room | None
    ) -> Iterator[Finding]:
        given = {(leg.origin, leg.destination) for leg in self._known.legs}
        for leg in self._known.legs:
            yield Finding(leg, "given", "as given")
        for pair, passages in self._network.passages.items():
            origin, destination = (terminals[end] for end in pair)
            if (origin.name, destination.name) in given:
                continue
            track = usual_track(
                self._hers_if_enough(passages),
                self._network.terminals_m[list(pair)],
                np.array([origin.zone_m, destination.zone_m], float),
                self._length_m,
                room,
            )
            waypoints = [Waypoint(lat=origin.lat, lon=origin.lon)]
            for stretch in track.stretches:
                end = self._position(stretch.end_m)
                zones_kn = [
                    each.zone_speed_kn
                    for each in (origin, destination)
                    if each.zone_speed_kn
                    and max(each.range_m(**end), each.range_m(waypoints[-1].lat, waypoints[-1].lon))
                    <= (each.zone_m or 0)
                ]
                values = {
                    **end,
                    "speed_kn": min(_knots(stretch.speed_mps), service_speed_kn, *zones_kn),
                    "port_m": round(stretch.port_m),
                    "starboard_m": round(stretch.starboard_m),
                }
                waypoints.append(Waypoint.model_validate(values))
            minutes = np.median([np.ptp(passage.time_s) for passage in track.passages]) / 60
            basis = f"{self._whose(track.passages, 'passage')}, in about {minutes:.0f} min"
            afloat = track.ashore_m < NEGLIGIBLE_M
            if not afloat:
                basis += f"; {track.ashore_m:,.0f} m of it is outside the known water"
            leg = Leg(origin=origin.name, destination=destination.name, waypoints=tuple(waypoints))
            yield Finding(leg, _sure(afloat and len(track.passages) >= SURE_PASSAGES), basis)
