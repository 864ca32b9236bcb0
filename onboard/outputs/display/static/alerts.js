// The alert bar and list. The daemon owns every alert but one: the loss of the daemon itself.

import { command } from "./api.js";
import { $, fill, h, icon, nothing, onPress, settle } from "./dom.js";
import { clock, sentence, words } from "./format.js";
import { sound } from "./sound.js";
import { state, update, watch } from "./state.js";
import { LINK_TEXT } from "./status.js";

const LOSS = "display";
const LOSS_EVERY_MS = 10_000;
const SILENCE_MS = 30_000;
const AWAITING = ["unacknowledged", "silenced", "rectified"];

let lossTimer;

/** The loss calls again and again until it is acknowledged, or data return. */
function setLoss(status) {
  clearTimeout(lossTimer);
  const again_ms = { unacknowledged: LOSS_EVERY_MS, silenced: SILENCE_MS }[status];
  if (again_ms) lossTimer = setTimeout(setLoss, again_ms, "unacknowledged");
  update({ loss: status && { state: status, soundings: (state.loss?.soundings ?? 0) + 1 } });
}

function current({ record, link, loss }) {
  if (!loss) return record?.alerts ?? [];
  const text = `${LINK_TEXT[link]}: no advice and no collision alerts`;
  return [
    { id: LOSS, priority: "warning", text, audible: loss.state === "unacknowledged", ...loss },
  ];
}

const awaits = (alert) => AWAITING.includes(alert.state);
const live = () => state.setup?.mode !== "replay";

function line(alert, text, more, attributes) {
  return h(
    "div.cause",
    { "data-priority": alert.priority, "data-state": alert.state },
    icon(alert.state === "rectified" ? "check" : alert.priority),
    text,
    more,
    awaits(alert) && live() && h("button", { "data-acknowledge": alert.id, ...attributes }, "ACK"),
    alert.state === "acknowledged" && h("b", { title: "Acknowledged" }, icon("check")),
  );
}

function showBar(alerts) {
  // The daemon lists the most urgent first. What is sounding goes before that, so that ACK always answers the sound.
  const first = alerts.find((alert) => alert.audible) ?? alerts[0];
  settle($("#alert-bar"), first && awaits(first) && first.id);
  if (!first) {
    const reason = state.record && `${sentence(state.record.handover.reason)} · no alerts`;
    return fill($("#alert-bar"), h("div.cause", { "aria-live": "off" }, h("span", reason)));
  }
  const text = h(
    "span",
    { "data-tab": "alerts" },
    first.state === "rectified" && "Over: ",
    first.text,
  );
  const more = alerts.length > 1 && h("b", { "data-tab": "alerts" }, `+${alerts.length - 1}`);
  fill($("#alert-bar"), line(first, text, more, { "aria-keyshortcuts": "A" }));
}

function showList(alerts) {
  settle($("#alerts"), alerts.some(awaits) && alerts.map(({ id }) => id).join());
  const lines = alerts.map((alert) =>
    line(
      alert,
      h(
        "div",
        h("span", alert.text),
        h(
          "small",
          [words(alert.priority), alert.state, alert.since && `since ${clock(alert.since)}`]
            .filter(Boolean)
            .join(" · "),
        ),
      ),
    ),
  );
  fill($("#alerts"), lines.length ? lines : nothing("No alerts"));
}

watch(["link"], ({ link, loss }) => {
  if (["up", "starting"].includes(link)) setLoss(null);
  else if (!loss) setLoss("unacknowledged");
});

watch(["record", "link", "loss", "tab", "soundBlocked"], () => {
  const alerts = current(state);
  showBar(alerts);
  if (state.tab === "alerts") showList(alerts);
  fill($("nav [data-tab=alerts] b"), alerts.length > 0 && String(alerts.length));
  $("#silence").disabled = !alerts.some((alert) => alert.audible);
  $("#sound-off").hidden = !(state.soundBlocked && live());
  sound(live() ? alerts.filter((alert) => alert.audible) : []);
});

onPress("acknowledge", (id) =>
  id === LOSS ? setLoss("acknowledged") : command("acknowledge", id),
);
$("#silence").onclick = () => (state.loss ? setLoss("silenced") : command("silence"));
