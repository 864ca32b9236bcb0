"""The tracks that the page draws, measured with a geometry that shares nothing with the adviser's.

Everything is sampled each second, in metres east and north of own ship, as complex numbers.
"""

import numpy as np
import shapely

KNOT_MPS = 1852 / 3600
SLACK_M = 4.0  # for the rounding of the record, and the chords between a track's points
WAKE_SLICES = 24
SHORE_SLACK_M = 12.0  # the adviser sounds a grid


def direction(bearing_deg):
    return 1j * np.exp(-1j * np.radians(bearing_deg))


def bearing_deg(way):
    return np.degrees(np.arctan2(way.real, way.imag)) % 360


def crossings(seen, width_m):
    """Whether a line of places, as a target sees them, crosses her course ahead or astern."""
    crossing = (seen.imag[:-1] * seen.imag[1:] <= 0) | (abs(seen.imag[1:]) < width_m)
    return {"ahead" if ahead_m > 0 else "astern" for ahead_m in seen.real[1:][crossing]}


class Picture:
    """One slice, the chart's water as an area in degrees or None, and the picture before."""

    def __init__(self, record, why, water, before):
        self.own, self.advice = record["own"], record["advice"] or {}
        self.targets = {target["id"]: target for target in record["targets"]}
        self.forecasts = {each["id"]: each["track"] for each in (why or {}).get("forecasts", ())}
        lat = np.radians(self.own["lat"])
        squash = 1 - 0.00669438 * np.sin(lat) ** 2
        radii_m = 6378137 * np.array([np.cos(lat) / squash**0.5, 0.99330562 / squash**1.5])
        self._per_deg = np.radians(radii_m)
        self._water = water
        current = self.advice.get("current") or {"set_deg": 0, "drift_kn": 0}
        self.current_mps = direction(current["set_deg"]) * current["drift_kn"] * KNOT_MPS

        # Own ship's wake, as each target saw it: a crossing just made still names the passing.
        wakes = before.wakes if before else {}
        self.wakes = {
            name: [
                *wakes.get(name, [])[-WAKE_SLICES:],
                -self.steady(target, 0) / direction(target["cog_deg"] or 0),
            ]
            for name, target in self.targets.items()
        }

    def place(self, lat, lon):
        east_m, north_m = self._per_deg
        return (lon - self.own["lon"]) * east_m + 1j * (lat - self.own["lat"]) * north_m

    def along(self, track, times_s=None):
        """The times, and the place at each."""
        at_s, lat, lon = np.array(track).T
        times_s = np.arange(0, at_s[-1] + 0.01) if times_s is None else times_s
        return times_s, np.interp(times_s, at_s, self.place(lat, lon))

    def steady(self, target, times_s):
        way_mps = direction(target["cog_deg"] or 0) * (target["sog_kn"] or 0) * KNOT_MPS
        return self.place(target["lat"], target["lon"]) + way_mps * times_s

    def bows(self, ours):
        """Where own ship points at each second: along her way through the water."""
        way = np.gradient(ours) - self.current_mps
        return np.where(
            abs(way) > 0.2,
            way / np.maximum(abs(way), 1e-9),
            direction(self.own["heading_deg"] or 0),
        )

    def room_m(self, track):
        """The least room to spare from any target going straight on: at most, and at least.

        The two differ as far as the adviser may round own ship's hull outwards.
        """
        (times_s, ours), length_m, beam_m = (
            self.along(track),
            self.own["length_m"],
            self.own["beam_m"],
        )
        keel = ours + self.bows(ours) * np.linspace(-0.5, 0.5, 5)[:, None] * (length_m - beam_m)
        most_m = least_m = np.inf
        for target in self.targets.values():
            hers = self.steady(target, times_s)
            apart_m = abs(ours - hers).min()
            if apart_m > target["domain_m"] + target["stern_m"] + 2 * length_m + 200:
                continue
            # From her centre: forward, and across.
            seen = (keel - hers) / direction(target["axis_deg"] or 0)
            beyond_m = np.maximum(seen.real - target["stem_m"], -target["stern_m"] - seen.real)
            abeam_m = abs(seen.imag) - target["half_beam_m"]
            off_m = np.hypot(beyond_m.clip(0), abeam_m.clip(0)) - target["clearance_m"]
            domain_m = np.inf if target["moored"] else apart_m - target["domain_m"]
            most_m = min(most_m, domain_m, off_m.min() - beam_m / 2)
            least_m = min(least_m, domain_m, off_m[2].min() - (length_m + beam_m) / 2)
        return most_m, least_m

    def afloat_m(self, track, until_s):
        """How far own ship's centre is inside the water at each second: negative outside it."""
        times_s, ours = self.along(track)
        ours = ours[times_s <= until_s]
        if self._water is None:
            return np.full(len(ours), np.inf)
        middle = [self.own["lon"], self.own["lat"]]
        water = shapely.transform(self._water, lambda points: (points - middle) * self._per_deg)
        reach_m = abs(ours).max() + 300
        edge = shapely.clip_by_rect(water.boundary, -reach_m, -reach_m, reach_m, reach_m)
        off_m = np.nan_to_num(shapely.distance(edge, shapely.points(ours.real, ours.imag)), nan=300)
        return np.where(shapely.contains_xy(water, ours.real, ours.imag), off_m, -off_m)

    def sides(self, track, target, hers, in_s):
        """Every word that is true of how a track passes a target that is at `hers` each second."""
        times_s, ours = self.along(track)
        closest = int(abs(times_s - in_s).argmin())
        # `in_s` is rounded, and at a corner of the track either stretch may be the one meant.
        to_port_m = ((hers - ours) / self.bows(ours))[max(closest - 1, 0) : closest + 2].imag
        doubt_m = SLACK_M + 0.05 * abs(hers - ours)[closest]
        words = {
            side
            for side, off_m in (("port", to_port_m), ("starboard", -to_port_m))
            if off_m.max() > -doubt_m
        }
        width_m = SLACK_M + target["half_beam_m"] + self.own["beam_m"] / 2
        if abs(hers - ours)[closest] < width_m:
            return {"port", "starboard", "ahead", "astern"}  # they collide, on no side
        # Her course line is her vector or her hull's axis, carried along her track.
        for course_deg in {target["cog_deg"], target["axis_deg"]} - {None}:
            words |= crossings((ours - hers) / direction(course_deg), width_m)
        if words & {"ahead", "astern"}:
            return words
        return words | crossings(np.array(self.wakes[target["id"]]), width_m)
