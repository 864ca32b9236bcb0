"""The demo's round trip, sailed through the engine as fast as it goes."""

import pytest

from onboard.commands.demo_shows import FOLDER, WARM_UP_S, Recorded, RoundTrip
from onboard.config import load_settings
from onboard.engine import Engine
from onboard.events import Command, Line
from onboard.replay.figures import Figures


def play(show, commands=()):
    engine, figures = Engine(load_settings(FOLDER / "ferry.toml"), explains=False), Figures()
    records, commands = [], dict(commands)

    def lines(time_s):
        return [Line("demo", text, None, time_s + 0.01) for text in show.sentences(time_s)]

    time_s = show.start_s
    engine.recall([line for at_s in range(time_s - WARM_UP_S, time_s) for line in lines(at_s)])
    while not show.ending:
        for event in [*commands.get(time_s - show.start_s, ()), *lines(time_s)]:
            for item in engine.feed(event):
                show.hear(item.record)
                figures.add(item)
                records.append(item.record)
        time_s += 1
    figures.finish()
    return figures, records


def test_she_follows_the_advice_there_and_back_and_meets_a_ship_in_the_first_minute():
    figures, records = play(show := RoundTrip())
    assert show.ending == "The round trip is over."
    assert [crossing.places for crossing in figures.crossings] == [
        "Battery Park City to Paulus Hook",
        "Paulus Hook to Battery Park City",
    ]
    assert records[0]["handover"]["state"] == records[-1]["handover"]["state"] == "berthed"
    assert not any(r["health"]["blind"] or r["health"]["findings"] for r in records)
    assert any(
        r["advice"] and r["advice"]["target_id"] and r["own"]["sog_kn"] > 3 for r in records[:12]
    )
    assert all(encounter.grade > 1 for encounter in figures.closest())
    assert not any(crossing.unsafe for crossing in figures.crossings)


@pytest.mark.parametrize(
    ("commands", "calls"),
    [
        ([], ["Paulus Hook"]),
        ([Command("destination", "Battery Park City")], ["Battery Park City"]),
    ],
)
def test_taken_over_she_still_berths_where_the_navigator_says(commands, calls):
    show = RoundTrip()
    show._end_s = show.start_s + 500
    figures, records = play(show, {70: [Command("take_over"), *commands]})
    assert [crossing.destination for crossing in figures.crossings] == calls
    assert records[-1]["route"]["berth"] == calls[-1]


def test_the_recorded_crossing_starts_with_a_full_picture():
    show = Recorded()
    show._end_s = show.start_s + 20
    _, records = play(show)
    assert show.ending == "The crossing is over."
    assert not any(r["health"]["blind"] or r["health"]["findings"] for r in records)
