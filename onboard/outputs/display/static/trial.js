// The trial manoeuvre. The daemon works it out, with the ship's own dynamics; nothing is ordered.

import { get } from "./api.js";
import { $, fill, h, icon, nothing, row, table } from "./dom.js";
import { RADIANS, compass, degrees, distance, knots, minutes, signed, steered } from "./format.js";
import { state, update, watch } from "./state.js";
import { SIDES } from "./targets.js";

// A trial that was walked away from must not be found later and taken for advice.
const IDLE_MS = 60_000;

const [course, speed] = [$("#trial-course"), $("#trial-speed")];
let middle_deg = 0; // at the middle of its slider
let byCompass = false; // the sliders are a heading and a speed through the water
let open = false;
let asking = false;
let wanted = false;
let idle;

/** From the order and in its terms, or with no order from what own ship is doing. */
function begin({ own, advice }) {
  const order = advice?.manoeuvring ? null : advice;
  const [name, steered_deg] = steered(order ?? { ...own, course_deg: own?.cog_deg ?? 0 });
  byCompass = name === "HDG";
  middle_deg = Math.round(steered_deg);
  course.previousElementSibling.textContent = byCompass ? "Heading" : "COG";
  speed.previousElementSibling.textContent = byCompass ? "Log speed" : "SOG";
  course.value = 0;
  const ordered_kn = byCompass ? order?.water_speed_kn : order?.speed_kn;
  speed.max = Math.max(state.setup.service_speed_kn, ordered_kn ?? 0).toFixed(1);
  speed.value = ordered_kn ?? (own?.sog_kn >= 1 ? own.sog_kn : speed.max);
  touched();
}

function touched() {
  clearTimeout(idle);
  idle = setTimeout(() => open && update({ tab: "targets" }), IDLE_MS);
  ask();
}

/** One request at a time, always for the newest setting, however fast the finger moves. */
async function ask() {
  const [angle, pace] = [compass(middle_deg + course.valueAsNumber), speed.valueAsNumber];
  const setting = byCompass
    ? { heading_deg: angle, water_speed_kn: pace }
    : { course_deg: angle, speed_kn: pace };
  course.ariaValueText = course.nextElementSibling.value = degrees(angle);
  speed.ariaValueText = speed.nextElementSibling.value = knots(pace);
  wanted = asking;
  if (asking) return;
  asking = true;
  const trial = await get("trial", { ...setting, index: state.index }).catch(() => null);
  asking = false;
  update({ trial: open && trial ? { ...trial, heading_deg: setting.heading_deg } : null });
  if (wanted && open) ask();
}

/** How far to head up into the current, to make a course good. */
function allowance_deg(course_deg) {
  const current = byCompass && state.record.advice?.current;
  if (!current) return 0;
  const across_kn = current.drift_kn * Math.sin((current.set_deg - course_deg) * RADIANS);
  return -Math.asin(across_kn / speed.valueAsNumber) / RADIANS || 0;
}

/** The ring's courses are over ground. */
export function tryCourse(course_deg) {
  update({ tab: "trial" });
  course.value = signed(course_deg + allowance_deg(course_deg) - middle_deg);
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

const isOrder = (trial, advice) =>
  advice &&
  Math.abs(signed(trial.course_deg - advice.course_deg)) <= 1 &&
  Math.abs(trial.speed_kn - advice.speed_kn) <= 0.2;

watch(["trial", "record"], ({ trial, record }) => {
  if (!trial || !record)
    return fill(
      $("#trial-result"),
      (!record?.own || record.health.distrust) && nothing("A trial needs own ship's position."),
    );
  const passings = trial.passings.map(({ id, side, distance_m, in_s, clear }) => {
    const target = record.targets.find((each) => each.id === id);
    return row(
      [!clear && icon("alarm"), target?.label ?? id],
      SIDES[side],
      distance(distance_m),
      minutes(in_s),
    );
  });
  fill(
    $("#trial-result"),
    h("p.verdict", icon(trial.safe ? "check" : "alarm"), trial.text),
    isOrder(trial, record.advice) &&
      record.advice.next &&
      nothing(
        `This is the order, held throughout. The plan changes it in ${minutes(record.advice.next.in_s)}.`,
      ),
    passings.length > 0 && table(["Ship", "We would", "Closest", "In"], passings),
  );
});
