// The navigator's commands, and the tabs.

import { command } from "./api.js";
import { $, fill, h, onPress, settle } from "./dom.js";
import { state, update, watch } from "./state.js";

const CAUTION = new Map([
  [0.1, "Widest"],
  [0.3, "Wider"],
  [0.5, "Wide"],
  [0.7, "Normal"],
  [0.9, "Quickest"],
]);

const VISIBILITY = [
  ["good", "Good"],
  ["restricted", "Restricted"],
];

const [helm, destination, caution, visibility] = [
  "#helm",
  "#destination",
  "#caution",
  "#visibility",
].map($);

function offer(select, options, chosen) {
  // Setting the value would move the highlight in a list that the navigator has open.
  const before = select.innerHTML;
  fill(
    select,
    options.map(([value, text, disabled]) =>
      h("option", { value, selected: value === chosen && "", disabled: disabled && "" }, text),
    ),
  );
  if (select.innerHTML !== before) select.value = chosen;
}

watch(["record"], ({ record }) => {
  $("#controls").disabled = !record;
  if (!record) return;
  const { terminals, berth, destination: name, economy_weight: weight } = record.route;
  helm.textContent = record.handover.taken_over ? "Hand back" : "Take over";
  settle(helm, helm.textContent);
  const names = terminals.map(({ name }) =>
    name === berth ? [name, `${name} (here)`, true] : [name, name],
  );
  offer(destination, name ? names : [["", "None"], ...names], name ?? "");
  const weights = [...new Set([...CAUTION.keys(), weight])].sort();
  offer(
    caution,
    weights.map((each) => [each, CAUTION.get(each) ?? `w ${each}`]),
    weight,
  );
  offer(visibility, VISIBILITY, record.route.visibility);
});

/** A list goes on showing what is in force until the daemon says otherwise. */
function choose(select, name, value) {
  select.value = select.querySelector("[selected]").value;
  if (value !== "") command(name, value);
}

// The second tap of a double tap would undo the first. No key presses it, lest a sleeve should.
helm.onclick = ({ detail }) =>
  detail < 2 && command(state.record.handover.taken_over ? "hand_back" : "take_over");
// A key on a closed list would choose from it at once, so a list has to be opened first.
destination.onkeydown =
  caution.onkeydown =
  visibility.onkeydown =
    (event) => {
      if (!/^(Tab|Enter| |F\d+)$/.test(event.key) && !event.ctrlKey && !event.metaKey)
        event.preventDefault();
      if (event.key.startsWith("Arrow")) event.target.showPicker();
    };
destination.onchange = () => choose(destination, "destination", destination.value);
caution.onchange = () => choose(caution, "economy_weight", Number(caution.value));
visibility.onchange = () => choose(visibility, "visibility", visibility.value);

onPress("tab", (tab) => update({ tab }));
watch(["tab"], ({ tab }) => {
  document.body.dataset.showing = tab;
  for (const button of document.querySelectorAll("[role=tab]")) {
    button.ariaSelected = button.dataset.tab === tab;
    $(`#${button.dataset.tab}`).hidden = button.dataset.tab !== tab;
  }
});
