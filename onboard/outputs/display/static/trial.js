// The trial manoeuvre. The daemon works it out, with the ship's own dynamics; nothing is ordered.

import { get } from "./api.js";
import { $, fill, h, icon, nothing, row, table } from "./dom.js";
import { compass, degrees, distance, knots, minutes, shipName, signed } from "./format.js";
import { state, update, watch } from "./state.js";

// A trial that was walked away from must not be found later and taken for advice.
const IDLE_MS = 60_000;

const [course, speed] = [$("#trial-course"), $("#trial-speed")];
let middle_deg = 0; // the course at the middle of its slider
let open = false;
let asking = false;
let wanted = false;
let idle;

function begin({ own }) {
  middle_deg = Math.round(own?.cog_deg ?? 0);
  course.value = 0;
  speed.max = Math.min(
    Math.ceil(Math.max(1.2 * state.setup.service_speed_kn, own?.sog_kn ?? 0)),
    60,
  );
  speed.value = own?.sog_kn >= 1 ? own.sog_kn : state.setup.service_speed_kn;
  touched();
}

function touched() {
  clearTimeout(idle);
  idle = setTimeout(() => open && update({ tab: "targets" }), IDLE_MS);
  ask();
}

/** One request at a time, always for the newest setting, however fast the finger moves. */
async function ask() {
  const setting = {
    course_deg: compass(middle_deg + course.valueAsNumber),
    speed_kn: speed.valueAsNumber,
  };
  course.ariaValueText = course.nextElementSibling.value = degrees(setting.course_deg);
  speed.ariaValueText = speed.nextElementSibling.value = knots(setting.speed_kn);
  wanted = asking;
  if (asking) return;
  asking = true;
  const trial = await get("trial", { ...setting, index: state.index }).catch(() => null);
  asking = false;
  update({ trial: open ? trial : null });
  if (wanted && open) ask();
}

export function tryCourse(course_deg) {
  update({ tab: "trial" });
  course.value = signed(course_deg - middle_deg);
  touched();
}

course.oninput = speed.oninput = touched;

watch(["tab", "record"], ({ tab, record }) => {
  const wasOpen = open;
  open = tab === "trial" && Boolean(record);
  $("#trial-flag").hidden = !open;
  if (!open) update({ trial: null });
  else if (wasOpen) ask();
  else begin(record);
});

watch(["trial", "record"], ({ trial, record }) => {
  if (!trial || !record)
    return fill($("#trial-result"), !record?.own && nothing("A trial needs own ship's position."));
  const passings = trial.passings.map(({ id, side, distance_m, in_s }) => {
    const target = record.targets.find((each) => each.id === id);
    const inside = distance_m < target?.domain_m;
    return row(
      [inside && icon("alarm"), target ? shipName(target) : id],
      side,
      distance(distance_m),
      minutes(in_s),
    );
  });
  fill(
    $("#trial-result"),
    h("p.verdict", icon(trial.safe ? "check" : "alarm"), trial.text),
    passings.length > 0 && table(["Ship", "Side", "Closest", "In"], passings),
  );
});
