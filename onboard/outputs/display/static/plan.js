// The plan view: what is drawn in which order, and what a finger on it does.

import { drawChart, drawTerminals } from "./chart.js";
import { drawAdvisedCourse, drawCourseMark, drawForecasts, drawPlan, drawRing, drawTrack, drawTrial } from "./courses.js";
import { $, freshContext } from "./dom.js";
import { Pen } from "./pen.js";
import { drawClosestApproaches, drawOwnShip, drawTargets, isThreat } from "./ships.js";
import { state, update, watch } from "./state.js";
import { tryCourse } from "./trial.js";
import { View, apart } from "./view.js";

// Each range in miles, with a vector time in minutes that keeps a ferry's vector on the screen.
const VECTOR_MIN = new Map([[0.125, 0.5], [0.25, 1], [0.5, 1], [0.75, 2], [1.5, 3], [3, 6], [6, 6], [12, 12]]);
const RANGES_NM = [...VECTOR_MIN.keys()];
const FIRST_RANGE_MIN = 3;
const TOUCH_REM = 1.8;

const canvas = $("#plan canvas");
const floating = ["#own", "#passage", "#scale", "#zoom", "#trial-flag"].map($);
let view = null;
let pending = false;

function draw() {
  pending = false;
  const { record, why, range_nm, courseUp, selected, trial } = state;
  const surface = freshContext(canvas);
  const { own, advice, targets, route } = record ?? {};
  // Without a fix the picture stays where it was.
  const centre = own ?? view?.centre ?? route?.terminals[0] ?? targets?.[0];
  if (!record || !centre) return;
  view = new View(surface, centre, range_nm, courseUp ? upwards(centre) : 0);
  const pen = new Pen(view);
  const vector_s = 60 * VECTOR_MIN.get(range_nm);

  if (state.chart) drawChart(pen, state.chart);
  drawTerminals(pen, route);
  if (state.tab === "why") {
    for (const { track } of why?.candidates ?? []) drawTrack(pen, track, { stroke: "muted", alpha: 0.8 });
  }
  drawForecasts(pen, why?.forecasts ?? [], targets.filter((each) => state.tab === "why" || isThreat(each)));
  if (advice) drawPlan(pen, advice);
  drawRing(pen, advice?.unsafe_courses_deg ?? []);
  if (own) {
    if (!trial) drawClosestApproaches(pen, own, targets, selected);
    drawOwnShip(pen, own, vector_s);
    drawCourseMark(pen, own.cog_deg, "ink");
  }
  if (advice) drawAdvisedCourse(pen, advice.course_deg);
  drawTargets(pen, targets, vector_s, selected);
  if (trial) drawTrial(pen, trial, targets);
  for (const { offsetLeft: x, offsetTop: y, offsetWidth: width, offsetHeight: height } of floating) {
    pen.reserve([x + width / 2, y + height / 2], width / 2, height / 2);
  }
  pen.writeLabels();
}

/** The course of a ship lying still is noise, which would spin the picture. */
const upwards = (own) => (own.sog_kn >= 1 ? own.cog_deg : (own.heading_deg ?? view?.up_deg ?? 0));

function redraw() {
  if (!pending) requestAnimationFrame(draw);
  pending = true;
}

function zoom(steps) {
  update({ range_nm: RANGES_NM[RANGES_NM.indexOf(state.range_nm) + steps] ?? state.range_nm });
}

function press({ offsetX, offsetY, pointerId }) {
  if (!view || !state.record) return;
  const at = [offsetX, offsetY];
  const reach = TOUCH_REM * view.rem;
  const distanceTo = ({ lat, lon }) => apart(at, view.place(lat, lon));
  const [target] = state.record.targets
    .filter((each) => distanceTo(each) < reach)
    .sort((a, b) => distanceTo(a) - distanceTo(b));
  const onRing = Math.abs(apart(at, view.middle) - view.radius) < reach;
  if (state.tab === "trial" || (onRing && !target)) {
    canvas.setPointerCapture(pointerId);
    tryCourse(view.bearingOf(at));
  } else {
    update({ selected: target?.id ?? null, tab: target ? "targets" : state.tab });
  }
}

canvas.onpointerdown = press;
canvas.onpointermove = ({ offsetX, offsetY, pointerId }) => {
  if (canvas.hasPointerCapture(pointerId)) tryCourse(view.bearingOf([offsetX, offsetY]));
};
$("#zoom-in").onclick = () => zoom(-1);
$("#zoom-out").onclick = () => zoom(1);
$("#orientation").onclick = () => update({ courseUp: !state.courseUp });
new ResizeObserver(redraw).observe(canvas);

watch(["record", "chart", "palette", "range_nm", "courseUp", "selected", "trial", "tab"], redraw);
watch(["setup"], ({ setup, range_nm }) => {
  // Until the navigator chooses, the shortest range that shows the next few minutes' run.
  const run_nm = (setup?.service_speed_kn * FIRST_RANGE_MIN) / 60;
  if (setup && !RANGES_NM.includes(range_nm)) update({ range_nm: RANGES_NM.find((each) => each >= run_nm) });
});
watch(["range_nm", "courseUp"], ({ range_nm, courseUp }) => {
  if (!range_nm) return;
  $("#range").textContent = `${range_nm} NM`;
  $("#vectors").textContent = `Vectors ${VECTOR_MIN.get(range_nm)} min`;
  $("#orientation").textContent = courseUp ? "Course up" : "North up";
});
