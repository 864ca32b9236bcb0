"""What each screen sets for itself: the palette, the dimmer and speech."""

import io

import numpy as np
from matplotlib.image import imread
from playwright.sync_api import expect

from tests.support.display import COLOUR

# Headless Chromium has no voices. This gives it a remote one, and a local one when asked.
NOTE_SPEECH = """
    window.said = [];
    window.voices = [{ name: "remote", lang: "en-US", localService: false }];
    window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
    speechSynthesis.getVoices = () => voices;
    speechSynthesis.speak = ({ text, voice }) => said.push([voice.name, text]);
"""
INSTALL_VOICE = """() => {
    voices.push({ name: "local", lang: "en-GB", localService: true });
    speechSynthesis.dispatchEvent(new Event("voiceschanged"));
}"""
NOTE_PALETTES = """() => {
    const root = document.documentElement;
    window.palettes = [];
    new MutationObserver(() => palettes.push(root.dataset.palette))
        .observe(root, { attributeFilter: ["data-palette"] });
}"""


def brightness(png):
    return imread(io.BytesIO(png))[..., :3].mean()


def test_text_stands_out_in_every_palette_and_night_is_dark(station, screen):
    def luminance(name):
        parts = np.frombuffer(bytes.fromhex(page.evaluate(COLOUR, name)[1:]), np.uint8) / 255
        linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722]

    page = screen(station().url)
    page.click("#screen")
    for palette in ("Day", "Dusk", "Night"):
        page.get_by_role("button", name=palette).last.click()
        expect(page.locator("#screen")).to_have_text(palette)
        for ink in ("ink", "muted", "advice", "trial", "alarm", "warning-ink", "target"):
            for ground in ("surface", "water"):
                low, high = sorted(map(luminance, (ink, ground)))
                assert (high + 0.05) / (low + 0.05) >= 4.5, (palette, ink, ground)
        assert palette != "Night" or max(map(luminance, ("surface", "land", "shallow"))) < 0.01


def test_the_first_frame_at_night_is_dark(station, screen):
    page = screen(station().url)
    page.keyboard.type("pn")
    assert brightness(page.screenshot()) < 0.1
    # Without its modules the page stays as it is first painted.
    page.route("**/main.js", lambda route: route.abort())
    page.reload()
    assert page.inner_text("#screen") == ""
    assert brightness(page.screenshot()) < 0.1


def test_dusk_is_reached_from_night_directly_and_the_dimmer_is_remembered(station, screen):
    page = screen(station().url)
    page.keyboard.type("pn")
    page.evaluate(NOTE_PALETTES)
    page.keyboard.type("u")
    page.keyboard.press("Escape")
    page.keyboard.type("d")  # a stray key must not light up the bridge
    assert page.evaluate("palettes") == ["dusk"]
    corner = {"x": 0, "y": 0, "width": 4, "height": 4}
    full = brightness(page.screenshot(clip=corner))
    page.keyboard.type("p")
    page.keyboard.press("Home")
    page.reload()
    assert 0 < brightness(page.screenshot(clip=corner)) < 0.4 * full


def test_each_new_order_is_spoken_once_if_asked_and_only_by_a_local_voice(station, screen, patient):
    served = station()
    item = served.advance(3)

    def order(number, text):
        served.publish(
            item,
            advice=item.record["advice"] | {"order_number": number, "text": text, "reason": text},
        )
        expect(page.locator("#instruction")).to_contain_text(text)

    page = screen(served.url, NOTE_SPEECH)
    order(1, "Stop")
    page.keyboard.press("p")
    expect(page.locator("#speech")).to_be_disabled()
    page.evaluate(INSTALL_VOICE)
    order(2, "Slow to 4 kn")
    assert page.evaluate("said") == []
    page.click("#speech")
    order(2, "Slow to 4 kn, in other words")
    order(3, "Steer 072° true (118° to port), pass astern of ALMA")
    assert page.evaluate("said") == [
        ["local", "slow to 4 knots"],
        ["local", "steer zero seven two true (118 degrees to port), pass astern of alma"],
    ]
