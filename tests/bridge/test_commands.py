import json

import pytest

from onboard.advice.adviser import Adviser
from onboard.events import Command
from tests.support.engine import River, Vessel
from tests.support.schemas import validate

ALICE = 366_000_001


@pytest.fixture
def briefs(monkeypatch):
    given, advise = [], Adviser.advise

    def spy(self, scene, brief, forecast):
        given.append(brief)
        return advise(self, scene, brief, forecast)

    monkeypatch.setattr(Adviser, "advise", spy)
    return given


def meeting(range_m=1300):
    return River(Vessel(0, 200, 0, 10), Vessel(200, range_m, 180, 10), route=["North"]).fill()


def test_visibility_and_an_agreement_show_at_once_reach_the_adviser_and_survive_a_restart(briefs):
    river = meeting()
    river.run(2)
    assert river.command("visibility", "restricted")["route"]["visibility"] == "restricted"
    assert river.command("agree", f"{ALICE}:starboard")["targets"][0]["agreed"] == "starboard"
    validate("slice", river.now)
    restarted = meeting()
    for command in river.engine.remembered():
        restarted.engine.feed(command)
    restarted.run(2)
    assert (briefs[-1].restricted_visibility, briefs[-1].agreed) == (True, {ALICE: "starboard"})
    assert restarted.command("agree", f"{ALICE}:none")["targets"][0]["agreed"] is None


def test_an_agreement_ends_once_the_ship_is_past():
    river = meeting(500)
    river.run(2)
    river.command("agree", f"{ALICE}:starboard")
    targets = [record["targets"][0] for record in river.run(75)]
    assert {target["agreed"] for target in targets if target["tcpa_s"] > 0} == {"starboard"}
    assert targets[-1]["agreed"] is None


def test_an_agreement_ends_when_the_ship_is_gone():
    river = River(Vessel(0, 200, 0, 10))
    river.engine.feed(Command("agree", f"{ALICE}:port", origin="memory"))
    river.run(30)
    assert len(river.engine.remembered()) == 1
    river.run(40)
    assert river.engine.remembered() == []


def test_an_agreed_passing_that_cannot_be_kept_is_an_alarm():
    river = River(Vessel(0, 200, 0, 10), Vessel(110, 500, 180, 10), route=["North"]).fill()
    river.run(2)
    river.command("agree", f"{ALICE}:port")
    river.run(10)
    assert river.alerts[f"agreement:{ALICE}"] == ("alarm", "unacknowledged")


def test_the_berth_where_own_ship_lies_is_refused_as_a_destination():
    river = River(Vessel(0, 0, 0, 0), route=("South", "North"))
    river.run(2)
    assert river.engine.check(Command("destination", "South")) == "own ship lies at South already"
    assert river.engine.check(Command("destination", "North")) is None


def test_what_the_adviser_has_learned_is_kept_for_the_next_run(monkeypatch):
    restored = []
    monkeypatch.setattr("onboard.engine.LEARNED_EVERY_S", 10)
    monkeypatch.setattr(Adviser, "learned", lambda self: {"lag_s": 4.5})
    monkeypatch.setattr(Adviser, "restore", lambda self, learned: restored.append(learned))
    river = meeting()
    river.run(12)
    (command,) = river.engine.remembered()
    assert json.loads(command.value) == {"lag_s": 4.5}
    meeting().engine.feed(command)
    assert restored == [{"lag_s": 4.5}]


def test_the_companys_track_and_zone_reach_the_record_and_the_adviser(briefs):
    south, north = River(Vessel(0, 0, 0, 0), route=("South", "North")).tables["route"]["terminals"]
    ends = [{"lat": end["lat"], "lon": end["lon"]} for end in (south, north)]
    leg = {"origin": "South", "destination": "North", "waypoints": ends}
    route = {"terminals": [south | {"zone_m": 200}, north], "legs": [leg]}
    river = River(Vessel(0, 0, 0, 0), route_table=route)
    (record,) = river.run(2)
    validate("slice", record)
    assert (record["route"]["zone"], record["route"]["leg"]["destination"]) == ("South", "North")
    assert briefs[0].leg is river.engine.settings.route.legs[0]
