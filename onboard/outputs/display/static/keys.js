// The keyboard. A key presses the button that claims it.

import { state, update } from "./state.js";

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  // A held Enter would press whatever came under the focus, such as the next alert's ACK.
  if (event.repeat && key === "Enter") return event.preventDefault();
  if (target.matches("input:not([type=range])")) return;
  if (key === "Escape")
    return update(state.menuOpen ? { menuOpen: false } : { tab: "targets", selected: null });
  const name = { " ": "Space", "=": "+" }[key] ?? key.toUpperCase();
  const button = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
    (each) => each.ariaKeyShortcuts === name && each.offsetParent,
  );
  if (!button) return;
  event.preventDefault();
  if (!event.repeat) button.click();
});
