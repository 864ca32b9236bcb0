// What is always in view besides the advice: handover, the clock, own ship and a lost link.

import { $, fill, h, icon } from "./dom.js";
import { UNKNOWN, clock, degrees, distance, knots, minutes } from "./format.js";
import { watch } from "./state.js";

const HANDOVER = {
  berthed: ["berth", "Berthed"],
  advising: ["steady", "Advising"],
  handover_ready: ["check", "Handover ready"],
  manual: ["navigator", "Manual"],
  unavailable: ["cross", "Unavailable"],
};

export const LINK_TEXT = {
  starting: "Waiting for the first update",
  stalled: "Updates have stopped",
  down: "No contact with the bridge computer",
};

const readings = (pairs) =>
  pairs.filter(Boolean).flatMap(([name, value]) => [h("dt", name), h("dd", value)]);

watch(["record", "chart"], ({ record, chart }) => {
  const { state, reason } = record?.handover ?? { state: "unavailable", reason: "" };
  const [symbol, name] = HANDOVER[state];
  Object.assign($("#handover"), { title: reason }).dataset.state = state;
  fill($("#handover"), icon(symbol), name);

  const { own, route, advice, health } = record ?? {};
  // What limits the advice stays in view after its alert has been acknowledged.
  const flags = record && [
    health.service?.trainer && "SIMULATED",
    health.blind && `Ships may be missing: ${health.blind}`,
    own && own.heading_deg == null && "No compass: advice is by COG",
    route.visibility === "restricted" && "Restricted visibility",
    !route.land_checked && "Land is not checked",
    chart?.charted === false && "Depths are not checked",
  ];
  fill(
    $("#flags"),
    flags?.filter(Boolean).map((text) => h("li", text)),
  );
  fill(
    $("#own"),
    own
      ? readings([
          ["HDG", degrees(own.heading_deg)],
          ["COG", degrees(own.cog_deg)],
          ["SOG", knots(own.sog_kn)],
        ])
      : record && readings([["Own ship", "NO FIX"]]),
  );
  fill(
    $("#passage"),
    readings([
      route?.to_go_m != null && ["DTG", distance(route.to_go_m)],
      advice && ["TTG", minutes(advice.arrival_in_s)],
      advice?.current && ["Set", degrees(advice.current.set_deg)],
      advice?.current && ["Drift", knots(advice.current.drift_kn)],
    ]),
  );
});

watch(["record", "elapsed_s"], ({ record, elapsed_s, setup }) => {
  const now = record && new Date(Date.parse(record.time) + 1000 * elapsed_s).toISOString();
  fill(
    $("#clock"),
    setup?.mode === "replay" && now && h("small", now.slice(0, 10), " "),
    now ? clock(now) : UNKNOWN,
    " ",
    h("small", "UTC"),
  );
});

watch(["link", "lastTime"], ({ link, lastTime }) => {
  document.body.dataset.link = link;
  fill(
    $("#no-data"),
    link !== "up" &&
      h(
        "div",
        h("strong", link === "starting" ? "Starting" : "NO DATA"),
        h("p", LINK_TEXT[link]),
        lastTime && h("p", `Last update ${clock(lastTime)} UTC`),
      ),
  );
});
