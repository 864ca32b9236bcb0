"""The trained pattern model, as the daemon and `evaluate pattern` both run it."""

from pathlib import Path

import numpy as np

from onboard.advice.network import Network
from onboard.advice.predict.pattern import habits
from onboard.advice.predict.pattern.inputs import (
    RELATIVE_LAYOUT,
    adds_to_geometry,
    has_altered,
    relative_inputs,
)
from onboard.advice.predict.pattern.library import LIBRARY_FILE, Library
from onboard.advice.predict.pattern.route import ROUTE_LAYOUT, route_inputs
from onboard.advice.predict.pattern.runs import Sightings
from onboard.assets import MODELS
from onboard.errors import UserError
from onboard.geo import Array

SHIPPED = MODELS / "pattern"
_SURE = 0.75  # for a model that does not say how sure it must be to beat the geometry


def _if_sure(network: Network, inputs: Array) -> Array:
    chance = network(inputs).ravel()
    sure = np.maximum(chance, 1 - chance) >= float(network.metadata.get("sure", _SURE))
    return np.where(sure, chance, np.nan)


class PatternModel:
    """A general model, or a route model that gives way to the shipped general one elsewhere."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder = folder or SHIPPED
        self.library: Library | None = None
        if (folder / LIBRARY_FILE).exists():
            self._route = Network(folder, ROUTE_LAYOUT)
            self.library = Library.load(folder, self._route.metadata.get("library", ""))
            # Nothing in these trees is tied to a place, so the shipped ones suit any library.
            trees = self._route.metadata.get("habits")
            self._habits = Network(
                folder if trees else MODELS / "forecast", habits.HABITS_LAYOUT, habits.HABITS_FILE
            )
            if trees not in (None, self._habits.version):
                raise UserError(
                    f"{folder / habits.HABITS_FILE}: not the one trained with this model"
                )
            self._general = Network(SHIPPED, RELATIVE_LAYOUT)
            self.version = f"{self._route.version}+{self._general.version}"
        else:
            self._general = Network(folder, RELATIVE_LAYOUT)
            self.version = self._general.version

    def general(self, own: Sightings, target: Sightings) -> Array:
        """For each pair, the chance that the ferry passes ahead; NaN where none is to be shown."""
        if not has_altered(target).any():
            return np.full(len(target.ids), np.nan)
        chance = _if_sure(self._general, relative_inputs(own, target))
        return np.where(adds_to_geometry(own, target, chance), chance, np.nan)

    def on_route(
        self, library: Library, own: Sightings, target: Sightings, destinations: Array
    ) -> tuple[Array, Array]:
        """The same from the route model, and whether both ships are in its waters."""
        inputs, known = route_inputs(library, own, target, destinations)
        chance = _if_sure(self._route, inputs)
        chance[~known] = self.general(own.take(~known), target.take(~known))
        return chance, known

    def curves(self, library: Library, ships: Sightings) -> tuple[Array, Array]:
        """Each ship's likely track and error (see `habits.curves`), and whether it is known."""
        proposal, known = habits.propose(library, ships)
        answers = self._habits(proposal.inputs.reshape(-1, len(habits.HABITS_LAYOUT)))
        return habits.curves(proposal, answers), known
