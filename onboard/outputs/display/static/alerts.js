// The alert bar and list. The daemon owns every alert but one: the loss of the daemon itself.

import { command } from "./api.js";
import { $, fill, h, icon, nothing, onPress } from "./dom.js";
import { clock, sentence, words } from "./format.js";
import { sound } from "./sound.js";
import { state, update, watch } from "./state.js";
import { LINK_TEXT } from "./status.js";

const LOSS = "display";
const AWAITING = ["unacknowledged", "silenced", "rectified"];

function current({ record, link, lossAcknowledged }) {
  if (record || link === "starting") return record?.alerts ?? [];
  return [
    {
      id: LOSS,
      priority: "warning",
      text: `${LINK_TEXT[link]}: no advice and no collision alerts`,
      state: lossAcknowledged ? "acknowledged" : "unacknowledged",
      audible: !lossAcknowledged,
      soundings: 1,
    },
  ];
}

const awaits = (alert) => AWAITING.includes(alert.state);
const live = () => state.setup?.mode !== "replay";

function line(alert, text, more, attributes) {
  return h(
    "div.cause",
    { "data-priority": alert.priority, "data-state": alert.state },
    icon(alert.priority),
    text,
    more,
    awaits(alert) && live() && h("button", { "data-acknowledge": alert.id, ...attributes }, "ACK"),
    alert.state === "acknowledged" && h("b", { title: "Acknowledged" }, icon("check")),
  );
}

function showBar(alerts) {
  // What is sounding comes first, so that ACK always answers the sound.
  const first = alerts.find((alert) => alert.audible) ?? alerts[0];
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

watch(["record", "link", "lossAcknowledged", "tab", "soundBlocked"], () => {
  const alerts = current(state);
  showBar(alerts);
  if (state.tab === "alerts") showList(alerts);
  fill($("nav [data-tab=alerts] b"), alerts.length > 0 && String(alerts.length));
  $("#silence").disabled = !alerts.some((alert) => alert.audible);
  $("#sound-off").hidden = !(state.soundBlocked && live());
  sound(live() ? alerts.filter((alert) => alert.audible) : []);
});

onPress("acknowledge", (id) =>
  id === LOSS ? update({ lossAcknowledged: true }) : command("acknowledge", id),
);
$("#silence").onclick = () =>
  state.record ? command("silence") : update({ lossAcknowledged: true });
