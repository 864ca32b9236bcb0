// Building and updating elements. Strings only ever become text nodes.

export const $ = (selector) => document.querySelector(selector);

/** h("td.number", { title }, "431 m"). The attributes are optional; null and false are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (present(value)) element.setAttribute(name, value);
    }
  }
  element.append(...children.flat().filter(present));
  return element;
}

const present = (value) => value != null && value !== false;

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) =>
    document.createElementNS($("svg").namespaceURI, tag),
  );
  use.setAttribute("href", `#i-${name}`);
  svg.setAttribute("class", name);
  svg.append(use);
  return svg;
}

/** Give an element these children, changing only what differs, so that a slice that arrives
 *  under the navigator's finger loses neither the press, nor the focus, nor the scroll. */
export function fill(parent, ...children) {
  match(parent, h("div", ...children));
}

function match(shown, wanted) {
  const children = [...wanted.childNodes];
  while (shown.childNodes.length > children.length) shown.lastChild.remove();
  children.forEach((child, index) => {
    const old = shown.childNodes[index];
    if (!old) return shown.append(child);
    if (old.isEqualNode(child)) return;
    if (old.nodeName !== child.nodeName || child instanceof Text) return old.replaceWith(child);
    for (const { name } of [...old.attributes])
      if (!child.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of child.attributes) old.setAttribute(name, value);
    match(old, child);
  });
}

export const table = (headings, rows) =>
  h(
    "table",
    h(
      "thead",
      h(
        "tr",
        headings.map((text) => h("th", text)),
      ),
    ),
    h("tbody", rows),
  );

export const row = (...cells) =>
  h(
    "tr",
    cells.map((cell) => h("td", cell)),
  );

export const nothing = (text) => h("p.nothing", text);

/** Call back with the value of a data- attribute whenever something that carries it is pressed. */
export function onPress(name, act) {
  addEventListener("click", ({ target, detail }) => {
    const value = target.closest(`[data-${name}]`)?.getAttribute(`data-${name}`);
    if (value != null && detail < 2) act(value); // a double tap must not reach what takes its place
  });
}

const SETTLE_MS = 1500;
const areas = new Map();

/** Say what an area's buttons do. For a moment after that changes they take no press, because it
 *  was meant for what they did before: another screen may have got there first. */
export function settle(area, meaning) {
  const before = areas.get(area);
  if (before?.meaning === meaning) return;
  clearTimeout(before?.timer);
  area.ariaDisabled = before?.meaning && meaning ? true : null;
  areas.set(area, { meaning, timer: setTimeout(() => (area.ariaDisabled = null), SETTLE_MS) });
}

addEventListener(
  "click",
  (event) => event.target.closest("button")?.closest("[aria-disabled]") && event.stopPropagation(),
  { capture: true },
);

/** A canvas's context, cleared, sharp on any screen, and measured in CSS pixels. */
export function freshContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const pixels = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1])
    [canvas.width, canvas.height] = pixels;
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  const style = getComputedStyle(document.documentElement);
  const colours = {};
  const colour = (name) => (colours[name] ??= style.getPropertyValue(`--${name}`));
  return {
    context,
    width,
    height,
    colour,
    rem: parseFloat(style.fontSize),
    font: style.fontFamily,
  };
}
