// The tree and the list of clusters. Data reaches the page only as text nodes.
const PAGE_OF_CARDS = 24, TREE_PX = 520, LABEL_PX = 15;
const $ = (id) => document.getElementById(id);
const total = bed.counts.situations, areas = Object.keys(bed.areas), scores = bed.scores ?? {};
const number = (n) => n.toLocaleString("en");
const percent = (n) => `${((100 * n) / total).toFixed(1)}%`;
const sum = (items) => items.reduce((all, item) => all + item.situations, 0);
let branch = "", listed = [];

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function fillKey(id, inks) {
  $(id).append(...inks.map(([label, ink]) =>
    make("span", {}, ...(ink ? [make("i", { style: `background:${ink}` })] : []), label)));
}

function growTree() {
  const root = { name: "", situations: total, children: [] }, nodes = new Map();
  for (const [stem, area, helm, types, situations, clusters] of bed.branches) {
    let parent = root;
    [area, helm, types].forEach((label, stage) => {
      const name = `${stem.split("-", stage + 1).join("-")}-`;
      if (!nodes.has(name)) {
        nodes.set(name, { name, label, area, situations: 0, clusters: 0, children: [] });
        parent.children.push(nodes.get(name));
      }
      parent = nodes.get(name);
      parent.situations += situations;
      parent.clusters += clusters;
    });
  }
  for (const { name, area, situations, meetings } of [...bed.clusters].sort(ORDERS.frequent)) {
    const leaf = { name, area, situations, label: meetings.join(", "), children: [] };
    nodes.get(name.replace(/e\d+$/, "")).children.push(leaf);
  }
  return root;
}

function showBranch(parent, stage, top, height) {
  const open = parent.children.find((node) => branch.startsWith(node.name) && node.children.length);
  const box = (tag, label, tall, properties) => $("tree").append(make(tag, {
    title: label, ...properties,
    style: `left:${25 * stage}%;top:${top}px;height:${tall}px;${properties.style}`,
  }, tall >= LABEL_PX ? label : ""));
  let left = parent.situations, unseen = parent.clusters;
  for (const node of open ? [open] : parent.children) {
    const tall = open ? height : (height * node.situations) / parent.situations;
    if (stage === 3 && tall < 3) break;
    const size = stage === 3 ? `${number(node.situations)}×` : percent(node.situations);
    box("button", `${size} ${node.label}`, tall, {
      style: `--area:${bed.area_inks[areas.indexOf(node.area)]}`, ariaPressed: node.name === branch,
      name: node.name, tabIndex: tall >= LABEL_PX ? 0 : -1,
      onclick: () => {
        remember(node.name === branch ? parent.name : node.name, "pushState");
        $("tree").children.namedItem(node.name)?.focus();
      },
    });
    if (stage < 3) showBranch(node, stage + 1, top, tall);
    top += tall;
    left -= node.situations;
    unseen -= 1;
  }
  if (stage === 3 && left) {
    box("div", `${number(left)} situations in ${number(unseen)} small clusters`, (height * left) / parent.situations,
      { className: "rest", style: `--area:${bed.area_inks[areas.indexOf(parent.area)]}` });
  }
}

function card(cluster) {
  const score = scores[cluster.name], often = cluster.situations;
  const article = make("article", { className: score?.safe === false ? "failed" : "" },
    make("canvas", { role: "img", ariaLabel: `Tracks in ${cluster.name}` }),
    make("h3", {}, cluster.name, make("span", {}, often > 1 ? `${number(often)} times` : "unique")),
    make("p", {}, cluster.sentence.replace(/(\d) (m|kn)\b/g, "$1\u00a0$2")));
  if (cluster.set_aside) article.append(make("p", { className: "flaw" }, `Set aside: ${cluster.set_aside}`));
  if (cluster.to_s - cluster.from_s < bed.window_s) {
    article.append(make("small", {},
      `The scenario covers ${cluster.from_s} to ${cluster.to_s} s, for a fair start and end.`));
  }
  if (score) {
    article.append(
      make("p", { className: "verdict" }, make("b", {}, "Adviser: "), score.adviser),
      make("p", {}, make("b", {}, "Recorded: "), score.recorded),
      make("details", {}, make("summary", {}, "Orders"),
        ...score.orders.map(([second, text]) => make("p", {}, `${second} s: ${text}`))));
    article.lastChild.hidden = !score.orders.length;
  } else {
    article.append(make("p", {}, make("b", {}, "Recorded: "), `closest ${cluster.closest_m} m`));
  }
  article.append(make("small", {}, `${cluster.time.replace("T", " ").replace("Z", " UTC")}, MMSI ${cluster.mmsi}`,
    make("br", {}), cluster.scenario));
  return article;
}

function showMore() {
  const next = listed.slice($("cards").children.length).slice(0, PAGE_OF_CARDS), cards = next.map(card);
  $("cards").append(...cards);
  next.forEach((c, n) => drawSituation(cards[n].firstChild, c.drawing, scores[c.name]?.track));
  $("more").hidden = $("cards").children.length >= listed.length;
}

const KINDS = {
  "": () => true,
  ordinary: (cluster) => cluster.situations > 1,
  unique: (cluster) => cluster.situations === 1,
  aside: (cluster) => cluster.set_aside,
  failed: (cluster) => scores[cluster.name]?.safe === false,
};
const ORDERS = {
  worst: () => 0, // as they come
  frequent: (a, b) => b.situations - a.situations,
  closest: (a, b) => a.closest_m - b.closest_m,
};

function list() {
  const { kind, meeting, order, words } = Object.fromEntries(new FormData($("filters")));
  listed = bed.clusters.filter((c) => c.name.startsWith(branch) && KINDS[kind](c)
    && (!meeting || c.meetings.includes(meeting))
    && `${c.name} ${c.mmsi} ${c.time.replace("T", " ")} ${c.sentence}`.toLowerCase()
      .includes(words.trim().toLowerCase())).sort(ORDERS[order]);
  const beyond = bed.counts.clusters - bed.clusters.length;
  $("shown").value = `${number(listed.length)} clusters${branch && ` under ${branch.replace(/-$/, "")}`}, `
    + `${percent(sum(listed))} of situations${beyond ? `; ${number(beyond)} more are in clusters.csv` : ""}`;
  $("cards").replaceChildren();
  showMore();
}

// The address holds the filters, so that Back, Forward and reload cannot part them from the list.
function remember(chosen, how) {
  const state = new URLSearchParams(new FormData($("filters")));
  state.set("branch", chosen);
  history[how](null, "", `#${state}`);
  show();
}

function show() {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const field of $("filters").querySelectorAll("input, select")) {
    const value = state.get(field.name) ?? "";
    if (field.value !== value) field.value = value;
    if (field.selectedIndex < 0) field.selectedIndex = 0;
  }
  branch = state.get("branch") ?? "";
  $("tree").replaceChildren();
  showBranch(tree, 0, 0, TREE_PX);
  list();
}

const tree = growTree();
const chartKey = [["safe water", INK.water], ...(bed.chart.land === null ? [] : [["too shallow", INK.shoal]]),
  ["land", INK.land], ["off the chart", INK.uncharted]];
drawMap($("map"));
fillKey("map-key", [...areas.map((area, n) => [area, bed.area_inks[n]]), ...chartKey]);
fillKey("drawing-key", [["own ship, as recorded", INK.own], ...(bed.scores ? [["adviser", INK.adviser]] : []),
  ["nearest target", INK.nearest], ["other targets", INK.target],
  ["North is up. Dots are a minute apart, squares lie stopped, and dashes join the closest approach."]]);
$("filters").oninput = ({ target }) => remember(branch, target.options ? "pushState" : "replaceState");
$("filters").onsubmit = () => false;
$("more").onclick = showMore;
$("to-situations")?.addEventListener("click", (event) => {
  event.preventDefault();
  $("situations").scrollIntoView();
  $("filters").kind.focus();
});
addEventListener("popstate", show);
show();
