import gzip
import struct
import subprocess
import sys
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from pynmea2 import NMEASentence

from onboard.errors import UserError
from onboard.events import Line, SourceChange
from onboard.feeds.logs import read_logs, unwrap
from onboard.feeds.wrappers import MAX_LINE, TOO_LONG, checksum
from onboard.nmea import encode
from onboard.nmea.encode import tag_block
from tests.support.sensors import NOON, OWN, lines, replay, say, usual

CLEAN = list(lines(usual, 20))
WRAPPERS = {
    "tag block": lambda t, when, text: tag_block(t) + text,
    "tag block in ms": lambda t, when, text: say(f"c:{t}000").replace("$", "\\") + "\\" + text,
    "IEC 61162-450": lambda t, when, text: f"UdPbC\0\\d:HE0002*51\\{tag_block(t)}{text}",
    "epoch before": lambda t, when, text: f"{t}.000 {text}",
    "epoch after": lambda t, when, text: f"{text},r003669945,{t}",
    "ISO before": lambda t, when, text: f"{when:%Y-%m-%dT%H:%M:%S.%fZ} {text}",
    "ISO after": lambda t, when, text: f"{text}\t{when:%Y-%m-%d %H:%M:%S}",
    "time zone": lambda t, when, text: f"{when + timedelta(hours=2):%Y-%m-%dT%X}+02:00,{text}",
    "compact": lambda t, when, text: f"[{when:%Y%m%dT%H%M%S}] {text}",
    "dotted": lambda t, when, text: f"{when:%d.%m.%Y;%X};{text}",
    "twelve hours": lambda t, when, text: f"{when:%Y/%m/%d %I:%M:%S} PM {text}",
    "Signal K": lambda t, when, text: f"{t}000;N;{text}",
    "VDR": lambda t, when, text: f'{when:%Y-%m-%dT%X}.000Z,NMEA0183,,"{text}"',
}
TAGGED = "".join(f"{tag_block(line.stamp_s)}{line.text}\n" for line in CLEAN)


def read(tmp_path, content):
    path = tmp_path / "voyage.log"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_logs([path]))


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_a_wrapped_log_reads_like_the_clean_one(tmp_path, wrap):
    rows = [wrap(t, datetime.fromtimestamp(t, UTC), text) for _, text, t, _ in CLEAN]
    assert read(tmp_path, "\n".join(rows)) == CLEAN


@pytest.mark.parametrize(
    "content",
    [
        TAGGED.replace("\n", "\r\n"),
        TAGGED.replace("\n", "\r"),
        TAGGED.replace("\n", " \n\n"),
        "\ufeff" + TAGGED,
        "Voyage 12 ($5 fares!)\ntimestamp,type,id,message\n# a comment\n" + TAGGED,
        gzip.compress(TAGGED.encode()),
    ],
    ids=["CRLF", "CR", "empty rows", "BOM", "titles", "gzip"],
)
def test_the_way_a_log_was_saved_makes_no_difference(tmp_path, content):
    assert read(tmp_path, content) == CLEAN


def test_a_folder_is_its_files_in_order(tmp_path):
    rows = TAGGED.splitlines(keepends=True)
    (tmp_path / "b").write_text("".join(rows[9:]))
    (tmp_path / "a").write_text("".join(rows[:9]))
    assert list(read_logs([tmp_path])) == CLEAN


def test_a_missing_file_is_refused_before_any_is_read(tmp_path):
    with pytest.raises(UserError, match="absent: no such file"):
        read_logs([Path(__file__), tmp_path / "absent"])


def test_a_gzip_cut_short_gives_what_it_holds_and_says_so(tmp_path):
    *found, last = read(tmp_path, gzip.compress(TAGGED.encode())[:-8])
    assert found == CLEAN
    assert isinstance(last, SourceChange)
    assert "could not be read to its end" in replay([*found, last])[1].lacks()[0]


def test_a_file_of_another_kind_is_named(tmp_path):
    (lack,) = replay(read(tmp_path, "mmsi,lat,lon\n1,2,3\n"))[1].lacks()
    assert "voyage.log holds no NMEA 0183 sentences" in lack


def test_an_endless_line_is_one_reject(tmp_path):
    found = read(tmp_path, TAGGED + "x" * 100 * MAX_LINE + "\n" + TAGGED)
    assert found == [*CLEAN, Line("log", TOO_LONG), *CLEAN]


def test_a_time_on_a_line_of_its_own_is_a_stamp():
    assert unwrap(say("PGHP,1,2026,6,1,12,0,0,500,219,,1,1,28"), "log").stamp_s == NOON + 0.5
    assert unwrap(tag_block(NOON), "log") == Line("log", "", NOON)


@pytest.mark.parametrize(
    "prefix", ["01/02/2026 12:00:00 ", f"\\c:{NOON}*00\\", "2026-13-01 12:00:00 "]
)
def test_a_doubtful_stamp_is_not_used(prefix):
    assert unwrap(prefix + CLEAN[0].text, "log") == Line("log", CLEAN[0].text)


def test_a_tag_block_names_the_sender():
    assert unwrap(tag_block(NOON, "GP0002") + CLEAN[0].text, "net", 7.0).source == "net/GP0002"


def test_a_sentence_survives_the_stump_of_another():
    assert unwrap("$GPGGA,1200" + CLEAN[1].text, "log").text == CLEAN[1].text


def test_standard_input_is_read_without_waiting_for_more():
    code = "from onboard.feeds.logs import *; import pathlib\n"
    code += "for line in read_logs([pathlib.Path('-')]): print(line.stamp_s, flush=True)"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as reader:
        for row, line in zip(TAGGED.splitlines(), CLEAN, strict=True):
            print(row, end="\r\n", file=reader.stdin, flush=True)
            assert float(reader.stdout.readline()) == line.stamp_s


def frame(sender, payload):
    header = b"\x45" + bytes(8) + b"\x11" + bytes(2) + bytes([10, 0, 0, sender]) + bytes(4)
    return bytes(12) + b"\x08\x00" + header + struct.pack(">4xH2x", 8 + len(payload)) + payload


def classic(frames):
    records = (struct.pack("<IIII", NOON, 500_000, len(f), len(f)) + f for f in frames)
    return struct.pack("<I16xI", 0xA1B2C3D4, 1) + b"".join(records)


def pcapng(frames):
    def block(kind, body):
        body += bytes(-len(body) % 4)
        return struct.pack("<II", kind, len(body) + 12) + body + struct.pack("<I", len(body) + 12)

    time = divmod(NOON * 10**9 + 500_000_000, 2**32)
    packets = (block(6, struct.pack("<5I", 0, *time, len(f), len(f)) + f) for f in frames)
    interface = block(1, struct.pack("<H6xHHB3x4x", 1, 9, 1, 9))
    return block(0x0A0D0D0A, struct.pack("<I12x", 0x1A2B3C4D)) + interface + b"".join(packets)


@pytest.mark.parametrize("capture", [classic, pcapng])
def test_a_capture_is_framed_per_sender(tmp_path, capture):
    one, two, three = (line.text for line in CLEAN[:3])
    frames = [
        frame(1, one[:30].encode()),
        frame(2, f"UdPbC\0{tag_block(NOON, 'AI0001')}{two}\r\n{three}\r\n".encode()),
        frame(3, b"\x00\x01 some other protocol\n"),
        frame(1, one[30:].encode()),
    ]
    expected = [
        Line("log/10.0.0.2/AI0001", two, NOON),
        Line("log/10.0.0.2", three, NOON + 0.5),
        Line("log/10.0.0.1", one, NOON + 0.5),
    ]
    assert read(tmp_path, capture(frames)) == expected
    *found, last = read(tmp_path, capture(frames)[:-9])
    assert found == expected[:2] and "cut short" in last.detail


def test_a_zipped_log_is_read_as_a_folder_is(tmp_path):
    texts = [OWN.rmc(t) for t in range(4)]
    with zipfile.ZipFile(tmp_path / "logs.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("day/2.nmea.gz", gzip.compress("\n".join(texts[2:]).encode()))
        archive.writestr("day/1.nmea", "\n".join(texts[:2]))
        archive.writestr("__MACOSX/day/._1.nmea", "\0\5")
    assert [line.text for line in read_logs([tmp_path / "logs.zip"])] == texts
    (tmp_path / "cut.zip").write_bytes((tmp_path / "logs.zip").read_bytes()[:90])
    with pytest.raises(UserError, match="zip archive cannot be read"):
        list(read_logs([tmp_path / "cut.zip"]))


@pytest.mark.parametrize("tagged", [False, True])
def test_a_log_with_no_line_ends_is_read(tmp_path, tagged):
    texts = [OWN.rmc(t) for t in range(100)]
    stamps = [encode.tag_block(NOON + t) * tagged for t in range(100)]
    (tmp_path / "log").write_text("".join(map(str.__add__, stamps, texts, strict=True)))
    found = list(read_logs([tmp_path / "log"]))
    assert [line.text for line in found] == texts
    assert found[-1].stamp_s == (NOON + 99 if tagged else None)


def test_ais_catchers_stamp_is_a_date_and_not_unix_time():
    raw = f"{OWN.ais(0)} ( MSG: 1, MMSI: 211000001, ppm: 1.5, timestamp: 20260601120010)"
    assert unwrap(raw, "log").stamp_s == NOON + 10


def test_a_checksum_takes_in_every_character_of_a_line_of_any_length():
    text = "".join(line.text for line in CLEAN)[:MAX_LINE]
    assert len(text) == MAX_LINE
    for length in range(MAX_LINE + 1):
        assert checksum(text[:length]) == NMEASentence.checksum(text[:length])
