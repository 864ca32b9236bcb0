"""The trained crossing-pattern model, as the daemon and `evaluate pattern` both run it."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from onboard.advice.network import Network
from onboard.advice.predict.pattern.inputs import (
    RELATIVE_LAYOUT,
    WITHIN_M,
    in_prospect,
    relative_inputs,
)
from onboard.advice.predict.pattern.library import LIBRARY_FILE, Analogues, Library
from onboard.advice.predict.pattern.outlook import Outlook
from onboard.advice.predict.pattern.route import ROUTE_LAYOUT, forecast, route_inputs
from onboard.advice.predict.pattern.runs import Runs, Sightings
from onboard.assets import MODELS
from onboard.config.route import Terminal
from onboard.geo import Array, norm, vector
from onboard.picture.scene import Fix, Own, Scene

SHIPPED = MODELS / "pattern"
# The route's history is searched for this many of the nearest ships, which bounds a slice's time.
ROUTE_TARGETS = 12
_TRAIL_FIXES = 12  # enough to measure legs of a minute


def sight(scene: Scene, own: Own, rows: Array) -> Sightings:
    """Own ship, then some rows of the traffic."""
    traffic = scene.traffic
    own_mps = vector(own.speed_mps, own.course_deg)
    trails: list[Sequence[Fix]] = [own.trail or [Fix(scene.time_s, own.lat, own.lon, *own_mps)]]
    for row in rows.tolist():
        present = (scene.time_s, traffic.lat[row], traffic.lon[row], 0.0, 0.0)
        trails.append(traffic.trails[row] or [Fix(*present)])
    trails = [list(trail)[:: -max(1, len(trail) // _TRAIL_FIXES)][::-1] for trail in trails]
    counts = np.array([len(trail) for trail in trails])
    values = np.fromiter(chain.from_iterable(chain.from_iterable(trails)), float)
    time_s, lat, lon = values.reshape(-1, len(Fix._fields)).T[:3]
    runs = Runs(np.repeat(np.arange(len(trails)), counts), time_s, lat, lon)
    velocity_mps = np.vstack([own_mps, traffic.velocity_mps[rows]])
    # The scene does not hold own ship's MMSI.
    ids = np.array([0, *(traffic.ids[row] for row in rows.tolist())])
    return runs.sightings(counts.cumsum() - 1, scene.time_s, velocity_mps)._replace(ids=ids)


class PatternModel:
    """A general model, or a route model that gives way to the shipped general one elsewhere."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder = folder or SHIPPED
        self.library: Library | None = None
        if (folder / LIBRARY_FILE).exists():
            self._route = Network(folder, ROUTE_LAYOUT)
            self.library = Library.load(folder, self._route.metadata.get("library", ""))
            self._general = Network(SHIPPED, RELATIVE_LAYOUT)
            self.version = f"{self._route.version}+{self._general.version}"
        else:
            self._general = Network(folder, RELATIVE_LAYOUT)
            self.version = self._general.version

    def general(self, own: Sightings, target: Sightings) -> Array:
        """For each pair, the chance that the ferry passes ahead."""
        return self._general(relative_inputs(own, target)).ravel()

    def on_route(
        self, own: Sightings, target: Sightings, ours: Analogues, hers: Analogues
    ) -> Array:
        """The same from the route model, and NaN where either ship is outside its waters."""
        chance = self._route(route_inputs(own, target, ours, hers)).ravel()
        return np.where(ours.known & hers.known, chance, np.nan)

    def predict(self, scene: Scene, destination: Terminal | None) -> Outlook:
        outlook = Outlook(np.full(len(scene.traffic), np.nan))
        if scene.own is None:
            return outlook
        rows = in_prospect(scene)
        if self.library is not None:
            self._consult(self.library, scene, scene.own, destination, rows, outlook)
            rows = rows[np.isnan(outlook.bow_probability[rows])]
        if len(rows):
            ships = sight(scene, scene.own, rows)
            own, targets = ships.take(np.zeros(len(rows), int)), ships.take(slice(1, None))
            outlook.bow_probability[rows] = self.general(own, targets)
        return outlook

    def _consult(
        self,
        library: Library,
        scene: Scene,
        own: Own,
        destination: Terminal | None,
        crossing: Array,
        outlook: Outlook,
    ) -> None:
        """Fill in what the route's history says of the nearest ships, those under way first."""
        range_m = norm(scene.traffic.position_m)
        rows = np.flatnonzero(range_m <= 2 * WITHIN_M)
        if not len(rows):
            return
        stopped = norm(scene.traffic.velocity_mps[rows]) < 0.25
        rows = rows[np.argsort(range_m[rows] + stopped * WITHIN_M)[:ROUTE_TARGETS]]
        ships = sight(scene, own, rows)
        bound_for = np.full((len(rows) + 1, 2), np.nan)
        if destination:
            bound_for[0] = destination.lat, destination.lon
        analogues = library.analogues(ships, bound_for)
        paths_m, wanted = forecast(ships, analogues)
        outlook.forecasts.update(
            zip(rows[wanted[1:]].tolist(), paths_m[1:][wanted[1:]], strict=True)
        )
        hers = np.flatnonzero(np.isin(rows, crossing)) + 1
        if len(hers):
            ours = np.zeros_like(hers)
            outlook.bow_probability[rows[hers - 1]] = self.on_route(
                ships.take(ours), ships.take(hers), analogues.take(ours), analogues.take(hers)
            )
