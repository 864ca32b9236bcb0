import pytest

from onboard.config import Settings
from onboard.events import Line, Tick
from onboard.nmea import encode
from onboard.nmea.clock import timed_reports
from onboard.picture.lookout import Lookout
from tests.support.sensors import CROSSER, NOON, OWN, error_m, lines, replay, say, usual, watch

TIMINGS = ["stamp", "gps", "live"]
ROLLOVER_S = 1024 * 7 * 86400


def times(scenes, epoch=NOON):
    return [scene.time_s - epoch for scene in scenes]


def steady(scenes):
    """No fresh start, and the crossing ship is never older than her reports make her."""
    ages = [scene.traffic.age_s[0] for scene in scenes]
    return max(ages) <= 10 and not any(scene.afresh for scene in scenes[1:])


@pytest.mark.parametrize("timing", TIMINGS)
def test_a_slice_holds_its_own_second_and_is_out_by_the_next(timing):
    lookout, out = Lookout(Settings()), []
    for t in range(3, 32):
        first, *rest = lines(usual, [t], timing)
        out += lookout.feed(first)
        assert set(range(5, t, 5)) <= set(times(out))
        out += [scene for event in rest for scene in lookout.feed(event)]
    assert times(out) == [5, 10, 15, 20, 25, 30]
    assert [scene.traffic.age_s.tolist() for scene in out[:3]] == [[], [0], [5]]


def test_the_last_slice_comes_out_at_the_end_and_none_is_skipped():
    scenes = watch(usual, [0, 1, 2, 100])
    assert list(scenes) == list(range(0, 101, 5))
    assert (scenes[50].own, scenes[50].distrust) == (None, "GPS lost")
    assert scenes[100].own


def test_slices_start_without_a_fix():
    scenes = watch(lambda t: [OWN.rmc(t, valid=t > 7)], 10, "gps")
    assert [scene.distrust for scene in scenes.values()] == ["no GPS fix", "no GPS fix", None]


def test_live_slices_go_on_with_every_cable_out():
    scenes = watch(lambda t: usual(t) if t <= 10 else [], 60, "live")
    assert list(scenes) == list(range(0, 61, 5))
    assert scenes[20].distrust == "GPS lost" and scenes[60].ais_silent
    assert scenes[60].traffic.age_s[0] == pytest.approx(50)


def test_live_time_is_the_computers_until_gps_gives_a_better():
    def script(t):
        return usual(t)[t < 12 :]

    scenes, _ = replay(lines(script, 40, "live", epoch=NOON - 3600))
    assert times(scenes) == [-3595, -3590, 15, 20, 25, 30, 35, 40]
    assert [scene.stepped_s for scene in scenes if scene.stepped_s] == [3600]
    assert steady(scenes) and error_m(scenes[2], CROSSER, 15, 0) < 3
    assert [fix.time_s - NOON for fix in scenes[-1].traffic.trails[0]] == [0, 10, 20, 30, 40]


def test_a_live_backlog_does_not_set_the_time_back():
    def script(t):
        return [] if 10 < t < 30 else [OWN.rmc(late) for late in range(11 if t == 30 else t, t + 1)]

    assert list(watch(script, 60, "live")) == list(range(0, 61, 5))


@pytest.mark.parametrize("timing", TIMINGS)
@pytest.mark.parametrize("dated", [True, False], ids=["RMC", "GGA"])
def test_midnight(timing, dated):
    epoch = NOON + 43200 - 20

    def script(t):
        rmc, *rest = usual(t, epoch)
        gga = say(f"GPGGA,{rmc.split(',')[1]},{encode.place(*OWN.place(t))},1,9,1,0,M,0,M,,")
        return [rmc if dated or t == 0 else gga, *rest]

    scenes, _ = replay(lines(script, 40, timing, epoch))
    assert times(scenes, epoch) == list(range(0, 41, 5))
    assert steady(scenes) and error_m(scenes[-1], OWN, 40) < 1


@pytest.mark.parametrize("timing", TIMINGS)
def test_gps_week_rollover(timing):
    scenes = watch(lambda t: usual(t, NOON - ROLLOVER_S * (t > 12)), 40, timing)
    assert list(scenes) == list(range(0, 41, 5)) and steady(list(scenes.values()))


@pytest.mark.parametrize("step_s", [3600, -3600])
def test_a_loggers_clock_steps_and_targets_keep_their_ages(step_s):
    events = [
        line._replace(stamp_s=line.stamp_s + step_s * (line.stamp_s > NOON + 12))
        for line in lines(usual, 40)
    ]
    scenes, _ = replay(events)
    assert times(scenes) == [0, 5, 10, *range(step_s + 15, step_s + 41, 5)]
    assert steady(scenes) and error_m(scenes[3], CROSSER, 15, 0) < 1


@pytest.mark.parametrize("timing", TIMINGS)
@pytest.mark.parametrize("jump_s", [4 * 3600, -4 * 3600])
def test_a_gap_or_a_join_starts_afresh(timing, jump_s):
    later = lines(lambda t: [OWN.rmc(t, NOON + jump_s)], 20, timing, NOON + jump_s)
    scenes, _ = replay([*lines(usual, 20, timing), *later])
    assert times(scenes) == [*range(0, 21, 5), *range(jump_s, jump_s + 21, 5)]
    assert [scene.afresh for scene in scenes] == [True, False, False, False, False] * 2
    assert len(scenes[5].traffic) == 0 and scenes[5].own


@pytest.mark.parametrize("wild_s", [86400, -86400])
def test_one_wild_time_is_not_followed(wild_s):
    stamped = watch(lambda t: usual(t) + [Line("log", OWN.rmc(t), NOON + wild_s)] * (t == 7), 20)
    assert list(stamped) == [0, 5, 10, 15, 20]
    assert stamped[20].health["rejects"] == {"stray time": 1}
    for timing in ("gps", "live"):
        assert list(watch(lambda t: usual(t, NOON + wild_s * (t == 7)), 20, timing)) == list(
            stamped
        )


@pytest.mark.parametrize("timing", ["gps", "live"])
@pytest.mark.parametrize("error_s", [18, -18, -1e8])
def test_a_second_receiver_with_a_wrong_clock_does_not_keep_the_time(timing, error_s):
    scenes = watch(lambda t: [*usual(t), OWN.rmc(t, NOON + error_s, talker="GN")], 40, timing)
    assert list(scenes) == list(range(0, 41, 5)) and error_m(scenes[40], OWN, 40) < 1


def test_a_log_with_no_date_replays_and_says_so():
    def script(t):
        return [
            say(f"GPGGA,1200{t:02},{encode.place(*OWN.place(t))},1,9,1,0,M,0,M,,"),
            CROSSER.ais(t),
        ]

    scenes, lookout = replay(lines(script, 30, "gps"))
    assert scenes[-1].time_s == 43230 and error_m(scenes[-1], OWN, 30) < 1
    assert [lack[:7] for lack in lookout.lacks()] == ["No date"]


def test_the_daemon_is_told_when_the_next_slice_is_due():
    _, lookout = replay(lines(usual, 2, "live"))
    assert lookout.due_clock_s == NOON + 5.25
    assert times(lookout.feed(Tick(NOON + 5.251))) == [5]


def test_history_gets_each_report_with_its_time():
    found = [time_s - NOON for time_s, _ in timed_reports(lines(usual, 2, "gps"))]
    assert found == [0, 0, 1, 2]
