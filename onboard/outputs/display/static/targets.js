// The target list, in the daemon's order of danger.

import { $, fill, h, nothing, onPress } from "./dom.js";
import { UNKNOWN, age, degrees, distance, knots, minutes, percent, shipName } from "./format.js";
import { state, update, watch } from "./state.js";

const MAX_ROWS = 30;
const HEADINGS = ["Grade, ship", "Range", "CPA", "TCPA", "BCR"];
const ENCOUNTERS = {
  head_on: "Head-on",
  crossing_give_way: "From starboard",
  crossing_stand_on: "From port",
  overtaking: "We overtake",
  overtaken: "Overtaking us",
  stopped: "Stopped",
};
const SIDES = {
  ahead: "pass ahead",
  astern: "pass astern",
  port: "leave to port",
  starboard: "leave to starboard",
};

function summary(target, chosen) {
  const { encounter, plan_side, pattern, bow_probability: ahead } = target;
  const parts = [
    target.lost && [h("b", "LOST")],
    plan_side && ["Plan: ", h("b", SIDES[plan_side])],
    pattern && [
      "Masters: ",
      h("b", pattern),
      ` ${percent(pattern === "ahead" ? ahead : 1 - ahead)}`,
    ],
    encounter && [ENCOUNTERS[encounter]],
    (chosen || !(plan_side || pattern)) && [`${degrees(target.cog_deg)} ${knots(target.sog_kn)}`],
    chosen && [`bearing ${degrees(target.bearing_deg)}`],
    chosen && target.grade && [`grade ${target.grade} now`],
    chosen && target.bct_s != null && [`crosses in ${minutes(target.bct_s)}`],
    chosen && target.length_m && [`${Math.round(target.length_m)} m long`],
    chosen && [target.mmsi ? `MMSI ${target.mmsi}` : "radar only"],
  ];
  return parts.filter(Boolean).flatMap((part, index) => [index > 0 && " · ", ...part]);
}

function entry(target) {
  const chosen = target.id === state.selected;
  const past = target.tcpa_s < 0;
  return h(
    "button.target",
    { "data-target": target.id, "data-grade": target.cpa_grade, "aria-pressed": String(chosen) },
    h("span.grade", target.cpa_grade ?? UNKNOWN),
    h("span.name", shipName(target)),
    h("span", distance(target.range_m)),
    h("span.closest", past ? UNKNOWN : distance(target.dcpa_m)),
    h("span.closest", past ? "past" : minutes(target.tcpa_s)),
    h("span", target.bcr_m <= -0.5 && "−", distance(target.bcr_m)),
    h("span.detail", summary(target, chosen)),
    h("span.age", { title: "Since her last report" }, `${age(target.age_s)} old`),
  );
}

watch(["record", "selected", "tab"], ({ record, selected, tab }) => {
  const targets = record?.targets ?? [];
  fill($("nav [data-tab=targets] b"), record && String(targets.length));
  if (tab !== "targets") return;
  const listed = targets.filter((target, rank) => rank < MAX_ROWS || target.id === selected);
  const unlisted = targets.length - listed.length;
  const empty = record?.health.ais_silent
    ? "AIS is silent: there may be ships that are not shown"
    : "No targets";
  fill(
    $("#targets"),
    h(
      "div.target.heading",
      HEADINGS.map((text) => h("span", text)),
    ),
    listed.map(entry),
    record && !targets.length && nothing(empty),
    unlisted > 0 &&
      nothing(`${unlisted} less dangerous are on the plan only. Touch one to list it.`),
  );
});

watch(["selected"], () => $("#targets [aria-pressed=true]")?.scrollIntoView({ block: "nearest" }));
onPress("target", (id) => update({ selected: Number(id) === state.selected ? null : Number(id) }));
