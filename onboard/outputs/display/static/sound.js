// Alert sounds after IMO MSC.302(87): three beeps every 7 s for an alarm, two once for a warning.

import { update } from "./state.js";

const ALARM_EVERY_MS = 7000;
const BEEP_S = 0.22;
const GAP_S = 0.13;
const PITCH_HZ = { alarm: 1200, warning: 880 };

const audio = new AudioContext();
let heard = new Set();
let audible = [];
let beeps = [];
let repeat = null;

function hush() {
  for (const beep of beeps) beep.disconnect();
  beeps = [];
  clearInterval(repeat);
  repeat = null;
}

function play(priority) {
  beeps = Array.from({ length: priority === "alarm" ? 3 : 2 }, (_, count) => {
    const beep = new OscillatorNode(audio, { type: "triangle", frequency: PITCH_HZ[priority] });
    const start = audio.currentTime + count * (BEEP_S + GAP_S);
    beep.connect(audio.destination);
    beep.start(start);
    beep.stop(start + BEEP_S);
    return beep;
  });
}

/** Sound for these alerts and no others. */
export function sound(alerts) {
  audible = alerts;
  if (audio.state !== "running") return;
  const calls = new Set(alerts.map(({ id, soundings }) => `${id} ${soundings}`));
  const anew = [...calls].some((call) => !heard.has(call));
  const alarm = alerts.some(({ priority }) => priority === "alarm");
  heard = calls;
  if (anew || !alerts.length || (repeat && !alarm)) hush();
  if (anew) play(alarm ? "alarm" : "warning");
  if (alarm) repeat ??= setInterval(play, ALARM_EVERY_MS, "alarm");
}

// A browser keeps a page mute until it has been touched, and the navigator must know that.
function noteState() {
  update({ soundBlocked: audio.state !== "running" });
  sound(audible);
}

audio.onstatechange = noteState;
setTimeout(noteState, 1000);
for (const gesture of ["pointerup", "keydown"]) addEventListener(gesture, () => audio.resume());
