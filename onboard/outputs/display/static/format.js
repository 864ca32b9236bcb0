// Figures as a navigator writes them.

export const NAUTICAL_MILE_M = 1852;
export const KNOT_MPS = NAUTICAL_MILE_M / 3600;
export const RADIANS = Math.PI / 180;
export const UNKNOWN = "–";

const known = (write) => (value) => (value == null ? UNKNOWN : write(value));
const padded = (number, digits) => String(number).padStart(digits, "0");

export const compass = (angle) => ((angle % 360) + 360) % 360;
export const signed = (angle) => compass(angle + 180) - 180;

export const degrees = known((angle) => `${padded(compass(Math.round(angle)), 3)}°`);
export const knots = known((speed) => `${speed.toFixed(1)} kn`);
export const percent = known((share) => `${Math.round(share * 100)}%`);
export const clock = known((time) => time.slice(11, 19));
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const letter = (index) => String.fromCharCode(65 + index);
export const words = (name) => sentence(name.replaceAll("_", " "));

export const distance = known((metres) => {
  const miles = Math.abs(metres) / NAUTICAL_MILE_M;
  if (miles >= 1) return `${miles.toFixed(miles < 10 ? 1 : 0)} NM`;
  return `${Math.round(Math.abs(metres))} m`;
});

export const minutes = known((seconds) => {
  const whole = Math.max(Math.round(seconds), 0);
  return whole >= 3600 ? ">1 h" : `${Math.floor(whole / 60)}:${padded(whole % 60, 2)}`;
});

export const age = known((seconds) =>
  seconds < 100 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`,
);

/** What the helm steers, with its name: a heading, or with no compass a course over ground. */
export const steered = ({ heading_deg, course_deg }) =>
  heading_deg == null ? ["COG", course_deg] : ["HDG", heading_deg];

export const ordersCourse = (advice) => !advice.manoeuvring && advice.water_speed_kn > 0;

/** A mark on the ring is a course over ground. Where the heading differs, its tag gives both. */
export function ringTag(way) {
  const [name, steered_deg] = steered(way);
  const set = Math.abs(signed(way.course_deg - steered_deg)) >= 1;
  return `${name} ${degrees(steered_deg)}${set ? ` · COG ${degrees(way.course_deg)}` : ""}`;
}
