"""Ships on steady courses, the lines that they cause, and the scenes that follow."""

from dataclasses import dataclass

import numpy as np

from onboard.config import Settings
from onboard.events import Line, Tick
from onboard.geo import Frame, vector
from onboard.nmea import encode
from onboard.nmea.decoder import Decoder
from onboard.picture.lookout import Lookout

NOON = 1_780_315_200  # 2026-06-01T12:00:00Z
FRAME = Frame(54.0, 10.0)
OWN_MMSI, MMSI = 211_000_001, 219_000_002


@dataclass
class Vessel:
    east_m: float = 0
    north_m: float = 0
    speed_mps: float = 4
    course_deg: float = 0
    mmsi: int = MMSI

    def metres(self, t):
        return np.array([self.east_m, self.north_m]) + vector(self.speed_mps * t, self.course_deg)

    def place(self, t):
        return tuple(float(value) for value in FRAME.to_degrees(self.metres(t)))

    def rmc(self, t, epoch=NOON, **options):
        return encode.rmc(epoch + t, *self.place(t), self.speed_mps, self.course_deg, **options)

    def ais(self, t, **options):
        motion = {"speed_mps": self.speed_mps, "course_deg": self.course_deg}
        return encode.ais_position(self.mmsi, *self.place(t), **motion | options)


OWN = Vessel(mmsi=OWN_MMSI)
CROSSER = Vessel(1000, 1200, 5, 270)


def usual(t, epoch=NOON):
    """Own ship each second, and one crossing ship every ten."""
    return [OWN.rmc(t, epoch)] + [CROSSER.ais(t)] * (t % 10 == 0)


def lines(script, seconds, timing="stamp", epoch=NOON):
    """`script(t)` gives each second's sentences, or (source, sentence) pairs, or events."""
    for t in range(seconds + 1) if isinstance(seconds, int) else seconds:
        stamp_s = epoch + t if timing == "stamp" else None
        clock_s = epoch + t + 0.25 if timing == "live" else None
        for item in script(t):
            if hasattr(item, "clock_s"):
                yield item
            else:
                source, text = ("log", item) if isinstance(item, str) else item
                yield Line(source, text, stamp_s, clock_s)
        if timing == "live":
            yield Tick(clock_s + 0.5)


def lookout_for(**tables):
    return Lookout(Settings(**tables))


def replay(events, **tables):
    lookout = lookout_for(**tables)
    scenes = [scene for event in events for scene in lookout.feed(event)]
    return [*scenes, *lookout.finish()], lookout


def watch(script, seconds, timing="stamp", **tables):
    """The scenes, by seconds after noon."""
    scenes, _ = replay(lines(script, seconds, timing), **tables)
    return {scene.time_s - NOON: scene for scene in scenes}


def error_m(scene, vessel, t, row=None):
    """How far own ship, or a target, is from where the vessel really is."""
    traffic = scene.traffic
    place = (scene.own.lat, scene.own.lon) if row is None else (traffic.lat[row], traffic.lon[row])
    return float(np.hypot(*FRAME.to_metres(*place) - vessel.metres(t)))


def decode(text):
    return Decoder().decode(Line("log", text))


def say(body):
    return encode.sentence(body, "!" if body[2:4] == "VD" else "$")
