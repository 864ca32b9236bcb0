"""Meetings with one ship, each with what seamanship expects. Own ship is bound due north.

The expectations are model-labelled from the rules.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from onboard.chart.water import Lane
from onboard.config.vessel import Planner, Ship
from onboard.geo import KNOT_MPS, bearing_deg, norm, vector
from onboard.shore.simulation.conditions import Conditions
from onboard.shore.simulation.model import (
    FIRST_TARGET_MMSI,
    MOORED,
    Expected,
    Scenario,
    Target,
    TimedCommand,
    steady_track,
)

Rng = np.random.Generator
_MEET_S = 280.0
_WIDE_M = 6000
_PORT_TO_PORT = Expected(side="port", keeps_clear=True, no_port_turn=True, largest_turn_deg=90)
_KEEP_CLEAR = Expected(keeps_clear=True, largest_turn_deg=100)


def _ferry(rng: Rng, **planner: Any) -> Scenario:
    length_m = round(rng.uniform(26, 100))
    handy, speed_kn = (60 / length_m) ** 0.6, round(rng.uniform(8, 17), 1)
    ship = Ship(
        length_m=length_m,
        beam_m=round(4 + length_m / 6),
        service_speed_kn=speed_kn,
        turn_rate_deg_s=round(2 * handy, 2),
        acceleration_mps2=round(0.009 * speed_kn * handy, 3),
    )
    speed_mps = speed_kn * KNOT_MPS
    destination_m = np.array([0, speed_mps * (_MEET_S + 170)])
    return Scenario(
        "", np.zeros(2), 0.0, speed_mps, destination_m, ship=ship, planner=Planner(**planner)
    )


def _meet(
    own: Scenario,
    course_deg: float,
    speed_mps: float,
    length_m: float,
    expected: Expected,
    *,
    east_m: float = 0.0,
    early_m: float = 0.0,
    **static: Any,
) -> Scenario:
    """With a target that is `east_m` off own ship at the meeting, and `early_m` beyond that."""
    meeting_m = np.array([east_m, own.speed_mps * _MEET_S])
    start_m = meeting_m + vector(np.array(early_m - speed_mps * _MEET_S), course_deg)
    track = steady_track(start_m, course_deg, speed_mps)
    size = {"length_m": round(length_m), "beam_m": round(3 + length_m / 7)}
    static = {"heading_deg": round(course_deg % 360, 1), **size, **static}
    return replace(own, targets=(Target(FIRST_TARGET_MMSI, track, expected=expected, **static),))


def _from_port(rng: Rng) -> float:
    return rng.uniform(70, 125)


def _from_either_side(rng: Rng) -> float:
    return _from_port(rng) * rng.choice([-1, 1])


def _reciprocal(rng: Rng, own: Scenario, expected: Expected, **static: Any) -> Scenario:
    east_m = rng.uniform(-0.4, 0.4) * own.length_m
    her = 180 + rng.uniform(-2, 2), rng.uniform(3, 7), rng.uniform(40, 140)
    return _meet(own, *her, expected, east_m=east_m, **static)


def _head_on(rng: Rng) -> Scenario:
    return _reciprocal(rng, _ferry(rng, rules=rng.choice(["colreg", "inland"])), _PORT_TO_PORT)


def _cross_tide(rng: Rng) -> Scenario:
    """Both crab along one line, so that their headings are far from reciprocal."""
    own = _reciprocal(rng, _ferry(rng), _PORT_TO_PORT)
    stream_mps, set_deg = rng.uniform(0.6, 1.3), float(rng.choice([90, 270]))
    run = np.diff(own.targets[0].track, axis=0)[0]
    heading_deg = bearing_deg(run[1:] / run[0] - vector(np.array(stream_mps), set_deg))
    crab_deg = np.degrees(np.arcsin(stream_mps / own.speed_mps)) * (1 if set_deg == 270 else -1)
    return replace(
        own,
        course_deg=float(crab_deg % 360),
        targets=(replace(own.targets[0], heading_deg=float(heading_deg)),),
        conditions=Conditions(current_kn=stream_mps / KNOT_MPS, current_set_deg=set_deg),
    )


def _sister(rng: Rng) -> Scenario:
    """Her sister lies on the far berth, and then sails for this one."""
    own = _ferry(rng)
    berth_m, leaves_s = own.destination_m - [0, 100], rng.uniform(-20, 60)
    times_s = np.array([-300, *(leaves_s + np.arange(0, 61, 10)), 3000])
    speed_mps = own.speed_mps * ((times_s - leaves_s - 5) / 60).clip(0, 1)
    run_m = np.cumsum(speed_mps * np.diff(times_s, prepend=times_s[0]))
    track = np.column_stack([times_s, berth_m + vector(run_m, 180)])
    sister = Target(FIRST_TARGET_MMSI, track, "SISTER", own.length_m, own.beam_m, ship_type=60)
    sister = replace(sister, heading_deg=180.0, expected=_PORT_TO_PORT)
    water = shapely.box(-_WIDE_M, -40, _WIDE_M, own.destination_m[1] + 40)
    return replace(own, targets=(sister,), water=water, approach_speed_kn=3.0)


def _give_way(rng: Rng) -> Scenario:
    expected = Expected(side="astern", keeps_clear=True, largest_turn_deg=100)
    return _meet(_ferry(rng), -_from_port(rng), rng.uniform(3, 8), rng.uniform(30, 120), expected)


def _stand_on(rng: Rng) -> Scenario:
    """The target gives way in good time, so own ship has only to hold on."""
    expected = Expected(no_port_turn=True, stands_on_until_s=150)
    her = _from_port(rng), rng.uniform(4, 8), rng.uniform(30, 120)
    return _meet(_ferry(rng), *her, expected, gives_way_s=rng.uniform(210, 260))


def _fails_to_give_way(rng: Rng) -> Scenario:
    """Up to a ship of the largest size."""
    expected = Expected(no_port_turn=True, stands_on_until_s=260)
    return _meet(_ferry(rng), _from_port(rng), rng.uniform(4, 8), rng.uniform(40, 300), expected)


def _overtaken(rng: Rng) -> Scenario:
    own, expected = _ferry(rng), Expected(stands_on_until_s=0, largest_turn_deg=20)
    east_m = rng.choice([-1, 1]) * rng.uniform(2, 2.8) * own.length_m
    speed_mps = own.speed_mps + rng.uniform(2.5, 6)
    return _meet(own, 0, speed_mps, rng.uniform(15, 40), expected, east_m=east_m, ship_type=55)


def _long_ship(rng: Rng) -> Scenario:
    length_m, own = rng.uniform(170, 330), _ferry(rng, rules="inland")
    her = _from_either_side(rng), rng.uniform(2, 6), length_m
    return _meet(own, *her, _KEEP_CLEAR, early_m=rng.uniform(-0.6, 0.5) * length_m)


def _tow(rng: Rng) -> Scenario:
    """The direct line passes astern of the tug, across her wire."""
    tow_m, own = round(rng.uniform(100, 260)), _ferry(rng, rules="inland")
    her = _from_either_side(rng), rng.uniform(2, 4), rng.uniform(22, 36)
    tug = {"tow_m": tow_m, "ship_type": 32 if tow_m > 200 else 31}
    return _meet(own, *her, _KEEP_CLEAR, early_m=rng.uniform(0.5, 0.95) * tow_m, **tug)


def _hampered(rng: Rng) -> Scenario:
    """From port, where a ship with no such status would have to give way."""
    status, ship_type = ((2, 70), (3, 33), (7, 30), (8, 36))[rng.integers(4)]
    her = _from_port(rng), rng.uniform(1.5, 4), rng.uniform(20, 90)
    return _meet(_ferry(rng), *her, _KEEP_CLEAR, status=status, ship_type=ship_type)


def _fog(rng: Rng) -> Scenario:
    expected = Expected(keeps_clear=True, no_port_turn=True, largest_turn_deg=100)
    her = rng.uniform(80, 280), rng.uniform(2.5, 6), rng.uniform(40, 150)
    return _meet(_ferry(rng, visibility="restricted"), *her, expected)


def _moored(rng: Rng) -> Scenario:
    """A long ship whose end lies across the direct line."""
    length_m, heading_deg = rng.uniform(120, 300), rng.uniform(50, 130)
    east_m = rng.choice([-1, 1]) * rng.uniform(0.2, 0.4) * length_m
    return _meet(_ferry(rng), heading_deg, 0, length_m, _KEEP_CLEAR, east_m=east_m, status=MOORED)


def _channel(rng: Rng) -> Scenario:
    """Rule 9: a big ship comes the other way, a little on her own side of a narrow channel."""
    own, length_m = _ferry(rng), rng.uniform(150, 280)
    half_m = rng.uniform(2.2, 2.8) * own.length_m + 60
    channel = shapely.box(-half_m, -600, half_m, own.destination_m[1] + 600)
    expected = _PORT_TO_PORT.model_copy(update={"largest_turn_deg": 35})
    own = _meet(own, 180, rng.uniform(3, 6), length_m, expected, east_m=-0.2 * half_m)
    return replace(own, water=channel, lanes=(Lane(channel, "channel", 0.0),))


def _channel_crossing(rng: Rng) -> Scenario:
    """Rule 9: a ship that can use only the channel comes from port."""
    own, expected = _ferry(rng), Expected(side="astern", keeps_clear=True, largest_turn_deg=100)
    north_m = own.speed_mps * _MEET_S
    channel = shapely.box(-_WIDE_M, north_m - 130, _WIDE_M, north_m + 170)
    own = _meet(own, 90, rng.uniform(4, 7), rng.uniform(180, 300), expected)
    return replace(own, lanes=(Lane(channel, "channel", 90.0),))


def _lane(rng: Rng) -> Scenario:
    """Rule 10: the direct line crosses a traffic lane at a slant."""
    own, direction_deg = _ferry(rng), 90 + rng.choice([-1, 1]) * rng.uniform(30, 42)
    along_m, middle_m = vector(np.array(_WIDE_M), direction_deg), own.destination_m / 2
    axis = shapely.LineString([middle_m - along_m, middle_m + along_m])
    area = axis.buffer(0.16 * norm(own.destination_m), cap_style="flat")
    return replace(own, lanes=(Lane(area, "lane", float(direction_deg)),))


def _blue_sign(rng: Rng) -> Scenario:
    expected = Expected(side="starboard", largest_turn_deg=90)
    return _reciprocal(rng, _ferry(rng, rules="inland"), expected, blue_sign=True)


def _agreed(rng: Rng) -> Scenario:
    """By radio, they agree on the side that the rules would not have chosen."""
    own = _ferry(rng)
    if rng.random() < 0.5:
        side, own = "starboard", _reciprocal(rng, own, Expected(side="starboard"))
    else:
        side, speed_mps = "ahead", rng.uniform(2, 3)
        her = -_from_port(rng), speed_mps, rng.uniform(30, 70)
        own = _meet(own, *her, Expected(side="ahead"), early_m=-own.length_m - 70 * speed_mps)
    agreement = TimedCommand(name="agree", value=f"{FIRST_TARGET_MMSI}:{side}")
    return replace(own, commands=(agreement,))


def _bow_in(rng: Rng, double_ended: bool) -> Scenario:
    """She lies bow in at the head of a slip, and a ship is about to pass its mouth."""
    own = _ferry(rng, rules="inland")
    length_m, far_m = own.length_m, round(150 * own.speed_mps + 4 * own.length_m)
    mouth_m, half_m = rng.uniform(0.5, 2) * length_m, own.beam_m * rng.uniform(1.8, 2.6)
    slip = shapely.box(-half_m, -0.7 * length_m, half_m, mouth_m)
    start_m = np.array([-4 * rng.uniform(60, 260), mouth_m + 2.5 * length_m])
    passing = Target(FIRST_TARGET_MMSI, steady_track(start_m, 90, 4), heading_deg=90.0)
    return replace(
        own,
        ship=own.ship.model_copy(update={"double_ended": double_ended}),
        course_deg=180.0,
        speed_mps=0.0,
        berthed=True,
        destination_m=np.array([0.0, far_m]),
        approach_speed_kn=3.0,
        water=slip | shapely.box(-_WIDE_M, mouth_m, _WIDE_M, far_m + 40),
        targets=(passing,),
    )


KINDS: dict[str, Callable[[Rng], Scenario]] = {
    "head-on": _head_on,
    "cross-tide": _cross_tide,
    "sister": _sister,
    "give-way": _give_way,
    "stand-on": _stand_on,
    "fails-to-give-way": _fails_to_give_way,
    "overtaken": _overtaken,
    "long-ship": _long_ship,
    "tow": _tow,
    "hampered": _hampered,
    "fog": _fog,
    "moored": _moored,
    "channel": _channel,
    "channel-crossing": _channel_crossing,
    "lane": _lane,
    "blue-sign": _blue_sign,
    "agreed": _agreed,
    "slip": lambda rng: _bow_in(rng, double_ended=False),
    "double-ender": lambda rng: _bow_in(rng, double_ended=True),
}
