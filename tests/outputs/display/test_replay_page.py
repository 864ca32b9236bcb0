"""`ferrypilot replay --display`, as a real process in real Chromium."""

import json
import re
import signal
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.display import START_S, TANKER, TUG, choose, go_to, replaying, route, write_log
from tests.support.service import FERRYPILOT, free_port


@pytest.fixture(scope="module")
def arguments(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replay")
    (folder / "ferry.toml").write_text(route())
    return write_log(folder / "log.nmea", 180, [TANKER, TUG]), "--config", folder / "ferry.toml"


def timeline(page):
    return page.request.get(f"{page.url}api/timeline?start=0&episodes=0").json()


def test_an_engineer_finds_a_moment_and_asks_why(arguments, screen):
    printed = subprocess.check_output([*FERRYPILOT, "replay", "--jsonl", *arguments])
    records = [json.loads(line) for line in printed.splitlines()]
    with replaying(*arguments) as (process, url):
        page = screen(url)
        clock = page.locator("#clock")
        expect(page.locator("#player[data-loaded]")).to_contain_text("REPLAY")
        expect(page.locator("#helm")).to_be_hidden()
        assert page.request.post(f"{url}api/command", data={"name": "take_over"}).status == 404
        assert page.request.get(f"{url}api/slice?index={len(records)}").status == 400
        shown = [page.request.get(f"{url}api/slice?index={n}").json() for n in range(len(records))]
        assert [each["record"] for each in shown] == records

        go_to(page, "14:31:07")
        expect(clock).to_contain_text("14:31:05")
        page.click("nav [data-tab=why]")
        [moment] = [each for each in shown if "14:31:05" in each["record"]["time"]]
        why = page.locator("#why")
        assert len(moment["why"]["candidates"]) > 1
        for plan in moment["why"]["candidates"]:
            expect(why).to_contain_text(
                re.compile(re.escape(plan["label"] + plan["verdict"]), re.I)
            )
        for action, value in moment["why"]["q_values"].items():
            expect(why).to_contain_text(f"{action}{value:.3f}"[:-1])
        expect(why.locator("p").first).to_have_text(moment["why"]["summary"])
        expect(why.locator("dd")).to_have_text([term["words"] for term in moment["why"]["terms"]])
        page.keyboard.press("3")
        page.press("#trial-course", "End")
        expect(page.locator("#trial .verdict")).to_contain_text("Not checked")  # just started
        page.click("nav [data-tab=why]")

        page.keyboard.press("ArrowLeft")
        expect(clock).to_contain_text("14:31:00")
        go_to(page, "9:15")
        expect(page.locator("#notice")).to_have_text("The log has no slice at 9:15 UTC.")

        marks = [each[1] for each in timeline(page)["slices"]]
        alarmed = [any(a["priority"] == "alarm" for a in record["alerts"]) for record in records]
        assert "alarm" in marks[alarmed.index(True)]
        orders = {record["advice"]["order_number"] for record in records if record["advice"]}
        assert sum("order" in each for each in marks) == len(orders)
        page.press("#seek", "Home")
        page.click("#next")
        first = next(index for index, each in enumerate(marks) if index and each)
        expect(clock).to_contain_text(records[first]["time"][11:19])

        choose(page, "#pace", "100×")
        page.get_by_role("button", name="Play").click()
        expect(clock).to_contain_text(records[-1]["time"][11:19])
        expect(page.get_by_role("button", name="Play")).to_be_visible()

        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0


def test_a_log_of_two_days_is_listed_sought_and_resumed(arguments, screen, tmp_path):
    launch = ("LAUNCH", 20, (-330, 250), 90, 10)  # an alarm, which ends when she is past
    logs = [
        write_log(tmp_path / f"{day}.nmea", 150, [launch], START_S + day * 86_400) for day in (0, 1)
    ]
    with replaying(*logs, *arguments[1:]) as (_, url):
        page = screen(url)
        clock, play = page.locator("#clock"), page.locator("#play")
        page.wait_for_selector("#player[data-loaded]")
        slices = timeline(page)["slices"]
        alarms_s = [time_s - START_S for time_s, marks, _ in slices if "alarm" in marks]
        assert {time_s // 86_400 for time_s in alarms_s} == {0, 1}
        assert all(time_s % 86_400 < 65 for time_s in alarms_s)
        assert slices[-1][2] is None
        expect(page.locator("#legend")).to_contain_text("Alarm")

        page.keyboard.press("6")
        expect(page.locator("#log h2")).to_have_text(["2026-06-01", "2026-06-02"])
        expect(page.locator("#log .crossing")).to_have_count(2)
        page.locator("#log .encounter", has_text="LAUNCH").last.click()
        expect(clock).to_contain_text("2026-06-02 14:31:05")
        go_to(page, "14:30:30")  # on the day that is shown
        expect(clock).to_contain_text("2026-06-02 14:30:30")
        page.reload()
        expect(clock).to_contain_text("2026-06-02 14:30:30")
        expect(play).to_have_attribute("aria-label", "Play")
        expect(page.locator("#log")).to_be_visible()
        go_to(page, "2026-06-01")
        expect(clock).to_contain_text("2026-06-01 14:30:0")

        choose(page, "#pace", "1×")
        page.click("#next")
        for label in ("Pause", "Play"):
            page.keyboard.press("Space")
            expect(play).to_have_attribute("aria-label", label)
        page.press("#seek", "End")
        expect(clock).to_contain_text("2026-06-02 14:32")
        play.click()
        expect(clock).to_contain_text("2026-06-01")
        expect(play).to_have_attribute("aria-label", "Pause")


def test_a_replay_listens_where_the_users_settings_say(arguments, tmp_path):
    (config := tmp_path / "ferry.toml").write_text(f'display.listen = "127.0.0.1:{free_port()}"')
    with replaying(arguments[0], "--config", config) as (_, url):
        assert url.split("/")[2] in config.read_text()


def test_a_log_with_nothing_to_show_says_what_it_lacks(tmp_path):
    (log := tmp_path / "notes.txt").write_text("not a log\n")
    command = [*FERRYPILOT, "replay", "--display", log]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (1, "")
    assert "no NMEA 0183 sentences" in done.stderr and len(done.stderr.splitlines()) == 1
