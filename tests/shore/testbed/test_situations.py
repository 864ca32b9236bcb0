import numpy as np
import pytest

from onboard.geo import signed_deg
from onboard.shore.testbed import features
from onboard.shore.testbed.features import QUADRANT_BITS, SHIP_TYPES, MeetingKind
from onboard.shore.testbed.situations import resample, windows, with_targets
from tests.support.testbed import FRAME, START_S, TIMES_S, fixes, steady_m

NORTHBOUND = (1, TIMES_S, steady_m((0, 0), 0, 12))


def minutes(samples):
    return (samples.minute - START_S // 60).tolist()


def meet(*targets_m, **reported):
    tracks = [(2 + n, TIMES_S, track_m) for n, track_m in enumerate(targets_m)]
    everyone = windows(resample(fixes(NORTHBOUND, *tracks, **reported)), 6)
    own_rows = np.flatnonzero((everyone.mmsi == 1) & (everyone.minute == START_S // 60))
    [found] = with_targets(everyone, own_rows)
    return found


def test_fixes_are_interpolated_to_whole_minutes_with_the_motion_made_good():
    times_s = np.array([-10, 65, 200])
    samples = resample(fixes((1, times_s, steady_m((0, 0), 90, 10, times_s))))
    assert minutes(samples) == [0, 1, 2, 3]
    expected_m = steady_m((0, 0), 90, 10, np.arange(4) * 60)
    assert FRAME.to_metres(samples.lat, samples.lon) == pytest.approx(expected_m, abs=0.01)
    assert samples.sog_kn == pytest.approx(10, rel=0.005)
    assert samples.heading_deg == pytest.approx(90)


@pytest.mark.parametrize(("gap_s", "kept"), [(360, [*range(9)]), (361, [0, 1, 8])])
def test_a_track_is_cut_at_a_gap_over_six_minutes(gap_s, kept):
    times_s = np.array([0, 60, 60 + gap_s, 480])
    assert minutes(resample(fixes((1, times_s, steady_m((0, 0), 0, 10, times_s))))) == kept


@pytest.mark.parametrize(
    ("cog_deg", "heading_deg", "repaired_deg"),
    [(90, 511, 90), (90, np.nan, 90), (90, 0, 90), (355, 0, 0), (90, 80, 80)],
)
def test_a_missing_or_false_heading_gives_way_to_the_course(cog_deg, heading_deg, repaired_deg):
    samples = resample(fixes(NORTHBOUND, cog_deg=cog_deg, heading_deg=heading_deg))
    assert samples.heading_deg == pytest.approx(repaired_deg)


def test_interpolation_goes_the_short_way_across_north_and_the_date_line():
    columns = fixes((1, np.array([30, 90]), np.zeros((2, 2))), cog_deg=[350, 20])
    samples = resample(columns | {"lon": np.array([179.999, -179.997])})
    assert samples.cog_deg == pytest.approx([5])
    assert samples.lon == pytest.approx([-179.999])


def test_windows_are_six_minutes_long_and_three_apart():
    times_s = np.arange(0, 781, 30)
    everyone = windows(resample(fixes((1, times_s, steady_m((0, 0), 0, 10, times_s)))), 6)
    whole = everyone[~np.isnan(everyone.lat).any(axis=1)]
    assert minutes(whole) == [0, 3, 6]
    assert whole.lat.shape == (3, 7)
    assert (whole.lat[0, 3:] == whole.lat[1, :4]).all()


def test_targets_are_those_within_a_mile():
    found = meet(steady_m((1840, 0), 0, 12), steady_m((-1870, 0), 0, 12))
    assert found.targets.mmsi.tolist() == [2]


def test_head_on_and_overtaking_share_their_quadrants_and_are_told_apart():
    found = meet(steady_m((200, 1700), 180, 6), steady_m((200, 700), 0, 4))
    head_on, overtaking = features.encounter_bits(found)
    bow_to_quarter = 1 << 4 * 0 + 1
    assert head_on == bow_to_quarter | 1 << QUADRANT_BITS + MeetingKind.HEAD_ON
    assert overtaking == bow_to_quarter | 1 << QUADRANT_BITS + MeetingKind.OVERTAKING


@pytest.mark.parametrize(
    ("target_m", "meeting", "changes"),
    [
        (steady_m((-200, -500), 0, 18), MeetingKind.OVERTAKEN, [(2, 3)]),
        (steady_m((500, 1700), 270, 8), MeetingKind.CROSSING, [(0, 3), (3, 2)]),
        (steady_m((200, -400), 0, 12), MeetingKind.IN_COMPANY, [(1, 1)]),
        (steady_m((-300, 1000), 0, 0), MeetingKind.STOPPED, [(3, 2)]),
    ],
)
def test_each_meeting_and_its_quadrant_changes(target_m, meeting, changes):
    found = meet(target_m)
    assert features.meetings(found).tolist() == [meeting]
    expected = sum(1 << 4 * before + after for before, after in changes)
    assert features.quadrant_changes(features.quadrants(found)).tolist() == [expected]


def test_quadrants_go_by_the_heading():
    found = meet(steady_m((200, 400), 0, 12), heading_deg=45)
    assert (features.quadrants(found) == 3).all()


def test_steering_either_side_of_north_is_a_steady_course():
    yaw_deg = np.tile(np.resize([358, 358, 358, 2, 2, 2], len(TIMES_S)), 2)
    own = meet(steady_m((200, 0), 0, 12), cog_deg=yaw_deg).own
    expected = signed_deg(own.cog_deg).std(ddof=1)
    assert features.own_features(own)[0] == pytest.approx([expected, 0], abs=1e-3)
    assert 1 < expected < 3


def test_ship_types_follow_table_5():
    expected = {
        "unknown": (None, 0, 19, 38, 39, 100),
        "small": (30, 36, 37),
        "operation": (31, 35, 50, 59),
        "commercial": (60, 79, 89),
        "other": (20, 29, 40, 49, 90, 99),
    }
    for name, codes in expected.items():
        assert {SHIP_TYPES[features.ship_type(code)] for code in codes} == {name}
