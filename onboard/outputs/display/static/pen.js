// Drawing on the plan view. Colours are the palette's names; widths and dashes grow with the text.

const DESIGN_REM = 15;

export class Pen {
  #labels = [];

  constructor(view, layout) {
    Object.assign(this, { view, layout });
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

  /** Ask for words beside a symbol. They are written last, lowest `rank` first, where they hide
   *  nothing. A `needed` label is always written; a `boxed` one is a tag. */
  label(at, text, style) {
    this.#labels.push({ at, text, style });
  }

  writeLabels() {
    const { view, unit } = this;
    const shown = this.#labels.filter(({ at }) => view.shows(at));
    for (const { at, text, style } of shown.sort((a, b) => a.style.rank - b.style.rank)) {
      this.#setFont(style);
      const padding = (style.boxed ? 5 : 2) * unit;
      const placed = this.layout.place({
        at,
        across: view.context.measureText(text).width / 2 + padding,
        up: 0.4 * view.rem + padding,
        gap: (style.gap ?? 13) * unit,
        course: view.angle(style.course_deg ?? NaN),
        needed: style.needed,
      });
      if (!placed) continue;
      const {
        box: [x, y, across, up],
        leader,
      } = placed;
      if (leader) this.line(leader, { stroke: style.fill, width: 0.9 });
      const framed = style.boxed || (leader && style.needed);
      if (framed) {
        const frame = new Path2D();
        frame.roundRect(x - across, y - up, 2 * across, 2 * up, 3 * unit);
        this.paint(frame, { fill: "surface", alpha: 0.8 });
        this.paint(frame, { stroke: style.fill, width: style.boxed ? 2 : 0.9 });
      }
      this.text([x, y], text, { halo: !framed, ...style });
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
export const ARROW = [
  [0, 1],
  [0.9, 0],
  [0.3, 0],
  [0.3, -1],
  [-0.3, -1],
  [-0.3, 0],
  [-0.9, 0],
];
