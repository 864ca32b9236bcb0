import pytest

from onboard.config import Settings
from onboard.config.changes import changed_settings, with_changes
from onboard.errors import UserError


def test_a_change_reaches_any_depth_and_leaves_the_original():
    values = {"planner": {"tuning": {"a": 1, "b": 2}}}
    changed = with_changes(values, ["planner.tuning.a=0.5", "ship.name = the York"])
    assert changed == {"planner": {"tuning": {"a": 0.5, "b": 2}}, "ship": {"name": "the York"}}
    assert values == {"planner": {"tuning": {"a": 1, "b": 2}}}


def test_changed_settings_keep_the_rest_and_which_keys_were_given():
    settings = changed_settings(Settings(ship={"length_m": 30}), ["ship.beam_m=8"])
    assert settings.ship.model_dump(exclude_unset=True) == {"length_m": 30, "beam_m": 8}


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ("ship.beam_m", "write TABLE.KEY=VALUE"),
        ("ship.length_m.feet=3", "length_m is not a table"),
        ("ship.colour=red", "ship.colour: unknown key"),
    ],
)
def test_a_bad_change_is_named(change, complaint):
    with pytest.raises(UserError, match=complaint):
        changed_settings(Settings(ship={"length_m": 30}), [change])
