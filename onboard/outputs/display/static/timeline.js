// The replay's timeline, and finding a time on it. A slice is [time_s, marks, alert in force].

import { freshContext } from "./dom.js";

export const SLICE_S = 5;
const DAY_S = 86_400;
// Each kind of mark has its own height, as [top, bottom] in parts of the timeline's.
const MARKS = {
  order: [0.47, 0.68],
  caution: [0.32, 0.4],
  warning: [0.21, 0.4],
  alarm: [0.04, 0.4],
};
const TYPED =
  /^(\d{4}-\d\d-\d\d)?[ T]*(?:([01]?\d|2[0-3])[:.]?([0-5]\d)(?:[:.]?([0-5]\d))?)? ?(?:Z|UTC)?$/i;

export const iso = (time_s) => new Date(1000 * time_s).toISOString();
const day = (time_s) => Math.floor(time_s / DAY_S);

/** The index of the slice at "14:32", "1432", "14:32:05", "2026-06-01 14:32" or "2026-06-01", in
 *  UTC: -1 if the log has none, and null if that is no time. A bare time is looked for from the day
 *  of the slice at `from` onwards, and then from the start. */
export function find(slices, text, from) {
  const [, date, hours, minutes, seconds = 0] = text.match(TYPED) ?? [];
  if (!date && !hours) return null;
  const wanted_s = Math.floor((hours * 3600 + minutes * 60 + Number(seconds)) / SLICE_S) * SLICE_S;
  const fits = ([time_s]) =>
    (!hours || time_s % DAY_S === wanted_s) && (!date || iso(time_s).startsWith(date));
  const today = day(slices[from][0]);
  const index = slices.findIndex((slice) => day(slice[0]) >= today && fits(slice));
  return index >= 0 ? index : slices.findIndex(fits);
}

export function drawTimeline(canvas, slices, loaded) {
  const { context, width, height, colour, rem, font } = freshContext(canvas);
  const step = (width - 4) / Math.max(slices.length - 1, 1);
  const x = (index) => 2 + step * index;
  const paint = (tone, [top, bottom], across, where, alpha = 1) => {
    const path = new Path2D();
    slices.forEach((slice, index) => {
      if (where(slice, index))
        path.rect(x(index) - 1, top * height, across, (bottom - top) * height);
    });
    Object.assign(context, { fillStyle: colour(tone), globalAlpha: alpha });
    context.fill(path);
  };
  context.fillStyle = colour("surface");
  context.fillRect(0, 0, width, height);
  context.fillStyle = colour("line");
  context.fillRect(0, 0.43 * height, width, 1);
  if (!slices.length) return;
  const jumps = ([time_s], index) => index > 0 && time_s - slices[index - 1][0] !== SLICE_S;
  paint("muted", [0, 0.72], 1, jumps);
  for (const [kind, extent] of Object.entries(MARKS)) {
    const tone = kind === "order" ? "advice" : kind;
    paint(tone, extent, step + 0.5, ([, , lasting]) => lasting === kind, 0.25);
    paint(tone, extent, 0.17 * rem, ([, marks]) => marks.includes(kind));
  }

  // The two ends, and the start of each day between them where there is room.
  const dated = day(slices[0][0]) !== day(slices.at(-1)[0]);
  const label = ([time_s]) =>
    iso(time_s)
      .slice(dated ? 5 : 11, 16)
      .replace("T", " ");
  Object.assign(context, { font: `${0.8 * rem}px ${font}`, fillStyle: colour("muted") });
  const last = label(slices.at(-1)) + (loaded ? "" : " loading…");
  const end = width - 4 - context.measureText(last).width;
  context.fillText(last, end, 0.95 * height);
  let free = 0;
  slices.forEach((slice, index) => {
    if (index > 0 && day(slice[0]) === day(slices[index - 1][0])) return;
    const right = x(index) + context.measureText(label(slice)).width + rem / 2;
    if (x(index) < free || right > end) return;
    context.fillText(label(slice), x(index), 0.95 * height);
    free = right;
  });
}
