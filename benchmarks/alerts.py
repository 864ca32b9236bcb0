"""Audible alerts on two real logs, beside a plain CPA threshold on the last reports.

    python benchmarks/alerts.py [LOG...]

The threshold and the ships that really came close are worked out here, with pyais and pynmea2,
and share no code with the engine. The navigator acknowledges each alert as it sounds;
`unattended` counts every sounding, escalations included, when nobody does.
"""

import json
import math
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pyais
import pynmea2

from onboard.config import Settings
from onboard.events import Command
from onboard.replay.playback import Playback

LOGS = sorted((Path(__file__).parents[2] / "shared/data/nmea/avnav").glob("*.nmea"))
CPA_NM, TCPA_MIN = 0.25, 6
LIMIT_M, KNOT_MPS = CPA_NM * 1852, 1852 / 3600
MOVING_KN = 0.5
FORGET_S = 360
OWN = 0


def reports(log):
    """Time, MMSI, east and north in metres, and velocity, for own ship and each AIS position."""
    time_s = origin = None
    for line in log.read_text(errors="replace").split():
        try:
            if line[3:6] == "RMC" and (fix := pynmea2.parse(line, check=True)).status == "A":
                time_s, origin = fix.datetime.timestamp(), origin or (fix.latitude, fix.longitude)
                seen = OWN, fix.latitude, fix.longitude, fix.spd_over_grnd, fix.true_course or 0
            elif line[3:10] == "VDM,1,1" and (ais := pyais.decode(line)).msg_type in (1, 2, 3, 18):
                seen = ais.mmsi, ais.lat, ais.lon, ais.speed, ais.course
            else:
                continue
        except pynmea2.ParseError, pyais.exceptions.AISBaseException:
            continue
        mmsi, lat, lon, speed_kn, course_deg = seen
        if origin and None not in seen and abs(lat) <= 90 and speed_kn < 102:
            east_m = (lon - origin[1]) * 111_320 * math.cos(math.radians(origin[0]))
            angle, speed_mps = math.radians(course_deg), speed_kn * KNOT_MPS
            velocity = speed_mps * math.sin(angle), speed_mps * math.cos(angle)
            yield time_s, mmsi, east_m, (lat - origin[0]) * 111_250, *velocity


def plain_threshold(heard):
    """How often a target comes inside the limits, looking every 5 s as the engine does."""
    last, alerting, raised, due_s = {}, set(), 0, 0
    for time_s, mmsi, *state in heard:
        last[mmsi] = time_s, np.array(state)
        if time_s < due_s or OWN not in last:
            continue
        due_s, before, alerting = (time_s // 5 + 1) * 5, alerting, set()
        for other, (seen_s, hers) in last.items():
            east, north, east_mps, north_mps = (hers - last[OWN][1]).tolist()
            if other != OWN and time_s - seen_s <= FORGET_S and (east_mps or north_mps):
                tcpa_s = -(east * east_mps + north * north_mps) / (east_mps**2 + north_mps**2)
                dcpa_m = math.hypot(east + east_mps * tcpa_s, north + north_mps * tcpa_s)
                if dcpa_m < LIMIT_M and 0 <= tcpa_s <= 60 * TCPA_MIN:
                    alerting.add(other)
        raised += len(alerting - before)
    return raised


def came_close(heard):
    """When each moving ship first came inside the limit, with tracks drawn through the reports."""
    tracks = defaultdict(list)
    for time_s, mmsi, *state in heard:
        tracks[mmsi].append([time_s, *state])
    own, found = np.array(tracks.pop(OWN)), {}
    for mmsi, rows in tracks.items():
        track = np.array(rows)
        hers = np.array(
            [np.interp(own[:, 0], track[:, 0], track[:, k], np.nan, np.nan) for k in (1, 2, 3, 4)]
        )
        inside = np.hypot(*(hers[:2] - own.T[1:3])) < LIMIT_M
        inside &= np.hypot(*hers[2:]) >= MOVING_KN * KNOT_MPS
        if inside.any():
            found[mmsi] = own[inside.argmax(), 0]
    return found


def engine_alerts(log, attended):
    """Each time that an alert sounded, by MMSI."""
    settings = Settings(alerts={"cpa_nm": CPA_NM, "tcpa_min": TCPA_MIN})
    playback, sounded, before = Playback([log], settings), defaultdict(list), set()
    for item in playback:
        audible = [alert for alert in item.record["alerts"] if alert["audible"]]
        for alert in audible:
            if (alert["id"], alert["soundings"]) not in before:
                sounded[alert["target_id"]].append(item.time_s)
            if attended:
                playback.engine.feed(Command("acknowledge", alert["id"]))
        before = {(alert["id"], alert["soundings"]) for alert in audible}
    return sounded


def measure(logs=LOGS):
    figures = {}
    for log in logs:
        heard, sounded = list(reports(log)), engine_alerts(log, attended=True)
        close = came_close(heard)
        notice_s = {mmsi: at_s - min(sounded.get(mmsi, [math.inf])) for mmsi, at_s in close.items()}
        figures[log.name] = {
            "plain_threshold": plain_threshold(heard),
            "audible_alerts": sum(map(len, sounded.values())),
            "unattended": sum(map(len, engine_alerts(log, attended=False).values())),
            "moving_ships_within_limit": len(close),
            "alerted_beforehand": sum(bool(seconds > 0) for seconds in notice_s.values()),
            "least_notice_s": min(notice_s.values(), default=None),
        }
    return figures


if __name__ == "__main__":
    print(json.dumps(measure([Path(name) for name in sys.argv[1:]] or LOGS), indent=2))
