"""Sail a scenario in closed loop: NMEA into the real engine, and its advice to the helm."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TextIO

import numpy as np
import shapely

from onboard.chart.water import Water
from onboard.config import Settings
from onboard.config.route import Route, Terminal
from onboard.engine import Engine, Slice
from onboard.errors import UserError
from onboard.events import Command, Line
from onboard.geo import Array
from onboard.nmea.encode import tag_block
from onboard.shore.simulation.equipment import Equipment
from onboard.shore.simulation.ferry import Ferry, Voyage, along
from onboard.shore.simulation.model import USUAL_START, Scenario

__all__ = ["Voyage", "as_recorded", "sail", "settings_for"]

OPEN_WATER_M = 20_000
START_S = int(USUAL_START.timestamp())


def settings_for(scenario: Scenario, water_file: Path) -> Settings:
    """The settings that the bridge has in this scenario. Inline water goes into `water_file`."""

    def terminal(name: str, place_m: Array) -> Terminal:
        lat, lon = scenario.frame.to_degrees(place_m)
        return Terminal(name=name, lat=float(lat), lon=float(lon))

    water = scenario.water_source
    if water is None and scenario.lanes:
        water = shapely.LineString([scenario.start_m, scenario.destination_m]).buffer(
            OPEN_WATER_M, quad_segs=1
        )
    if isinstance(water, shapely.Geometry):

        def in_degrees(points_m: Array) -> Array:
            lat, lon = scenario.frame.to_degrees(points_m)
            # Longitudes run on past 180°, to keep a polygon whole across the date line.
            return np.column_stack([np.unwrap([scenario.origin[1], *lon], period=360)[1:], lat])

        lanes = [replace(n, area=shapely.transform(n.area, in_degrees)) for n in scenario.lanes]
        water_file.write_bytes(Water(shapely.transform(water, in_degrees), lanes=lanes).to_bytes())
        water = water_file
    berth = [terminal("Berth", scenario.start_m)] if scenario.berthed else []
    size = {"mmsi": scenario.mmsi, "length_m": scenario.length_m, "beam_m": scenario.beam_m}
    amidships = {"gps_to_bow_m": None, "gps_to_port_m": None}
    route = scenario.route or Route(
        terminals=(*berth, terminal("Destination", scenario.destination_m)),
        arrival_radius_m=scenario.arrival_radius_m,
        approach_speed_kn=scenario.approach_speed_kn or scenario.ship.service_speed_kn,
    )
    return Settings(
        ship=scenario.ship.model_copy(update=size | amidships),
        route=route.model_copy(update={"water": water}),
        planner=scenario.planner,
        models=scenario.models,
    )


def commands_for(scenario: Scenario) -> dict[int, list[Command]]:
    """By the second. On a given route the navigator first names the destination."""
    commands: dict[int, list[Command]] = {}
    if terminal := scenario.terminal_at(scenario.destination_m):
        commands[-scenario.warm_up_s // 2] = [Command("destination", terminal.name)]
    for timed in scenario.commands:
        commands.setdefault(timed.at_s, []).append(Command(timed.name, timed.value))
    return commands


def sail(
    scenario: Scenario,
    on_slice: Callable[[Slice], object] | None = None,
    nmea_log: TextIO | None = None,
) -> Voyage:
    """Until she arrives, grounds or is late. The same scenario gives the same voyage."""
    with tempfile.TemporaryDirectory() as folder:
        engine = Engine(
            settings_for(scenario, Path(folder, "water.geojson")), explains=bool(on_slice)
        )
    start_s = int(scenario.start_time.timestamp())
    ferry, equipment, slice_ms = Ferry(scenario), Equipment(scenario, start_s), []
    commands = commands_for(scenario)
    while True:
        time_s = start_s + ferry.second
        for command in commands.get(ferry.second, ()):
            if refusal := engine.check(command):
                raise UserError(f"scenario {scenario.name!r}: at {ferry.second} s: {refusal}")
            engine.feed(command)
        lines = [Line("simulator", text, time_s) for text in equipment.sentences(ferry)]
        began_s = time.thread_time()
        slices = [made for line in lines for made in engine.feed(line)]
        if slices and ferry.second > 0:
            slice_ms.append(1000 * (time.thread_time() - began_s))
        if nmea_log:
            nmea_log.writelines(f"{tag_block(time_s)}{line.text}\r\n" for line in lines)
        for made in slices:
            reason = made.record["handover"]["reason"]
            ferry.hear(round(made.time_s - start_s), made.record["advice"], reason)
            if on_slice:
                on_slice(made)
        if outcome := ferry.step():
            return ferry.voyage(outcome, slice_ms)


def as_recorded(scenario: Scenario) -> Voyage:
    """The voyage that the real ship made, to score in the same way."""
    if scenario.recorded is None:
        raise UserError(f"scenario {scenario.name!r} has no recorded track")
    return along(scenario, scenario.recorded)
