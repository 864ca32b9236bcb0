// The target list, in the daemon's order of danger.

import { command } from "./api.js";
import { $, fill, h, icon, nothing, onPress } from "./dom.js";
import { UNKNOWN, age, degrees, distance, knots, minutes, percent, sentence } from "./format.js";
import { isThreat, priorityOf } from "./ships.js";
import { state, update, watch } from "./state.js";

const MAX_ROWS = 30;
const MAX_PINNED = 3;
const [ROW_REM, PARTICULARS_REM] = [3, 8];
const HEADINGS = ["Ship", "Range", "TCPA", "CPA", "Plan"];
const ENCOUNTERS = {
  head_on: "Head-on",
  crossing_give_way: "From starboard",
  crossing_stand_on: "From port",
  overtaking: "We overtake",
  overtaken: "Overtaking us",
  stopped: "Stopped",
};
export const SIDES = {
  ahead: "pass ahead",
  astern: "pass astern",
  port: "leave to port",
  starboard: "leave to starboard",
};
const AGREEMENTS = {
  port: "Port to port",
  starboard: "Stbd to stbd",
  ahead: "We pass ahead",
  astern: "We pass astern",
  keeps_clear: "Keeps clear",
  none: "None",
};

const joined = (parts) =>
  parts.filter(Boolean).flatMap((part, index) => [index > 0 && " · ", h("span.fact", part)]);

function summary(target) {
  const { encounter, plan_side, agreed, moored, ruled_out } = target;
  return joined([
    target.lost && h("b", "LOST"),
    agreed && ["Agreed: ", h("b", AGREEMENTS[agreed].toLowerCase())],
    plan_side && ["Plan: ", h("b", SIDES[plan_side])],
    target.tow_m > 0 && h("b", "Towing"),
    target.blue_sign && h("b", "Blue sign"),
    moored ? "Moored" : ruled_out ? sentence(ruled_out) : !plan_side && ENCOUNTERS[encounter],
    !plan_side && !moored && `${degrees(target.cog_deg)} ${knots(target.sog_kn)}`,
  ]);
}

/** All else that is known of the chosen target, and the passing agreed with her. */
function particulars(target) {
  const { id, pattern, bow_probability: ahead, bcr_m, agreed } = target;
  const facts = joined([
    h("b", target.label),
    target.ship_type,
    target.status,
    target.length_m && `${Math.round(target.length_m)} m long`,
    target.tow_m > 0 && `tow taken as ${distance(target.tow_m)}`,
    `bearing ${degrees(target.bearing_deg)}`,
    `COG ${degrees(target.cog_deg)} ${knots(target.sog_kn)}`,
    bcr_m != null &&
      `crosses ${distance(bcr_m)} ${bcr_m < 0 ? "astern" : "ahead"} of us in ${minutes(target.bct_s)}`,
    pattern && `masters pass ${pattern} ${percent(pattern === "ahead" ? ahead : 1 - ahead)}`,
    target.mmsi ? `MMSI ${target.mmsi}` : "radar only",
  ]);
  const choices = Object.entries(AGREEMENTS).map(([side, text]) =>
    h(
      "button",
      { "data-agree": `${id}:${side}`, "aria-pressed": String(side === (agreed ?? "none")) },
      text,
    ),
  );
  return h(
    "div.particulars",
    h("p", facts),
    h("div.agree", h("small", "Passing agreed by radio or signal"), choices),
  );
}

function entry(target) {
  const [past, priority] = [target.tcpa_s < 0, priorityOf(target)];
  return h(
    "button.target",
    {
      "data-target": target.id,
      "data-priority": priority,
      "aria-pressed": String(target.id === state.selected),
    },
    h("span.danger", target.alert ? icon(target.alert) : priority && h("b", target.danger)),
    h("span.name", target.label),
    h("span", distance(target.range_m)),
    h("span.closest", past ? "past" : minutes(target.tcpa_s)),
    h("span.closest", past ? UNKNOWN : distance(target.dcpa_m)),
    h("span.planned", distance(target.plan_distance_m)),
    h("span.detail", summary(target)),
    h("span.age", { title: "Since the last report" }, `${age(target.age_s)} old`),
  );
}

let panel_rem = 0;

/** As many as leave room for the heading, and for one more row or a ship's particulars. */
function pinnable(selected) {
  const room_rem = panel_rem - ROW_REM / 2 - (selected == null ? ROW_REM : PARTICULARS_REM);
  return Math.min(Math.max(Math.floor(room_rem / ROW_REM), 1), MAX_PINNED);
}

function show({ record, selected, tab }) {
  const targets = record?.targets ?? [];
  fill($("nav [data-tab=targets] b"), record && String(targets.length));
  if (tab !== "targets") return;
  const rows = targets.filter((target, rank) => rank < MAX_ROWS || target.id === selected);
  const unlisted = targets.length - rows.length;
  // The top threats stay above whatever is scrolled.
  const pinned = rows.splice(0, rows.slice(0, pinnable(selected)).findLastIndex(isThreat) + 1);
  const opened = (target) => target.id === selected && particulars(target);
  fill(
    $("#pinned"),
    h(
      "div.target.heading",
      HEADINGS.map((text) => h("span", text)),
    ),
    pinned.map(entry),
  );
  fill(
    $("#listed"),
    pinned.map(opened),
    rows.flatMap((target) => [entry(target), opened(target)]),
    record &&
      !targets.length &&
      nothing(
        record.health.blind ? "No targets are known, but ships may be missing" : "No targets",
      ),
    unlisted > 0 &&
      nothing(`${unlisted} less dangerous are on the plan only. Touch one to list it.`),
  );
}

watch(["record", "selected", "tab"], show);
new ResizeObserver(([{ contentRect }]) => {
  panel_rem = contentRect.height / parseFloat(getComputedStyle(document.documentElement).fontSize);
  show(state);
}).observe($("#targets"));
watch(["selected"], () => $(".particulars")?.scrollIntoView({ block: "nearest" }));
onPress("target", (id) => update({ selected: Number(id) === state.selected ? null : Number(id) }));
onPress("agree", (value) => command("agree", value));
