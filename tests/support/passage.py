"""A passage among three ships, on which a fault begins at 240 s."""

import math

from onboard.geo import KNOT_MPS, bearing_deg, norm
from onboard.nmea import encode
from tests.support.sensors import (
    NOON,
    OWN,
    OWN_MMSI,
    Vessel,
    say,
    watch,
)

SHIP = {"mmsi": OWN_MMSI, "length_m": 60, "service_speed_kn": 4 / KNOT_MPS}
OTHERS = [Vessel(1500, 0, 4, 5, 219_000_011), Vessel(-1400, 3000, 5, 185, 219_000_013)]
OTHERS.append(Vessel(2200, 2500, 4, 175, 219_000_016))
FROM_S, END_S = 240, 400
THREAT = Vessel(2500, 2000, 5, 270)  # she meets own ship at 500 s


def ais(t, ships=OTHERS, seconds=True):
    due = [ship for ship in ships if (t + ship.mmsi) % 10 == 0]
    return [ship.ais(t, time_s=NOON + t if seconds else None) for ship in due]


def vdo(t, own=OWN, heading_deg=0):
    return [own.ais(t, own=True, heading_deg=heading_deg, time_s=NOON + t)]


def healthy(t):
    return {"gps": [OWN.rmc(t)], "gyro": [encode.hdt(0)], "vdo": vdo(t), "ais": ais(t)}


def sail(fault, from_s=FROM_S, to_s=math.inf, end_s=END_S, timing="stamp", **ship):
    """`fault(t)` names the parts of a healthy second that it replaces or adds."""

    def script(t):
        parts = healthy(t) | (fault(t) if from_s <= t < to_s else {})
        return [text for part in parts.values() for text in part]

    return watch(script, end_s, timing, ship=SHIP | ship)


def after(scenes, start_s, end_s=math.inf):
    return [(t, scene) for t, scene in scenes.items() if start_s <= t < end_s]


def sounding(scene):
    return [finding.key for finding in scene.findings if finding.sounds]


def clear(scene):
    return not (scene.blind or scene.distrust or sounding(scene))


def off(east_m):
    return Vessel(east_m, 0, mmsi=OWN_MMSI)


def frozen(t, speed_mps=4):
    return Vessel(0, 4 * FROM_S - speed_mps * t, speed_mps, mmsi=OWN_MMSI)


def compass(heading_deg):
    return lambda t: {"gyro": [encode.hdt(heading_deg(t))], "vdo": vdo(t, OWN, heading_deg(t))}


def ttm(vessel, t, status="T", number=7):
    offset_m = vessel.metres(t) - OWN.metres(t)
    place = f"{norm(offset_m) / 1852:.3f},{bearing_deg(offset_m):.1f},T"
    motion = f"{vessel.speed_mps / KNOT_MPS:.1f},{vessel.course_deg},T"
    return say(f"RATTM,{number},{place},{motion},,,N,,{status},,,A")
