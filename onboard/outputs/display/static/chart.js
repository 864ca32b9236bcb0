// The water, the land, the marks and the terminals.

import { DIAMOND, SQUARE } from "./pen.js";

const POST = [[-0.35, -1.2], [-0.35, 1.2], [0.35, 1.2], [0.35, -1.2]];
const MARKS_FROM_SCALE = 0.04; // pixels to the metre: on longer ranges marks are only clutter
const NAMES_FROM_SCALE = 0.25;

/** The server's GeoJSON, sorted by what is drawn how. */
export function readChart(collection) {
  const chart = { water: [], land: [], marks: [] };
  for (const { geometry: { type, coordinates }, properties } of collection.features) {
    if (type === "Point") chart.marks.push({ ...properties, lon: coordinates[0], lat: coordinates[1] });
    else chart[properties.kind] = type === "Polygon" ? coordinates : coordinates.flat();
  }
  return chart;
}

/** Rings as one path, without the points that are off the screen or within a pixel of the last. */
function outline(view, rings) {
  const path = new Path2D();
  const [right, bottom] = [view.width + 2, view.height + 2];
  const beyond = ([x, y]) => (x < -2) | ((x > right) << 1) | ((y < -2) << 2) | ((y > bottom) << 3);
  for (const ring of rings) {
    const points = ring.map(([lon, lat]) => view.place(lat, lon));
    let last = points[0];
    const kept = [];
    for (let index = 1; index < points.length - 1; index++) {
      const point = points[index];
      if (beyond(last) & beyond(point) & beyond(points[index + 1])) continue;
      if (!beyond(point) && Math.abs(point[0] - last[0]) + Math.abs(point[1] - last[1]) < 1) continue;
      kept.push((last = point));
    }
    if (kept.length < 2) continue;
    path.moveTo(...points[0]);
    for (const [x, y] of kept) path.lineTo(x, y);
    path.closePath();
  }
  return path;
}

export function drawChart(pen, { water, land, marks }) {
  const { view } = pen;
  const screen = new Path2D(`M0 0H${view.width}V${view.height}H0Z`);
  // Where the chart gives the land, what lies between it and safe water is shallow or unknown.
  pen.paint(screen, { fill: land.length ? "shallow" : "land" });
  pen.paint(outline(view, water), { fill: "water", stroke: "shore", width: 1 });
  pen.paint(outline(view, land), { fill: "land", stroke: "shore", width: 1 });
  if (view.scale < MARKS_FROM_SCALE * pen.unit) return;
  for (const mark of marks) {
    const at = view.place(mark.lat, mark.lon);
    if (view.shows(at)) drawMark(pen, at, mark);
  }
}

/** A red mark is drawn in a muted tint, with its letter, to keep red itself for danger. */
function drawMark(pen, at, { kind, name, colour }) {
  const first = colour.split(",")[0];
  const style = { stroke: "muted", width: 1, fill: { red: "mark-red", green: "mark-green" }[first] ?? "raised" };
  if (kind === "buoy") {
    pen.badge(at, DIAMOND, 6, style);
  } else if (kind === "beacon") {
    pen.badge(at, POST, 6, style);
  } else if (kind) {
    pen.circle(at, 6 * pen.unit, { stroke: "muted", fill: "shallow", dash: [1.2, 1.8] });
    pen.cross(at, 2.2, { stroke: "ink", width: 1 });
  } else {
    pen.circle(at, 3 * pen.unit, style);
  }
  const letters = colour.split(",").map((each) => each.slice(0, 1).toUpperCase()).join("");
  const text = pen.view.scale >= NAMES_FROM_SCALE * pen.unit ? `${letters} ${name}`.trim() : letters;
  if (text) pen.label(at, text, { fill: "muted", size: 0.7, rank: 1000, gap: 6 });
}

export function drawTerminals(pen, { terminals, destination, arrival_radius_m }) {
  for (const { name, lat, lon } of terminals) {
    const at = pen.view.place(lat, lon);
    if (!pen.view.shows(at)) continue;
    const bound = name === destination;
    const tone = bound ? "advice" : "muted";
    pen.circle(at, arrival_radius_m * pen.view.scale, { stroke: tone, dash: [4, 3] });
    pen.badge(at, SQUARE, 4.5, { stroke: tone, fill: bound ? tone : "water", width: 1.8 });
    pen.reserve(at, 6 * pen.unit);
    pen.label(at, name, { fill: bound ? tone : "ink", bold: bound, size: 0.95, rank: 1.5 });
  }
}
