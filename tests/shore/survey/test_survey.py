import gzip
from itertools import pairwise

import numpy as np
import pytest
import shapely
from typer.testing import CliRunner

from onboard.chart.water import Water
from onboard.cli import build
from onboard.config import Settings, load_settings
from onboard.errors import UserError
from onboard.events import Line
from onboard.feeds import recording
from onboard.geo import KNOT_MPS, Frame, norm
from onboard.nmea import encode
from onboard.shore.history import open_history
from onboard.shore.survey import steps
from onboard.shore.survey.findings import metres
from tests.support.survey import ACCELERATION_MPS2, FRAME, PLACES, SPEED_MPS, START_S, rows, sail

OWN, SISTER, STRANGER = 211_000_001, 211_000_002, 211_000_003


def history_file(folder, *ships):
    path = folder / "history.csv"
    path.write_text(
        "\n".join(["mmsi,time,lat,lon,heading", *(row for ship in ships for row in ship)])
    )
    return path


def survey_of(path, **route):
    known = Settings.model_validate({"ship": {"mmsi": OWN, "length_m": 25}, "route": route})
    with open_history([path], progress=False) as history:
        return steps.survey(history, known, OWN)


def true_names(found, frame=FRAME):
    """What each surveyed terminal is called in the made-up world. It must be within 10 m."""
    return {
        each.value.name: name
        for each in found.terminals
        for name, place in PLACES.items()
        if norm(metres(frame, [each.value])[0] - place) < 10
    }


def rounds(found, frame=FRAME):
    names = true_names(found, frame)
    assert len(names) == len(found.terminals)
    spelled = ["".join(names[call] for call in each.value) for each in found.calls]
    return [min(calls[n:] + calls[:n] for n in range(len(calls))) for calls in spelled]


def leg(found, pair):
    names = true_names(found)
    [leg] = [
        x.value for x in found.legs if names[x.value.origin] + names[x.value.destination] == pair
    ]
    return leg


def water_file(folder, area_m):
    area = shapely.transform(area_m, lambda points: np.column_stack(FRAME.to_degrees(points)[::-1]))
    (folder / "chart.geojson").write_bytes(Water(area).to_bytes())
    return folder / "chart.geojson"


@pytest.mark.parametrize("every_s", [4, 70])
@pytest.mark.parametrize("calls", ["AB", "ABC", "ABCB"])
def test_a_round_is_found_with_its_terminals_and_speed(tmp_path, calls, every_s):
    found = survey_of(history_file(tmp_path, rows(OWN, sail(calls * 6), every_s)))
    assert rounds(found) == [calls]
    assert len(found.legs) == len(calls)
    assert found.settings["ship.service_speed_kn"].value == pytest.approx(
        SPEED_MPS / KNOT_MPS, 0.03
    )
    assert len(leg(found, "AB").waypoints) == 2


def test_calls_shorter_than_the_time_between_fixes_are_seen(tmp_path):
    found = survey_of(history_file(tmp_path, rows(OWN, sail("ABCB" * 12, stop_s={"B": 45}))))
    assert rounds(found) == ["ABCB"]
    assert len(found.legs) == 4


def test_a_call_that_falls_in_a_silence_is_no_skipped_stop(tmp_path):
    places_m = sail("ABC" * 12)
    silent = (norm(places_m - PLACES["B"]) < 400) & (np.arange(len(places_m)) > len(places_m) / 3)
    heard = [row for row in rows(OWN, places_m) if not silent[int(row.split(",")[1]) - START_S]]
    found = survey_of(history_file(tmp_path, heard))
    assert (rounds(found), len(found.legs)) == (["ABC"], 3)


def test_her_sisters_routes_are_learned_after_her_own_and_a_strangers_are_not(tmp_path):
    ships = [rows(OWN, sail("AB" * 4)), rows(SISTER, sail("AD" * 9))]
    ships.append(rows(STRANGER, sail("AB" * 9) + np.array([0, 600])))
    assert rounds(survey_of(history_file(tmp_path, *ships))) == ["AB", "AD"]


def test_the_route_that_she_worked_last_comes_first_and_the_yard_is_no_terminal(tmp_path):
    calls = ["yard", *"AB" * 5, "A", "yard", *"AB" * 2, "A", "yard", *"AD" * 5, "A", "yard"]
    found = survey_of(history_file(tmp_path, rows(OWN, sail(calls, stop_s={"yard": 100_000}))))
    assert rounds(found) == ["AD", "AB"]


def test_a_ferry_that_was_laid_up_throughout_takes_her_sisters_route(tmp_path):
    sister = sail(["yard", *"AB" * 3, "yard"] * 3, stop_s={"yard": 8000})
    hers = np.tile(PLACES["yard"], (20_000, 1))
    found = survey_of(history_file(tmp_path, rows(OWN, hers), rows(SISTER, sister)))
    assert rounds(found) == ["AB"]
    assert found.settings["ship.service_speed_kn"].sureness == "confirm"


def test_a_route_across_the_date_line(tmp_path):
    frame = Frame(-16.8, 179.995)
    found = survey_of(history_file(tmp_path, rows(OWN, sail("AB" * 5), frame=frame)))
    assert rounds(found, frame) == ["AB"]
    assert all(found.water.contains(each.value.lat, each.value.lon) for each in found.terminals)


def test_a_leg_goes_one_way_round_an_island_and_its_limits_stay_afloat(tmp_path):
    island = shapely.Point(900, 0).buffer(200)
    water_m = shapely.box(-500, -900, 2500, 900).difference(island)
    ways = [{("A", "B"): [(900, side)], ("B", "A"): [(900, 260)]} for side in (-260, 260)]
    places_m = np.concatenate([sail("ABA", by_way_of=ways[n % 3 == 0]) for n in range(12)])
    found = survey_of(
        history_file(tmp_path, rows(OWN, places_m)), water=water_file(tmp_path, water_m)
    )
    out = leg(found, "AB")
    track_m = metres(FRAME, out.waypoints)
    assert len(track_m) <= 5
    assert track_m[:, 1].min() == pytest.approx(-250, abs=30)
    corridor_m = shapely.transform(
        found.corridor_m(out), lambda m: FRAME.to_metres(*found.frame.to_degrees(m))
    )
    assert not island.buffer(-1).intersects(corridor_m)


def test_a_leg_beyond_the_known_water_keeps_to_the_track_and_is_to_be_confirmed(tmp_path):
    places_m = sail("AB" * 8, by_way_of={("A", "B"): [(900, 700)]})
    water = water_file(tmp_path, shapely.box(-300, -100, 2100, 100))
    found = survey_of(history_file(tmp_path, rows(OWN, places_m)), water=water)
    assert metres(FRAME, leg(found, "AB").waypoints)[:, 1].max() > 600
    assert sum("outside the known water" in line for line in found.to_confirm()) == 1


def test_with_no_chart_the_water_is_where_she_sailed(tmp_path):
    water = survey_of(history_file(tmp_path, rows(OWN, sail("ABC" * 5)))).water
    afloat = [water.contains(*FRAME.to_degrees(np.array(at))) for at in ((900, 0), (1300, 700))]
    assert (water.charted, afloat) == (False, [True, False])


def test_a_slip_is_told_from_a_quay(tmp_path):
    ways = {("A", "B"): [(0, 200), (1800, 200)], ("B", "A"): [(1800, -200), (600, 200), (0, 200)]}
    found = survey_of(history_file(tmp_path, rows(OWN, sail("AB" * 6, by_way_of=ways), 5)))
    slips = {true_names(found)[each.value.name]: each.value.slip_deg for each in found.terminals}
    assert slips["B"] is None
    assert abs((slips["A"] + 180) % 360 - 180) < 5


def test_handling_is_measured_only_from_frequent_reports(tmp_path):
    arc = [(900 + 172 * np.sin(a), 500 + 172 * np.cos(a)) for a in np.radians(range(-40, 41, 4))]
    places_m = sail("AB" * 5, by_way_of={("A", "B"): arc})
    frequent, sparse = (
        survey_of(history_file(tmp_path, rows(OWN, places_m, every_s))).settings
        for every_s in (4, 70)
    )
    for key, true in (("turn_rate_deg_s", 2.0), ("acceleration_mps2", ACCELERATION_MPS2)):
        assert frequent[f"ship.{key}"][:2] == (pytest.approx(true, 0.15), "measured")
        assert sparse[f"ship.{key}"].sureness == "confirm"


def test_which_end_leads(tmp_path):
    def ends(*ship, **how):
        path = history_file(tmp_path, rows(OWN, *ship, **how))
        return survey_of(path).settings["ship.double_ended"].value

    swinging = {("A", "B"): [(60, 0), (100, 40), (100, -40), (40, 40), (100, 0)]}
    assert ends(sail("AB" * 12), double_ended=True) is True
    assert ends(sail("AB" * 12, by_way_of=swinging), 10) is False
    assert ends(sail("AB" * 12)) is None


@pytest.mark.parametrize("kind", ["log", "recording"])
def test_her_own_gps_is_history_enough(tmp_path, kind):
    places = zip(*FRAME.to_degrees(sail("AB" * 3 + "A")[::5]), strict=True)
    lines = [encode.rmc(START_S + 5 * n, lat, lon, 0, 0) for n, (lat, lon) in enumerate(places)]
    content = "\r\n".join(lines).encode()
    if kind == "recording":
        events = [
            recording.encode(Line("gps", line, None, 5.0 * n)) for n, line in enumerate(lines)
        ]
        content = gzip.compress(b"".join([recording.header("run", Settings()), *events]))
    (tmp_path / "log").write_bytes(content)
    assert rounds(survey_of(tmp_path / "log")) == ["AB"]


@pytest.mark.parametrize(
    ("ship", "cause"),
    [
        (rows(OWN, sail("AB")), "too little history.* 2 stops and 0 passages"),
        (rows(OWN, sail("AB"))[:1], "too little history.* 1 position"),
        (rows(SISTER, sail("AB" * 5)), f"no position of ship.mmsi {OWN}"),
    ],
    ids=["one crossing", "one fix", "another ship"],
)
def test_too_little_history_says_so(tmp_path, ship, cause):
    with pytest.raises(UserError, match=cause):
        survey_of(history_file(tmp_path, ship))


def test_the_command_keeps_what_is_known_and_its_folder_can_be_moved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    history_file(tmp_path, rows(OWN, sail("ABC" * 5)))
    water_file(tmp_path, shapely.box(-500, -500, 2500, 2500))
    (tmp_path / "vessels.csv").write_text(f"mmsi,name\n{OWN},<script>$x$\n")
    (tmp_path / "known.toml").write_text(
        f"[ship]\nmmsi = {OWN}\nturn_rate_deg_s = 3.3\ngps_to_bow_m = 4\n"
        '[route]\nwater = "chart.geojson"\n'
        'terminals = [{ name = "<Home>", lat = 54.0001, lon = 10.0, zone_m = 99 }]\n'
        '[planner]\nrules = "inland"\n[recorder]\nfolder = "logs"\n'
        '[[inputs]]\nurl = "udp://127.0.0.1:10110"\n'
    )
    words = [
        "survey",
        "history.csv",
        "--config",
        "known.toml",
        "--out",
        "out",
        "--vessels",
        "vessels.csv",
    ]
    CliRunner().invoke(build(("survey",)), words, catch_exceptions=False)
    with pytest.raises(UserError, match="already there"):
        CliRunner().invoke(build(("survey",)), words, catch_exceptions=False)

    moved = (tmp_path / "out").rename(tmp_path / "aboard")
    settings, known = load_settings(moved / "ferry.toml"), load_settings(tmp_path / "known.toml")
    assert (settings.ship.turn_rate_deg_s, settings.ship.gps_to_bow_m) == (3.3, 4)
    assert (settings.planner, settings.inputs) == (known.planner, known.inputs)
    assert settings.recorder.folder == tmp_path / "logs"
    assert Water.load(settings.route.water).charted
    home = settings.route.terminals[0]
    assert (home.name, home.lat, home.zone_m) == ("<Home>", 54.0001, 99)
    [calls] = settings.route.calls
    legs = {(leg.origin, leg.destination) for leg in settings.route.legs}
    assert legs == set(pairwise((*calls, calls[0])))
    assert "acceleration_mps2 = 0.15 # CONFIRM" in (moved / "ferry.toml").read_text()
    page = (moved / "report.html").read_text()
    assert "&lt;Home&gt;" in page
    assert "<script>" not in page


def test_the_gosport_ferry(shared):
    known = Settings.model_validate({"ship": {"length_m": 32}})
    with open_history([shared / "data/tracks/solent-2016"], progress=False) as history:
        found = steps.survey(history, known, 235_024_149)
    gosport, portsea = sorted((each.value for each in found.terminals), key=lambda each: each.lon)
    assert max(gosport.range_m(50.79498, -1.11597), portsea.range_m(50.797, -1.10934)) < 20
    assert found.settings["ship.service_speed_kn"].value == pytest.approx(8, abs=0.5)


def test_a_track_that_grazes_a_headland_is_given_room_to_steer_in(tmp_path):
    headland = shapely.box(700, 16, 1100, 900)
    water_m = shapely.box(-500, -900, 2500, 900).difference(headland)
    history = history_file(tmp_path, rows(OWN, sail("AB" * 8)))
    found = survey_of(history, water=water_file(tmp_path, water_m))
    assert shapely.LineString(metres(FRAME, leg(found, "AB").waypoints)).distance(headland) > 30


def test_a_zone_that_ferries_pass_through_allows_their_passing_speed(tmp_path, monkeypatch):
    monkeypatch.setitem(PLACES, "D", (900, 60))
    found = survey_of(history_file(tmp_path, rows(OWN, sail("ADB" * 8), every_s=20)))
    names = true_names(found)
    limits_kn = {names[each.value.name]: each.value.zone_speed_kn for each in found.terminals}
    assert limits_kn["D"] >= SPEED_MPS / KNOT_MPS
