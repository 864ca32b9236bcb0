// The navigator's commands, the tabs, the palette and the keyboard.

import { command } from "./api.js";
import { $, fill, h, onPress } from "./dom.js";
import { words } from "./format.js";
import { state, update, watch } from "./state.js";

const PALETTES = ["day", "dusk", "night"];
const CAUTION = new Map([
  [0.1, "Widest"],
  [0.3, "Wider"],
  [0.5, "Wide"],
  [0.7, "Normal"],
  [0.9, "Quickest"],
]);

const [helm, destination, caution] = [$("#helm"), $("#destination"), $("#caution")];

function offer(select, options, chosen) {
  // Setting the value would move the highlight in a list that the navigator has open.
  const before = select.innerHTML;
  fill(
    select,
    options.map(([value, text]) => h("option", { value, selected: value === chosen && "" }, text)),
  );
  if (select.innerHTML !== before) select.value = chosen;
}

watch(["record"], ({ record }) => {
  $("#controls").disabled = !record;
  if (!record) return;
  const { terminals, destination: name, economy_weight: weight } = record.route;
  helm.textContent = record.handover.taken_over ? "Hand back" : "Take over";
  const names = terminals.map((terminal) => [terminal.name, terminal.name]);
  offer(destination, name ? names : [["", "None"], ...names], name ?? "");
  const weights = [...new Set([...CAUTION.keys(), weight])].sort();
  offer(
    caution,
    weights.map((each) => [each, `${CAUTION.get(each) ?? "Set"} · w ${each}`]),
    weight,
  );
});

/** A list goes on showing what is in force until the daemon says otherwise. */
function choose(select, name, value) {
  select.value = select.querySelector("[selected]").value;
  if (value !== "") command(name, value);
}

// The second tap of a double tap would undo the first.
helm.onclick = ({ detail }) =>
  detail < 2 && command(state.record.handover.taken_over ? "hand_back" : "take_over");
// A key on a closed list would choose from it at once, so a list has to be opened first.
destination.onkeydown = caution.onkeydown = (event) => {
  if (!["Tab", "Enter", " "].includes(event.key) && !event.ctrlKey && !event.metaKey)
    event.preventDefault();
  if (event.key.startsWith("Arrow")) event.target.showPicker();
};
destination.onchange = () => choose(destination, "destination", destination.value);
caution.onchange = () => choose(caution, "economy_weight", Number(caution.value));

onPress("tab", (tab) => update({ tab }));
watch(["tab"], ({ tab }) => {
  document.body.dataset.showing = tab;
  for (const button of document.querySelectorAll("[role=tab]")) {
    button.ariaSelected = button.dataset.tab === tab;
    $(`#${button.dataset.tab}`).hidden = button.dataset.tab !== tab;
  }
});

$("#palette").onclick = () =>
  update({ palette: PALETTES[(PALETTES.indexOf(state.palette) + 1) % PALETTES.length] });
watch(["palette"], ({ palette }) => {
  document.documentElement.dataset.palette = palette;
  $("#palette span").textContent = words(palette);
});

// A key presses the button that claims it. Take over has none, lest a sleeve should find it.
addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.altKey || event.metaKey || target.matches("input:not([type=range])"))
    return;
  if (key === "Escape") return update({ tab: "targets", selected: null });
  const name = { " ": "Space", "=": "+" }[key] ?? key.toUpperCase();
  // A held key must not acknowledge alerts that nobody has read.
  if (event.repeat || (name === "Space" && target.matches("button, select"))) return;
  const button = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
    (each) => each.ariaKeyShortcuts === name,
  );
  if (!button?.offsetParent) return;
  event.preventDefault();
  button.click();
});
