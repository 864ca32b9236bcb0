"""The main flows, in Debian's Firefox."""

import pytest

from onboard.events import Command
from tests.support.display import TANKER, TUG, replaying, route, write_log
from tests.support.firefox import END, ENTER, FIREFOX, firefox
from tests.support.service import until


@pytest.fixture(scope="module")
def page(need, tmp_path_factory):
    need(FIREFOX, "Firefox")
    with firefox(tmp_path_factory.mktemp("firefox")) as tab:
        yield tab
        assert tab.errors == []


def test_a_navigator_reads_answers_tries_and_takes_over(page, station, patient):
    served = station()
    served.publish(item := served.advance(16))
    page.goto(served.url)
    page.expect("#instruction .figures", f"{round(item.record['advice']['heading_deg']) % 360:03}°")
    page.expect("#pinned .name", TANKER[0])
    page.expect("#alert-bar", TANKER[0])
    drawn = "document.querySelector('#picture').getContext('2d').getImageData(0, 0, 600, 500).data"
    until(lambda: page.evaluate(f"{drawn}.some(Boolean)"))
    page.type("a")
    assert until(lambda: served.commands)[0].name == "acknowledge"
    page.type("3")
    page.expect("#trial .verdict", " ")
    page.click("#trial-course")
    page.type(END)
    page.expect("#trial output", f"{round(item.record['advice']['heading_deg'] + 180) % 360:03}°")
    for key, panel, text in (("4", "#health", "Position"), ("5", "#why", "Plans weighed")):
        page.type(key)
        page.expect(panel, text)
    page.click("#helm")
    assert until(lambda: served.commands[1:]) == [Command("take_over")]
    page.type("pn")
    page.goto(served.url)
    page.expect("#screen", "Night")


def test_an_engineer_seeks_in_a_replay(page, tmp_path):
    (config := tmp_path / "ferry.toml").write_text(route())
    with replaying(write_log(tmp_path / "log.nmea", 120, [TANKER, TUG]), "--config", config) as (
        _,
        url,
    ):
        page.goto(url)
        until(lambda: page.evaluate("'loaded' in document.querySelector('#player').dataset"))
        page.click("#go-to")
        page.type(f"14:31:07{ENTER}")
        page.expect("#clock", "14:31:05")
        page.goto(url)
        page.expect("#clock", "14:31:05")
        page.type("6")
        page.click("#log .crossing")
        page.expect("#clock", "14:30:00")
        page.click("#next")
        page.type(" ")
        page.expect("#clock", "14:31:55")
