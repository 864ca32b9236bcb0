// Where names go on the plan view. A box is [x, y, half its width, half its height].

import { RADIANS } from "./format.js";
import { apart } from "./view.js";

const DIRECTIONS = [90, 270, 180, 0, 135, 225, 45, 315].map((angle) => angle * RADIANS);
const STEPS = [1, 2, 3.5, 5.5, 8]; // distances from the symbol, in gaps
const NEAR_STEPS = 3; // a name that does not matter is dropped rather than led from afar
const OFF_THE_VECTOR = 0.55; // the cosine of the least angle between a ship's name and her course

const overlap = (a, b) =>
  Math.max(a[2] + b[2] - Math.abs(a[0] - b[0]), 0) *
  Math.max(a[3] + b[3] - Math.abs(a[1] - b[1]), 0);

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const nearestPoint = ([x, y, across, up], [toX, toY]) => [
  clamp(toX, x - across, x + across),
  clamp(toY, y - up, y + up),
];

/** Boxes round a symbol, the best first. `course` is an angle on the screen, or NaN. */
function* spots({ at, across, up, gap, course, needed }) {
  for (const step of needed ? STEPS : STEPS.slice(0, NEAR_STEPS)) {
    for (const angle of DIRECTIONS) {
      if (step === 1 && Math.cos(angle - course) > OFF_THE_VECTOR) continue;
      const [x, y] = [Math.sin(angle), -Math.cos(angle)];
      const out = step * gap;
      yield [
        at[0] + x * out + Math.round(x) * across,
        at[1] + y * out + Math.round(y) * up,
        across,
        up,
      ];
    }
  }
}

export class Layout {
  #taken;
  #ships = [];
  #written = [];

  /** `covers` are the boxes of the readouts and buttons that lie on top of the plan. */
  constructor(view, covers) {
    Object.assign(this, { view, covers });
    this.#taken = [...covers];
  }

  inSight(at) {
    return this.view.shows(at) && !this.covers.some((box) => overlap(box, [...at, 1, 1]));
  }

  isFree(at, across, up = across) {
    return !this.#taken.some((box) => overlap(box, [...at, across, up]));
  }

  /** One that starts with all that this one holds, for a layer on top. */
  copy() {
    const layout = new Layout(this.view, this.covers);
    [layout.#taken, layout.#ships] = [[...this.#taken], this.#ships];
    return layout;
  }

  /** Keep labels off a symbol. */
  reserve([x, y], across, up = across) {
    this.#taken.push([x, y, across, up]);
  }

  reserveShip(at, reach) {
    this.reserve(at, reach);
    this.#ships.push(at);
  }

  /** Whether a leader line to a box would pass through no other label. */
  #reaches(at, box) {
    const end = nearestPoint(box, at);
    return [0.25, 0.5, 0.75].every((share) => {
      const point = at.map((value, axis) => value + share * (end[axis] - value));
      return !this.#written.some((other) => overlap(other, [...point, 1, 1]));
    });
  }

  /** A label's box, and a leader line unless it is plain whose the label is. Null with no room,
   *  but a `needed` label then goes where it hides least. */
  place(label) {
    const { width, height } = this.view;
    const within = [...spots(label)].map(([x, y, across, up]) => [
      clamp(x, across, width - across),
      clamp(y, up, height - up),
      across,
      up,
    ]);
    const hidden = (box) => this.#taken.reduce((sum, other) => sum + overlap(box, other), 0);
    const box =
      within.find(
        ([x, y, across, up]) =>
          this.isFree([x, y], across, up) && this.#reaches(label.at, [x, y, across, up]),
      ) ??
      (label.needed && within.sort((a, b) => hidden(a) - hidden(b))[0]);
    if (!box) return null;
    this.#taken.push(box);
    this.#written.push(box);
    const end = nearestPoint(box, label.at);
    const reach = apart(end, label.at);
    const rival = (ship) => ship !== label.at && apart(nearestPoint(box, ship), ship) < 2 * reach;
    const plain = reach < 1.5 * label.gap && !this.#ships.some(rival);
    return { box, leader: plain ? null : [label.at, end] };
  }
}
