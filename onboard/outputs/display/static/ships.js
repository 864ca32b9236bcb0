// Own ship and the targets, in the symbols of IMO SN.1/Circ.243.

import { KNOT_MPS, distance, sentence } from "./format.js";
import { ARROW, SQUARE } from "./pen.js";

const AIS_TRIANGLE = [
  [0, 1],
  [0.5, -0.6],
  [-0.5, -0.6],
];
const UNDER_WAY_KN = 0.5;
const MAX_NAMES = 12;
const MAX_CPA_POINTS = 4;
const MAX_NEEDED_NAMES = 3;

/** The daemon's word on a target: her alert's priority, or else her danger's. */
export const priorityOf = ({ alert, danger }) =>
  ["alarm", "warning"].find((priority, index) => alert === priority || danger === index + 1);

export const isThreat = (target) => Boolean(priorityOf(target) || target.alert || target.plan_side);

const facing = (ship) => ship.heading_deg ?? ship.cog_deg ?? 0;
const toneOf = (target) =>
  ({ alarm: "alarm", warning: "warning-ink" })[priorityOf(target)] ?? "target";

function drawHull(pen, at, ship, style) {
  if (!(ship.length_m * pen.view.scale > 9 * pen.unit)) return;
  const [half, side] = [ship.length_m / 2, (ship.beam_m ?? ship.length_m / 6) / 2];
  const shoulder = Math.max(half - 2.5 * side, 0);
  const outline = [
    [0, half],
    [side, shoulder],
    [side, -half],
    [-side, -half],
    [-side, shoulder],
  ];
  pen.shape(at, facing(ship), outline, pen.view.scale, style);
}

/** As far astern as the daemon takes her tow to reach. */
function drawTow(pen, at, { axis_deg, stern_m, tow_m }, stroke) {
  const { view, unit } = pen;
  const ends = [stern_m - tow_m, stern_m].map((back_m) =>
    view.along(at, axis_deg, -back_m * view.scale),
  );
  pen.line(ends, { stroke, width: 6, alpha: 0.25 });
  pen.line(ends, { stroke, width: 1.4 });
  pen.line(
    [-90, 90].map((turn) => view.along(ends[1], axis_deg + turn, 5 * unit)),
    { stroke, width: 2 },
  );
}

function drawVector(pen, at, ship, vector_s, style) {
  if (!(ship.sog_kn >= UNDER_WAY_KN) || ship.cog_deg == null) return null;
  const end = pen.view.along(at, ship.cog_deg, ship.sog_kn * KNOT_MPS * vector_s * pen.view.scale);
  pen.line([at, end], style);
  return end;
}

export function drawOwnShip(pen, own, vector_s, doubted) {
  const { view, unit } = pen;
  const at = view.middle;
  pen.circle(at, own.domain_m * view.scale, { fill: "ink", alpha: 0.06 });
  pen.circle(at, own.domain_m * view.scale, { stroke: "muted" });
  pen.circle(at, own.policy_radius_m * view.scale, { stroke: "muted", dash: [2, 4] });
  if (own.heading_deg != null) {
    pen.line([at, view.along(at, own.heading_deg, view.radius)], {
      stroke: "ink",
      width: 0.7,
      alpha: 0.6,
    });
  }
  const end = drawVector(pen, at, own, vector_s, { stroke: "ink", width: 1.8, dash: [6, 4] });
  // Two arrowheads mark a vector over ground.
  for (const back of end ? [0, -6 * unit] : []) {
    const tip = view.along(end, own.cog_deg, back);
    const [left, right] = [-145, 145].map((turn) => view.along(tip, own.cog_deg + turn, 8 * unit));
    pen.line([left, tip, right], { stroke: "ink", width: 1.8 });
  }
  if (own.length_m * view.scale > 20 * unit) {
    drawHull(pen, at, own, { fill: "ink", stroke: "ink" });
  } else {
    pen.circle(at, 7 * unit, { stroke: "ink", fill: "water", width: 1.8 });
    pen.circle(at, 3.2 * unit, { stroke: "ink", width: 1.8 });
  }
  pen.layout.reserveShip(at, Math.max(11 * unit, (own.length_m * view.scale) / 2));
  if (doubted)
    pen.label(at, "Position in doubt", { fill: "warning-ink", bold: true, needed: true, rank: -3 });
}

/** `targets` come most dangerous first, and the most dangerous end up on top. The top threats, the
 *  `selected` ship and the one `ordered` about are always named, and pointed to if out of sight. */
export function drawTargets(pen, targets, vector_s, selected, ordered) {
  const { view, unit } = pen;
  let names = 0;
  const drawn = [];
  targets.forEach((target, rank) => {
    const at = view.place(target.lat, target.lon);
    const [threat, moving] = [isThreat(target), target.sog_kn >= UNDER_WAY_KN];
    const singled = target.id === selected || target.id === ordered;
    const needed = singled || (threat && rank < MAX_NEEDED_NAMES);
    const style = {
      fill: toneOf(target),
      bold: threat || singled,
      needed,
      rank: singled ? -1 : rank,
    };
    const reach_m = (target.sog_kn ?? 0) * KNOT_MPS * vector_s + (target.stern_m ?? 0);
    if (view.shows(at, reach_m * view.scale + 20)) drawn.push([target, at]);
    if (!pen.layout.inSight(at)) {
      if (singled || target.alert || (needed && priorityOf(target)))
        pointTo(pen, at, `${target.label} ${distance(target.range_m)}`, style);
      return;
    }
    pen.layout.reserveShip(at, (threat || moving ? 9 : 5) * unit);
    // A long hull or a tow reaches beyond her symbol.
    const [from, to] = [-target.stern_m, target.stem_m].map((metres) => metres * view.scale);
    for (let out = from; (threat || moving) && to - from > 18 * unit && out <= to; out += 8 * unit)
      pen.layout.reserve(view.along(at, target.axis_deg, out), 4 * unit);
    if (!needed && !((threat || moving) && names++ < MAX_NAMES)) return;
    if (!threat && !singled) style.rank += 100;
    pen.label(at, target.label, {
      ...style,
      course_deg: target.cog_deg,
      gap: target.id === selected ? 19 : 13,
    });
  });
  for (const [target, at] of drawn.reverse())
    drawTarget(pen, at, target, vector_s, target.id === selected);
}

/** An arrow inside the ring, towards what is beyond the range or under a readout. */
function pointTo(pen, place, text, style) {
  const { view, unit } = pen;
  const bearing_deg = view.bearingOf(place);
  const at = view.along(view.middle, bearing_deg, view.radius - 26 * unit);
  pen.shape(at, bearing_deg, ARROW, 11 * unit, { fill: style.fill, stroke: "water" });
  pen.layout.reserveShip(at, 11 * unit);
  pen.label(at, text, { ...style, gap: 15 });
}

/** A distress beacon is a circle with a cross in it. */
export function drawBeacons(pen, beacons) {
  for (const { kind, lat, lon, range_m } of beacons.filter(({ lat }) => lat != null)) {
    const at = pen.view.place(lat, lon);
    const text = range_m == null ? sentence(kind) : `${sentence(kind)} ${distance(range_m)}`;
    const style = { fill: "alarm", bold: true, needed: true, rank: -4, gap: 15 };
    if (!pen.layout.inSight(at)) {
      pointTo(pen, at, text, style);
      continue;
    }
    pen.circle(at, 11 * pen.unit, { stroke: "alarm", fill: "water", width: 2.6 });
    pen.cross(at, 7.5, { stroke: "alarm", width: 2.6 });
    pen.layout.reserveShip(at, 11 * pen.unit);
    pen.label(at, text, style);
  }
}

function drawTarget(pen, at, target, vector_s, chosen) {
  const stroke = toneOf(target);
  const threat = isThreat(target);
  const asleep = !threat && !(target.sog_kn >= UNDER_WAY_KN);
  const style = {
    stroke,
    width: threat ? 2.4 : 1.3,
    alpha: asleep ? 0.7 : 1,
    fill: target.alert === "alarm" ? stroke : null,
  };
  const size = (threat ? 12 : asleep ? 6.5 : 10) * pen.unit;
  if (target.tow_m > 0) drawTow(pen, at, target, stroke);
  drawHull(pen, at, target, { fill: stroke, alpha: 0.3 });
  drawVector(pen, at, target, vector_s, { stroke, width: threat ? 2 : 1.1, dash: [6, 4] });
  if (target.class === "radar") pen.circle(at, size * 0.6, style);
  else pen.shape(at, facing(target), AIS_TRIANGLE, size, style);
  if (target.blue_sign)
    pen.badge(pen.view.along(at, facing(target) + 90, size), SQUARE, 3.5, { fill: "advice" });
  if (target.lost) pen.cross(at, 10, { stroke, width: 1.6 });
  if (chosen) pen.badge(at, SQUARE, 16, { stroke: "ink", width: 1.8, dash: [8, 16, 8, 0] });
}

/** Where each threat and own ship will be at their closest, if neither alters. */
export function drawClosestApproaches(pen, own, targets, selected) {
  const { view, unit } = pen;
  const closing = targets.filter((target) => target.cpa_lat != null && !target.ruled_out);
  const threats = new Set([
    ...closing.filter(priorityOf).slice(0, MAX_CPA_POINTS),
    ...closing.filter(({ id }) => id === selected),
  ]);
  for (const target of threats) {
    const stroke = toneOf(target);
    const hers = view.place(target.cpa_lat, target.cpa_lon);
    const ours = view.along(
      view.middle,
      own.cog_deg,
      own.sog_kn * KNOT_MPS * target.tcpa_s * view.scale,
    );
    pen.line([view.place(target.lat, target.lon), hers], { stroke, width: 1, dash: [1, 4] });
    pen.line([ours, hers], { stroke, width: 1.6 });
    pen.circle(ours, 2.5 * unit, { fill: stroke });
    if (!pen.layout.isFree(hers, 5 * unit)) continue; // it would hide a ship
    pen.circle(hers, 5 * unit, { stroke, fill: "water", width: 1.8 });
    pen.circle(hers, 1.6 * unit, { fill: stroke });
    pen.layout.reserve(hers, 5 * unit);
    pen.label(hers, "CPA", {
      fill: stroke,
      size: 0.72,
      rank: 50,
      gap: 7,
      course_deg: target.cog_deg + 180,
    });
  }
}
