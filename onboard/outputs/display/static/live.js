// Following the daemon, and dropping each slice when its time is up.

import { get, loadChart, loadSetup, sleep } from "./api.js";
import { state, update } from "./state.js";

const RETRY_MS = 500;
const FIRST_SLICE_MS = 12_000;

let secondsLeft = () => 0;
let answering = true;
let timer;

/** Only time passed is read from the browser, never the date. The steady clock may stop while a
 *  tablet sleeps and the wall clock may be set back, so whichever has run further counts. */
function stopwatch() {
  const [steady, wall] = [performance.now(), Date.now()];
  return () => Math.max(performance.now() - steady, Date.now() - wall) / 1000;
}

function show(record, why) {
  clearTimeout(timer);
  const left_s = secondsLeft();
  if (!record || left_s <= 0) {
    const starting = answering && !state.lastTime && performance.now() < FIRST_SLICE_MS;
    return update({
      record: null,
      why: null,
      link: starting ? "starting" : answering ? "stalled" : "down",
    });
  }
  const life_s = (Date.parse(record.valid_until) - Date.parse(record.time)) / 1000;
  const elapsed_s = Math.max(Math.floor(life_s - left_s), 0);
  update({ record, why, elapsed_s, link: "up", lastTime: record.time });
  timer = setTimeout(review, (left_s % 1) * 1000 + 1);
}

const review = () => show(state.record, state.why);

export async function followLive() {
  // A hidden page's timers are slowed down; look again before it is painted.
  document.addEventListener("visibilitychange", review);
  loadChart();
  let seen = "";
  for (;;) {
    try {
      const elapsed = stopwatch();
      const answer = await get("live", { seen });
      if (answer.run !== state.setup.run) {
        await loadSetup();
        if (state.setup.mode !== "live") return location.reload();
        loadChart();
        seen = "";
        continue;
      }
      answering = true;
      secondsLeft = () => answer.expires_in_s - elapsed();
      if (answer.record) show(answer.record, answer.why);
      else review();
      // If a jump of the clock made us drop a slice that is still good, ask for it again.
      seen = state.record || !answer.expires_in_s ? answer.edition : "";
    } catch {
      answering = false;
      review();
      await sleep(RETRY_MS);
    }
  }
}
