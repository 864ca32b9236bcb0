// The compass ring, and the tracks: planned, on trial and rejected.

import { compass, degrees, distance, letter, ringTag } from "./format.js";
import { apart } from "./view.js";

const FORECAST_BEYOND_S = 15;
const BAND = 11; // the width of an unsafe sector

export function drawRing(pen, advice) {
  const { view, unit } = pen;
  const at = (bearing, out) => view.along(view.middle, bearing, view.radius + out * unit);
  pen.circle(view.middle, view.radius / 2, { stroke: "muted", width: 0.7, alpha: 0.35 });
  for (const [from, to] of advice?.unsafe_courses_deg ?? []) {
    const end = from + (compass(to - from) || (to === from ? 1 : 360));
    const radius = view.radius - (BAND / 2) * unit;
    pen.arc(radius, from, end, { stroke: "alarm", width: BAND, alpha: 0.25 });
    pen.arc(radius, from, end, { stroke: "alarm", width: BAND, dash: [3, 3] });
  }
  pen.circle(view.middle, view.radius, { stroke: "muted" });
  const ticks = new Path2D();
  for (let bearing = 0; bearing < 360; bearing += 5) {
    ticks.moveTo(...at(bearing, 0));
    ticks.lineTo(...at(bearing, bearing % 30 ? (bearing % 10 ? 3 : 6) : 9));
    if (bearing % 30) continue;
    const style = bearing ? { fill: "muted" } : { fill: "ink", bold: true, size: 1.1 };
    pen.text(at(bearing, 20), bearing ? degrees(bearing).slice(0, 3) : "N", {
      ...style,
      halo: false,
    });
    pen.layout.reserve(at(bearing, 20), 12 * unit, 7 * unit);
  }
  pen.paint(ticks, { stroke: "muted" });
}

/** Marks on the ring are bars and tags, because a triangle is a ship. */
export function drawCourseMark(pen, course_deg, stroke) {
  const { view, unit } = pen;
  const ends = [-15, 9].map((out) => view.along(view.middle, course_deg, view.radius + out * unit));
  pen.line(ends, { stroke: "water", width: 7 });
  pen.line(ends, { stroke, width: 4 });
}

/** The bar is where the plan's track leads, as the arcs are. Its tag keeps off the ships. */
export function drawAdvisedCourse(pen, advice) {
  const { view, unit } = pen;
  drawCourseMark(pen, advice.course_deg, "advice");
  const at = view.along(view.middle, advice.course_deg, view.radius);
  pen.layout.reserve(at, 9 * unit);
  const style = { fill: "advice", bold: true, size: 0.95, boxed: true, needed: true, gap: 11 };
  pen.label(at, ringTag(advice), { ...style, rank: -2, course_deg: advice.course_deg + 180 });
}

function drawTrack(pen, track, style) {
  pen.line(
    track.map(([, lat, lon]) => pen.view.place(lat, lon)),
    style,
  );
}

/** Where a track has got to after some seconds, or null beyond its end. */
function placeAfter(view, track, seconds) {
  const next = track.findIndex(([time]) => time >= seconds);
  if (next < 1) return null;
  const [before, after] = [track[next - 1], track[next]];
  const [from, to] = [before, after].map(([, lat, lon]) => view.place(lat, lon));
  const part = (seconds - before[0]) / (after[0] - before[0]);
  return from.map((value, axis) => value + part * (to[axis] - value));
}

function drawMinutes(pen, track, tone) {
  for (let minute = 1; minute <= 10; minute++) {
    const at = placeAfter(pen.view, track, 60 * minute);
    if (at) pen.circle(at, 3.2 * pen.unit, { fill: "water", stroke: tone, width: 1.8 });
  }
  for (let seconds = 10; seconds <= 300; seconds += 10) {
    const at = placeAfter(pen.view, track, seconds);
    if (at) pen.layout.reserve(at, 2 * pen.unit);
  }
}

/** Where the plan expects each ship that it passes to go, until she has been passed. */
export function drawForecasts(pen, forecasts, passings, targets) {
  for (const { id, in_s } of passings) {
    const [target, forecast] = [targets, forecasts].map((all) =>
      all.find((each) => each.id === id),
    );
    if (!target || !forecast) continue;
    const track = forecast.track.filter(([seconds]) => seconds <= in_s + FORECAST_BEYOND_S);
    drawTrack(pen, [[0, target.lat, target.lon], ...track], {
      stroke: "target",
      width: 1.8,
      dash: [1.5, 4],
    });
  }
}

/** The plans that lost, each with the letter of its row in Why. */
export function drawCandidates(pen, candidates, picked) {
  candidates.forEach(({ label, track }, index) => {
    if (!index) return; // the chosen plan is drawn already
    const bold = label === picked;
    const tone = bold ? "ink" : "muted";
    drawTrack(pen, track, {
      stroke: tone,
      width: bold ? 3 : 1.2,
      alpha: picked && !bold ? 0.3 : 0.8,
    });
    // Tracks leave and arrive together, so a letter goes where its own is furthest from the rest.
    const others = candidates.filter((_, other) => other !== index);
    const [at] =
      track
        .slice(track.length / 4)
        .map(([seconds, lat, lon]) => {
          const place = pen.view.place(lat, lon);
          const near = others
            .map((each) => placeAfter(pen.view, each.track, seconds))
            .filter(Boolean);
          return [place, near.length && Math.min(...near.map((each) => apart(each, place)))];
        })
        .filter(([place]) => pen.layout.inSight(place))
        .sort((a, b) => b[1] - a[1])[0] ?? [];
    if (!at) return;
    pen.circle(at, 2.5 * pen.unit, { fill: tone });
    pen.label(at, letter(index), { fill: tone, bold: true, needed: true, gap: 5, rank: 20 });
  });
}

export function drawPlan(pen, advice) {
  drawTrack(pen, advice.track, {
    stroke: "advice",
    width: advice.manoeuvring ? 1.5 : 3.5,
    dash: advice.safe ? [] : [10, 5],
  });
  drawMinutes(pen, advice.track, "advice");
  const turn = advice.next && placeAfter(pen.view, advice.track, advice.next.in_s);
  if (!turn) return;
  pen.circle(turn, 6.5 * pen.unit, { fill: "advice", stroke: "water" });
  pen.label(turn, "Next", { fill: "advice", bold: true, rank: 40 });
}

/** Where each target is expected when a track passes her closest, joined to own ship's place then. */
export function drawPassings(pen, track, passings, colour) {
  const { view, unit } = pen;
  for (const { in_s, distance_m, clear, lat, lon } of passings) {
    const ours = placeAfter(view, track, in_s);
    if (!ours) continue;
    const [hers, tone] = [view.place(lat, lon), clear ? colour : "alarm"];
    pen.line([ours, hers], { stroke: tone, width: 1.4 });
    pen.circle(hers, 4.5 * unit, { stroke: tone, width: 1.8 });
    pen.layout.reserve(hers, 4 * unit);
    pen.label(hers, distance(distance_m), { fill: tone, bold: true, rank: 10, gap: 7 });
  }
}

export function drawTrial(pen, trial, targets) {
  const { view, unit } = pen;
  drawTrack(pen, trial.track, { stroke: "trial", width: 3.5, dash: [9, 5] });
  drawMinutes(pen, trial.track, "trial");
  for (const { id, lat, lon } of trial.passings) {
    const now = targets.find((each) => each.id === id);
    if (now)
      drawTrack(
        pen,
        [
          [0, now.lat, now.lon],
          [0, lat, lon],
        ],
        { stroke: "trial", dash: [1, 4] },
      );
  }
  drawPassings(pen, trial.track, trial.passings, "trial");
  const aground =
    trial.aground_in_s != null && placeAfter(view, trial.track, Math.max(trial.aground_in_s, 1));
  if (aground) {
    pen.cross(aground, 8, { stroke: "alarm", width: 3 });
    pen.label(aground, "Aground", { fill: "alarm", bold: true, rank: -2 });
  }
  const handle = view.along(view.middle, trial.course_deg, view.radius);
  pen.circle(handle, 15 * unit, { stroke: "trial", width: 3.5 });
  pen.layout.reserve(handle, 14 * unit);
  const style = { fill: "trial", bold: true, boxed: true, needed: true, gap: 18, rank: -3 };
  pen.label(handle, ringTag(trial), style);
}
