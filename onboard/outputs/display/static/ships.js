// Own ship and the targets, in the symbols of IMO SN.1/Circ.243.

import { KNOT_MPS, distance, shipName } from "./format.js";
import { SQUARE } from "./pen.js";
import { apart } from "./view.js";

const AIS_TRIANGLE = [
  [0, 1],
  [0.5, -0.6],
  [-0.5, -0.6],
];
const ARROW = [
  [0, 1],
  [0.9, 0],
  [0.3, 0],
  [0.3, -1],
  [-0.3, -1],
  [-0.3, 0],
  [-0.9, 0],
];
const UNDER_WAY_KN = 0.5;
const MAX_NAMES = 12;
const MAX_CPA_POINTS = 8;
const SOON_S = 600;

export const isThreat = ({ alert, plan_side, cpa_grade, tcpa_s }) =>
  Boolean(alert || plan_side) || (cpa_grade < 3 && tcpa_s > 0 && tcpa_s < SOON_S);

const facing = (ship) => ship.heading_deg ?? ship.cog_deg ?? 0;
const toneOf = (target) => ({ alarm: "alarm", warning: "warning-ink" })[target.alert] ?? "target";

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

function drawVector(pen, at, ship, vector_s, style) {
  if (!(ship.sog_kn >= UNDER_WAY_KN) || ship.cog_deg == null) return null;
  const end = pen.view.along(at, ship.cog_deg, ship.sog_kn * KNOT_MPS * vector_s * pen.view.scale);
  pen.line([at, end], style);
  return end;
}

export function drawOwnShip(pen, own, vector_s) {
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
  pen.reserve(at, 11 * unit);
}

/** `targets` come most dangerous first, and the most dangerous end up on top. */
export function drawTargets(pen, targets, vector_s, selected) {
  const { view } = pen;
  let names = 0;
  const shown = targets
    .map((target) => ({ target, at: view.place(target.lat, target.lon) }))
    .filter(({ target, at }) =>
      view.shows(at, (target.sog_kn ?? 0) * KNOT_MPS * vector_s * view.scale + 20),
    );
  shown.forEach(({ target, at }, rank) => {
    const chosen = target.id === selected;
    const matters = chosen || isThreat(target);
    if (!view.shows(at)) return;
    if (matters || target.sog_kn >= UNDER_WAY_KN) pen.reserve(at, 9 * pen.unit);
    if (chosen || ((matters || target.sog_kn >= UNDER_WAY_KN) && names++ < MAX_NAMES)) {
      const place = chosen ? { rank: -1, gap: 19 } : { rank: matters ? rank : 100 + rank };
      pen.label(at, shipName(target), {
        fill: toneOf(target),
        bold: matters,
        course_deg: target.cog_deg,
        ...place,
      });
    }
  });
  for (const { target, at } of shown.reverse())
    drawTarget(pen, at, target, vector_s, target.id === selected);
}

/** A ship with an alert must not go unseen for being beyond the range. */
export function drawUnseenThreats(pen, targets, selected) {
  const { view, unit } = pen;
  for (const target of targets.filter(({ alert, id }) => alert || id === selected)) {
    const place = view.place(target.lat, target.lon);
    if (view.shows(place)) continue;
    const [tone, bearing_deg] = [toneOf(target), view.bearingOf(place)];
    const at = view.along(view.middle, bearing_deg, view.radius - 26 * unit);
    pen.shape(at, bearing_deg, ARROW, 11 * unit, { fill: tone, stroke: "water" });
    pen.reserve(at, 11 * unit);
    pen.label(at, `${shipName(target)} ${distance(target.range_m)}`, {
      fill: tone,
      bold: true,
      rank: 20,
    });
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
  drawHull(pen, at, target, { fill: stroke, alpha: 0.3 });
  drawVector(pen, at, target, vector_s, { stroke, width: threat ? 2 : 1.1, dash: [6, 4] });
  if (target.class === "radar") pen.circle(at, size * 0.6, style);
  else pen.shape(at, facing(target), AIS_TRIANGLE, size, style);
  if (target.lost) pen.cross(at, 10, { stroke, width: 1.6 });
  if (chosen) pen.badge(at, SQUARE, 16, { stroke: "ink", width: 1.8, dash: [8, 16, 8, 0] });
}

/** Where each threat and own ship will be at their closest, if neither alters. */
export function drawClosestApproaches(pen, own, targets, selected) {
  const { view, unit } = pen;
  const closing = targets.filter((target) => target.cpa_lat != null);
  const threats = new Set([
    ...closing.filter(isThreat).slice(0, MAX_CPA_POINTS),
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
    if (apart(hers, view.place(target.lat, target.lon)) < 14 * unit) continue; // it would hide her
    pen.circle(hers, 5 * unit, { stroke, fill: "water", width: 1.8 });
    pen.circle(hers, 1.6 * unit, { fill: stroke });
    pen.reserve(hers, 5 * unit);
    pen.label(hers, "CPA", {
      fill: stroke,
      size: 0.72,
      rank: 50,
      gap: 7,
      course_deg: target.cog_deg + 180,
    });
  }
}
