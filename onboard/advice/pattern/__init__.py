"""Whether a master would pass ahead or astern, and where the traffic is likely to go."""

from onboard.advice.pattern.inputs import in_prospect
from onboard.advice.pattern.model import PatternModel
from onboard.advice.pattern.outlook import FORECAST_S, Outlook

__all__ = ["FORECAST_S", "Outlook", "PatternModel", "in_prospect"]
