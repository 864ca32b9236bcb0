import pytest
from pytest import approx

from onboard.geo import KNOT_MPS
from onboard.nmea.reports import (
    Alarm,
    Echo,
    Gnss,
    Heading,
    Reject,
    Sweep,
    Turn,
    Velocity,
    WaterSpeed,
)
from tests.support.sensors import NOON, decode, say

PLACE, MIDNIGHT = "3330.0,S,07045.0,W", NOON - 43200


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            f"GPRMC,120001.5,A,{PLACE},10,0.0,010626,3.0,W,D",
            Gnss("GP", True, 43201.5, MIDNIGHT, -33.5, -70.75, 10 * KNOT_MPS, 0, -3),
        ),
        (f"XXRMC,120000,A,{PLACE},102.3,360,,,", Gnss("XX", True, 43200, None, -33.5, -70.75)),
        (f"GNGGA,120000,{PLACE},4,9,1,2,M,3,M,,", Gnss("GN", True, 43200, None, -33.5, -70.75)),
        (f"GNGNS,120000,{PLACE},NA,9,1,2,3,,", Gnss("GN", True, 43200, None, -33.5, -70.75)),
        (f"LCGLL,{PLACE}", Gnss("LC", True, None, None, -33.5, -70.75)),
        ("GPGLL,0000.0,N,00100.0,E,120000,A", Gnss("GP", True, 43200, None, 0, 1)),
        ("GPGLL,0000.0,N,00000.0,E,120000,A", Gnss("GP", False, 43200)),
        ("GPZDA,120000,01,06,2026,-02,00", Gnss("GP", None, 43200, MIDNIGHT)),
        ("GPVTG,90,T,,M,,N,36,K,A", Velocity("GP", 10, 90)),
        ("GPVTG,90,T,,M,5,N,,K,E", None),
        ("HEHDT,360.0,T", Heading("HE", 0)),
        ("HEHDT,,T", None),
        ("HETHS,12.5,A", Heading("HE", 12.5)),
        ("HETHS,12.5,V", None),
        ("HCHDG,358,1,W,5,E", Heading("HC", 2, True, True)),
        ("HCHDG,80,,,,", Heading("HC", 80, True, False)),
        ("TIROT,-30,A", Turn(-0.5)),
        ("TIROT,-30,V", None),
        (
            "RATTM,7,2,45,R,36,90,T,0,0,K,BOAT,T,,120000,A",
            Echo("RA", 7, "BOAT", False, None, None, 2000, 45, True, 10, 90),
        ),
        ("RATTM,7,1,45,T,9,90,R,0,0,N,,T,", Echo("RA", 7, None, False, None, None, 1852, 45)),
        ("RATTM,7,1,45,T,0,0,T,0,0,N,,T,R", Sweep("RA")),
        ("RAOSD,35.1,A,36.0,P,10.2,P,,,N", Sweep("RA")),
        ("RATLL,1,,,,,A\x07B\x1b,,T,", Echo("RA", 1, "AB", False)),
        ("GPRMC,120000,A,5400.0,N,01000.0,E,1,2,,,,A,U", Gnss("GP", False, 43200)),
        ("GNGNS,120000,5400.0,N,01000.0,E,AA,9,1,2,3,,,U", Gnss("GN", False, 43200)),
        ("GNGNS,120000,5400.0,N,01000.0,E,AA,9,1,2,3,,,V", Gnss("GN", True, 43200, None, 54, 10)),
        ("VWVHW,,T,,M,,N,18.0,K", WaterSpeed(5)),
        ("VDVBW,-3.6,0.1,A,,,V", WaterSpeed(-1.852)),
        ("VDVBW,3.6,0.1,V,,,V", None),
        ("AIALR,120000,002,A,V,AIS: VSWR", Alarm(2, True, "VSWR")),
        ("AIALR,,,V,V,", Alarm(None, False, "")),
        ("SDALR,120000,002,A,V,Shallow", None),
        (f"RATLL,7,{PLACE},,120000,L,", Echo("RA", 7, None, True, -33.5, -70.75)),
        ("PGRMC,A,218.8,100", None),
        ("SDDPT,3.2,0.4", None),
    ],
)
def test_a_sentence_gives_its_values(body, expected):
    report = decode(say(body))
    assert type(report) is type(expected)
    assert report == expected or tuple(report) == approx(tuple(expected))


@pytest.mark.parametrize(
    "body",
    [
        f"GPRMC,120000,V,{PLACE},1,1,010626,,",
        f"GPRMC,120000,A,{PLACE},1,1,010626,,,E",
        "GPRMC,120000,A,,,,,,,010626,,,A",
        "GPRMC,120000,A,9100.0,N,18100.0,E,,,010626,,,A",
        "GPRMC,,V,,,,,,,,,,N",
        f"GPGGA,120000,{PLACE},0,0,,,,,,,",
        f"GPGGA,120000,{PLACE},6,0,,,,,,,",
        f"GPGLL,{PLACE},120000,V",
        f"GNGNS,120000,{PLACE},NE,0,,,,,",
    ],
)
def test_no_fix_has_no_position(body):
    report = decode(say(body))
    assert (report.valid, report.lat, report.lon) == (False, None, None)


@pytest.mark.parametrize(
    "body",
    [
        "GPGLL,33x0.0,S,07045.0,W",
        "GPGLL,nan,S,07045.0,W",
        "GPGLL,3375.0,S,07045.0,W",
        "GPGLL,3330.0,,07045.0,W",
        "GPZDA,250000,01,06,2026,,",
        "GPZDA,120000,31,06,2026,,",
        "HEHDT,north,T",
    ],
)
def test_a_field_that_makes_no_sense_is_refused(body):
    assert decode(say(body)) == Reject("bad field")
