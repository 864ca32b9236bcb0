"""What the pattern model expects of one slice's traffic, worked out when it is asked for."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from onboard.advice.predict.nearby import PerReport, neighbours
from onboard.advice.predict.pattern.inputs import in_prospect
from onboard.advice.predict.pattern.model import PatternModel
from onboard.advice.predict.pattern.runs import Runs, Sightings
from onboard.config.route import Terminal
from onboard.geo import Array, norm, vector
from onboard.picture.scene import Fix, Own, Scene

FORECAST_S = np.arange(30.0, 301.0, 30.0)
_MOST_CALLS = 6  # the side is called for this many of the nearest, which bounds a slice's time
_TRAIL_FIXES = 12  # enough to measure legs of a minute


def sight(scene: Scene, rows: Array, own: Own | None = None) -> Sightings:
    """Some rows of the traffic, after own ship if that is given."""
    traffic = scene.traffic
    ids, velocity_mps = [traffic.ids[row] for row in rows.tolist()], traffic.velocity_mps[rows]
    trails: list[Sequence[Fix]] = [
        traffic.trails[row] or [Fix(scene.time_s, traffic.lat[row], traffic.lon[row], 0.0, 0.0)]
        for row in rows.tolist()
    ]
    if own is not None:
        ids.insert(0, 0)  # the scene does not hold own ship's MMSI
        velocity_mps = np.vstack([vector(own.speed_mps, own.course_deg), velocity_mps])
        trails.insert(0, own.trail or [Fix(scene.time_s, own.lat, own.lon, 0.0, 0.0)])
    trails = [list(trail)[:: -max(1, len(trail) // _TRAIL_FIXES)][::-1] for trail in trails]
    counts = np.array([len(trail) for trail in trails])
    values = np.fromiter(chain.from_iterable(chain.from_iterable(trails)), float)
    time_s, lat, lon = values.reshape(-1, len(Fix._fields)).T[:3]
    runs = Runs(np.repeat(np.arange(len(trails)), counts), time_s, lat, lon)
    sightings = runs.sightings(counts.cumsum() - 1, scene.time_s, velocity_mps)
    return sightings._replace(ids=np.array(ids))


class Outlook:
    def __init__(
        self,
        model: PatternModel,
        scene: Scene,
        destination: Terminal | None,
        memo: PerReport[Array | None],
    ) -> None:
        self._model, self._scene, self._memo = model, scene, memo
        self._bound_for = (destination.lat, destination.lon) if destination else (np.nan, np.nan)

    @cached_property
    def bow_probability(self) -> Array:
        scene, library = self._scene, self._model.library
        chance, rows = np.full(len(scene.traffic), np.nan), in_prospect(scene)
        if len(rows):
            rows = rows[np.argsort(norm(scene.traffic.position_m[rows]))[:_MOST_CALLS]]
            ships = sight(scene, rows, scene.own)
            own, targets = ships.take(np.zeros(len(rows), int)), ships.take(slice(1, None))
            if library is None:
                chance[rows] = self._model.general(own, targets)
            else:
                bound_for = np.tile(self._bound_for, (len(rows), 1))
                chance[rows] = self._model.on_route(library, own, targets, bound_for)[0]
        return chance

    @cached_property
    def curves(self) -> dict[int, Array]:
        """By row, for the neighbours whose waters a route model knows: see `habits.curves`."""
        scene, library = self._scene, self._model.library
        if library is None:
            return {}

        def work(rows: Array) -> list[Array | None]:
            curves, known = self._model.curves(library, sight(scene, rows))
            return [curve if kept else None for curve, kept in zip(curves, known, strict=True)]

        rows = neighbours(scene.traffic)
        rows = rows[scene.traffic.motion_known[rows]]
        found = zip(rows.tolist(), self._memo.get(scene, rows, work), strict=True)
        return {row: curve for row, curve in found if curve is not None}
