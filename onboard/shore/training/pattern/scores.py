"""How well the side is called and the tracks are forecast, beside constant velocity."""

from typing import Any

import numpy as np

from onboard.advice.predict.pattern.habits import CURVE_S, KNOTS_S
from onboard.advice.predict.pattern.inputs import first_to_cross
from onboard.advice.predict.pattern.runs import offset_m
from onboard.geo import Array, norm
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.shore.training.pattern.samples import Crossings, Sailings, take

LEADS_S = (60, 120, 180, 720)  # each band runs from the one before
LATER_S = 120
NEVER = 2.0  # surer than any chance
_LEAST_SHOWN = 30


def told_the_point(crossings: Crossings) -> Array:
    """A harder rule to beat: it is told where the tracks will really cross."""
    own = crossings.own
    own_s, target_s = (
        norm(offset_m(ship.lat, ship.lon, own.lat, own.lon) + crossings.point_m - ship.advance_m)
        / norm(ship.velocity_mps)
        for ship in (own, crossings.target)
    )
    return own_s < target_s


def how_sure(crossings: Crossings, chance: Array, shares: tuple[float, ...]) -> float:
    """The least confidence at which the model's error is within a share of constant velocity's.

    The first share that can be met is taken.
    """
    wrong = (chance > 0.5) != crossings.ahead
    baseline_wrong = first_to_cross(crossings.own, crossings.target) != crossings.ahead
    for share in shares:
        for sure in np.arange(60, 96) / 100:
            shown = np.maximum(chance, 1 - chance) >= sure
            better = wrong[shown].sum() < share * baseline_wrong[shown].sum()
            if better and shown.sum() >= _LEAST_SHOWN:
                return float(sure)
    return NEVER


def _mean(values: Array) -> float | None:
    return round(float(values.mean()), 4) if len(values) else None


def score(crossings: Crossings, chance: Array) -> dict[str, Any]:
    """Of pairs whose tracks did cross. `chance` is NaN where nothing is shown."""
    shown, geometry = np.isfinite(chance), first_to_cross(crossings.own, crossings.target)
    whole = {
        "samples": len(shown),
        "error": _mean(np.where(shown, chance > 0.5, geometry) != crossings.ahead),
        "baseline_error": _mean(geometry != crossings.ahead),
    }
    crossings, chance = take(crossings, shown), chance[shown]
    ahead, band = crossings.ahead, np.searchsorted(LEADS_S, crossings.lead_s)
    wrong, baseline_wrong = (chance > 0.5) != ahead, geometry[shown] != ahead
    # In each tenth of the scale, the gap between the chances given and the share that came true.
    gaps = np.bincount(np.minimum(chance * 10, 9).astype(int), chance - ahead)
    return {
        "samples": len(ahead),
        "coverage": _mean(shown),
        "error": _mean(wrong),
        "baseline_error": _mean(baseline_wrong),
        "told_the_point_error": _mean(told_the_point(crossings) != ahead),
        "brier": _mean((chance - ahead) ** 2),
        "calibration_error": round(float(np.abs(gaps).sum() / max(len(ahead), 1)), 4),
        "by_lead_s": {
            str(lead_s): {
                "error": _mean(wrong[band == n]),
                "baseline_error": _mean(baseline_wrong[band == n]),
            }
            for n, lead_s in enumerate(LEADS_S)
        },
        "shown_or_not": whole,
    }


def score_forecasts(sailings: Sailings, curves: Array, known: Array) -> dict[str, Any]:
    """Misses after LATER_S, for the ships under way."""
    real_m = sailings.off_m[:, KNOTS_S.tolist().index(LATER_S)]
    forecast = curves[:, CURVE_S.tolist().index(LATER_S)]
    under_way = norm(sailings.ships.velocity_mps) > STOPPED_MPS
    given = under_way & known & np.isfinite(real_m[:, 0])
    if not given.any():
        return {"share": 0.0}
    miss_m, steady_miss_m = norm(forecast[given, :2] - real_m[given]), norm(real_m[given])
    return {
        "share": _mean(known[under_way]),
        "after_s": LATER_S,
        "median_miss_m": round(float(np.median(miss_m))),
        "baseline_median_miss_m": round(float(np.median(steady_miss_m))),
        "closer_share": _mean(miss_m < steady_miss_m),
    }


def summary(scores: dict[str, Any]) -> str:
    """The scores in a sentence or two."""
    words = "It never calls the side, since it knows no better than the geometry."
    if scores["samples"]:
        words = (
            f"It calls the side in {scores['coverage']:.0%} of crossings, and is wrong in"
            f" {scores['error']:.1%} of those; constant velocity in {scores['baseline_error']:.1%}."
        )
    if (forecasts := scores.get("forecasts", {})).get("share"):
        words += (
            f" After {forecasts['after_s']} s its forecast of a target is out by a median"
            f" {forecasts['median_miss_m']} m; constant velocity's by"
            f" {forecasts['baseline_median_miss_m']} m."
        )
    return words
