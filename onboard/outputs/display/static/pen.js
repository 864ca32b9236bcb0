// Drawing on the plan view. Colours are the palette's names; widths and dashes grow with the text.

const DESIGN_REM = 15;
const SIDES = [
  [1, 0],
  [-1, 0],
  [0, 1],
  [0, -1],
  [1, 1],
  [-1, 1],
  [1, -1],
  [-1, -1],
];

export class Pen {
  #labels = [];
  #taken = [];

  constructor(view) {
    this.view = view;
    this.unit = view.rem / DESIGN_REM;
    Object.assign(view.context, { lineJoin: "round", textAlign: "center", textBaseline: "middle" });
  }

  paint(path, { stroke, fill, width = 1.2, dash = [], alpha = 1 }) {
    const { context, colour } = this.view;
    context.globalAlpha = alpha;
    if (fill) {
      context.fillStyle = colour(fill);
      context.fill(path, "evenodd");
    }
    if (stroke) {
      context.strokeStyle = colour(stroke);
      context.lineWidth = width * this.unit;
      context.setLineDash(dash.map((length) => length * this.unit));
      context.stroke(path);
    }
    context.globalAlpha = 1;
  }

  line(points, style, closed = false) {
    const path = new Path2D();
    for (const point of points) path.lineTo(...point);
    if (closed) path.closePath();
    this.paint(path, style);
  }

  /** A closed outline, given as [to starboard, ahead] of `at`, pointing along a bearing. */
  shape(at, bearing_deg, outline, size, style) {
    const angle = this.view.angle(bearing_deg);
    const [sin, cos] = [Math.sin(angle) * size, Math.cos(angle) * size];
    const points = outline.map(([x, y]) => [at[0] + x * cos + y * sin, at[1] + x * sin - y * cos]);
    this.line(points, style, true);
  }

  /** A shape of a fixed size that stays upright on the screen. */
  badge(at, outline, size, style) {
    this.shape(at, this.view.up_deg, outline, size * this.unit, style);
  }

  cross([x, y], size, style) {
    const reach = size * this.unit;
    for (const side of [-reach, reach])
      this.line(
        [
          [x - reach, y - side],
          [x + reach, y + side],
        ],
        style,
      );
  }

  circle(at, radius, style) {
    const path = new Path2D();
    path.arc(...at, radius, 0, 2 * Math.PI);
    this.paint(path, style);
  }

  arc(radius, from_deg, to_deg, style) {
    const [path, view] = [new Path2D(), this.view];
    path.arc(...view.middle, radius, view.angle(from_deg - 90), view.angle(to_deg - 90));
    this.paint(path, style);
  }

  text(at, text, style) {
    const { context, colour } = this.view;
    this.#setFont(style);
    context.setLineDash([]);
    Object.assign(context, {
      lineWidth: 3 * this.unit,
      strokeStyle: colour("water"),
      fillStyle: colour(style.fill),
    });
    context.globalAlpha = 0.7;
    if (style.halo ?? true) context.strokeText(text, ...at);
    context.globalAlpha = 1;
    context.fillText(text, ...at);
  }

  /** Keep labels off a symbol. */
  reserve([x, y], across, up = across) {
    this.#taken.push([x, y, across, up]);
  }

  /** Ask for a name beside a symbol. It is written last, where it hides nothing that outranks it. */
  label(at, text, style) {
    this.#labels.push({ at, text, style });
  }

  writeLabels() {
    const { view } = this;
    for (const { at, text, style } of this.#labels.sort((a, b) => a.style.rank - b.style.rank)) {
      this.#setFont(style);
      const [across, up] = [view.context.measureText(text).width / 2 + 2, 0.5 * view.rem];
      const gap = (style.gap ?? 12) * this.unit;
      // Beside or astern of a ship, to stay off her vector.
      const angle = view.angle(style.course_deg);
      const spot = SIDES.filter(
        ([x, y]) => style.course_deg == null || x * Math.sin(angle) - y * Math.cos(angle) < 0.55,
      )
        .flatMap(([x, y]) =>
          [gap, 2 * gap].map((out) => [at[0] + x * (across + out), at[1] + y * (up + out), out]),
        )
        .sort((a, b) => a[2] - b[2])
        .map(([x, y]) => [x, y])
        .find(
          ([x, y]) =>
            view.shows([x - across, y - up]) &&
            view.shows([x + across, y + up]) &&
            this.#taken.every(
              (box) =>
                Math.abs(box[0] - x) >= box[2] + across || Math.abs(box[1] - y) >= box[3] + up,
            ),
        );
      if (!spot) continue;
      this.#taken.push([...spot, across, up]);
      this.text(spot, text, style);
    }
  }

  #setFont({ size = 0.85, bold = false }) {
    this.view.context.font = `${bold ? 700 : 400} ${size * this.view.rem}px ${this.view.font}`;
  }
}

export const SQUARE = [
  [-1, -1],
  [-1, 1],
  [1, 1],
  [1, -1],
];
export const DIAMOND = [
  [0, 1],
  [1, 0],
  [0, -1],
  [-1, 0],
];
