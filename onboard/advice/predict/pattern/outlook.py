"""What the pattern model expects of the traffic."""

from dataclasses import dataclass, field

import numpy as np

from onboard.geo import Array

FORECAST_S = np.arange(30.0, 301.0, 30.0)


@dataclass(frozen=True, slots=True)
class Outlook:
    # For each row of the traffic, the chance that a master passes ahead of her. NaN with no
    # crossing in prospect.
    bow_probability: Array
    # For the rows that the route's history expects to turn or stop: metres east and north of her
    # present position at each of FORECAST_S.
    forecasts: dict[int, Array] = field(default_factory=dict)
