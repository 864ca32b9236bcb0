"""Stand watches on track history with the daemon's own predictor, and count its misses."""

import json
from typing import Any

import numpy as np

from onboard.advice.predict.forecast import Predictor
from onboard.advice.predict.pattern import PatternModel
from onboard.advice.predict.prior import PRIOR_FILE
from onboard.errors import UserError
from onboard.geo import Array, norm
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.shore.history import History
from onboard.shore.history.store import DAY_S
from onboard.shore.training.forecast.watches import Watches
from onboard.shore.training.pattern.learned import was_learned

LEADS_S = np.array([30.0, 60, 120, 300, 600])


def _stand(watches: Watches, mmsi: int, learned: Array, model: PatternModel | None) -> list[Array]:
    """For each look: (targets, leads) of under way, miss, bound and constant velocity's miss."""
    predictor, looks = Predictor(), []
    for watch in watches.watch(mmsi):
        if learned[watch.own_fix]:
            continue
        forecast, traffic = predictor.predict(watch.scene, model), watch.scene.traffic
        rows = forecast.neighbours
        lead_s, real_m = (each[rows] for each in watches.later(watch, LEADS_S))
        velocity_mps = traffic.velocity_mps[rows, None]
        steady_m = traffic.position_m[rows, None] + velocity_mps * lead_s[..., None]
        under_way = norm(velocity_mps) > STOPPED_MPS
        miss_m = norm(forecast.track_m(rows, lead_s) - real_m)
        columns = under_way, miss_m, forecast.error_m(rows, lead_s), norm(steady_m - real_m)
        looks.append(np.stack(np.broadcast_arrays(*columns), axis=-1))
    return looks


def _scores(looks: Array) -> dict[str, Any]:
    _, miss_m, bound_m, steady_miss_m = looks.T
    return {
        "samples": len(looks),
        "held": round(float((miss_m <= bound_m).mean()), 4),
        "median_bound_m": round(float(np.median(bound_m))),
        "mean_miss_m": round(float(miss_m.mean())),
        "baseline_mean_miss_m": round(float(steady_miss_m.mean())),
    }


def calibration(
    history: History, ferries: int, model: PatternModel | None = None
) -> dict[str, Any]:
    """Each day's busiest ferries each start with the prior. Times trained on are left out."""
    extents = list(json.loads(PRIOR_FILE.read_bytes())["data"].values())
    found = [np.empty((0, len(LEADS_S), 4))]
    for day_s in history.days():
        watches = Watches(history.tracks(day_s, day_s + DAY_S), history.vessels)
        runs = watches.runs
        learned = [watches.within(extent) for extent in extents]
        if model is not None:
            learned.append(was_learned(model.folder, runs.time_s, runs.lat, runs.lon))
        if not (seen := np.any(learned, axis=0)).all():
            for mmsi in watches.busiest(ferries):
                found += _stand(watches, mmsi, seen, model)
    looks = np.concatenate(found)
    result: dict[str, Any] = {"under_way": {}, "stopped": {}}
    for lead_s, at_lead in zip(LEADS_S, looks.swapaxes(0, 1), strict=True):
        for kind, under_way in (("under_way", 1), ("stopped", 0)):
            if (chosen := (at_lead[:, 0] == under_way) & np.isfinite(at_lead[:, 1])).any():
                result[kind][f"{lead_s:.0f}"] = _scores(at_lead[chosen])
    if not any(result.values()):
        raise UserError("no ships near each other in these tracks, at times not trained on")
    return result
