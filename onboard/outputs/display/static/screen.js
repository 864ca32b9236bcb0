// What each screen sets for itself: the palette, the dimmer and speech.

import { $, onPress } from "./dom.js";
import { words } from "./format.js";
import { state, update, watch } from "./state.js";

const [opener, menu, dimmer] = [$("#screen"), $("#screen-menu"), $("#dimmer")];

opener.onclick = () => update({ menuOpen: !state.menuOpen });
addEventListener("pointerdown", ({ target }) => {
  if (!target.closest("#screen, #screen-menu")) update({ menuOpen: false });
});
watch(["menuOpen"], ({ menuOpen }) => {
  menu.hidden = !menuOpen;
  opener.ariaExpanded = menuOpen;
  if (menuOpen) dimmer.focus();
});

onPress("choice", (palette) => update({ palette }));
dimmer.oninput = () => update({ brightness: dimmer.valueAsNumber });
watch(["palette", "brightness"], ({ palette, brightness }) => {
  document.documentElement.dataset.palette = palette;
  document.documentElement.style.setProperty("--brightness", brightness);
  dimmer.value = brightness;
  $("#screen span").textContent = words(palette);
  for (const button of menu.querySelectorAll("[data-choice]"))
    button.ariaPressed = button.dataset.choice === palette;
});
