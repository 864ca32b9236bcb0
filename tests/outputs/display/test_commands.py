"""The navigator's commands, from real keys and presses."""

from playwright.sync_api import expect

from onboard.events import Command
from tests.support.display import TANKER, choose
from tests.support.service import until


def test_a_screen_elsewhere_is_asked_for_the_token(station, screen, patient, tmp_path):
    (tmp_path / "token").write_text(token := "correct-horse-battery")
    served = station(display_lines='token_file = "token"\nhost_names = ["wing.localhost"]')
    served.publish(served.advance(3))
    page = screen(served.url.replace("127.0.0.1", "wing.localhost"))
    page.click("#helm")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#notice")).to_contain_text("Refused")
    page.click("#helm")
    for offer, prompt in (("wrong", ""), (token, "That token was wrong")):
        expect(page.locator("#token[open] input")).to_have_attribute("placeholder", prompt)
        assert served.commands == []
        page.keyboard.type(offer)
        page.keyboard.press("Enter")
    until(lambda: served.commands)
    choose(page, "#destination", "South")
    until(lambda: len(served.commands) == 2)
    assert served.commands == [Command("take_over"), Command("destination", "South")]
    # The engine's answer has not been published, so the page must not pretend.
    expect(page.locator("#destination")).to_have_value("North")


def test_a_stray_key_or_a_double_tap_gives_no_command(station, screen, patient):
    served = station()
    served.publish(served.advance(3))
    page = screen(served.url)
    expect(page.locator("#destination")).to_have_value("North")
    page.press("#destination", "s")  # meant as Silence, not as South
    page.press("#caution", "End")
    page.dblclick("#helm")
    choose(page, "#caution", "Widest")
    until(lambda: Command("economy_weight", 0.1) in served.commands)
    until(lambda: Command("take_over") in served.commands)
    names = [command.name for command in served.commands if command.name != "silence"]
    assert sorted(names) == ["economy_weight", "take_over"]


def test_a_press_just_after_another_screen_took_over_does_not_hand_back(station, screen, patient):
    served = station()
    served.publish(served.advance(3))
    page = screen(served.url, timed=True)
    expect(page.locator("#helm")).to_be_enabled()
    served.engine.feed(Command("take_over"))
    served.publish(served.engine.latest)
    expect(page.locator("#helm")).to_have_text("Hand back")
    page.clock.run_for(300)
    page.click("#helm", force=True)
    choose(page, "#visibility", "Restricted")
    assert until(lambda: served.commands) == [Command("visibility", "restricted")]
    page.clock.run_for(2000)
    page.click("#helm")
    assert until(lambda: served.commands[1:]) == [Command("hand_back")]


def test_the_berth_that_own_ship_lies_at_cannot_be_chosen(station, screen, patient):
    served = station()
    item = served.advance(3)
    served.publish(item, route=item.record["route"] | {"berth": "South"})
    page = screen(served.url)
    expect(page.locator("#destination option:disabled")).to_have_text("South (here)")


def test_visibility_and_an_agreed_passing_show_once_the_daemon_has_them(station, screen, patient):
    served = station(ships=[TANKER])
    served.publish(served.advance(3))
    page = screen(served.url)
    page.click("button.target")
    page.get_by_role("button", name="We pass astern").click()
    choose(page, "#visibility", "Restricted")
    until(lambda: len(served.commands) == 2)
    expect(page.locator("#visibility")).to_have_value("good")
    served.publish(served.advance())
    expect(page.locator("#flags")).to_contain_text("Restricted visibility")
    expect(page.locator("button.target")).to_contain_text("Agreed: we pass astern")
    expect(page.locator(".agree [aria-pressed=true]")).to_have_text("We pass astern")
