from dataclasses import replace

import pytest

from onboard.events import Command
from tests.support.engine import River, Vessel, box, water_file

BOTH = ("South", "North")


def states(records):
    found = [record["handover"]["state"] for record in records]
    return [state for at, state in enumerate(found) if found[at - 1 : at] != [state]]


def test_a_round_trip_passes_through_each_state_and_turns_the_destination_round():
    river = River(Vessel(0, 0, 0, 0), Vessel(-1200, 900, 90, 10), route=BOTH).fill()
    river.run(20)
    assert river.now["route"]["berth"] == "South"
    assert river.now["route"]["destination"] == "North"
    assert river.now["advice"]["depart_in_s"] is not None
    river.own.speed_kn = 10
    river.run(383)
    assert river.now["advice"] is None
    assert river.now["handover"]["reason"] == "at North: berth by hand"
    river.own.speed_kn = 0
    river.run(20)
    assert states(river.records) == ["berthed", "advising", "handover_ready", "berthed"]
    assert river.now["route"]["destination"] == "South"


def test_a_new_threat_returns_to_advising_and_advice_never_stops():
    river = River(Vessel(0, 200, 0, 10), route=["North"]).fill()
    river.run(15)
    assert river.state == "handover_ready"
    river.targets.append(Vessel(600, river.own.north_m + 600, 270, 10))
    river.run(20)
    assert river.now["handover"]["reason"] == "crossing 1 ship"
    assert all(record["advice"] for record in river.records)


def test_a_collision_warning_stands_in_the_way_of_a_handover():
    # She will pass 400 m off: nothing to the plan, but inside the limit that the bridge has set.
    ships = Vessel(0, 200, 0, 10), Vessel(400, 1700, 180, 10)
    for alerts, state in (({}, "handover_ready"), ({"cpa_nm": 0.4}, "advising")):
        river = River(*map(replace, ships), route=["North"], alerts=alerts).fill()
        river.run(60)
        assert river.state == state


def test_stopped_away_from_a_terminal_is_on_passage():
    river = River(Vessel(0, 500, 0, 0), route=["North"])
    river.run(12)
    assert river.state == "advising"
    assert river.now["advice"]["speed_kn"] > 0
    assert river.now["advice"]["depart_in_s"] is None


def test_berthed_at_the_only_terminal_there_is_nowhere_to_go():
    river = River(Vessel(0, 1990, 0, 0), route=["North"])
    river.run(12)
    assert (river.state, river.now["advice"]) == ("berthed", None)


def test_surging_at_the_berth_is_not_a_departure():
    river = River(Vessel(0, 0, 0, 0), route=BOTH)
    river.run(10)
    river.own.speed_kn = 0.8
    assert states(river.run(20)) == ["berthed"]


@pytest.mark.parametrize(("course_deg", "destination"), [(10, "North"), (185, "South"), (90, None)])
def test_started_in_mid_crossing_the_course_tells_the_destination(course_deg, destination):
    river = River(Vessel(0, 1000, course_deg, 10), route=BOTH)
    river.run(12)
    assert river.now["route"]["destination"] == destination
    assert (river.now["advice"] is None) == (destination is None)
    assert river.state == ("advising" if destination else "manual")


def test_a_ferry_that_lay_just_outside_the_radius_is_not_advised_back():
    river = River(Vessel(0, 1800, 0, 10), route=BOTH)
    river.run(24)
    river.own.speed_kn = 0
    river.run(30)
    assert river.now["route"]["destination"] == "North"
    river.own.course_deg, river.own.speed_kn = 180, 6
    river.run(20)
    assert river.now["route"]["destination"] == "South"


def test_the_navigators_destination_holds_until_she_gets_there():
    river = River(Vessel(0, 0, 0, 0), route=("South", "North", "East")).fill()
    river.run(7)
    assert river.command("destination", "East")["advice"] is None
    river.run(10)
    assert river.now["route"]["destination"] == "East"
    assert river.now["advice"]["course_deg"] == pytest.approx(45, abs=3)


def test_take_over_acts_at_once_and_tracking_and_alerts_go_on():
    river = River(Vessel(0, 200, 0, 10), Vessel(0, 1500, 180, 10), route=["North"])
    river.run(12)
    before = river.now
    after = river.command("take_over")
    assert (after["time"], river.state, after["advice"]) == (before["time"], "manual", None)
    assert before["advice"] is not None
    river.run(15)
    assert river.now["advice"] is None
    assert river.alerts == {"collision:366000001": ("warning", "unacknowledged")}
    river.command("hand_back")
    assert river.state == "advising"
    assert river.run(5)[-1]["advice"] is not None


def test_without_a_fix_there_is_no_advice_until_it_returns():
    river = River(Vessel(0, 200, 0, 10), Vessel(3000, 0, 0, 5), route=["North"])
    river.run(15)
    river.gps = False
    river.run(20)
    assert (river.state, river.now["own"], river.now["advice"]) == ("unavailable", None, None)
    assert river.alerts == {"unavailable": ("warning", "unacknowledged")}
    assert river.now["targets"][0]["range_m"] is river.now["targets"][0]["grade"] is None
    river.gps = True
    assert river.run(10)[-1]["advice"] is not None


def test_an_empty_picture_from_silent_ais_is_never_ready_for_handover():
    river = River(Vessel(0, 200, 0, 10), route=["North"])
    river.ais = False
    assert states(river.run(70)) == ["advising"]
    assert river.alerts == {"ais_silent": ("warning", "unacknowledged")}


def test_outside_the_water_she_is_advised_back_in_with_an_alert(tmp_path):
    water = water_file(tmp_path, box(-500, -100, 500, 2100))
    river = River(Vessel(560, 500, 0, 5), route=["North"], route_table=water)
    river.run(12)
    assert river.state == "advising"
    assert river.alerts["outside_water"] == ("warning", "unacknowledged")
    assert river.now["advice"]["change_deg"] < 0


def test_with_no_terminals_it_only_tracks():
    river = River(Vessel(0, 0, 0, 10))
    river.run(12)
    assert (river.state, river.now["advice"]) == ("manual", None)


@pytest.mark.parametrize("chosen", [None, "East"])
def test_what_is_remembered_restores_a_restarted_engine(chosen):
    route = ("South", "North", "East")
    river = River(Vessel(0, 0, 0, 0), route=route)
    river.run(7)
    for command in (("take_over",), ("economy_weight", 0.2), ("destination", chosen)):
        river.command(*command)
    restarted = River(Vessel(0, 500, 180, 10), route=route)
    for command in river.engine.remembered():
        restarted.engine.feed(command)
    restarted.run(7)
    assert restarted.state == "manual"
    assert restarted.now["route"]["destination"] == (chosen or "North")
    assert restarted.now["route"]["economy_weight"] == 0.2
    assert restarted.engine.remembered() == river.engine.remembered()


@pytest.mark.parametrize(
    "command",
    [
        Command("steer", 90),
        Command("destination", "Atlantis"),
        Command("resume", "berth:South"),
        Command("economy_weight", 1.5),
        Command("economy_weight", float("nan")),
        Command("economy_weight", "0.5"),
        Command("economy_weight", True),
        Command("acknowledge", "collision:1"),
        Command("visibility", "foggy"),
        Command("agree", "366000009:port"),
        Command("agree", "port"),
        Command("agree", "1:left"),
        Command("learned", '{"a": 1}'),
        Command("learned", "[", origin="memory"),
    ],
)
def test_a_refused_command_says_why_and_changes_nothing(command):
    river = River(Vessel(0, 500, 0, 10), route=BOTH)
    river.run(2)
    before = river.engine.latest
    assert river.engine.check(command)
    river.engine.feed(command)
    assert river.engine.latest is before


def test_clear_says_when_land_is_not_checked(tmp_path):
    water = water_file(tmp_path, box(-500, -2000, 500, 2100))
    for table, reason in (({}, "clear to North (land is not checked)"), (water, "clear to North")):
        river = River(Vessel(0, 500, 0, 10), route=["North"], route_table=table).fill()
        river.run(17)
        assert (river.now["handover"]["reason"], river.alerts) == (reason, {})
        assert river.now["route"]["land_checked"] == bool(table)


def test_nothing_is_called_clear_while_the_picture_fills():
    river = River(Vessel(0, 500, 0, 10), route=["North"])
    assert states(river.run(40)) == ["advising"]
    trial = river.engine.trial(0, 10)
    assert (trial["safe"], trial["text"]) == (False, f"Not checked: {river.now['health']['blind']}")
