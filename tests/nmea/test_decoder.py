import pyais
import pynmea2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from onboard.events import Line
from onboard.geo import KNOT_MPS, signed_deg
from onboard.nmea import encode
from onboard.nmea.ais import is_vessel
from onboard.nmea.decoder import Decoder
from onboard.nmea.reports import OtherAis, Reject, Static
from tests.support.sensors import CROSSER, MMSI, NOON, OWN, decode, say

A1, A2 = encode.ais_static(211_000_001, "ANNA", 100, 10)
B1, B2 = encode.ais_static(211_000_011, "BERTA", 50, 8)  # the same sequence number
LOST = Reject("lost fragment")
lats, lons = st.floats(-90, 90), st.floats(-180, -0.01) | st.floats(0.01, 180)
speeds, courses = st.floats(0, 50), st.floats(0, 360)


def from_pyais(**fields):
    (text,) = pyais.encode_dict({"mmsi": MMSI} | fields, sentence_type="VDM")
    return decode(text)


def assemble(*items):
    decoder = Decoder()
    found = [decoder.decode(Line("a", item) if isinstance(item, str) else item) for item in items]
    return [report.name if isinstance(report, Static) else report for report in found if report]


@given(lats, lons, speeds, courses, st.booleans())
def test_a_position_survives_encoding_and_agrees_with_pyais(lat, lon, speed, course, class_b):
    text = encode.ais_position(MMSI, lat, lon, speed, course, 7, time_s=NOON + 9, class_b=class_b)
    report, theirs = decode(text), pyais.decode(text, error_if_checksum_invalid=True)
    assert (report.lat, report.lon) == approx((lat, lon), abs=2e-6) == (theirs.lat, theirs.lon)
    assert report.status == (15 if class_b else 0) and not report.blue_sign
    assert report.speed_mps == approx(speed, abs=0.03)
    assert abs(signed_deg(report.course_deg - course)) < 0.051
    assert (report.mmsi, report.heading_deg, report.second) == (MMSI, 7, 9)


@given(lats, lons, speeds, courses)
def test_a_fix_survives_encoding_and_agrees_with_pynmea2(lat, lon, speed, course):
    text = encode.rmc(NOON + 0.5, lat, lon, speed, course)
    report, theirs = decode(text), pynmea2.parse(text, check=True)
    assert (report.lat, report.lon) == approx((lat, lon), abs=1e-7)
    assert (report.lat, report.lon) == approx((theirs.latitude, theirs.longitude))
    assert report.midnight_s + report.time_of_day_s == theirs.datetime.timestamp() == NOON + 0.5
    assert report.speed_mps == approx(speed, abs=0.01)


@pytest.mark.parametrize("class_b", [False, True])
def test_a_name_stays_text(class_b):
    texts = encode.ais_static(MMSI, '=<B>"A&B"', 30, 8, class_b=class_b)
    assert assemble(*texts)[0] == '=<B>"A&B"'


def test_not_available_is_unknown_and_zero_is_real():
    unknown = from_pyais(type=1, lat=91, lon=181, speed=102.3, course=360, heading=511, turn=-128)
    assert unknown[3:8] == (None,) * 5
    assert from_pyais(type=18, lat=1, lon=1, course=409.5, heading=400)[6:8] == (None, None)
    assert from_pyais(type=1, lat=0, lon=1, speed=0, course=0, heading=0)[3:8] == (0, 1, 0, 0, 0)
    assert from_pyais(type=1, lat=0, lon=0)[3:5] == (None, None)
    assert from_pyais(type=27, lat=91, lon=181, speed=63, course=511)[3:8] == (None,) * 5


def test_long_range_extended_class_b_and_inland_messages():
    assert from_pyais(type=27, lat=54, lon=-10, speed=12, course=80)[3:7] == approx(
        (54, -10, 12 * KNOT_MPS, 80)
    )
    extended = from_pyais(type=19, lat=54, lon=10, shipname="TERN", to_bow=8, to_stern=4)
    assert (extended.lat, extended.static.name, extended.static.antenna_m[:2]) == (
        54,
        "TERN",
        (8, 4),
    )
    assert from_pyais(type=8, dac=200, fid=10, length=185.5, beam=22.8).convoy_m == (185.5, 22.8)


@pytest.mark.parametrize("kind", [4, 9, 21])
def test_stations_aircraft_and_marks_are_not_vessels(kind):
    assert from_pyais(type=kind, lat=54, lon=10) == OtherAis(False)


@pytest.mark.parametrize("mmsi", [2_190_048, 111_219_501, 992_191_234])
def test_their_numbers_are_on_a_vessel_only_if_she_moves_as_one(mmsi):
    reports = [from_pyais(type=1, mmsi=mmsi, lat=54, lon=10, speed=knots) for knots in (0, 9, 90)]
    assert [is_vessel(report) for report in reports] == [False, True, False]


@pytest.mark.parametrize("mmsi", [0, 1_193_046, 111_111_111, 999_999_999])
def test_a_ship_with_a_wrong_number_is_still_a_vessel(mmsi):
    assert is_vessel(from_pyais(type=1, mmsi=mmsi, lat=54, lon=10))


@pytest.mark.parametrize(
    ("kind", "bits"), [(1, 162), (3, 96), (5, 418), (18, 160), (19, 168), (24, 150), (27, 90)]
)
def test_a_short_payload_is_refused(kind, bits):
    texts = encode.ais_sentences([(kind, 6), (MMSI, 32), (0, bits - 38)])
    assert assemble(*texts) == [Reject("short payload")]


def test_checksums():
    for text in (OWN.rmc(0), CROSSER.ais(0)):
        assert decode(text[:-2] + text[-2:].lower()) == decode(text)
        assert decode(text[:20] + "7" + text[20:]) == Reject("wrong checksum")
        assert decode(text[:-3]) == Reject("no checksum")
        lenient = Decoder(except_from={"gps"})
        assert lenient.decode(Line("gps/2", text[:-3])) == decode(text)
        assert lenient.decode(Line("ais", text[:-3])) == Reject("no checksum")


def test_lost_and_repeated_fragments():
    assert assemble(A2) == [LOST]
    assert assemble(A1, B1, B2) == [LOST, "BERTA"]
    assert assemble(A1, A1, A2, A2) == [Reject("repeated fragment"), "ANNA", LOST]


def test_fragments_time_out():
    assert assemble(Line("a", A1, NOON), Line("a", B2, NOON + 10)) == [LOST]


def test_fragments_are_assembled_per_source_and_sequence():
    assert assemble(A1, Line("b", B1), A2, Line("b", B2)) == ["ANNA", "BERTA"]
    assert assemble(A1, Line("b", B2)) == [LOST]
    c1, c2 = encode.ais_static(211_000_012, "CLARA")
    assert assemble(A1, c1, CROSSER.ais(0), A2, c2)[1:] == ["ANNA", "CLARA"]
    assert assemble(Line("a/station", A1), A2) == ["ANNA"]


def test_an_empty_last_fragment_an_empty_channel_and_an_extra_field():
    text = CROSSER.ais(0)
    payload = text.split(",")[5]
    parts = say(f"AIVDM,2,1,3,,{payload},0"), say("AIVDM,2,2,3,,,0")
    assert assemble(*parts) == [decode(text)] == [decode(say(f"BSVDM,1,1,4,,{payload},0,0"))]
    assert decode(say("AIVDM,1,1,,B,,0")) == Reject("short payload")


@pytest.mark.parametrize("bits", [154, 158, 160])
def test_a_name_whose_last_bits_are_left_out_is_read(bits):
    letters = [(ord(letter) % 64, 6) for letter in "SHORT NAME"]
    (text,) = encode.ais_sentences([(24, 6), (MMSI, 32), (0, 2), *letters, (0, bits - 100)])
    assert decode(text).name == "SHORT NAME"
