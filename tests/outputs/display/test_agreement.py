"""On every slice, the trial's verdict, the side words and the arcs agree with the drawn tracks."""

import re

import numpy as np
import pytest

from onboard.assets import REPLAY
from onboard.config import load_settings
from onboard.engine import Engine
from onboard.replay.playback import Playback
from onboard.shore.simulation import voyage
from onboard.shore.simulation.conditions import Conditions
from tests.support.simulator import SPEED_MPS, northbound, ship
from tests.support.tracks import KNOT_MPS, SHORE_SLACK_M, SLACK_M, Picture, bearing_deg, direction

CROSSINGS = 50
RUN_M = 600
ARC_EDGE_DEG = 3  # the ring is worked out in steps of this
ARC_WATER_S = 60
SAID = {
    "astern": r"astern of",
    "ahead": r"ahead of",
    "port": r"(?<!°) to port",
    "starboard": r"(?<!°) to starboard",
}


def passing_faults(picture, track, passings, *, forecast):
    times_s, ours = picture.along(track)
    for passing in passings:
        target, in_s = picture.targets[passing["id"]], passing["in_s"]
        hers = picture.steady(target, times_s)
        if forecast and target["id"] in picture.forecasts:
            drawn = [[0, target["lat"], target["lon"]], *picture.forecasts[target["id"]]]
            hers = picture.along(drawn, times_s)[1]
        closest_m = abs(ours - hers).min()
        if abs(closest_m - passing["distance_m"]) > SLACK_M + 0.02 * closest_m + 0.05 * in_s:
            yield f"{target['label']} is passed at {closest_m:.0f} m, not {passing['distance_m']}"
        if passing["side"] not in (sides := picture.sides(track, target, hers, in_s)):
            yield f"{target['label']} is passed {sorted(sides)}, not {passing['side']}"


def hazards(picture, track, water_s):
    """Whether a track is surely unsafe, and whether it may be. Water counts for `water_s`."""
    most_m, least_m = picture.room_m(track)
    afloat_m, own = picture.afloat_m(track, water_s), picture.own
    aground = afloat_m.min() < min(afloat_m[0], 0) - SHORE_SLACK_M
    near_shore = afloat_m.min() < (own["length_m"] + own["beam_m"]) / 2 + SHORE_SLACK_M
    return most_m < -SLACK_M or aground, least_m < SLACK_M or near_shore


def trial_faults(picture, trial):
    unsafe, risky = hazards(picture, trial["track"], np.inf)
    called_unsafe = trial["text"].startswith("Unsafe")
    if (unsafe and not called_unsafe) or (called_unsafe and not risky):
        yield f"the verdict is {trial['text']!r}"
    if trial["safe"] and not all(passing["clear"] for passing in trial["passings"]):
        yield "it is called safe, above a passing that is not"
    yield from passing_faults(picture, trial["track"], trial["passings"], forecast=False)


def in_arc(arcs, course_deg):
    return any((course_deg - start) % 360 <= ((end - start) % 360 or 360) for start, end in arcs)


def faults(engine, item, picture, rng):
    record, advice = item.record, item.record["advice"]
    yield from passing_faults(picture, advice["track"], advice["passings"], forecast=True)
    sides = {passing["id"]: passing["side"] for passing in advice["passings"]}
    for side, words in SAID.items():
        if re.search(words, advice["reason"]) and sides.get(advice["target_id"]) != side:
            yield f"the order says {advice['reason']!r}, and its passings {sides}"

    # One course within the arcs and one outside, each sailed as a trial at the ring's speed.
    arcs, current = advice["unsafe_courses_deg"], picture.current_mps
    speed_mps = (advice["water_speed_kn"] or engine.settings.ship.service_speed_kn) * KNOT_MPS
    courses = {}
    for course_deg in rng.permutation(360).tolist():
        red = {in_arc(arcs, course_deg + off) for off in (-ARC_EDGE_DEG, 0, ARC_EDGE_DEG)}
        if len(red) == 1 and abs(current) < speed_mps:
            courses.setdefault(red.pop(), course_deg)
    for red, course_deg in courses.items():
        across_mps = (current / direction(course_deg)).imag
        heading = direction(course_deg) * np.exp(-1j * np.arcsin(across_mps / speed_mps))
        trial = engine.trial(bearing_deg(heading), speed_mps / KNOT_MPS, item, through_water=True)
        yield from (f"trial {course_deg:03}°: {fault}" for fault in trial_faults(picture, trial))
        arrives_s = record["route"]["to_go_m"] / (speed_mps + abs(current)) - 30
        unsafe = hazards(picture, trial["track"], min(ARC_WATER_S - 5, max(arrives_s, 0)))[0]
        if not hazards(picture, trial["track"], ARC_WATER_S + 5)[1] if red else unsafe:
            yield f"{course_deg:03}° is {'red and clear' if red else 'in a gap and unsafe'}"


class Audit:
    def __init__(self, rng):
        self.found, self.advised, self._rng, self._picture = [], 0, rng, None

    def check(self, engine, item):
        if not item.record["advice"]:
            return
        water, time = engine.water and engine.water.geometry, item.record["time"][11:19]
        self._picture = Picture(item.record, item.why, water, self._picture)
        self.found += [f"{time} {f}" for f in faults(engine, item, self._picture, self._rng)]
        self.advised += 1


def test_on_the_demo():
    demo, audit = REPLAY / "demo", Audit(np.random.default_rng(0))
    playback = Playback([demo / "crossing.nmea.gz"], load_settings(demo / "ferry.toml"))
    for item in playback:
        audit.check(playback.engine, item)
    assert audit.advised > 50
    assert not audit.found, "\n".join(audit.found)


def crossing(rng):
    """Up to three ships of any size, from any side, that come near the direct line."""
    ships = []
    for number in range(rng.integers(1, 4)):
        meet_s, course_deg, speed_mps = rng.uniform(50, 100), rng.uniform(0, 360), rng.uniform(0, 7)
        start = 1j * SPEED_MPS * meet_s + complex(*rng.normal(0, 90, 2))
        start -= direction(course_deg) * speed_mps * meet_s
        length_m = float(rng.choice([15, 60, 200]))
        size = {"length_m": length_m, "beam_m": length_m / 5}
        ships.append(
            ship(start.real, start.imag, course_deg, speed_mps, 211000001 + number, **size)
        )
    conditions = Conditions(current_kn=rng.choice([0, 1.5]))
    return northbound(*ships, run_m=RUN_M, conditions=conditions)


@pytest.mark.parametrize("seed", range(CROSSINGS))
def test_on_a_generated_crossing(seed, monkeypatch):
    rng, engines = np.random.default_rng(seed), []
    audit = Audit(rng)

    def noted(*arguments, **options):
        engines.append(Engine(*arguments, **options))
        return engines[-1]

    monkeypatch.setattr(voyage, "Engine", noted)
    voyage.sail(crossing(rng), lambda item: audit.check(engines[0], item))
    assert audit.advised > 15
    assert not audit.found, "\n".join(audit.found)
