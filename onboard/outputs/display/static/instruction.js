// The one large instruction.

import { $, fill, h, icon } from "./dom.js";
import { degrees, minutes, ordersCourse, sentence, steered } from "./format.js";
import { watch } from "./state.js";
import { LINK_TEXT } from "./status.js";

const SPEEDS = { slow: "SLOW TO", up: "UP TO" };

/** The symbol, the headline and whether anything is to change. */
function headline(advice, berthed, elapsed_s) {
  const { depart_in_s, manoeuvring, aside, turn_deg, speed_change } = advice;
  // The countdown stops short of zero: only a new slice may say that it is clear to leave.
  if (depart_in_s > 0)
    return ["pause", `Leave in ${minutes(Math.max(depart_in_s - elapsed_s, 1))}`, true];
  if (depart_in_s === 0) return ["steady", "Clear to leave", true];
  if (berthed) return ["pause", "Stay berthed", true];
  if (speed_change === "stop") return ["pause", manoeuvring ? "Hold back" : "Stop engines", true];
  if (turn_deg) {
    // Without "by", it would be a helm order for that much rudder.
    const side = turn_deg < 0 ? "port" : "starboard";
    return [side, h("span", sentence(side), h("small", " by "), `${Math.abs(turn_deg)}°`), true];
  }
  if (aside) return [aside, `Keep to ${aside}`, true];
  if (speed_change === "slow") return ["slow", "Slow down", true];
  if (speed_change === "up") return ["steady", "Speed up", true];
  return manoeuvring ? ["navigator", "By eye", false] : ["steady", "Steady", false];
}

/** What to steer and at what speed. No course is given where the master manoeuvres or waits. */
function figures(advice) {
  if (!ordersCourse(advice)) return h("p.action", advice.manoeuvring && advice.action);
  const [name, steered_deg] = steered(advice);
  const caption = (first, second) => h("small", first, h("i", second));
  return h(
    "p.figures",
    h("span", caption("STEER", name === "HDG" ? "heading" : name), degrees(steered_deg)),
    h(
      "span",
      caption(SPEEDS[advice.speed_change] ?? "SPEED", "by log"),
      advice.water_speed_kn.toFixed(1),
      h("small.unit", "kn"),
    ),
  );
}

/** The next order has one short line. */
const shortened = (text) =>
  sentence(
    text
      .replace(/^Steady on [^,]*, /, "")
      .replace(" true", "")
      .replace(/, \w+ speed to/, " at"),
  );

function advised({ advice, route }, elapsed_s) {
  const [symbol, text, changes] = headline(advice, route.berth != null, elapsed_s);
  const { next, safe, signal } = advice;
  return [
    safe ? (changes ? "turn" : "hold") : "unsafe",
    h(
      "div.order",
      h("h1", icon(symbol), text),
      figures(advice),
      h(
        "p.reason",
        !safe && h("b", "NO SAFE PLAN"),
        sentence(advice.reason.replace(/^no safe plan: /, "")),
      ),
      h("p.signal", signal && [h("small", "WHISTLE"), sentence(signal)]),
    ),
    next
      ? h(
          "p.then",
          h("small", "NEXT"),
          h("span", shortened(next.text)),
          h("small", "in"),
          h("b", minutes(next.in_s - elapsed_s)),
        )
      : h("p.then", h("small", "No further order is planned")),
  ];
}

function withheld(record, link) {
  const { state, reason, taken_over } = record?.handover ?? {
    state: "unavailable",
    reason: LINK_TEXT[link],
  };
  const [symbol, text] = {
    manual: ["navigator", taken_over ? "Taken over" : "No advice"],
    berthed: ["berth", "At the berth"],
    handover_ready: ["berth", "Yours to berth"],
  }[state] ?? ["cross", "No advice"];
  return [
    state === "unavailable" && link !== "starting" ? "fault" : "none",
    h("div.order", h("h1", icon(symbol), text), h("p.reason", sentence(reason ?? ""))),
  ];
}

watch(["record", "elapsed_s", "link"], ({ record, elapsed_s, link }) => {
  const panel = $("#instruction");
  let [tone, ...parts] = withheld(record, link);
  try {
    if (record?.advice) [tone, ...parts] = advised(record, elapsed_s);
  } finally {
    // Advice that cannot be written out must still put an end to the last.
    panel.dataset.tone = tone;
    fill(panel, parts);
  }
});
