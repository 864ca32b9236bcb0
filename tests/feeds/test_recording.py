import gzip
import json
import shutil
import subprocess
import zlib

import pyais
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onboard.config import Settings, load_settings
from onboard.errors import UserError
from onboard.events import Command, Line, ServiceFault, SourceChange, Tick
from onboard.feeds import recording
from onboard.nmea import encode

POSITION = encode.ais_position(211000002, 54.0, 10.0, 3.0, 90.0)
EVENTS = [Line("ais", POSITION, None, 1_780_000_000 + n / 8) for n in range(400)]
clocks = st.integers(0, 4 * 10**12).map(lambda ms: ms / 1000)
texts = st.text(max_size=30) | st.from_regex(r"[$!][ -~]{0,30}", fullmatch=True)


def text(events=EVENTS, run="one", settings=None, **facts):
    head = recording.header(run, load_settings(settings), **facts)
    return head + b"".join(map(recording.encode, events))


def write(path, data):
    path.write_bytes(data)
    return path


@given(
    st.builds(Line, texts, texts, st.none() | clocks | st.floats(-1e12, 1e12), clocks)
    | st.builds(Tick, clocks)
    | st.builds(Command, texts, st.none() | texts | st.floats(0, 1), clocks, texts)
    | st.builds(SourceChange, texts, st.booleans(), texts, clocks)
    | st.builds(ServiceFault, texts, st.none() | texts, clocks)
)
def test_every_event_comes_back_exactly_from_one_line(event):
    (line,) = recording.encode(event).splitlines()
    back = recording.decode(line)
    assert (type(back), back) == (type(event), event)


def test_other_tools_read_it(need):
    data = text([*EVENTS[:1], Tick(1.0), *EVENTS[1:2]], water="x" * 50_000)
    first = next(iter(pyais.IterMessages(data.splitlines())))
    first.tag_block.init()
    assert first.tag_block.is_valid
    assert (first.tag_block.source_station, first.decode().mmsi) == ("ais", 211000002)
    gpsdecode = need(shutil.which("gpsdecode"), "gpsdecode")
    decoded = subprocess.run([gpsdecode], input=data, capture_output=True).stdout
    assert [json.loads(line)["mmsi"] for line in decoded.splitlines()] == [211000002] * 2


@pytest.mark.parametrize("torn", [b"", bytes(4096), b"\xff" * 100])
def test_a_power_cut_leaves_everything_flushed_readable(tmp_path, torn):
    deflater = zlib.compressobj(wbits=31)
    flushed = deflater.compress(text() + b"\\s:ais,c:17") + deflater.flush(zlib.Z_SYNC_FLUSH)
    assert list(recording.read_recording(write(tmp_path / "r", flushed + torn))) == EVENTS


def test_unpacked_and_joined_recordings_read_alike(tmp_path):
    taken = {"remembered": [["take_over", None, None, "memory"]]}
    parts = [text(EVENTS[:9], **taken), text(EVENTS[9:], **taken)]
    for pack in (bytes, gzip.compress):
        path = write(tmp_path / "joined", b"".join(map(pack, parts)))
        assert list(recording.read_recording(path)) == [Command(*taken["remembered"][0]), *EVENTS]
        assert list(recording.read_recording(path, follows=True)) == EVENTS


def test_runs_bring_their_settings_and_water_but_no_secrets(tmp_path):
    config = write(
        tmp_path / "ferry.toml",
        b'route.water = "gone.geojson"\nship.length_m = 40\nmqtt.url = "mqtt://private"',
    )
    data = text(settings=config, water="the water")
    paths = [
        write(tmp_path / name, content)
        for name, content in {"a": data, "b": data, "c": text(run="two"), "d": b"$GP"}.items()
    ]
    runs = recording.split_runs(paths)
    assert [run.paths for run in runs] == [paths[:2], paths[2:3], paths[3:]]
    settings = Settings(**runs[0].opening().settings)
    assert (settings.ship.length_m, settings.route.water.read_text()) == (40, "the water")
    assert runs[2].opening() is None
    assert b"private" not in data
    write(tmp_path / "cut short", data[:40])
    assert recording.split_runs([tmp_path]) == runs[:2]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [(b'"format":', b'"format":9', "later ferrypilot"), (b'"run"', b"", "header is damaged")],
)
def test_a_newer_or_damaged_header_is_refused(tmp_path, old, new, complaint):
    with pytest.raises(UserError, match=complaint):
        recording.split_runs([write(tmp_path / "r", text().replace(old, new))])


@pytest.mark.parametrize("line", [b"#tick []", b'#tick ["x"]', b"#line [1,2]", b"#tick {", b"junk"])
def test_a_damaged_line_is_skipped(line):
    assert recording.decode(line) is None
