"""Fit the prior of the forecasts' errors, and write it where the daemon reads it.

python -m onboard.shore.training.forecast.prior ../shared/data/tracks
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize

from onboard.advice.predict import prior
from onboard.advice.predict.audit import HOLDS
from onboard.advice.predict.forecast import Forecast
from onboard.geo import Array, norm
from onboard.shore.history import open_history
from onboard.shore.training.forecast.rivers import rivers
from onboard.shore.training.forecast.watches import Watches

# Each folder's share of the fit, the UTC time from which it is kept for scoring, and the seconds
# between looks. The rest of the fit goes to generated rivers.
_SOURCES = {
    "new-york-2020-12": (0.3, "2020-12-05", 600),
    "new-york-2020-06-30": (0.1, "2020-07-01", 120),
    "solent-2016": (0.3, "2016-01-12T13:45", 30),
}
_LEADS_S = np.array([15.0, 30, 60, 120, 300, 600, 1200])
_LEAD_WEIGHTS = np.array([1, 1, 1, 1, 1, 0.3, 0.3])
_MOST_EACH = 25_000
_SOFT = 0.05  # rounds the corner of the quantile loss


def _samples(watches: Watches, ferries: int, step_s: float, share: float) -> list[Array]:
    """Signs, speeds, times since the report, misses and weights."""
    looks = []
    for mmsi in watches.busiest(ferries):
        for watch in watches.watch(mmsi, step_s):
            forecast = Forecast(watch.scene)
            rows = forecast.neighbours
            lead_s, real_m = (each[rows] for each in watches.later(watch, _LEADS_S))
            miss_m = norm(forecast.track_m(rows, lead_s) - real_m)
            since_s = lead_s + watch.scene.traffic.age_s[rows, None]
            looks.append((*forecast.seen(rows), since_s, miss_m))
    *columns, since_s, miss_m = map(np.concatenate, zip(*looks, strict=True))
    seen = prior.Seen(*columns)
    ship, lead = np.random.default_rng(0).permutation(np.argwhere(since_s > 0))[:_MOST_EACH].T
    signs = np.array(list(prior.signs(seen).values())).T
    weights = share * _LEAD_WEIGHTS[lead] / len(lead)
    return [signs[ship], seen.speed_mps[ship], since_s[ship, lead], miss_m[ship, lead], weights]


def fit(signs: Array, speed_mps: Array, since_s: Array, miss_m: Array, weights: Array) -> Array:
    """Quantile regression on the logarithm, so that a steady ship counts as much as a wild one."""

    def losses(rates_mps: Array) -> Array:
        bound_m = prior.stray_m(rates_mps, speed_mps, since_s[:, None])[:, 0]
        over = np.log((miss_m + 0.1) / bound_m)
        return 100 * weights * (HOLDS * over + _SOFT * np.logaddexp(0, -over / _SOFT))

    def loss(roots: Array) -> tuple[float, Array]:  # squared, so that no weight is negative
        rates_mps = signs @ roots.reshape(-1, len(prior.ONSETS_S)) ** 2
        each = losses(rates_mps)
        nudges = 1e-6 * np.eye(len(prior.ONSETS_S))
        slopes = np.array([losses(rates_mps + nudge) - each for nudge in nudges]).T / 1e-6
        return each.sum(), 2 * roots * (signs.T @ slopes).ravel()

    start = np.full(signs.shape[1] * len(prior.ONSETS_S), 0.2)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 200})
    return np.reshape(best.x, (-1, len(prior.ONSETS_S))) ** 2


def main(tracks: Path) -> None:
    parts = []
    data: dict[str, Any] = {}
    for name, (share, until, step_s) in _SOURCES.items():
        until_s = float(np.datetime64(until, "s").astype(float))
        with open_history([tracks / name], None) as history:
            watches = Watches(history.tracks(end_s=until_s), history.vessels)
        parts.append(_samples(watches, 12, step_s, share))
        data[name] = watches.extent()
    rest = 1 - sum(share for share, _, _ in _SOURCES.values())
    parts.append(_samples(Watches(*rivers(150, seed=0)), 150, 70, rest))
    weights = fit(*map(np.concatenate, zip(*parts, strict=True))).round(4).tolist()
    names = prior.signs(prior.Seen._make(np.ones((len(prior.Seen._fields), 0), int)))
    content = {"data": data, "weights": dict(zip(names, weights, strict=True))}
    prior.PRIOR_FILE.write_text(json.dumps(content, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
