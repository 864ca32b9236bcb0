"""One crossing of a replay, gathered slice by slice for its part of the report."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from onboard.chart.water import Water
from onboard.engine import Slice
from onboard.geo import KNOT_MPS, Frame, norm, signed_deg, vector
from onboard.outputs.summary import Entry, clock, moment
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.picture.scene import ship_label
from onboard.shore import plots
from onboard.shore.report.encounters import Encounter, Encounters

NEAREST_KEPT = 12
LONGEST_S = 3 * 3600
LONGEST_WITHOUT_DESTINATION_S = 30 * 60
FOLLOWED_DEG, FOLLOWED_KN = 5.0, 1.0
MAP_MARGIN_M = 5000.0


@dataclass
class Order:
    """An order, and what the ship was making good when the next one came."""

    time: str
    text: str
    course_deg: float
    speed_kn: float
    steered_deg: float = 0.0
    steered_kn: float = 0.0
    held_s: float = 0.0

    @property
    def followed(self) -> bool:
        on_course = abs(signed_deg(self.steered_deg - self.course_deg)) <= FOLLOWED_DEG
        return on_course and abs(self.steered_kn - self.speed_kn) <= FOLLOWED_KN


class Crossing:
    """From leaving a berth to the next. Where there are none, half an hour of the log."""

    def __init__(self, first: Slice, origin: str | None, water: Water | None) -> None:
        own = first.record["own"]
        self._frame = Frame(own["lat"], own["lon"])
        self._start_s, self.start, self.end = first.time_s, first.record["time"], ""
        self._origin, self._route, self._water = origin, first.record["route"], water
        self._own: list[list[float]] = []
        self._targets: dict[int, tuple[str, float, dict[int, Any]]] = {}
        self._finder = Encounters()
        self._encounters: list[Encounter] = []
        self._ordered_s = 0.0
        self.orders: list[Order] = []
        self.events: list[Entry] = []

    @property
    def title(self) -> str:
        places = " to ".join(filter(None, (self._origin, self._route["destination"])))
        lead = places if self._origin else f"To {places}" if places else "Under way"
        return f"{lead}, {moment(self.start)} to {clock(self.end)}"

    @property
    def moved(self) -> bool:
        return bool(norm(np.array(self._own)[:, 3:5]).max() >= STOPPED_MPS)

    def goes_on(self, item: Slice) -> bool:
        route, destination = item.record["route"], self._route["destination"]
        longest_s = LONGEST_S if destination else LONGEST_WITHOUT_DESTINATION_S
        rerouted = destination is not None and route["destination"] != destination
        over = item.scene.afresh or route["berth"] is not None or rerouted
        return not over and item.time_s - self._start_s < longest_s

    def add(self, item: Slice, news: list[Entry]) -> None:
        record, own, traffic = item.record, item.scene.own, item.scene.traffic
        self.events += [entry for entry in news if entry.kind != "order"]
        if own is None:
            return
        self.end, self._route, advice = record["time"], record["route"], record["advice"]
        self._encounters += self._finder.add(item)
        if advice is not None:
            if not self.orders or any(entry.kind == "order" for entry in news):
                wanted = advice["course_deg"], advice["speed_kn"]
                self.orders.append(Order(self.end, advice["text"], *wanted))
                self._ordered_s = item.time_s
            order = self.orders[-1]
            order.course_deg, order.speed_kn = advice["course_deg"], advice["speed_kn"]
            order.steered_deg, order.steered_kn = own.course_deg, own.speed_mps / KNOT_MPS
            order.held_s = item.time_s - self._ordered_s
        here_m = self._frame.to_metres(own.lat, own.lon)
        for row in np.argsort(norm(traffic.position_m))[:NEAREST_KEPT].tolist():
            name = traffic.ids[row]
            states = self._targets[name][2] if name in self._targets else {}
            states[len(self._own)] = (*here_m + traffic.position_m[row], *traffic.velocity_mps[row])
            label = ship_label(traffic.names[row], name)
            self._targets[name] = label, float(traffic.domain_m[row]), states
        advised = [advice["course_deg"], advice["speed_kn"] * KNOT_MPS] if advice else [np.nan] * 2
        motion = [*here_m, *vector(own.speed_mps, own.course_deg)]
        self._own.append([item.time_s - self._start_s, *motion, *advised])

    def encounters(self) -> list[Encounter]:
        self._encounters += self._finder.finish()
        return sorted(self._encounters, key=lambda encounter: encounter.closest_time)

    def drawing(self) -> bytes:
        """The paper's plots, as SVG."""
        own, traces = np.array(self._own), []
        for label, domain_m, states in self._targets.values():
            track = np.full((len(own), 4), np.nan)
            track[list(states)] = list(states.values())
            traces.append(plots.Trace(label, track[:, :2], track[:, 2:], domain_m))
        own_m, advised = own[:, 1:3], bool(self.orders)
        reach_m = np.ptp(own_m, axis=0).max() + MAP_MARGIN_M
        corners_m = own_m.min(axis=0) - reach_m, own_m.max(axis=0) + reach_m
        places_m = {
            terminal["name"]: self._frame.to_metres(terminal["lat"], terminal["lon"])
            for terminal in self._route["terminals"]
        }
        plot = plots.Plot(
            f"Time runs from {clock(self.start)} UTC",
            own[:, 0],
            plots.Trace("Own ship", own_m, own[:, 3:5]),
            traces,
            advised_deg=own[:, 5] if advised else None,
            advised_mps=own[:, 6] if advised else None,
            water_m=self._water and self._water.in_metres(self._frame, *corners_m),
            destination_m=places_m.get(self._route["destination"]),
        )
        return plots.rendered(plots.draw_plot(plot), "svg")
