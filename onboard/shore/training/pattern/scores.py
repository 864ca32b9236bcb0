"""How well probabilities call the side, beside the constant-velocity rule."""

from typing import Any

import numpy as np

from onboard.advice.predict.pattern.inputs import between_m, times_to_crossing_s
from onboard.advice.predict.pattern.runs import offset_m
from onboard.geo import Array, norm
from onboard.shore.training.pattern.crossings import LATER_S, LEADS_S, Samples


def constant_velocity(samples: Samples) -> Array:
    """Ahead if, on present courses and speeds, the ferry is first to where the tracks cross."""
    own, target = samples.own, samples.target
    own_s, target_s = times_to_crossing_s(
        between_m(own, target), own.velocity_mps, target.velocity_mps
    )
    return own_s < target_s


def told_the_point(samples: Samples) -> Array:
    """A harder rule to beat: it is told where the tracks will really cross."""
    own_s, target_s = (
        norm(offset_m(ship.lat, ship.lon, *samples.point.T) - ship.advance_m)
        / (norm(ship.velocity_mps) + 1e-6)
        for ship in (samples.own, samples.target)
    )
    return own_s < target_s


def _mean(values: Array) -> float | None:
    return round(float(values.mean()), 4) if len(values) else None


def score(samples: Samples, chance: Array) -> dict[str, Any]:
    ahead = samples.ahead
    wrong, baseline_wrong = (chance > 0.5) != ahead, constant_velocity(samples) != ahead
    # In each tenth of the scale, the gap between the chances given and the share that came true.
    gaps = np.bincount(np.minimum(chance * 10, 9).astype(int), chance - ahead)
    return {
        "samples": len(ahead),
        "error": _mean(wrong),
        "baseline_error": _mean(baseline_wrong),
        "told_the_point_error": _mean(told_the_point(samples) != ahead),
        "brier": _mean((chance - ahead) ** 2),
        "calibration_error": round(float(np.abs(gaps).sum() / len(ahead)), 4),
        "by_lead_s": {
            str(lead_s): {
                "error": _mean(wrong[samples.lead_s == lead_s]),
                "baseline_error": _mean(baseline_wrong[samples.lead_s == lead_s]),
            }
            for lead_s in LEADS_S
        },
    }


def score_forecasts(samples: Samples, forecast_m: Array) -> dict[str, Any]:
    """Misses after two minutes, on the samples whose target was given a forecast (not NaN)."""
    steady_m = samples.target.velocity_mps * LATER_S
    miss_m, steady_miss_m = norm(forecast_m - samples.later_m), norm(steady_m - samples.later_m)
    given = np.isfinite(miss_m)
    if not given.any():
        return {"share": 0.0}
    return {
        "share": _mean(np.isfinite(forecast_m[:, 0])),
        "after_s": LATER_S,
        "median_miss_m": round(float(np.median(miss_m[given]))),
        "baseline_median_miss_m": round(float(np.median(steady_miss_m[given]))),
        "closer_share": _mean((miss_m < steady_miss_m)[given]),
    }
