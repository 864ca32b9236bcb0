// The water, the land, the lanes and the marks.

import { signed } from "./format.js";
import { ARROW, DIAMOND } from "./pen.js";

const POST = [
  [-0.35, -1.2],
  [-0.35, 1.2],
  [0.35, 1.2],
  [0.35, -1.2],
];
const ARROW_SPACING = 110;
const MARKS_FROM_SCALE = 0.04; // pixels to the metre: on longer ranges marks are only clutter
const NAMES_FROM_SCALE = 0.25;

/** The server's GeoJSON, sorted by what is drawn how. */
export function readChart(collection) {
  const chart = { water: [], land: [], lanes: [], marks: [], charted: collection.charted };
  for (const {
    geometry: { type, coordinates },
    properties,
  } of collection.features) {
    const rings = type === "Polygon" ? coordinates : coordinates.flat();
    if (type === "Point")
      chart.marks.push({ ...properties, lon: coordinates[0], lat: coordinates[1] });
    else if ("direction_deg" in properties) chart.lanes.push({ ...properties, rings });
    else chart[properties.kind] = rings;
  }
  return chart;
}

/** Rings as one path, without the points that are off the screen or within a pixel of the last. */
function outline(view, rings) {
  const path = new Path2D();
  const [across, up] = view.reach_deg;
  const [fine_lon, fine_lat] = view.pixel_deg;
  for (const ring of rings) {
    // A ring may run on past 180°, so the centre is taken on the same side of it.
    const [lon, lat] = [ring[0][0] + signed(view.centre.lon - ring[0][0]), view.centre.lat];
    const beyond = (at) =>
      (at[0] < lon - across) |
      ((at[0] > lon + across) << 1) |
      ((at[1] < lat - up) << 2) |
      ((at[1] > lat + up) << 3);
    const kept = [ring[0]];
    let last = ring[0];
    for (let index = 1; index < ring.length - 1; index++) {
      const point = ring[index];
      if (beyond(last) & beyond(point) & beyond(ring[index + 1])) continue;
      if (Math.abs(point[0] - last[0]) > fine_lon || Math.abs(point[1] - last[1]) > fine_lat)
        kept.push((last = point));
    }
    if (kept.length < 3) continue;
    kept.forEach(([east, north], index) =>
      path[index ? "lineTo" : "moveTo"](...view.place(north, east)),
    );
    path.closePath();
  }
  return path;
}

/** A lane is tinted, with arrows the way its traffic goes. A narrow channel has only its edges. */
function drawLane(pen, { kind, direction_deg, rings }) {
  const { view, unit } = pen;
  const path = outline(view, rings);
  if (kind !== "lane")
    return pen.paint(path, { stroke: "lane", width: 1, dash: [8, 5], alpha: 0.5 });
  pen.paint(path, { fill: "lane", alpha: 0.1 });
  const spacing = ARROW_SPACING * unit;
  for (let x = spacing / 2; x < view.width; x += spacing)
    for (let y = spacing / 2; y < view.height; y += spacing)
      if (view.context.isPointInPath(path, x * devicePixelRatio, y * devicePixelRatio, "evenodd"))
        pen.shape([x, y], direction_deg, ARROW, 11 * unit, {
          stroke: "lane",
          width: 1,
          alpha: 0.6,
        });
}

export function drawChart(pen, { water, land, lanes, marks, charted }) {
  const { view } = pen;
  const screen = new Path2D(`M0 0H${view.width}V${view.height}H0Z`);
  // Where the chart gives the land, what lies between it and safe water is shallow or unknown.
  // The edge of water that is known only from where ships have sailed is no coast.
  pen.paint(screen, { fill: land.length || !charted ? "shallow" : "land" });
  pen.paint(outline(view, water), {
    fill: "water",
    stroke: "shore",
    width: 1,
    dash: charted ? [] : [3, 3],
  });
  pen.paint(outline(view, land), { fill: "land", stroke: "shore", width: 1 });
  for (const lane of lanes) drawLane(pen, lane);
  if (view.scale < MARKS_FROM_SCALE * pen.unit) return;
  for (const mark of marks) {
    const at = view.place(mark.lat, mark.lon);
    if (view.shows(at)) drawMark(pen, at, mark);
  }
}

/** A red mark is drawn in a muted tint, with its letter, to keep red itself for danger. */
function drawMark(pen, at, { kind, name, colour }) {
  const colours = colour.split(",");
  const lateral = ["red", "green"].includes(colours[0]);
  const style = { stroke: "muted", width: 1, fill: lateral ? `mark-${colours[0]}` : "raised" };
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
  const letters = lateral ? colours.map((each) => each.charAt(0).toUpperCase()).join("") : "";
  const text =
    pen.view.scale >= NAMES_FROM_SCALE * pen.unit ? `${letters} ${name}`.trim() : letters;
  if (text) pen.label(at, text, { fill: "muted", size: 0.7, rank: 1000, gap: 6 });
}
