import zipfile

import pytest
from typer.testing import CliRunner

from onboard.cli import build
from onboard.config import load_settings
from onboard.errors import UserError
from onboard.shore.routes.files import MAX_BYTES, read_plans

TERMINALS = """# Ours
[route]
terminals = [
    { name = "A & <B>/..", lat = 40.70, lon = -74.03 },  # the old pier
    { name = "Ærø", lat = 40.71, lon = -74.02 },
    { name = "C", lat = 40.72, lon = -74.01 },
]

[ship]
length_m = 24
"""
LEG = """
[[route.legs]]
origin = "A & <B>/.."
destination = "Ærø"
waypoints = [
    { lat = 40.70, lon = -74.03 },
    { lat = 40.704, lon = -74.024, speed_kn = 9.5, limit_kn = 12, port_m = 35, starboard_m = 80 },
    { lat = 40.71, lon = -74.02, limit_kn = 5 },
]
"""
RTZ = """<?xml version="1.0" encoding="UTF-8"?>
<route xmlns="http://www.cirm.org/RTZ/1/0" version="1.0"><routeInfo routeName="Round"/><waypoints>
<defaultWaypoint><leg portsideXTD="0.1" starboardXTD="0.05" speedMax="12"/></defaultWaypoint>
<waypoint id="7" name="Start"><position lat="40.702" lon="-74.03"/></waypoint>
<waypoint id="3"><position lat="40.71" lon="-74.02"/><leg speedMax="6"/></waypoint>
<waypoint id="4"><position lat="40.71" lon="-74.02"/></waypoint>
<waypoint id="5" name="End"><position lat="40.72" lon="-74.01"/><leg speedMax="0"/></waypoint>
</waypoints><schedules><schedule id="1"><manual><sheduleElement waypointId="5" speed="8"/></manual>
</schedule></schedules></route>"""


def route(*words):
    CliRunner().invoke(build(("route",)), ["route", *map(str, words)], catch_exceptions=False)


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "options",
    [
        "--rtz-version 1.0",
        "--rtz-version 1.1",
        "--rtz-version 1.2",
        "--format rtzp",
        "--format gpx",
    ],
)
def test_a_leg_comes_back_as_it_went_and_comments_stay(saved, tmp_path, options):
    full, bare = saved("full.toml", TERMINALS + LEG), saved("bare.toml", TERMINALS)
    route("export", "--config", full, "--out", tmp_path / "out", *options.split())
    [path] = (tmp_path / "out").iterdir()
    for _ in range(2):
        route("import", path, "--config", bare)
    assert load_settings(bare) == load_settings(full)
    assert set(TERMINALS.splitlines()) <= set(bare.read_text().splitlines())
    with pytest.raises(UserError, match="already there"):
        route("export", "--config", full, "--out", tmp_path / "out", *options.split())


@pytest.mark.parametrize(
    "settings",
    [
        TERMINALS,
        TERMINALS + LEG,
        TERMINALS.replace("[route]", "[route]\nlegs = []"),
        TERMINALS.replace("\n", "\r\n"),
        TERMINALS.replace("[route]\n", "route."),
    ],
    ids=["no legs", "a leg", "inline legs", "crlf", "dotted"],
)
def test_a_round_is_cut_at_terminals_and_joined_to_the_berth(saved, settings):
    config = saved("ferry.toml", settings)
    route("import", saved("round.rtz", RTZ), "--config", config)
    first, second = load_settings(config).route.legs
    assert [(point.lat, point.limit_kn) for point in first.waypoints] == [
        (40.70, None),
        (40.702, 6),
        (40.71, 6),
    ]
    assert (second.origin, second.destination) == ("Ærø", "C")
    assert second.waypoints[1].model_dump(exclude_none=True) == {
        **{"lat": 40.72, "lon": -74.01, "speed_kn": 8, "port_m": 185.2, "starboard_m": 92.6}
    }


def test_an_end_far_from_every_terminal_is_refused_or_made_one(saved):
    config, path = saved("ferry.toml", TERMINALS), saved("r.rtz", RTZ.replace("40.72", "40.75"))
    with pytest.raises(UserError, match=r"its end at 40\.75000"):
        route("import", path, "--config", config)
    assert config.read_text() == TERMINALS
    route("import", path, "--config", config, "--add-terminals")
    assert load_settings(config).route.legs[1].destination == "End"


def test_a_plotters_gpx_route_brings_its_planned_speeds(saved):
    text = """<gpx xmlns="http://www.topografix.com/GPX/1/1" xmlns:o="http://www.opencpn.org">
    <rte><extensions><o:planned_speed>9.00</o:planned_speed></extensions>
    <rtept lat="1" lon="2"/><rtept lat="1.1" lon="2"/><rtept lat="1.2" lon="2"><extensions>
    <o:rte_properties planned_speed="5.0"/></extensions></rtept></rte></gpx>"""
    [plan] = read_plans(saved("a.gpx", text.encode("utf-16")))
    assert [point.speed_kn for point in plan.waypoints[1:]] == [9, 5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not XML"),
        (RTZ[:300], "not XML"),
        ("<kml/>", "neither RTZ nor GPX"),
        ('<gpx><wpt lat="1" lon="2"/></gpx>', "no route"),
        ('<!DOCTYPE gpx [<!ENTITY a "aaaa">]><gpx>&a;</gpx>', "entities"),
        (RTZ.replace('version="1.0">', 'version="2.0">'), "RTZ '2.0' is not known"),
        (RTZ.replace("40.702", "40,702"), "waypoint 1: lat '40,702' is not a number"),
        (RTZ.replace("40.702", "nan"), "waypoint 1: lat"),
        (RTZ.replace('lat="40.72" ', ""), "waypoint 4: lat: Field required"),
        (RTZ.replace('"0.1"', '"-0.1"'), "port_m"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(saved, text, cause):
    with pytest.raises(UserError, match=cause):
        read_plans(saved("bad.rtz", text))


def test_an_archive_that_unpacks_too_large_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.rtzp", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.rtz", RTZ + " " * MAX_BYTES)
    with pytest.raises(UserError, match="may hold 5 MB"):
        read_plans(tmp_path / "a.rtzp")


def test_the_public_routes(shared, saved):
    folder = shared / "data/routes"
    for path in folder.glob("*.rtz*"):
        config = saved("ferry.toml", "")
        route("import", path, "--config", config)
        assert len(load_settings(config).route.legs) == 1, path
    [plan] = read_plans(folder / "defaultwaypoint.rtzp")
    assert (plan.waypoints[1].limit_kn, plan.waypoints[1].port_m) == (8, 185.2)
    assert max(point.lat for point in plan.waypoints) > 51.75  # on the great circle
