"""The tracks of one crossing, gathered slice by slice for its plots."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from onboard.chart.water import Water
from onboard.geo import KNOT_MPS, Frame, norm, vector
from onboard.record import Slice
from onboard.replay.crossings import Crossing
from onboard.replay.encounters import Encounter
from onboard.shore import plots

NEAREST_KEPT = 12
MAP_MARGIN_M = 5000.0


class Tracks:
    """Only what was measured is kept: an outage, or a lost ship's guessed track, leaves a gap."""

    def __init__(self, first: Slice) -> None:
        self._frame = Frame(first.record["own"]["lat"], first.record["own"]["lon"])
        self._terminals = first.record["route"]["terminals"]
        self._own: list[list[float]] = []  # time, position, velocity, advised course and speed
        self._targets: dict[int, dict[int, list[float]]] = defaultdict(dict)

    def add(self, item: Slice) -> None:
        own, traffic, advice = item.scene.own, item.scene.traffic, item.record["advice"]
        if own is None or item.scene.distrust:
            self._own.append([item.time_s, *[np.nan] * 6])
            return
        here_m = self._frame.to_metres(own.lat, own.lon)
        nearest = np.argsort(norm(traffic.position_m))[:NEAREST_KEPT].tolist()
        rows = {traffic.ids[row]: row for row in nearest}
        for passing in advice["passings"] if advice else ():
            rows[passing["id"]] = traffic.ids.index(passing["id"])
        for name, row in rows.items():
            states = self._targets[name]
            if not traffic.lost[row]:
                state = [*here_m + traffic.position_m[row], *traffic.velocity_mps[row]]
                states[len(self._own)] = state
                continue
            heard_s = item.time_s - traffic.age_s[row]
            while len(states) > 1 and self._own[next(reversed(states))][0] > heard_s:
                states.popitem()
        advised = [advice["course_deg"], advice["speed_kn"] * KNOT_MPS] if advice else [np.nan] * 2
        self._own.append([item.time_s, *here_m, *vector(own.speed_mps, own.course_deg), *advised])

    def plot(
        self, crossing: Crossing, listed: Sequence[Encounter], water: Water | None
    ) -> plots.Plot | None:
        """The listed ships are named, with the table's own figures. None with no trusted fix."""
        own = np.array(self._own)
        own_m, advised = own[:, 1:3], bool(crossing.orders)
        if np.isnan(own_m).all():
            return None
        nearest = {e.id: e for e in sorted(listed, key=lambda e: e.closest_m, reverse=True)}
        traces = []
        for name, states in self._targets.items():
            track = np.full((len(own), 4), np.nan)
            track[list(states)] = np.reshape(list(states.values()), (-1, 4))
            if met := nearest.get(name):
                closest = datetime.fromisoformat(met.closest_time).timestamp(), met.closest_m
                label = met.label + " (last seen)" * (not met.seen)
                traces.append(plots.Trace(label, track[:, :2], track[:, 2:], met.domain_m, closest))
            else:
                traces.append(plots.Trace("", track[:, :2], track[:, 2:]))
        low_m, high_m = np.nanmin(own_m, axis=0), np.nanmax(own_m, axis=0)
        reach_m = (high_m - low_m).max() + MAP_MARGIN_M
        places_m = {t["name"]: self._frame.to_metres(t["lat"], t["lon"]) for t in self._terminals}
        return plots.Plot(
            "",
            own[:, 0],
            plots.Trace("Own ship", own_m, own[:, 3:5]),
            traces,
            advised_deg=own[:, 5] if advised else None,
            advised_mps=own[:, 6] if advised else None,
            water_m=water and water.in_metres(self._frame, low_m - reach_m, high_m + reach_m),
            destination_m=places_m.get(crossing.destination),
            in_utc=True,
        )
