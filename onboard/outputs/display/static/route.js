// The terminals, their manoeuvring zones, and the company's track.

import { knots } from "./format.js";
import { SQUARE } from "./pen.js";

/** The track, in a band as wide as its cross-track limits. */
function drawLeg(pen, { waypoints }) {
  const { view } = pen;
  const places = waypoints.map(({ lat, lon }) => view.place(lat, lon));
  waypoints.forEach(({ port_m, starboard_m }, index) => {
    if (!index) return;
    const ends = places.slice(index - 1, index + 1);
    const course_deg = view.bearingOf(ends[1], ends[0]);
    for (const off_m of [port_m && -port_m, starboard_m].filter(Boolean)) {
      const limit = ends.map((end) => view.along(end, course_deg + 90, off_m * view.scale));
      pen.line(limit, { stroke: "route", width: 0.8, dash: [2, 4] });
    }
  });
  pen.line(places, { stroke: "route", width: 1.4, dash: [12, 3, 2, 3] });
}

export function drawRoute(pen, { terminals, destination, arrival_radius_m, leg }) {
  const { view } = pen;
  if (leg) drawLeg(pen, leg);
  for (const { name, lat, lon, zone_m, zone_speed_kn } of terminals) {
    const at = view.place(lat, lon);
    if (zone_m) {
      pen.circle(at, zone_m * view.scale, { fill: "route", alpha: 0.1 });
      pen.circle(at, zone_m * view.scale, { stroke: "route", width: 1 });
    }
    if (!view.shows(at)) continue;
    const bound = name === destination;
    const tone = bound ? "advice" : "muted";
    pen.circle(at, arrival_radius_m * view.scale, { stroke: tone, dash: [4, 3] });
    pen.badge(at, SQUARE, 4.5, { stroke: tone, fill: bound ? tone : "water", width: 1.8 });
    pen.layout.reserve(at, 6 * pen.unit);
    const text = zone_speed_kn ? `${name} · ${knots(zone_speed_kn)}` : name;
    pen.label(at, text, {
      fill: bound ? tone : "ink",
      bold: bound,
      needed: bound,
      size: 0.95,
      rank: 30,
    });
  }
}
