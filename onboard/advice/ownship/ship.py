"""Own ship from slice to slice: her motion through the water, and all that is learned of her."""

import math
from collections import deque
from typing import Any

import numpy as np

from onboard.advice.ownship.current import Current
from onboard.advice.ownship.helm import Helm, Motion
from onboard.advice.ownship.learning import Learner, Running
from onboard.events import SLICE_S
from onboard.geo import KNOT_MPS, Array, Frame, bearing_deg, signed_deg, vector
from onboard.motion import Handling
from onboard.picture.scene import Own

CHECKED_AFTER_S = 30  # how far ahead each plan is compared with where she then is
_FIRST_ERROR_M = 8.0
_DRIFTING_MPS = 0.7  # any slower, and she may be lying alongside, or going by her thrusters
_MOST_CROSSINGS, _SAVED_CROSSINGS = 64, 8

Place = tuple[float, float]  # latitude and longitude


class OwnShip:
    def __init__(self, settings: Handling, length_m: float) -> None:
        self.helm, self.learner = Helm(), Learner(settings, length_m)
        self.motion = Motion(0.0, 0.0)
        self.current_mps = np.zeros(2)
        self._currents: dict[tuple[Place, ...], Current] = {}  # by the ends, the latest last
        self._current: Current | None = None
        self._last: tuple[float, Own] | None = None
        self._planned: deque[tuple[float, Array]] = deque()
        self._error_m2 = Running(_FIRST_ERROR_M**2)

    @property
    def handling(self) -> Handling:
        return self.learner.handling

    @property
    def error_m(self) -> float:
        """Nine times in ten she is within this of where a plan put her, half a minute on."""
        return 1.52 * math.sqrt(self._error_m2.value)

    @property
    def timing_error_s(self) -> float:
        """A helm that has not taken up the last order may do so at any moment."""
        late = not (self.helm.following or self.helm.own_way)
        return math.hypot(self.learner.timing_error_s, late * SLICE_S)

    def cross(self, now_s: float, frame: Frame, origin: Place, destination: Place) -> None:
        """Begin a crossing. Positions are in `frame` from now on."""
        ends = tuple(sorted((origin, destination)))
        self._first_m, last_m = frame.to_metres(*zip(*ends, strict=True))
        line_m = last_m - self._first_m
        self._per_m = line_m / max(line_m @ line_m, 1.0)
        known = self._currents.pop(ends, None)
        self._current = known or Current(float(bearing_deg(line_m)), now_s, self.current_mps)
        self._currents[ends] = self._current
        if len(self._currents) > _MOST_CROSSINGS:
            del self._currents[next(iter(self._currents))]
        self._last = None
        self._planned.clear()

    def current_along_mps(self, places_m: Array) -> Array:
        if self._current is None or self._last is None or self._last[1].heading_deg is None:
            return np.zeros(places_m.shape)
        return self._current.at_mps((places_m - self._first_m) @ self._per_m)

    def watch(self, now_s: float, own: Own, here_m: Array, *, by_eye: bool) -> None:
        """Take one slice. `by_eye` is true at a terminal, where her motion shows no current."""
        before = self._last[1] if self._last and 0 < now_s - self._last[0] <= SLICE_S else None
        self._last, helm = (now_s, own), self.helm
        if before is None or (before.heading_deg is None) != (own.heading_deg is None):
            before = None
            self.learner.interrupt()
        heading_deg = own.course_deg if own.heading_deg is None else own.heading_deg
        turned_deg = signed_deg(heading_deg - self.motion.heading_deg) if before else 0.0
        # A double-ender that changes ends has not turned.
        swing_deg_s = turned_deg / SLICE_S * (abs(turned_deg) < 120)
        speed_mps, slide_deg = own.speed_mps, 0.0
        if own.heading_deg is not None:
            speed_mps, slide_deg = self._through_water(
                now_s, own, before, here_m, swing_deg_s, by_eye
            )
            if before:
                self.learner.watch_speed(helm, own.speed_mps - before.speed_mps, swing_deg_s)
        self.current_mps = self.current_along_mps(here_m)
        self.motion = Motion(heading_deg, speed_mps, self._swing_now(own, swing_deg_s), slide_deg)
        helm.watch(self.handling, now_s, self.motion, by_eye=by_eye)
        if own.heading_deg is not None and not by_eye:
            self.learner.watch_loss(helm.settled_speed_mps(now_s), speed_mps, swing_deg_s)
            self.learner.watch_turn(helm, now_s, self.motion, swing_deg_s)
        while self._planned and self._planned[0][0] <= now_s:
            due_s, planned_m = self._planned.popleft()
            if due_s == now_s and helm.expected and not by_eye:
                self._error_m2.add(min(math.dist(planned_m, here_m), own.length_m) ** 2)

    def _swing_now(self, own: Own, mean_deg_s: float) -> float:
        """With no sensor, the last slice's mean is brought up to date by what was expected."""
        if own.turn_deg_s is not None:
            return own.turn_deg_s
        if self.helm.expected is None:
            return mean_deg_s
        before, expected = self.helm.expected
        expected_deg_s = (expected.heading_deg - before.heading_deg) / SLICE_S
        if abs(expected_deg_s) < 0.1:
            return mean_deg_s / 2  # a helm that wanders soon comes back
        answered = min(max(mean_deg_s / expected_deg_s, 0), 1)
        return mean_deg_s + answered * (expected.swing_deg_s - expected_deg_s)

    def _through_water(
        self,
        now_s: float,
        own: Own,
        before: Own | None,
        here_m: Array,
        swing_deg_s: float,
        by_eye: bool,
    ) -> tuple[float, float]:
        """Her speed through the water and her slide, as the current is learned."""
        assert own.heading_deg is not None and self._current is not None
        current, share = self._current, float((here_m - self._first_m) @ self._per_m)
        ground_mps = vector(own.speed_mps, own.course_deg)
        through_mps = ground_mps - current.raw_mps(share)
        ahead, abeam = vector(1.0, own.heading_deg + np.array([0, 90]))
        ahead_mps, abeam_mps = float(through_mps @ ahead), float(through_mps @ abeam)
        ordered_mps = self.helm.settled_speed_mps(now_s)
        if by_eye or (own.speed_mps < _DRIFTING_MPS and ordered_mps is None):
            current.elapse(now_s, 100)
            return max(ahead_mps, 0) * (own.speed_mps > _DRIFTING_MPS / 3), 0.0

        speed_mps = math.hypot(ahead_mps, abeam_mps) * (ahead_mps > 0)
        slide_deg, slide_error_deg = self.learner.slide(swing_deg_s, speed_mps, abeam_mps)
        if before and (expected := self.helm.expected) and ordered_mps is not None:
            # She is at her ordered speed, less what a turn takes off.
            turning = min(abs(swing_deg_s) + abs(slide_deg) / 4, 3)
            steady = abs(own.speed_mps - before.speed_mps) < 0.1 and turning < 0.4
            current.elapse(now_s, 0.05 + (0 if steady else 0.3))
            if steady and abs(expected[0].speed_mps - ordered_mps) < max(0.35 * ordered_mps, 1.5):
                current.measure_speed(ordered_mps, 0.3)
        else:
            current.elapse(now_s, 100)
        if own.water_speed_mps is not None:
            current.measure_speed(own.water_speed_mps, 0.1 + 0.02 * own.speed_mps)
        error_deg = 2 * slide_error_deg + 0.3 * abs(slide_deg) + abs(swing_deg_s)
        current.measure_ground(share, ground_mps, own.heading_deg - slide_deg, error_deg)
        through_mps = ground_mps - self.current_along_mps(here_m)
        return max(float(through_mps @ vector(1.0, own.heading_deg - slide_deg)), 0), slide_deg

    def expect(self, now_s: float, place_m: Array, *, new_order: bool) -> None:
        """Where the plan puts her `CHECKED_AFTER_S` from now. A new order voids the earlier."""
        if new_order:
            self._planned.clear()
        if self.helm.expected:
            self._planned.append((now_s + CHECKED_AFTER_S, place_m))

    def health(self) -> dict[str, Any]:
        def figures(handling: Handling) -> dict[str, float]:
            names = ("turn_rate_deg_s", "acceleration_mps2", "helm_delay_s")
            service_kn = round(handling.service_speed_mps / KNOT_MPS, 1)
            return {"service_speed_kn": service_kn} | {
                name: round(getattr(handling, name), 3 if name.endswith("2") else 1)
                for name in names
            }

        learned = self.handling
        lags = {
            "yaw_lag_s": learned.yaw_lag_s,
            "slide_lag_s": learned.slide_lag_s,
            "turn_loss_percent": 100 * learned.turn_loss,
        }
        errors = {"timing_error_s": self.learner.timing_error_s, "track_error_m": self.error_m}
        return {
            "settings": figures(self.learner.settings),
            "learned": figures(learned) | {k: round(v, 1) for k, v in (lags | errors).items()},
            "turns_timed": self.learner.turns,
        }

    def learned(self) -> dict[str, Any]:
        latest = list(self._currents.items())[-_SAVED_CROSSINGS:]
        return {
            "handling": self.learner.learned(),
            "error_m2": [round(self._error_m2.value, 1), self._error_m2.count],
            "currents": [{"ends": ends, **current.learned()} for ends, current in latest],
        }

    def restore(self, learned: dict[str, Any]) -> None:
        self.learner.restore(learned["handling"])
        self._error_m2 = Running(float(learned["error_m2"][0]), int(learned["error_m2"][1]))
        for saved in learned["currents"]:
            ends = tuple((float(lat), float(lon)) for lat, lon in saved["ends"])
            self._currents.setdefault(ends, Current.restored(saved))
