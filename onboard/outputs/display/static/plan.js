// The plan view: what is drawn in which order, and what a finger on it does.

import { drawChart } from "./chart.js";
import {
  drawAdvisedCourse,
  drawCandidates,
  drawCourseMark,
  drawForecasts,
  drawPassings,
  drawPlan,
  drawRing,
  drawTrial,
} from "./courses.js";
import { $, fill, freshContext, h } from "./dom.js";
import { knots, ordersCourse } from "./format.js";
import { Layout } from "./labels.js";
import { Pen } from "./pen.js";
import { drawRoute } from "./route.js";
import { drawBeacons, drawClosestApproaches, drawOwnShip, drawTargets } from "./ships.js";
import { state, update, watch } from "./state.js";
import { tryCourse } from "./trial.js";
import { View, apart } from "./view.js";

// Each range in miles, with a vector time in minutes that keeps a ferry's vector on the screen.
const VECTOR_MIN = new Map([
  [0.125, 0.5],
  [0.25, 1],
  [0.5, 1],
  [0.75, 2],
  [1.5, 3],
  [3, 6],
  [6, 6],
  [12, 12],
]);
const RANGES_NM = [...VECTOR_MIN.keys()];
const FIRST_RANGE_MIN = 3;
const TOUCH_REM = 1.8;

const [canvas, overlay] = [$("#picture"), $("#trial-layer")];
const floating = ["#own", "#passage", "#scale", "#zoom", "#sound-off"].map($);
const due = new Set();
let view = null;
let layout = null; // of the picture, whose labels those of a trial keep off

const boxOf = ({ offsetLeft: x, offsetTop: y, offsetWidth: width, offsetHeight: height }) => [
  x + width / 2,
  y + height / 2,
  width / 2,
  height / 2,
];

/** The view on a cleared canvas, or null with nothing to draw. */
function viewOn(layer) {
  const { record, range_nm, courseUp } = state;
  const surface = freshContext(layer);
  // Without a fix the picture stays where it was.
  const centre =
    record && (record.own ?? view?.centre ?? record.route.terminals[0] ?? record.targets[0]);
  return centre
    ? (view = new View(surface, centre, range_nm, courseUp ? upwards(centre) : 0))
    : null;
}

/** The course of a ship lying still is noise, which would spin the picture. */
const upwards = (own) => (own.sog_kn >= 1 ? own.cog_deg : (own.heading_deg ?? view?.up_deg ?? 0));

function drawPicture() {
  if (!viewOn(canvas)) return;
  const { record, why, chart, selected, tab } = state;
  const { own, advice, targets, route, beacons, health } = record;
  const pen = new Pen(view, (layout = new Layout(view, floating.map(boxOf))));
  const vector_s = 60 * VECTOR_MIN.get(state.range_nm);
  if (chart) drawChart(pen, chart);
  drawRoute(pen, route);
  if (tab === "why") drawCandidates(pen, why?.candidates ?? [], state.candidate);
  if (why && advice) drawForecasts(pen, why.forecasts, advice.passings, targets);
  drawRing(pen, advice);
  if (own) drawCourseMark(pen, own.cog_deg, "ink");
  if (advice && ordersCourse(advice) && tab !== "trial") drawAdvisedCourse(pen, advice);
  if (advice) drawPlan(pen, advice);
  drawTargets(pen, targets, vector_s, selected, advice?.target_id);
  if (own) {
    drawOwnShip(pen, own, vector_s, health.distrust);
    // The ship in the order shows the plan's passing instead, unless she has an alert.
    const closing = targets.filter(({ id, alert }) => alert || id !== advice?.target_id);
    if (tab !== "trial") drawClosestApproaches(pen, own, closing, selected);
  }
  if (advice && tab !== "trial") {
    const singled = advice.passings.filter(({ id }) => id === advice.target_id || id === selected);
    drawPassings(pen, advice.track, singled, "advice");
  }
  drawBeacons(pen, beacons);
  pen.writeLabels();
}

/** The trial has a layer of its own, so that dragging it does not repaint the traffic. */
function drawTrialLayer() {
  overlay.hidden = !state.trial;
  if (!state.trial || !layout || !viewOn(overlay)) return;
  const pen = new Pen(view, layout.copy());
  drawTrial(pen, state.trial, state.record.targets);
  pen.writeLabels();
}

function redraw(...layers) {
  for (const draw of layers.filter((each) => !due.has(each))) {
    due.add(draw);
    requestAnimationFrame(() => due.delete(draw) && draw());
  }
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
new ResizeObserver(() => redraw(drawPicture, drawTrialLayer)).observe(canvas);

watch(["record", "chart", "palette", "range_nm", "courseUp", "selected", "candidate", "tab"], () =>
  redraw(drawPicture, drawTrialLayer),
);
watch(["trial"], () => redraw(drawTrialLayer));
watch(["setup"], ({ setup, range_nm }) => {
  // Until the navigator chooses, the shortest range that shows the next few minutes' run.
  const run_nm = (setup?.service_speed_kn * FIRST_RANGE_MIN) / 60;
  if (setup && !RANGES_NM.includes(range_nm))
    update({ range_nm: RANGES_NM.find((each) => each >= run_nm) });
});
watch(["range_nm", "courseUp", "record"], ({ range_nm, courseUp, record, setup }) => {
  if (!range_nm) return;
  // The arcs hold for the advised speed, which may not be the present one.
  const arcs_kn = record?.advice && (record.advice.water_speed_kn || setup.service_speed_kn);
  fill($("#range"), `${range_nm} NM`);
  fill(
    $("#vectors"),
    `Vectors ${VECTOR_MIN.get(range_nm)} min`,
    arcs_kn && h("div", `Arcs at ${knots(arcs_kn)}`),
  );
  fill($("#orientation"), courseUp ? "Course up" : "North up");
});
