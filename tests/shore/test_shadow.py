"""The shadow trial: a table of positions through the replay command."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from onboard.commands.replay import app
from onboard.text import utc
from tests.support.engine import FRAME, START_S

FERRY, BARGE = 366_000_999, 366_000_001
NIGHT_S = 8 * 3600


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """She crosses 1,200 m, lies there all night and returns. A barge crosses the first run."""
    ferry = [(t, 0, np.interp(t, [60, 360], [0, 1200])) for t in range(0, NIGHT_S, 30)]
    ferry += [(NIGHT_S + t, 0, np.interp(t, [0, 300], [1200, 0])) for t in range(0, 400, 30)]
    barge = [(t, 3 * (t - 160), 600) for t in range(0, 600, 60)]
    rows = ["mmsi,time,lat,lon,name,category"]
    for mmsi, about, track in ((FERRY, "YORK,ferry", ferry), (BARGE, "ALMA,cargo", barge)):
        for time_s, *place_m in track:
            lat, lon = FRAME.to_degrees(np.array(place_m, float))
            rows.append(f"{mmsi},{utc(START_S + time_s)},{lat:.7f},{lon:.7f},{about}")
    folder = tmp_path_factory.mktemp("history")
    (folder / "ais.csv").write_text("\n".join(rows))
    north = FRAME.to_degrees(np.array([0.0, 1200.0]))[0]
    (folder / "ferry.toml").write_text(
        "[ship]\nlength_m = 25\nbeam_m = 8\nservice_speed_kn = 8\n"
        "[route]\napproach_speed_kn = 8\nterminals = ["
        f'{{name = "South", lat = {FRAME.lat}, lon = {FRAME.lon}}},'
        f'{{name = "North", lat = {north}, lon = {FRAME.lon}}}]'
    )
    return folder


def replay(folder, *words):
    given = [folder / "ais.csv", "--config", folder / "ferry.toml", *words]
    return CliRunner().invoke(app, [*map(str, given)])


def test_the_day_ends_with_a_scorecard_and_the_night_is_skipped(files):
    result = replay(files, "--mmsi", FERRY)
    assert result.exit_code == 0, result.exception
    card = {line[:11].strip(): line[11:] for line in result.stdout.splitlines()}
    assert "South to North" in result.stdout
    (back,) = [line for line in result.stdout.splitlines() if "North to South" in line]
    assert back.endswith("100%")  # straight across an empty river, as anyone would advise
    assert card["Crossings"].startswith("2, ")
    assert card["Sounds"] == "none"
    assert int(card["Replayed"].split()[-2]) < 350  # slices
    # Own ship reaches the barge's track 50 s after her: 150 m, seen at 4 m/s against 3.
    assert card["Closest"].startswith(f"120 m, ALMA ({BARGE}), passed astern")


def test_a_window_and_a_changed_setting(files):
    words = "--set", f"ship.mmsi={FERRY}", "--set", "planner.economy_weight=0.25", "--jsonl"
    result = replay(files, "--from", "20:01", "--to", "20:02", *words)
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert [records[n]["time"][11:19] for n in (0, -1)] == ["20:01:00", "20:02:00"]
    first = records[0]
    assert (first["route"]["destination"], first["route"]["economy_weight"]) == ("South", 0.25)
    assert first["health"]["blind"] is None


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([], f"needs --mmsi to say which is own ship; those with the most fixes are {FERRY} YORK"),
        (["--mmsi", 5], "has no track of vessel 5"),
        (["--mmsi", FERRY, "--from", "2026-07-01"], "from 2026-06-01 12:00:00 to 2026-06-01 20:06"),
    ],
)
def test_it_says_what_the_history_holds(files, words, complaint):
    assert complaint in str(replay(files, *words).exception)
