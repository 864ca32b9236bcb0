"""Random crossings on which one sensor goes wrong, and how long the picture misleads after it."""

import math
import random
from dataclasses import dataclass

import numpy as np

from onboard.geo import KNOT_MPS, bearing_deg, norm, signed_deg, vector
from onboard.nmea import encode
from tests.support.sensors import FRAME, NOON, OWN_MMSI, Vessel, say

SHIP_SHARE = 0.06  # of her range, since a radar echo that close to an AIS ship is taken for her
OWN_WITHIN_M, SHIP_WITHIN_M, HEADING_WITHIN_DEG, NEAR_M = 60, 100, 45, 2000
# The longest after its start that each fault may leave the picture both wrong and called clear.
DETECTED_WITHIN_S = {
    "none": 0,
    "GPS jumps": 5,
    "GPS drifts": 5,
    "GPS freezes": 10,
    "GPS repeats a sentence": 5,
    "GPS gives zeros": 5,
    "GPS falls silent": 5,
    "the whole feed falls behind": 5,
    "the compass slips": 45,
    "the compass falls silent": 5,
    "AIS goes deaf": 45,
    "AIS falls silent": 35,
    "AIS falls behind": 45,
    "the radar falls silent": 25,
}
END_S = 420


@dataclass
class _Ship:
    """She holds a heading and speed for a while, and then turns to others."""

    places_m: np.ndarray
    velocities_mps: np.ndarray
    headings_deg: np.ndarray

    @classmethod
    def sail(cls, rng, start_m, heading_deg, speed_mps, rate_deg_s, stream_mps=(0, 0)):
        base_deg, full_mps, headings, speeds = heading_deg, speed_mps, [], []
        wanted_deg, wanted_mps = heading_deg, speed_mps
        for _ in range(END_S + 1):
            if rng.random() < 1 / 90:
                wanted_deg = base_deg + rng.uniform(-40, 40)
                wanted_mps = full_mps * rng.uniform(0.7, 1)
            heading_deg += max(-rate_deg_s, min(rate_deg_s, wanted_deg - heading_deg))
            speed_mps += max(-0.05, min(0.05, wanted_mps - speed_mps))
            headings.append(heading_deg % 360)
            speeds.append(speed_mps)
        midstream = np.sin(np.linspace(0, math.pi, END_S + 1))[:, None]
        velocities = vector(np.array(speeds), np.array(headings)) + midstream * stream_mps
        return cls(start_m + np.cumsum(velocities, axis=0), velocities, np.array(headings))

    def seen(self, t, rng, noise_m, mmsi=0, off_m=(0, 0)):
        """A vessel that is, at time 0, where a sensor puts this ship at `t`."""
        east_m, north_m = self.places_m[t] + off_m
        east_mps, north_mps = self.velocities_mps[t]
        return Vessel(
            *(east_m + rng.gauss(0, noise_m), north_m + rng.gauss(0, noise_m)),
            max(math.hypot(east_mps, north_mps) + rng.gauss(0, 0.03), 0),
            (math.degrees(math.atan2(east_mps, north_mps)) + rng.gauss(0, 0.5)) % 360,
            mmsi,
        )


class Crossing:
    def __init__(self, seed, fault):
        rng = self._rng = random.Random(f"{seed} {fault}")
        speed_mps = rng.uniform(3, 8)
        self.fault, self.from_s = fault, rng.randrange(200, 260)
        self.ship = {"mmsi": OWN_MMSI, "length_m": 60, "service_speed_kn": speed_mps / KNOT_MPS}
        stream_mps = (rng.uniform(-0.35, 0.35) * speed_mps, 0)
        self.own = _Ship.sail(rng, np.zeros(2), 0, speed_mps, 2, stream_mps)
        self.others = []  # the first has no AIS
        for _ in range(rng.randrange(3, 7)):
            heading_deg, their_mps = rng.uniform(0, 360), rng.uniform(2, 6)
            midway_m = self.own.places_m[250] + vector(rng.uniform(300, 1200), rng.uniform(0, 360))
            start_m = midway_m - vector(250 * their_mps, heading_deg)
            self.others.append(_Ship.sail(rng, start_m, heading_deg, their_mps, 0.5))
        self._copies = rng.random() < 0.5  # the transponder takes its position from the GPS
        self._size, self._way_deg = rng.random(), rng.uniform(0, 360)

    def lines(self, t):
        since_s, size = t - self.from_s, self._size
        fault = self.fault if since_s >= 0 else "none"
        behind_s = round(20 + 100 * size)
        stalls = self._way_deg < 180  # rather than steps back
        if stalls and fault.endswith("behind") and since_s < behind_s:
            return [] if "whole" in fault else self._own(t, "none") + self._radar(t)
        if fault == "the whole feed falls behind":
            t -= behind_s
        ais = self._ais(t - behind_s * (fault == "AIS falls behind"))
        return [
            *self._own(t, fault),
            *([] if fault in ("AIS goes deaf", "AIS falls silent") else ais),
            *([] if fault == "the radar falls silent" else self._radar(t)),
        ]

    def _own(self, t, fault):
        rng, size, own = self._rng, self._size, self.own
        off_m = {"GPS jumps": 20 * 50**size, "GPS drifts": (0.8 + 3 * size) * (t - self.from_s)}
        gps = own.seen(t, rng, 1.5, OWN_MMSI, vector(off_m.get(fault, 0.0), self._way_deg))
        if fault in ("GPS freezes", "GPS repeats a sentence"):
            gps = own.seen(self.from_s, random.Random(0), 0, OWN_MMSI)
        place = (0.0, 0.0) if fault == "GPS gives zeros" else gps.place(0)
        said_s = self.from_s if fault == "GPS repeats a sentence" else t
        heading_deg = own.headings_deg[t] + (20 + 100 * size) * (fault == "the compass slips")
        vdo = gps if self._copies else own.seen(t, rng, 1.5, OWN_MMSI)
        lost = fault == "the compass falls silent"
        texts = {
            "GPS falls silent": encode.rmc(NOON + said_s, *place, gps.speed_mps, gps.course_deg),
            "the compass falls silent": encode.hdt(heading_deg),
            "AIS falls silent": vdo.ais(
                0, own=True, heading_deg=None if lost else heading_deg, time_s=NOON + said_s
            ),
        }
        return [text for silenced_by, text in texts.items() if silenced_by != fault]

    def _ais(self, t):
        return [
            ship.seen(t, self._rng, 3, 219_000_000 + n).ais(0, time_s=NOON + t)
            for n, ship in enumerate(self.others)
            if n and (t + 3 * n) % 10 == 0 and self._rng.random() > 0.05
        ]

    def _radar(self, t):
        if t % 3:
            return []
        boat = self.others[0].seen(t, self._rng, 10)
        offset_m = boat.metres(0) - self.own.places_m[t]
        place = f"{norm(offset_m) / 1852:.3f},{bearing_deg(offset_m):.1f},T"
        motion = f"{boat.speed_mps / KNOT_MPS:.1f},{boat.course_deg:.1f},T"
        return [say(f"RATTM,1,{place},{motion},,,N,,T,,,A")]

    def errors(self, scene):
        """Of own position, of the heading, and of the worst-placed near ship."""
        t, own = round(scene.time_s - NOON), scene.own
        here_m = self.own.places_m[t]
        shown_m = FRAME.to_metres(scene.traffic.lat, scene.traffic.lon)
        near = [
            ship.places_m[t] for ship in self.others if norm(ship.places_m[t] - here_m) < NEAR_M
        ]
        misses_m = [
            norm(shown_m - place_m).min(initial=math.inf) - SHIP_SHARE * norm(place_m - here_m)
            for place_m in near
        ]
        turned_deg = 0 if own.heading_deg is None else own.heading_deg - self.own.headings_deg[t]
        return (
            float(norm(FRAME.to_metres(own.lat, own.lon) - here_m)),
            abs(signed_deg(turned_deg)),
            max(misses_m, default=0),
        )

    def misled_s(self, clear_scenes):
        """For how long after the fault began the picture was called clear while out of bounds."""
        bounds = OWN_WITHIN_M, HEADING_WITHIN_DEG, SHIP_WITHIN_M
        wrong = [
            s.time_s - NOON for s in clear_scenes if np.any(np.greater(self.errors(s), bounds))
        ]
        assert not wrong or min(wrong) >= self.from_s, "it was wrong with no fault"
        return max(wrong, default=self.from_s) - self.from_s
