// Each new order, spoken once, so that eyes can stay outside.

import { $ } from "./dom.js";
import { state, update, watch } from "./state.js";

const DIGITS = "zero one two three four five six seven eight nine".split(" ");

const [button, synthesis] = [$("#speech"), window.speechSynthesis];
let spoken = null;

/** A voice that is not local would send the order to its maker's server. */
const localVoice = () =>
  synthesis?.getVoices().find(({ localService, lang }) => localService && lang.startsWith("en"));

/** A course is said digit by digit, and a name in capitals would be spelled out. */
const pronounced = (text) =>
  text
    .replace(/(\d{3})°(?! to )/g, (_, course) => [...course].map((n) => DIGITS[n]).join(" "))
    .replaceAll("°", " degrees")
    .replace(/\bkn\b/g, "knots")
    .replace(/\bCOG\b/g, "course over ground")
    .toLowerCase();

let voice = localVoice(); // there may be thousands to look through

function speak({ record, speaking, setup }) {
  button.disabled = !voice;
  button.ariaPressed = Boolean(voice && speaking);
  button.textContent = voice ? "Speak orders" : "No voice is installed";
  const advice = voice && speaking && setup?.mode === "live" ? record?.advice : null;
  const order = advice ? `${setup.run} ${advice.order_number} ${advice.safe}` : null;
  if (order === spoken) return;
  spoken = order;
  synthesis.cancel(); // an order that no longer stands must not be finished
  if (!advice) return;
  const utterance = new SpeechSynthesisUtterance(pronounced(advice.text));
  synthesis.speak(Object.assign(utterance, { voice, lang: voice.lang }));
}

button.onclick = () => update({ speaking: !state.speaking });
synthesis?.addEventListener("voiceschanged", () => {
  voice = localVoice();
  speak(state);
});
watch(["record", "speaking"], speak);
