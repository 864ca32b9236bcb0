// The one large instruction.

import { $, fill, h, icon } from "./dom.js";
import { degrees, minutes, sentence } from "./format.js";
import { watch } from "./state.js";
import { LINK_TEXT } from "./status.js";

/** The symbol, the headline and whether anything is to change. The turn is read from the daemon's
 *  own words, so that the page and MQTT can never differ by a degree of rounding. */
function headline({ action, depart_in_s, safe }, berthed, elapsed_s) {
  if (berthed && !safe) return ["pause", "Stay berthed", true];
  // The countdown stops short of zero: only a new slice may say that it is clear to leave.
  if (depart_in_s > 0)
    return ["pause", `Leave in ${minutes(Math.max(depart_in_s - elapsed_s, 1))}`, true];
  if (depart_in_s === 0) return ["steady", "Clear to leave", true];
  const [turn, side] = action.match(/^(Port|Starboard) \d+°/) ?? [];
  if (turn) return [side.toLowerCase(), turn, true];
  if (action.includes("slow to")) return ["slow", "Slow down", true];
  if (action.includes("up to")) return ["steady", "Speed up", true];
  return action.startsWith("Steady") ? ["steady", "Steady", false] : ["pause", action, true];
}

function advised({ advice, route }, elapsed_s) {
  const [symbol, text, changes] = headline(advice, route.berth != null, elapsed_s);
  const { heading_deg, course_deg, next, safe } = advice;
  const speed = advice.action.includes("slow to")
    ? "SLOW TO"
    : advice.action.includes("up to")
      ? "UP TO"
      : "SPEED";
  return [
    safe ? (changes ? "turn" : "hold") : "unsafe",
    h(
      "div.order",
      h("h1", icon(symbol), text),
      h(
        "p.figures",
        h(
          "span",
          h("small", "STEER", h("i", heading_deg == null ? "COG" : "heading")),
          degrees(heading_deg ?? course_deg),
        ),
        h(
          "span",
          h("small", speed, h("i", "by log")),
          advice.water_speed_kn.toFixed(1),
          h("small.unit", "kn"),
        ),
      ),
      h(
        "p.reason",
        !safe && h("b", "NO SAFE PLAN"),
        sentence(advice.reason.replace(/^no safe plan: /, "")),
      ),
    ),
    next
      ? h(
          "p.then",
          h("small", "NEXT"),
          h("span", sentence(next.text.replace(/^Steady on [^,]*, /, ""))),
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
