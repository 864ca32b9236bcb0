"""A scripted river for the real engine: ships keep their courses until a test changes them."""

import json
import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np

from onboard.config import Settings
from onboard.engine import Engine
from onboard.events import Command, Line
from onboard.geo import KNOT_MPS, Frame, vector
from onboard.nmea import encode

FRAME = Frame(40.70, -74.03)
START_S = 1_780_315_200  # 2026-06-01 12:00:00 UTC
FILL_S = 190
OWN_MMSI = 366_000_999
PLACES_M = {"South": (0, 0), "North": (0, 2000), "East": (2000, 2000)}


def terminals(*names):
    places = (FRAME.to_degrees(np.array(PLACES_M[name], float)) for name in names)
    return [
        {"name": name, "lat": float(lat), "lon": float(lon)}
        for name, (lat, lon) in zip(names, places, strict=True)
    ]


def water_file(folder, *rings_m):
    """Settings for water within the first ring, with an island in each of the others."""
    closed = (np.array([*ring, ring[0]], float) for ring in rings_m)
    rings = [np.column_stack(FRAME.to_degrees(ring)[::-1]).tolist() for ring in closed]
    (folder / "water.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": rings}))
    return {"water": folder / "water.geojson"}


def box(west_m, south_m, east_m, north_m):
    return [(west_m, south_m), (east_m, south_m), (east_m, north_m), (west_m, north_m)]


def ferrypilot(*words, **options):
    command = [sys.executable, "-m", "onboard", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


@dataclass
class Vessel:
    east_m: float
    north_m: float
    course_deg: float
    speed_kn: float
    name: str | None = None
    heard: bool = True
    status: int = 0
    ship_type: int = 0

    def state(self):
        lat, lon = FRAME.to_degrees(np.array([self.east_m, self.north_m], float))
        return float(lat), float(lon), self.speed_kn * KNOT_MPS, self.course_deg

    def earlier(self, seconds):
        vessel = replace(self)
        vessel.advance(-seconds)
        return vessel

    def advance(self, seconds=1):
        east_m, north_m = vector(self.speed_kn * KNOT_MPS * seconds, self.course_deg)
        self.east_m, self.north_m = self.east_m + east_m, self.north_m + north_m


class River:
    """Own ship is 60 m by 12 m, so the domain is 90 m. Targets have MMSI 1, 2, 3... + 366000000."""

    def __init__(self, own, *targets, route=(), patient=False, **tables):
        self.own, self.targets = own, list(targets)
        self.tables = {
            "ship": {"mmsi": OWN_MMSI, "length_m": 60, "beam_m": 12, "service_speed_kn": 10},
            **tables,
            "route": {"terminals": terminals(*route), **tables.get("route_table", {})},
        }
        self.tables.pop("route_table", None)
        self.engine = Engine(Settings(**self.tables), patient=patient)
        self.time_s, self.gps, self.ais = START_S, True, True
        self.records, self.log = [], []

    def sentences(self):
        yield encode.rmc(self.time_s, *self.own.state(), valid=self.gps)
        yield encode.hdt(self.own.course_deg)
        if self.ais and self.own.heard:
            lat, lon, *motion = self.own.state() if self.gps else (None,) * 4
            yield encode.ais_position(OWN_MMSI, lat, lon, *motion, own=True)
        for mmsi, target in enumerate(self.targets, 366_000_001):
            if self.ais and target.heard and self.time_s % 5 == 0:
                yield encode.ais_position(
                    mmsi, *target.state(), time_s=self.time_s, status=target.status
                )
                if target.name:
                    yield from encode.ais_static(
                        mmsi, target.name, 40, 10, ship_type=target.ship_type
                    )

    def _second(self):
        for text in self.sentences():
            self.log.append(f"{encode.tag_block(self.time_s)}{text}\r\n")
            yield Line("log", text, self.time_s)
        self.time_s += 1
        for vessel in (self.own, *self.targets):
            vessel.advance()

    def run(self, seconds):
        """The records of the slices that this brings."""
        start = len(self.records)
        for _ in range(seconds):
            for line in self._second():
                self.records += [item.record for item in self.engine.feed(line)]
        return self.records[start:]

    def fill(self):
        """Before the first slice: fill the picture, by sailing up to the given places."""
        placed = self.own, self.targets
        self.own, *self.targets = (vessel.earlier(FILL_S) for vessel in (self.own, *self.targets))
        self.time_s -= FILL_S
        self.engine.recall(line for _ in range(FILL_S) for line in self._second())
        self.own, self.targets = placed
        return self

    def command(self, name, value=None):
        assert self.engine.feed(Command(name, value)) == []
        return self.now

    @property
    def now(self):
        return self.engine.latest.record

    @property
    def state(self):
        return self.now["handover"]["state"]

    @property
    def alerts(self):
        return {alert["id"]: (alert["priority"], alert["state"]) for alert in self.now["alerts"]}

    def save(self, folder):
        """The log so far and the settings, as files."""
        (folder / "river.nmea").write_text("".join(self.log), newline="")
        places = ", ".join(
            f'{{ name = "{t["name"]}", lat = {t["lat"]}, lon = {t["lon"]} }}'
            for t in self.tables["route"]["terminals"]
        )
        ship = "".join(f"{key} = {value}\n" for key, value in self.tables["ship"].items())
        (folder / "ferry.toml").write_text(f"[ship]\n{ship}[route]\nterminals = [{places}]\n")
        return folder / "river.nmea", folder / "ferry.toml"
