"""The adviser in closed loop, judged by the scorer."""

import pytest

from onboard.shore.evaluation.score import score
from onboard.shore.simulation.generated import SUITES, case
from onboard.shore.simulation.voyage import sail

# The two agreements are for starboard to starboard, and for passing ahead.
CASES = [(kind, 0) for kind in SUITES["seamanship"]] + [("agreed", 3)]


@pytest.mark.parametrize(("kind", "number"), CASES)
def test_each_kind_of_meeting_is_handled_without_fault(kind, number):
    result = score(sail(case(kind, number)))
    assert not result.faults, result.verdict
