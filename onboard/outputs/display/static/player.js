// The replay's controls: pause, speed, seeking, and the list of crossings and encounters.

import { get, insist, loadChart, loadSetup, notify, sleep } from "./api.js";
import { $, fill, h, icon, nothing, onPress } from "./dom.js";
import { clock, distance } from "./format.js";
import { state, update, watch } from "./state.js";
import { SLICE_S, drawTimeline, find, iso } from "./timeline.js";

const [seek, pace, goTo, canvas] = [$("#seek"), $("#pace"), $("#go-to"), $("#timeline canvas")];
let slices = [];
let episodes = [];
let loaded = false;
let chart = null;
let timer = null;
let fetching = false;

const place = () => seek.valueAsNumber;
const atEnd = () => loaded && place() === slices.length - 1;
const draw = () => drawTimeline(canvas, slices, loaded);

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
    if (answer.chart !== chart) {
      await loadSetup({ index });
      loadChart({ index });
    }
    chart = answer.chart;
    seek.ariaValueText = answer.record.time;
    update({ record: answer.record, why: answer.why, index, link: "up" });
  }
  fetching = false;
}

function play(playing) {
  clearInterval(timer);
  const step = () => (atEnd() ? play(false) : show(place() + 1));
  timer = playing ? setInterval(step, (1000 * SLICE_S) / pace.value) : null;
  $("#play").ariaLabel = playing ? "Pause" : "Play";
  fill($("#play"), icon(playing ? "pause" : "play"));
}

function stopAt(index) {
  play(false);
  if (index >= 0) show(index);
}

function seekTyped() {
  const text = goTo.value.trim();
  const index = find(slices, text, place());
  if (index === null) return notify("Give a time in UTC, such as 14:32 or 2026-06-01 14:32:05.");
  if (index < 0)
    return notify(
      `The log has no slice at ${text} UTC${loaded ? "" : ", as far as it has loaded"}.`,
    );
  stopAt(index);
  goTo.blur(); // so that the next key steps or plays
}

function showEpisodes() {
  if (state.tab !== "log") return;
  let date;
  const lines = episodes.flatMap(({ kind, index, text, target_id, closest_m, alert }) => {
    const [time, before] = [iso(slices[index][0]), date];
    date = time.slice(0, 10);
    return [
      date !== before && h("h2", date),
      h(
        `button.${kind}`,
        { "data-seek": JSON.stringify([index, target_id]) },
        h("span", clock(time)),
        h("span", text),
        h("span", alert && icon(alert), closest_m != null && ` ${distance(closest_m)}`),
      ),
    ];
  });
  fill($("#log"), lines.length ? lines : nothing("No crossings or encounters"));
}

seek.oninput = () => stopAt(place());
pace.onchange = () => play(timer !== null);
goTo.onfocus = () => goTo.select();
goTo.addEventListener("keydown", ({ key }) => {
  if (key === "Enter" && slices.length) seekTyped();
  if (key === "Escape") goTo.blur();
});
$("#play").onclick = () => {
  if (timer === null && atEnd()) show(0);
  play(timer === null);
};
$("#previous").onclick = () =>
  stopAt(slices.findLastIndex(([, marks], index) => index < place() && marks.length));
$("#next").onclick = () =>
  stopAt(slices.findIndex(([, marks], index) => index > place() && marks.length));
addEventListener("keydown", ({ key, target, altKey }) => {
  const steps = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (steps && !altKey && !target.matches("input, select")) stopAt(place() + steps);
});
onPress("seek", (value) => {
  const [index, selected] = JSON.parse(value);
  stopAt(index);
  update({ selected });
});

// A reload comes back to the same moment of the same replay.
const { run } = state.setup;
let resumed = JSON.parse(sessionStorage[run] ?? "null");
addEventListener("pagehide", () => {
  const { tab, selected } = state;
  const now = {
    index: place(),
    playing: timer !== null,
    speed: pace.value,
    view: { tab, selected },
  };
  sessionStorage[run] = JSON.stringify(resumed ?? now);
});
pace.value = resumed?.speed ?? pace.value;
update(resumed?.view ?? {});

$("#player").hidden = false;
new ResizeObserver(draw).observe(canvas);
watch(["palette"], draw);
watch(["tab"], showEpisodes);
play(resumed?.playing ?? true);

while (!loaded) {
  const more = await insist("timeline", { start: slices.length, episodes: episodes.length });
  slices = slices.concat(more.slices);
  episodes = episodes.concat(more.episodes).sort((a, b) => a.index - b.index);
  loaded = more.loaded;
  seek.max = Math.max(slices.length - 1, 0);
  draw();
  if (more.episodes.length) showEpisodes();
  show(resumed?.index ?? place());
  resumed = null;
  if (loaded) update({ lacks: more.lacks });
  else await sleep(300);
}
$("#player").dataset.loaded = "";
