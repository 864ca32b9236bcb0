"""The adviser and the pattern model: loaded when first needed, and again after a refusal."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from onboard.config import Settings
from onboard.errors import UserError

if TYPE_CHECKING:
    from onboard.advice.adviser import Adviser
    from onboard.advice.predict.pattern import PatternModel
    from onboard.chart.water import Water


class _Versioned(Protocol):
    @property
    def version(self) -> str: ...


class Loader[T: _Versioned]:
    def __init__(self, load: Callable[[], T], patient: bool) -> None:
        self._load, self._patient = load, patient
        self.model: T | None = None
        self.fault: str | None = None

    def get(self) -> T | None:
        if self.model is None:
            try:
                self.model, self.fault = self._load(), None
            except UserError as error:
                if not self._patient:
                    raise
                self.fault = str(error)
        return self.model

    @property
    def version(self) -> str | None:
        return None if self.model is None else self.model.version


def load_water(settings: Settings) -> Water | None:
    if settings.route.water is None:
        return None
    from onboard.chart.water import Water

    return Water.load(settings.route.water)


def load_adviser(settings: Settings, water: Water | None) -> Adviser:
    from onboard.advice.adviser import Adviser

    return Adviser(settings, water)


def load_pattern(settings: Settings) -> PatternModel:
    from onboard.advice.predict.pattern import PatternModel

    return PatternModel(settings.models.pattern)
