import pytest
from pydantic import ValidationError

from onboard.config.vessel import Planner


def test_the_rules_may_be_typed_in_any_case():
    assert [Planner(rules=name).rules for name in ("COLREG", "Inland")] == ["colreg", "inland"]
    with pytest.raises(ValidationError, match="'colreg' or 'inland'"):
        Planner(rules="river")
