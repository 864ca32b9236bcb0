// The report's text, tables, tree and list. Data reaches the page only as text nodes.
const PAGE_OF_CARDS = 24, TYPES_LISTED = 10, TREE_PX = 520, LABEL_PX = 15;
const $ = (id) => document.getElementById(id);
const total = bed.counts.situations, areas = Object.keys(bed.areas), scores = bed.run?.scores ?? {};
const number = (n) => n.toLocaleString("en");
const percent = (n, of = total) => `${((100 * n) / of).toFixed(1)}%`;
const sum = (items) => items.reduce((all, item) => all + item.situations, 0);
let branch = "", listed = [];

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function fillTable(id, head, rows) {
  const row = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
  $(id).append(row("th", head), ...rows.map((cells) => row("td", cells)));
}

function fillKey(id, inks) {
  $(id).append(...inks.map(([label, ink]) =>
    make("span", {}, ...(ink ? [make("i", { style: `background:${ink}` })] : []), label)));
}

function showFigures() {
  const { counts } = bed;
  $("about").append(`${bed.sources.join(", ")}: ${number(counts.fixes)} fixes of `,
    `${number(counts.vessels)} vessels. Situations from ${bed.period.join(" to ")} UTC. `,
    `Own ship: ${bed.criteria}. Seed ${bed.seed}.`);
  $("notes").append(...bed.notes.map((note) => make("li", {}, note)));
  $("figures").append(...bed.figures.map(([label, here, paper]) =>
    make("div", {}, label, make("b", {}, here), make("small", {}, `paper: ${paper}`))));
  $("mend").append(
    `By the paper's quadrant changes alone there would be ${number(counts.quadrant_clusters)} `,
    `clusters, of which ${number(counts.quadrant_mixed_clusters)} would mix meeting a ship head-on `,
    "with overtaking her. Here courses and speeds keep the two apart.");
  if (!bed.run) return document.querySelectorAll("[data-run]").forEach((option) => option.remove());
  $("run").hidden = false;
  fillTable("totals", ["", "Adviser", "Recorded"], bed.run.totals);
  $("sailed").append(`${number(Object.keys(scores).length)} of ${number(counts.clusters)} clusters `,
    `were sailed${bed.run.changes.length ? `, with ${bed.run.changes.join(", ")}` : ""}. `,
    "A passage is safe if she arrives, stays in the water, and keeps every ship outside her domain.");
}

function showShares() {
  const share = (label, count, most, ink) => [
    label, make("div", { className: "bar", style: `width:${(100 * count) / most}%;background:${ink}` }),
    number(count), percent(count)];
  const largest = Math.max(...Object.values(bed.areas));
  fillTable("areas", ["", "", "Situations", "Share", "Active"], areas.map((area, n) => {
    const active = bed.branches.filter((b) => b[1] === area && !b[0].includes("-h1-"));
    return [...share(area, bed.areas[area], largest, areaInk(n)),
      percent(active.reduce((all, b) => all + b[4], 0), bed.areas[area])];
  }));
  const types = Object.entries(bed.ship_types), rest = types.splice(TYPES_LISTED);
  if (rest.length) types.push([`${rest.length} other mixes`, rest.reduce((all, t) => all + t[1], 0)]);
  fillTable("types", ["", "", "Situations", "Share"],
    types.map(([name, count]) => share(name, count, Math.max(...types.map((t) => t[1])), "")));
  fillTable("features", ["", "Laplacian score", ""], Object.entries(bed.laplacian).map(([name, score]) => [
    name.replace(/_(deg|kn)$/, "").replace("_", " "), score?.toFixed(4) ?? "never varies",
    bed.selected.includes(name) ? "selected" : ""]));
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
      style: `--area:${areaInk(areas.indexOf(node.area))}`, ariaPressed: node.name === branch,
      tabIndex: tall >= LABEL_PX ? 0 : -1,
      onclick: () => choose(node.name === branch ? parent.name : node.name),
    });
    if (stage < 3) showBranch(node, stage + 1, top, tall);
    top += tall;
    left -= node.situations;
    unseen -= 1;
  }
  if (stage === 3 && left) {
    box("div", `${number(left)} situations in ${number(unseen)} small clusters`, (height * left) / parent.situations,
      { className: "rest", style: `--area:${areaInk(areas.indexOf(parent.area))}` });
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
      make("details", {}, make("summary", {}, "Advice given"),
        ...score.advice.map(([second, text]) => make("p", {}, `${second} s: ${text}`))));
  }
  article.append(make("small", {}, `${cluster.time.replace("T", " ").replace("Z", " UTC")}`,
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

function choose(name) {
  branch = name;
  $("tree").replaceChildren();
  showBranch(tree, 0, 0, TREE_PX);
  list();
}

const tree = growTree();
const chartKey = [["safe water", INK.water], ...(bed.chart.land === null ? [] : [["too shallow", INK.shoal]]),
  ["land", INK.land], ["off the chart", INK.uncharted]];
showFigures();
showShares();
drawMap($("map"));
fillKey("map-key", [...areas.map((area, n) => [area, areaInk(n)]), ...chartKey]);
fillKey("drawing-key", [["own ship, as recorded", INK.own], ...(bed.run ? [["adviser", INK.adviser]] : []),
  ["nearest target", INK.nearest], ["other targets", INK.target],
  ["North is up. Dots are a minute apart, squares lie stopped, and dashes join the closest approach."]]);
$("filters").meeting.append(...[...new Set(bed.clusters.flatMap((c) => c.meetings))].sort()
  .map((name) => make("option", {}, name)));
Object.assign($("filters"), { oninput: list, onsubmit: () => false });
$("more").onclick = showMore;
choose("");
