"""Names for clusters, and a plain sentence for a situation."""

from collections import Counter
from typing import NamedTuple

from onboard.shore.testbed.features import QUADRANTS, SHIP_TYPES, MeetingKind

TOLD_IN_FULL = 2
ANY_AREA = "charted water"
_VESSELS = {
    "commercial": "a commercial ship",
    "operation": "a working vessel",
    "small": "a small craft",
    "other": "a vessel",
    "unknown": "a vessel of unknown type",
}
_DOINGS = {
    MeetingKind.HEAD_ON: ("she meets {} on the opposite course", "on the opposite course"),
    MeetingKind.CROSSING: ("{} is crossing", "crossing"),
    MeetingKind.OVERTAKING: ("she is overtaking {}", "going her way more slowly"),
    MeetingKind.OVERTAKEN: ("{} is overtaking her", "going her way faster"),
    MeetingKind.IN_COMPANY: ("{} keeps company with her", "keeping company"),
    MeetingKind.STOPPED: ("she passes {} lying stopped", "stopped"),
}
_HELMS = {
    "course_deviation_deg": ("steady course", "altering course"),
    "speed_deviation_kn": ("steady speed", "changing speed"),
}
_RESTRICTION = {
    2: ["less restricted", "more restricted"],
    3: ["little restricted", "moderately restricted", "highly restricted"],
}


class Told(NamedTuple):
    """One target of a situation."""

    closest_m: float
    ship_type: int
    meeting: MeetingKind
    quadrants: list[int]  # each minute that she is within reach
    closing: bool  # false if she only draws away


def area_names(count: int) -> list[str]:
    if count == 1:
        return [ANY_AREA]
    middle = [f"moderately restricted ({rank})" for rank in range(1, count - 1)]
    names = _RESTRICTION.get(count, [_RESTRICTION[3][0], *middle, _RESTRICTION[3][2]])
    return [name.replace("restricted", "restricted water") for name in names]


def helm_names(count: int, selected: list[str]) -> list[str]:
    """The paper's inactive and active own ship, in terms of the feature that was selected."""
    if count == 1:
        return ["any helm"]
    steady, active = _HELMS[selected[-1]]
    return [steady, *(f"{active} ({rank})" if count > 2 else active for rank in range(1, count))]


def types_name(bits: int) -> str:
    return " + ".join(name for bit, name in enumerate(SHIP_TYPES) if bits >> bit & 1)


def mixes_name(bits: list[int]) -> str:
    """A cluster of mixes of types goes by its commonest."""
    (commonest, _), *others = Counter(bits).most_common()
    return types_name(commonest) + ", and the like" * bool(others)


def sentence(area: str, own: str, speed_kn: float, swing_deg: float, targets: list[Told]) -> str:
    helm = "holds her course" if swing_deg < 15 else f"alters course through {swing_deg:.0f}°"
    targets = sorted(targets)
    told = [f"In {area}, {own} {helm} at {speed_kn:.0f} kn."]
    told += [_one(met) for met in targets[:TOLD_IN_FULL]]
    rest = Counter(met.meeting for met in targets[TOLD_IN_FULL:])
    if rest:
        counts = ", ".join(f"{n} {_DOINGS[meeting][1]}" for meeting, n in rest.most_common())
        told.append(f"Also within a mile: {counts}.")
    return " ".join(told)


def _one(met: Told) -> str:
    vessel, (doing, state) = _VESSELS[SHIP_TYPES[met.ship_type]], _DOINGS[met.meeting]
    first, last = QUADRANTS[met.quadrants[0]], QUADRANTS[met.quadrants[-1]]
    where = first if first == last else f"{first} to {last}"
    drawing_away = not met.closing and met.meeting != MeetingKind.IN_COMPANY
    told = f"{vessel}, {state}, draws away" if drawing_away else doing.format(vessel)
    return f"{told.capitalize()} ({where})."
