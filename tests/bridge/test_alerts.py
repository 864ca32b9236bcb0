import math
from dataclasses import replace

import pytest

from onboard.advice.adviser import Adviser
from onboard.bridge.alerts import ALARM, WARNING, AlertList, Cause
from onboard.events import Command, Line, ServiceFault, SourceChange
from onboard.geo import signed_deg
from onboard.nmea import encode
from tests.support.engine import START_S, River, Vessel
from tests.support.schemas import validate

SHIP = "collision:366000001"


def head_on(range_m=3000, **tables):
    """They close at 10.3 m/s."""
    return River(Vessel(0, 0, 0, 10), Vessel(20, range_m, 180, 10, "ALICE"), **tables)


def test_one_situation_is_one_alert_that_rises_from_caution_to_alarm():
    river, seen = head_on(4200), []
    for _ in range(90):
        river.run(5)
        assert set(river.alerts) <= {SHIP}
        if (
            (alert := river.alerts.get(SHIP))
            and alert[1] != "acknowledged"
            and alert not in seen[-1:]
        ):
            seen.append(alert)
        if alert and alert[1] == "unacknowledged":
            assert river.now["alerts"][0]["text"].startswith("ALICE: CPA 20 m in ")
            river.command("acknowledge", SHIP)
    assert seen == [
        ("caution", "active"),
        ("warning", "unacknowledged"),
        ("alarm", "unacknowledged"),
    ]
    river.run(20)
    assert river.alerts == {}


def test_a_danger_first_seen_close_aboard_alarms_in_the_first_slice():
    river = head_on(500)
    river.run(2)
    assert river.alerts == {SHIP: ("alarm", "unacknowledged")}


def test_silence_lasts_30_s_and_does_not_cover_a_new_alert():
    river = head_on(600)
    river.run(2)
    assert river.command("silence")["alerts"][0]["audible"] is False
    river.targets.append(Vessel(300, 300, 270, 10))
    river.run(25)
    assert river.alerts[SHIP] == ("alarm", "silenced")
    assert river.alerts["collision:366000002"] == ("alarm", "unacknowledged")
    river.run(5)
    assert river.alerts[SHIP] == ("alarm", "unacknowledged")


def test_an_unanswered_warning_becomes_an_alarm_and_the_real_alarm_still_comes():
    river = head_on(2000).fill()
    river.run(67)
    assert river.alerts == {SHIP: ("warning", "unacknowledged")}
    river.run(5)
    assert river.alerts == {SHIP: ("alarm", "unacknowledged")}
    river.command("acknowledge", SHIP)
    river.run(45)
    assert river.alerts == {SHIP: ("warning", "acknowledged")}
    river.run(20)
    assert river.alerts == {SHIP: ("alarm", "unacknowledged")}


def test_an_unanswered_equipment_warning_sounds_again():
    alerts = AlertList(escalate_s=60)
    for time_s in range(0, 125, 5):
        alerts.update(time_s, time_s, [Cause("ais_silent", WARNING, "")])
    assert [(row["priority"], row["soundings"]) for row in alerts.listed()] == [("warning", 3)]


def test_yawing_across_the_limit_does_not_raise_an_acknowledged_alert_again():
    river = head_on(2700).fill()
    river.run(17)
    assert river.alerts[SHIP] == ("warning", "unacknowledged")
    river.command("acknowledge", SHIP)
    start = len(river.records)
    for second in range(170):
        river.own.course_deg = 14 * math.sin(second / 12) % 360
        river.run(1)
    later = river.records[start:]
    assert {record["targets"][0]["cpa_grade"] for record in later} == {1, 2, 3}
    assert not any(alert["audible"] for record in later for alert in record["alerts"])


def test_an_alert_that_ends_unanswered_stays_in_view_without_sound():
    river = head_on(2000).fill()
    river.run(17)
    river.own.course_deg = 90
    river.run(25)
    assert river.alerts == {SHIP: ("warning", "rectified")}
    assert not river.now["alerts"][0]["audible"]
    assert river.command("acknowledge", SHIP)["alerts"] == []


def test_a_berthed_ferry_is_quiet_until_she_moves():
    river = River(Vessel(0, 0, 0, 0), Vessel(-400, 40, 90, 10), route=("South", "North"))
    assert [record["alerts"] for record in river.run(30)] == [[]] * 6
    river.own.speed_kn = 2
    river.run(7)
    assert river.alerts[SHIP] == ("alarm", "unacknowledged")


def test_a_stopped_ship_sounds_only_when_she_lies_in_the_way():
    moored, anchored = Vessel(200, 900, 0, 0), Vessel(10, 900, 0, 0)
    river = River(Vessel(0, 0, 0, 10), moored, anchored, alerts={"cpa_nm": 0.25})
    river.run(130)
    assert river.alerts == {
        SHIP: ("caution", "active"),
        "collision:366000002": ("alarm", "unacknowledged"),
    }


def test_a_ship_moored_beyond_the_berth_makes_no_sound():
    river = River(Vessel(0, 1500, 0, 10), Vessel(0, 2120, 0, 0), route=["North"])
    assert not any(record["alerts"] for record in river.run(85))


def test_no_safe_plan_is_an_alarm():
    river = River(Vessel(0, 500, 0, 10), Vessel(0, 700, 180, 20), route=["North"])
    river.run(2)
    assert river.now["advice"]["safe"] is False
    assert river.alerts["no_safe_plan"] == ("alarm", "unacknowledged")


def test_a_failed_input_is_a_warning_with_its_cause():
    river = River(Vessel(0, 0, 0, 10))
    river.run(20)
    river.engine.feed(SourceChange("radar", False, "unplugged"))
    river.run(5)
    assert [alert["text"] for alert in river.now["alerts"]] == ["Input radar: unplugged"]
    assert river.now["alerts"][0]["audible"]


def sounding(river):
    return {alert["id"]: alert["priority"] for alert in river.now["alerts"] if alert["audible"]}


@pytest.mark.parametrize("abeam_m", [70, 130])
def test_a_ship_that_ran_parallel_after_an_answered_alarm_sounds_when_she_turns_in(abeam_m):
    ship = Vessel(abeam_m + 60, 0, 340, 10.6)
    river = River(Vessel(0, 0, 0, 10), ship).fill()
    river.run(32)
    assert sounding(river) == {SHIP: "alarm"} or abeam_m > 90
    for name in river.alerts:
        river.command("acknowledge", name)
    ship.course_deg, ship.speed_kn = 0, 10
    river.run(180)
    assert sounding(river) == {}
    ship.course_deg, ship.speed_kn = 330, 11.5
    river.run(10)
    assert sounding(river) == {SHIP: "alarm"}


def test_an_answer_to_one_fault_does_not_mute_the_next():
    river = River(Vessel(0, 0, 0, 10), Vessel(3000, 0, 0, 5)).fill()
    river.run(15)
    river.gps = False
    river.run(20)
    river.command("acknowledge", "unavailable")
    river.gps = True
    river.run(15)
    assert sounding(river) == {}
    river.ais = False
    river.run(35)
    assert list(sounding(river).values()) == ["warning"]


def test_a_new_subject_sounds_anew_and_an_old_one_does_not():
    alerts, heard = AlertList(escalate_s=60), []
    for time_s, ship in enumerate([1, 1, 2, 1, 2]):
        alerts.update(time_s, time_s, [Cause("no_safe_plan", ALARM, "", ship, subject=ship)])
        heard.append(alerts.listed()[0]["audible"])
        alerts.acknowledge("no_safe_plan")
    assert heard == [True, False, True, False, False]


def test_the_soonest_danger_is_listed_first_though_an_older_one_went_unanswered():
    river = head_on(2600).fill()
    river.run(82)
    assert sounding(river) == {SHIP: "alarm"}
    river.targets.append(Vessel(220, river.own.north_m + 220, 270, 10))
    river.run(5)
    assert list(river.alerts) == ["collision:366000002", SHIP]


def test_losing_the_fix_does_not_end_a_collision_alarm():
    river = head_on(550).fill()
    river.run(2)
    river.gps = False
    river.run(30)
    assert river.now["own"] is None
    assert river.alerts[SHIP] == ("alarm", "unacknowledged")
    assert "ALICE: cannot be checked" in river.now["alerts"][0]["text"]
    river.run(120)
    assert river.alerts[SHIP] == ("caution", "active")


def test_a_threat_that_is_lost_sounds_again_and_is_kept():
    river = River(Vessel(0, 0, 0, 10), Vessel(20, 2600, 180, 10), Vessel(3000, 0, 0, 10)).fill()
    river.run(17)
    river.command("acknowledge", SHIP)
    river.targets[0].heard = False
    while not river.now["targets"][0]["lost"]:
        assert sounding(river) == {}
        river.run(5)
    assert sounding(river) == {SHIP: "warning"}
    assert "lost" in river.now["alerts"][0]["text"]
    river.run(START_S + 235 - river.time_s)
    assert sounding(river) == {SHIP: "alarm"}


def test_a_tow_is_a_danger_though_the_tug_passes_clear():
    for ship_type, alerts in ((70, {}), (31, {SHIP: "alarm"})):
        tug = Vessel(-60, 220, 270, 5, "TUG", ship_type=ship_type)
        river = River(Vessel(0, 0, 0, 10), tug).fill()
        river.run(7)
        assert sounding(river) == alerts


def test_a_turn_into_a_ship_sounds_before_the_cpa_shows_it():
    river = River(Vessel(0, 0, 0, 10), Vessel(190, 440, 180, 10)).fill()
    for _ in range(6):
        river.run(1)
        river.own.course_deg += 2
    river.run(1)
    assert river.now["targets"][0]["dcpa_m"] > 90
    assert SHIP in sounding(river)
    assert "expected to pass" in river.now["alerts"][0]["text"]


def test_a_ship_that_own_ship_would_meet_beyond_the_berth_makes_no_sound():
    for route, alerts in (((), {SHIP: "warning"}), (["North"], {})):
        river = River(Vessel(0, 1700, 0, 10), Vessel(700, 2400, 270, 10), route=route).fill()
        river.run(17)
        assert sounding(river) == alerts


def test_only_a_real_threat_sounds_near_a_terminal():
    for abeam_m, alerts in ((55, {}), (0, {SHIP: "alarm"})):
        river = River(Vessel(0, 1800, 0, 5), Vessel(abeam_m, 1960, 180, 5), route=["North"]).fill()
        river.engine.feed(Command("take_over"))
        river.run(7)
        assert sounding(river) == alerts


def test_a_sister_moored_at_the_next_berth_makes_no_sound():
    river = River(Vessel(0, 1750, 0, 4), Vessel(50, 2000, 0, 0, status=5), route=["North"]).fill()
    assert not any(record["alerts"] for record in river.run(120))
    assert river.now["targets"][0]["ruled_out"] == "moored"


def test_the_advisers_plan_being_followed_makes_no_sound():
    river = River(Vessel(0, 200, 0, 10), Vessel(0, 1900, 180, 10), route=["North"]).fill()
    river.run(2)
    for _ in range(200):
        advice, own = river.now["advice"], river.own
        own.course_deg += min(2, max(-2, signed_deg(advice["course_deg"] - own.course_deg)))
        own.course_deg %= 360
        own.speed_kn += min(0.1, max(-0.1, advice["speed_kn"] - own.speed_kn))
        river.run(1)
        assert sounding(river) == {}
    assert min(record["targets"][0]["range_m"] for record in river.records) < 300


def test_a_distress_beacon_alarms_with_its_bearing_and_range():
    river = River(Vessel(0, 0, 0, 0), route=["South"]).fill()
    river.run(1)
    lat, lon, *_ = Vessel(400, 0, 0, 0).state()
    text = encode.ais_position(972_000_123, lat, lon, 0, 0, status=14)
    river.engine.feed(Line("log", text, river.time_s))
    record = river.run(6)[-1]
    validate("slice", record)
    assert sounding(river) == {"distress:972000123": "alarm"}
    assert record["alerts"][0]["text"].endswith("bearing 090° true, 400 m")
    assert record["beacons"][0]["range_m"] == pytest.approx(400, abs=1)


def test_a_fault_of_the_daemons_is_a_warning_until_it_ends():
    river = River(Vessel(0, 200, 0, 10), route=["North"]).fill()
    river.engine.feed(ServiceFault("recorder", "The disk is full"))
    river.run(17)
    assert (sounding(river), river.state) == ({"service:recorder": "warning"}, "handover_ready")
    river.engine.feed(ServiceFault("recorder", None))
    river.run(5)
    assert river.alerts == {"service:recorder": ("warning", "rectified")}


@pytest.mark.parametrize(("own_way", "alerts"), [(False, {}), (True, {SHIP: "warning"})])
def test_a_plan_answers_for_a_ship_only_while_the_helm_takes_orders(monkeypatch, own_way, alerts):
    advise = Adviser.advise
    monkeypatch.setattr(
        Adviser, "advise", lambda *given: replace(advise(*given), followed=True, own_way=own_way)
    )
    river = River(Vessel(0, 200, 0, 10), Vessel(0, 1300, 180, 10), route=["North"]).fill()
    river.run(2)
    assert river.now["advice"]["safe"]
    river.run(15)
    assert sounding(river) == alerts
