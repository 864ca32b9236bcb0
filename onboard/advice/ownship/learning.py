"""Own ship's handling, learned from how she answers. The settings are only the first guess."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from onboard.advice.ownship.helm import Helm, Motion
from onboard.events import SLICE_S
from onboard.geo import Array, signed_deg
from onboard.motion import FULL_STEERAGE_MPS, Handling

# Every pair of a rate of turn and a lag is a guess, and each turn weighs them all.
_RATE_SHARES = np.geomspace(0.45, 1.6, 14)
_LAGS_S = np.array([0, 0.7, 1.4, 2.2, 3.2, 4.5, 6, 8, 10.5, 14, 19, 26])
_LAG_LENGTHS = 0.25  # before anything is seen, each lag is this share of the time to run her length
_STEADY_DEG_S, _TURNING_DEG, _TIMED_DEG = 0.35, 2.5, 8.0
_ONSETS_S = np.arange(-8, SLICE_S)  # when the helm went over, from the last steady slice
_LONGEST_TURN_S, _LONGEST_DELAY_S = 60, 40.0
_USUAL_TURN_LOSS = 0.1
_KEPT = 0.85  # the weight of all earlier turns beside a new one: her loading changes


def _log_prior(values: Array, usual: float, spread: float) -> Array:
    """Student's t on the logarithm, so that a ship may be quite unlike the guess."""
    return -2 * np.log1p((np.log(values / usual) / spread) ** 2 / 3)


def weights(log_weights: Array) -> Array:
    likelihoods = np.exp(log_weights - log_weights.max())
    return likelihoods / likelihoods.sum()


@dataclass
class Running:
    """A mean that starts at a guess, and then follows the latest dozen measurements."""

    value: float
    count: int = 0

    def add(self, measured: float) -> None:
        self.count += 1
        self.value += (measured - self.value) / min(self.count + 1.5, 12)


@dataclass
class _Turn:
    """One alteration from a steady heading, and how each guess would have made it."""

    steady_s: float
    from_deg: float
    turn_deg: float
    given_s: float
    made_deg: list[Array]  # by second since the helm went over; each is (rates, lags)
    swing_deg_s: Any = 0.0
    misfit: Any = field(default=0.0)  # (onsets, rates, lags)


class Learner:
    def __init__(self, settings: Handling, length_m: float) -> None:
        self.settings = settings
        usual_s = _LAG_LENGTHS * length_m / settings.service_speed_mps + 0.7
        self._lag_prior = _log_prior(_LAGS_S + 1, usual_s + 1, 0.5)
        self._turn_prior = _log_prior(_RATE_SHARES, 0.95, 0.1)[:, None] + self._lag_prior
        rates_deg_s = settings.turn_rate_deg_s * _RATE_SHARES[:, None]
        self._guesses = replace(settings, turn_rate_deg_s=rates_deg_s, yaw_lag_s=_LAGS_S)
        self._turn_fit, self._slide_fit = np.zeros_like(self._turn_prior), np.zeros_like(_LAGS_S)
        self._slides_deg = np.zeros_like(_LAGS_S)
        self._delay_s = Running(settings.helm_delay_s)
        self._delay_variance = Running((1 + 0.5 * settings.helm_delay_s) ** 2)
        self._acceleration = Running(settings.acceleration_mps2)
        self._turn_loss = Running(_USUAL_TURN_LOSS)
        self._turn: _Turn | None = None
        self._steady: tuple[float, float] | None = None
        self._pushed_mps2, self._hard_s, self._was_late = 0.0, 0.0, False
        self._conclude()

    @property
    def timing_error_s(self) -> float:
        """Nine turns in ten begin within this of the time expected."""
        return 1.65 * math.sqrt(self._delay_variance.value + self._lag_variance)

    @property
    def turns(self) -> int:
        return self._delay_s.count

    def _conclude(self) -> None:
        fit = self._turn_fit
        if self._turn is not None:
            fit = _KEPT * fit + np.log(np.exp(-self._turn.misfit).sum(0) + 1e-30)
        turns, slides = (
            weights(self._turn_prior + fit),
            weights(self._lag_prior + self._slide_fit),
        )
        yaw_s, slide_s = float(turns.sum(0) @ _LAGS_S), float(slides @ _LAGS_S)
        self._lag_variance = float(turns.sum(0) @ (_LAGS_S - yaw_s) ** 2)
        self._latest_fit, self._slide_weights = fit, slides
        self.handling = Handling(
            self.settings.service_speed_mps,
            self.settings.turn_rate_deg_s * float(turns.sum(1) @ _RATE_SHARES),
            self._acceleration.value,
            self._delay_s.value,
            yaw_s,
            slide_s,
            self._turn_loss.value,
        )

    def slide(self, swing_deg_s: float, speed_mps: float, abeam_mps: float) -> tuple[float, float]:
        """Her angle of slide after a slice of turning, and its error.

        `abeam_mps` is her motion to starboard through the water, as far as the current is known.
        """
        kept = np.exp(-SLICE_S / (_LAGS_S + 1e-3))
        self._slides_deg = slides = self._slides_deg * kept + swing_deg_s * _LAGS_S * (1 - kept)
        if abs(swing_deg_s) > 2 * _STEADY_DEG_S and speed_mps > FULL_STEERAGE_MPS:
            misses_mps = abeam_mps + speed_mps * np.sin(np.radians(slides))
            misfit = 2 * np.log1p((misses_mps / (0.1 + 0.025 * speed_mps)) ** 2 / 3)
            self._slide_fit = 0.98 * self._slide_fit - misfit
            self._conclude()
        slide_deg = float(self._slide_weights @ slides)
        return slide_deg, math.sqrt(self._slide_weights @ (slides - slide_deg) ** 2)

    def watch_speed(self, helm: Helm, gained_mps: float, swing_deg_s: float) -> None:
        """Two slices running at full power, on a straight course, measure her acceleration."""
        before, self._pushed_mps2 = self._pushed_mps2, 0.0
        if (expected := helm.expected) and helm.order and abs(swing_deg_s) < _STEADY_DEG_S:
            wanted_mps = helm.order.speed_mps - expected[1].speed_mps
            share = gained_mps / SLICE_S / self.settings.acceleration_mps2
            if abs(wanted_mps) > 0.5 and 0.4 < share * math.copysign(1, wanted_mps) < 2:
                self._pushed_mps2 = abs(gained_mps) / SLICE_S
        if before and self._pushed_mps2:
            self._acceleration.add(self._pushed_mps2)
            self._conclude()

    def watch_loss(self, ordered_mps: float | None, speed_mps: float, swing_deg_s: float) -> None:
        """`ordered_mps` is a speed that she had time to reach before the turn."""
        hard = abs(swing_deg_s) > 0.75 * self.handling.turn_rate_deg_s
        self._hard_s = (self._hard_s + SLICE_S) * hard
        if ordered_mps and self._hard_s > SLICE_S + self.handling.yaw_lag_s:
            self._turn_loss.add(min(max(1 - speed_mps / ordered_mps, 0), 0.4))

    def watch_turn(self, helm: Helm, now_s: float, motion: Motion, swing_deg_s: float) -> None:
        """`swing_deg_s` is the mean over the last slice."""
        if self._turn is None and self._steady and motion.speed_mps > FULL_STEERAGE_MPS:
            self._begin_turn(helm, now_s, motion.heading_deg, *self._steady)
        if (turn := self._turn) is not None:
            given = helm.order_at(now_s - self._delay_s.value / 2)
            wanted_deg = signed_deg(given[1].heading_deg - turn.from_deg) if given else math.inf
            if abs(wanted_deg - turn.turn_deg) > 3 or now_s - turn.steady_s > _LONGEST_TURN_S:
                self._end_turn(turn)
            else:
                self._weigh(turn, now_s, motion.heading_deg)
                if abs(swing_deg_s) < _STEADY_DEG_S:
                    self._end_turn(turn)
            self._conclude()
        if abs(swing_deg_s) < _STEADY_DEG_S:
            self._steady = now_s, motion.heading_deg
        elif self._turn or (self._steady and now_s - self._steady[0] > 2 * SLICE_S):
            self._steady = None

    def _begin_turn(
        self, helm: Helm, now_s: float, heading_deg: float, steady_s: float, from_deg: float
    ) -> None:
        made_deg, given = signed_deg(heading_deg - from_deg), helm.order_at(now_s - SLICE_S)
        if given is None or helm.own_way or abs(made_deg) < _TURNING_DEG:
            return
        turn_deg = signed_deg(given[1].heading_deg - from_deg)
        if turn_deg * made_deg <= 0 or abs(turn_deg) < _TIMED_DEG:
            return
        given_s = given[0]
        while (earlier := helm.order_at(given_s - 1)) and (
            signed_deg(earlier[1].heading_deg - from_deg) / turn_deg > 0.5
        ):
            given_s = earlier[0]
        self._turn = _Turn(steady_s, from_deg, turn_deg, given_s, [0 * self._turn_prior])

    def _weigh(self, turn: _Turn, now_s: float, heading_deg: float) -> None:
        since_s = round(now_s - turn.steady_s)
        while len(turn.made_deg) <= since_s - _ONSETS_S[0]:
            to_turn_deg = turn.turn_deg - turn.made_deg[-1]
            turn.swing_deg_s, _ = self._guesses.swing(to_turn_deg, turn.swing_deg_s, 1.0, 1.0)
            turn.made_deg.append(turn.made_deg[-1] + turn.swing_deg_s)
        made = np.array(turn.made_deg)
        at_steady_deg = made[np.maximum(-_ONSETS_S, 0)]
        seen_deg = signed_deg(heading_deg - turn.from_deg)
        if not np.ndim(turn.misfit):  # she was still steady then
            turn.misfit = (at_steady_deg / (_STEADY_DEG_S * SLICE_S)) ** 2 / 2
        misses_deg = made[since_s - _ONSETS_S] - at_steady_deg - seen_deg
        turn.misfit = turn.misfit + 2 * np.log1p(
            (misses_deg / (0.7 + 0.03 * abs(seen_deg))) ** 2 / 3
        )

    def _end_turn(self, turn: _Turn) -> None:
        self._turn, self._turn_fit = None, self._latest_fit - self._latest_fit.max()
        if not np.ndim(turn.misfit):
            return
        onsets = weights(self._turn_prior - turn.misfit).sum((1, 2))
        delay_s = max(turn.steady_s + float(onsets @ _ONSETS_S) - turn.given_s, 0)
        usual_s = self._delay_s.value
        late = delay_s > usual_s + 1.5 * math.sqrt(self._delay_variance.value)
        # An order may be left for a while and then taken up, so lateness must show twice running.
        if not late or (self._was_late and delay_s < _LONGEST_DELAY_S):
            self._delay_variance.add((delay_s - usual_s) ** 2)
            self._delay_s.add(delay_s)
        self._was_late = late

    def interrupt(self) -> None:
        self._turn = self._steady = None
        self._slides_deg = np.zeros_like(_LAGS_S)

    def _settings_key(self) -> list[float]:
        given = self.settings
        return [given.turn_rate_deg_s, given.acceleration_mps2, given.helm_delay_s]

    def _means(self) -> tuple[Running, ...]:
        return self._delay_s, self._delay_variance, self._acceleration, self._turn_loss

    def learned(self) -> dict[str, Any]:
        return {
            "settings": self._settings_key(),
            "turn_fit": np.maximum(self._turn_fit, -99).round(1).tolist(),
            "slide_fit": (self._slide_fit - self._slide_fit.max()).round(1).tolist(),
            "means": [[round(mean.value, 4), mean.count] for mean in self._means()],
        }

    def restore(self, learned: dict[str, Any]) -> None:
        """Whoever changes the settings knows something new, so the learning then starts again."""
        if learned["settings"] == self._settings_key():
            self._turn_fit = np.reshape(learned["turn_fit"], self._turn_fit.shape)
            self._slide_fit = np.reshape(learned["slide_fit"], self._slide_fit.shape)
            for mean, (value, count) in zip(self._means(), learned["means"], strict=True):
                mean.value, mean.count = float(value), int(count)
            self._conclude()
