"""Her speed, how she turns and gathers way, and whether she runs with either end leading."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from onboard.geo import KNOT_MPS, Array, bearing_deg, norm, signed_deg
from onboard.shore.survey.calls import Passage
from onboard.shore.survey.findings import Finding
from onboard.shore.survey.sailing import UNDER_WAY_MPS, Sailing
from onboard.shore.survey.zones import Visit, visits
from onboard.text import count

FREQUENT_S = 12.0  # a turn or a burst of power is over within a few reports further apart
SPAN_S = 20.0
LEAST_PASSAGES = 4
LEAST_VISITS = 10
SWINGING_RATIO = 1.5


def service_speed(passages: Sequence[Passage], hers: bool) -> Finding:
    """The speed that she holds in open water, on the legs where she has room to."""
    tops_mps = []
    for passage in passages:
        steps = slice(passage.fixes.start, passage.fixes.stop - 1)
        speed_mps, step_m = passage.ship.speed_mps[steps], passage.ship.step_m[steps]
        tops_mps.append(np.quantile(speed_mps, 0.75, weights=step_m, method="inverted_cdf"))
    speed_kn = round(float(np.quantile(tops_mps, 0.85)) / KNOT_MPS, 1)
    basis = f"held on the quicker of {count(len(passages), 'passage')}"
    if hers:
        return Finding(speed_kn, "measured", basis)
    return Finding(speed_kn, "confirm", f"{basis}, mostly by her sisters")


def _velocities(passage: Passage) -> Array | None:
    """Her velocity each second, if the reports are frequent enough to tell."""
    time_s = np.arange(passage.time_s[0], passage.time_s[-1])
    if np.quantile(np.diff(passage.time_s), 0.9) > FREQUENT_S or len(time_s) < 3 * SPAN_S:
        return None
    place_at = passage.ship.place_at
    return (place_at(time_s + FREQUENT_S / 2) - place_at(time_s - FREQUENT_S / 2)) / FREQUENT_S


def _frequent(passages: Sequence[Passage]) -> list[Array]:
    found = [each for passage in passages if (each := _velocities(passage)) is not None]
    return found if len(found) >= LEAST_PASSAGES else []


def handling(passages: Sequence[Passage], length_m: float) -> dict[str, Finding]:
    """What she does on her briskest passages. She can do at least that."""
    guess = f"usual for {length_m:.0f} m"
    found = {
        "helm_delay_s": Finding(
            round(float(np.clip(2 + length_m / 30, 3, 6))), "confirm", f"{guess}; no track shows it"
        )
    }
    turns_deg_s, gains_mps2, span = [], [], round(SPAN_S)
    for velocity_mps in _frequent(passages):
        speed_mps, course_deg = norm(velocity_mps), bearing_deg(velocity_mps)
        # With little way on, her course over the ground swings far faster than her head.
        slowest_mps = np.lib.stride_tricks.sliding_window_view(speed_mps, span + 1).min(axis=1)
        steering = slowest_mps > max(UNDER_WAY_MPS, 0.4 * speed_mps.max())
        turned_deg = np.abs(signed_deg(course_deg[span:] - course_deg[:-span]))
        turns_deg_s.append(turned_deg[steering].max(initial=0.0) / span)
        change_mps2 = (speed_mps[span:] - speed_mps[:-span]) / span
        gains_mps2.append(min(change_mps2.max(), -change_mps2.min()))
    usual = {
        "turn_rate_deg_s": (min(4.0, 140 / length_m), turns_deg_s),
        "acceleration_mps2": (min(0.15, 5.5 / length_m), gains_mps2),
    }
    for key, (estimate, peaks) in usual.items():
        seen = float(np.quantile(peaks, 0.8)) if peaks else 0.0
        if not peaks:
            basis = f"{guess}; her reports are too far apart to measure it"
            found[key] = Finding(float(f"{estimate:.2g}"), "confirm", basis)
        elif seen < estimate / 3:
            basis = f"{guess}; her route asks for no more than {max(seen, 0):.2g}"
            found[key] = Finding(float(f"{estimate:.2g}"), "confirm", basis)
        else:
            basis = f"reached on the briskest of {count(len(peaks), 'passage')}"
            found[key] = Finding(float(f"{seen:.2g}"), "measured", basis)
    return dict(reversed(found.items()))


def _ends_by_compass(own: Sailing, passages: Sequence[Passage]) -> Finding | None:
    """A double-ender runs stern first by her compass, or her heading flips while she lies still."""
    other_end = []
    for before, passage in pairwise(passages):
        fixes = np.arange(before.fixes.stop - 1, passage.fixes.stop - 1)
        off_deg = own.heading_deg[fixes] - bearing_deg(own.place_m[fixes + 1] - own.place_m[fixes])
        off_deg = np.abs(signed_deg(off_deg))
        fast = (own.speed_mps[fixes] > 0.7 * own.cruise_mps) & np.isfinite(off_deg)
        if before.pair[1] == passage.pair[0] and fast.any():
            turned_deg = np.abs(signed_deg(own.heading_deg[fixes + 1] - own.heading_deg[fixes]))
            flipped = (turned_deg > 170) & (own.step_m[fixes] < 10)
            other_end.append(bool(np.median(off_deg[fast]) > 135 or flipped.any()))
    if len(other_end) < LEAST_PASSAGES:
        return None
    basis = f"her compass shows a change of ends on {sum(other_end)} of {len(other_end)} passages"
    if np.mean(other_end) > 0.25:
        return Finding(True, "measured", basis)
    # A compass that is switched to the leading end as she gathers way hides the change.
    return Finding(False, "measured", basis) if _swings(own) else None


def _swings(own: Sailing) -> bool:
    """Whether she is often seen slow and broadside to her way, as in swinging off a berth."""
    off_deg = np.abs(signed_deg(own.heading_deg[:-1] - bearing_deg(np.diff(own.place_m, axis=0))))
    slow = (own.speed_mps > 0.5) & (own.speed_mps < 0.4 * own.cruise_mps) & np.isfinite(off_deg)
    return bool(slow.any() and np.mean(np.abs(off_deg[slow] - 90) < 45) > 0.1)


def _time_off_berth_s(seen: Sequence[Visit], length_m: float) -> float:
    """The mean time spent where a ferry that has backed out would swing."""
    spent_s = 0.0
    for visit in seen:
        range_m = norm(visit.offset_m) / (length_m + 25)
        spent_s += np.gradient(visit.time_s)[(range_m > 0.7) & (range_m < 2.7)].sum()
    return spent_s / len(seen)


def double_ended(
    own: Sailing, passages: Sequence[Passage], terminals_m: Array, length_m: float
) -> Finding:
    """`passages` are hers, in order of time."""
    if found := _ends_by_compass(own, passages):
        return found
    for number, place_m in enumerate(terminals_m):
        leaving = visits([p for p in passages if p.pair[0] == number], place_m, leaving=True)
        arriving = visits([p for p in passages if p.pair[1] == number], place_m, leaving=False)
        if min(len(leaving), len(arriving)) >= LEAST_VISITS:
            out_s, in_s = (_time_off_berth_s(way, length_m) for way in (leaving, arriving))
            if out_s > SWINGING_RATIO * in_s > 0:
                basis = (
                    f"she backs and swings: {out_s:.0f} s to clear a berth, {in_s:.0f} s to come in"
                )
                return Finding(False, "measured", basis)
    return Finding(None, "confirm", "the history does not show it; left out, it is judged aboard")
