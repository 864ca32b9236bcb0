"""A bounded fuzz run: whatever arrives, the run goes on and every scene is sound."""

import os
import random

import numpy as np
import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onboard.config import Settings
from onboard.feeds.logs import read_logs, unwrap
from onboard.nmea import encode
from onboard.picture.lookout import Lookout
from tests.support.sensors import (
    CROSSER,
    MMSI,
    OWN,
    decode,
    error_m,
    lines,
    replay,
    say,
    usual,
    watch,
)

RUNS = int(os.environ.get("FUZZ_RUNS", "12"))
PLACE = encode.place(*OWN.place(0))
BODIES = [
    f"GPGGA,120000,{PLACE},1,9,1,0,M,0,M,,",
    f"GPGLL,{PLACE},120000,A,A",
    f"GNGNS,120000,{PLACE},AA,9,1,2,3,,",
    f"RATLL,1,{PLACE},BOAT,120000,T,",
    *("GPZDA,120000,01,06,2026,,", "GPVTG,1,T,,M,5,N,9,K,A", "HEHDT,1,T", "HCHDG,1,1,E,1,W"),
    *("TIROT,1,A", "RATTM,1,0.8,40,T,9,270,T,,,N,,T,,,A", "PGHP,1,2026,6,1,12,0,0,0,1,,1,1,00"),
    *(text[1:-3] for text in encode.ais_static(MMSI, "ANNA", 50, 8, to_bow_m=5)),
]
FIELDS = [
    "",
    "0",
    "-1",
    "1",
    "2",
    "nan",
    "inf",
    "1e308",
    "9" * 30,
    "9000.0",
    "18000.0",
    "360",
    "R",
    "L",
    "é",
]


def mangled(rng, t):
    """With a good checksum, so that it reaches the parsing."""
    if rng.random() < 0.3:
        kind, bits = rng.choice(
            [(1, 168), (5, 424), (8, 168), (18, 168), (19, 312), (24, 168), (27, 96)]
        )
        mmsi = rng.choice([MMSI, OWN.mmsi, 7])
        fields = [(kind, 6), (mmsi, 32), (rng.getrandbits(bits - 38), bits - 38)]
        return encode.ais_sentences(fields, own=rng.random() < 0.3)
    live = OWN.rmc(t), OWN.rmc(t), OWN.ais(t, own=True), CROSSER.ais(t)
    fields = rng.choice(BODIES + [text[1:-3] for text in live] * 3).split(",")
    for _ in range(rng.randrange(3)):
        fields[rng.randrange(1, len(fields))] = rng.choice(FIELDS)
    return [say(",".join(fields[: rng.choice([3, 6, 99, 99, 99, 99])]))]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(RUNS))
def test_mangled_sentences(seed):
    rng, timing = random.Random(seed), ["stamp", "gps", "live"][seed % 3]
    ship = {"mmsi": OWN.mmsi} if seed % 2 else {}
    lookout, slices = Lookout(Settings(ship=ship, tracking={"max_targets": 4})), 0
    for event in lines(
        lambda t: [text for _ in range(12) for text in mangled(rng, t)], 200, timing
    ):
        if hasattr(event, "text"):
            event = unwrap(event.text, "log", event.clock_s)._replace(stamp_s=event.stamp_s)
        for scene in lookout.feed(event):
            slices, traffic, own = slices + 1, scene.traffic, scene.own
            assert scene.time_s % 5 == 0 and len(set(traffic.ids)) == len(traffic) <= 4
            assert np.isfinite([traffic.lat, traffic.lon, traffic.age_s, traffic.domain_m]).all()
            assert (np.abs(traffic.velocity_mps) < 200).all()
            assert own or scene.distrust
            assert not own or np.isfinite([own.lat, own.lon, own.speed_mps, own.course_deg]).all()
            assert not own or np.isfinite(traffic.position_m).all()
            orjson.dumps(scene.health)
    assert slices >= 30


@given(st.text(), st.text())
def test_any_text_round_a_sentence_is_survived(before, after):
    line = unwrap(before + OWN.rmc(0) + after, "log")
    assert line is None or line.text == OWN.rmc(0) or decode(line.text).cause


@given(st.lists(st.binary(min_size=1), max_size=20))
def test_binary_noise_changes_nothing(noise):
    junk = [line for data in noise if (line := unwrap(data.decode("latin-1"), "log"))]
    scenes = watch(lambda t: junk + usual(t), 10)
    assert list(scenes) == [0, 5, 10] and error_m(scenes[10], CROSSER, 10, 0) < 1


@given(
    st.sampled_from([b"\x1f\x8b\x08", b"\xd4\xc3\xb2\xa1", b"\n\r\r\n\x0c\0\0\0M<+\x1a", b""]),
    st.binary(max_size=200),
)
def test_a_damaged_file_is_explained(tmp_path_factory, start, rest):
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(start + rest)
    assert replay(read_logs([path]))[1].lacks()
