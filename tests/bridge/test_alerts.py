import math

from onboard.bridge.alerts import WARNING, AlertList, Cause
from onboard.events import SourceChange
from tests.support.engine import River, Vessel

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
    river = head_on()
    river.run(67)
    assert river.alerts == {SHIP: ("warning", "unacknowledged")}
    river.run(5)
    assert river.alerts == {SHIP: ("alarm", "unacknowledged")}
    river.command("acknowledge", SHIP)
    river.run(150)
    assert river.alerts == {SHIP: ("warning", "acknowledged")}
    river.run(20)
    assert river.alerts == {SHIP: ("alarm", "unacknowledged")}


def test_an_unanswered_equipment_warning_sounds_again():
    alerts = AlertList(escalate_s=60)
    for time_s in range(0, 125, 5):
        alerts.update(time_s, time_s, [Cause("ais_silent", WARNING, "")])
    assert [(row["priority"], row["soundings"]) for row in alerts.listed()] == [("warning", 3)]


def test_yawing_across_the_limit_does_not_raise_an_acknowledged_alert_again():
    river = head_on(3500)
    river.run(17)
    river.command("acknowledge", SHIP)
    start = len(river.records)
    for second in range(220):
        river.own.course_deg = 14 * math.sin(second / 12) % 360
        river.run(1)
    later = river.records[start:]
    assert {record["targets"][0]["cpa_grade"] for record in later} == {1, 2, 3}
    assert not any(alert["audible"] for record in later for alert in record["alerts"])


def test_an_alert_that_ends_unanswered_stays_in_view_without_sound():
    river = head_on()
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
    river.run(85)
    assert river.alerts[SHIP] == ("caution", "active")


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
