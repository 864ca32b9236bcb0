"""Whether a master would pass ahead or astern, and where the traffic is likely to go."""

from onboard.advice.predict.pattern.inputs import in_prospect
from onboard.advice.predict.pattern.model import PatternModel
from onboard.advice.predict.pattern.outlook import FORECAST_S

__all__ = ["FORECAST_S", "PatternModel", "in_prospect"]
