// The replay's controls: pause, speed, the timeline and seeking.

import { get, insist, loadChart, notify, sleep } from "./api.js";
import { $, fill, freshContext, icon } from "./dom.js";
import { state, update, watch } from "./state.js";

const SLICE_S = 5;
const DAY_S = 86_400;
// Each kind of mark has its own height, as [top, bottom] in parts of the timeline's.
const MARKS = {
  order: [0.47, 0.68],
  caution: [0.32, 0.4],
  warning: [0.21, 0.4],
  alarm: [0.04, 0.4],
};

const [seek, pace, goTo, canvas] = [$("#seek"), $("#pace"), $("#go-to"), $("#timeline canvas")];
let slices = []; // [time_s, marks]
let loaded = false;
let chart = null;
let timer = null;
let fetching = false;

const place = () => seek.valueAsNumber;

/** One request at a time, always for where the timeline now stands. */
async function show(index) {
  seek.value = index;
  if (fetching || !slices.length) return;
  fetching = true;
  while (state.index !== place()) {
    const index = place();
    const answer = await get("slice", { index }).catch(() => null);
    if (!answer) {
      play(false);
      notify("The replay has been stopped.");
      break;
    }
    if (answer.run !== state.setup.run) return location.reload();
    if (answer.chart !== chart) loadChart({ index });
    chart = answer.chart;
    seek.ariaValueText = answer.record.time;
    update({ record: answer.record, why: answer.why, index, link: "up" });
  }
  fetching = false;
}

function play(playing) {
  clearInterval(timer);
  timer = playing ? setInterval(step, (1000 * SLICE_S) / pace.value) : null;
  $("#play").ariaLabel = playing ? "Pause" : "Play";
  fill($("#play"), icon(playing ? "pause" : "play"));
}

function step() {
  if (loaded && place() === slices.length - 1) play(false);
  else show(place() + 1);
}

function stopAt(index) {
  play(false);
  if (index >= 0) show(index);
}

/** "14:32", "1432", "14:32:05" or "2026-06-01 14:32", in UTC. A bare time is looked for on each
 *  day of the log, from the day on the screen onwards and then from the start. */
function find(text) {
  const [, date, hours, minutes, seconds = 0] =
    text
      .trim()
      .match(
        /^(?:(\d{4}-\d\d-\d\d)[ T]+)?([01]?\d|2[0-3])[:.]?([0-5]\d)(?:[:.]?([0-5]\d))? ?(?:Z|UTC)?$/i,
      ) ?? [];
  if (!hours) return notify("Give a time in UTC, such as 14:32 or 2026-06-01 14:32:05.");
  const wanted_s = Math.floor((hours * 3600 + minutes * 60 + Number(seconds)) / SLICE_S) * SLICE_S;
  const fits = ([time_s]) =>
    (date ? time_s - Date.parse(date) / 1000 : time_s % DAY_S) === wanted_s;
  const today_s = Math.floor(slices[place()][0] / DAY_S) * DAY_S;
  const index = slices.findIndex((slice) => slice[0] >= today_s && fits(slice));
  if (slices.some(fits)) stopAt(index >= 0 ? index : slices.findIndex(fits));
  else
    notify(
      `The log has no slice at ${text.trim()} UTC${loaded ? "" : ", as far as it has loaded"}.`,
    );
}

function drawTimeline() {
  const { context, width, height, colour, rem, font } = freshContext(canvas);
  const x = (index) => 2 + ((width - 4) * index) / Math.max(slices.length - 1, 1);
  context.fillStyle = colour("surface");
  context.fillRect(0, 0, width, height);
  context.fillStyle = colour("line");
  context.fillRect(0, 0.43 * height, width, 1);
  for (const [kind, [top, bottom]] of Object.entries(MARKS)) {
    context.fillStyle = colour(kind === "order" ? "advice" : kind);
    slices.forEach(([, marks], index) => {
      if (marks.includes(kind))
        context.fillRect(x(index) - 1, top * height, 0.17 * rem, (bottom - top) * height);
    });
  }
  if (!slices.length) return;
  const label = (index) => new Date(1000 * slices.at(index)[0]).toISOString().slice(11, 16);
  Object.assign(context, { font: `${0.8 * rem}px ${font}`, fillStyle: colour("muted") });
  for (const [align, text, at] of [
    ["left", label(0), 8],
    ["right", label(-1) + (loaded ? "" : " loading…"), width - 8],
  ]) {
    context.textAlign = align;
    context.fillText(text, at, 0.95 * height);
  }
}

seek.oninput = () => stopAt(place());
pace.onchange = () => play(timer !== null);
goTo.onkeydown = ({ key }) => key === "Enter" && slices.length > 0 && find(goTo.value);
$("#play").onclick = () => play(timer === null);
$("#previous").onclick = () =>
  stopAt(slices.findLastIndex(([, marks], index) => index < place() && marks.length));
$("#next").onclick = () =>
  stopAt(slices.findIndex(([, marks], index) => index > place() && marks.length));
addEventListener("keydown", ({ key, target }) => {
  const steps = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (steps && !target.matches("input, select")) stopAt(place() + steps);
});

$("#player").hidden = false;
new ResizeObserver(drawTimeline).observe(canvas);
watch(["palette"], drawTimeline);
play(true);

while (!loaded) {
  const more = await insist("timeline", { start: slices.length });
  slices = slices.concat(more.slices);
  loaded = more.loaded;
  seek.max = Math.max(slices.length - 1, 0);
  drawTimeline();
  show(place());
  if (loaded) update({ lacks: more.lacks });
  else await sleep(300);
}
$("#player").dataset.loaded = "";
