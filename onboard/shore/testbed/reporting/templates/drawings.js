// The map and the drawing of each situation, north up, over the chart.
"use strict";
const bed = JSON.parse(document.getElementById("data").textContent);
const INK = {
  uncharted: "#eceef0", land: "#ece3c6", shoal: "#cfe3f1", water: "#fff", shore: "#a7b4bd",
  own: "#0b5cad", nearest: "#c4530a", target: "#66727f", adviser: "#c026a6", text: "#1c2733",
};
const DEGREE_M = 111195;
const outlines = Object.fromEntries(
  ["coverage", "land", "water"].map((name) => [name, new Path2D(bed.chart[name] ?? "")]));

const parseTrack = (text) => text.split(" ").map((point) => point.split(",").map(Number));

class Sheet {
  // Shows every one of `points`, which are metres east and north of `lat` and `lon`.
  constructor(canvas, lat, lon, points) {
    const { width, height } = canvas.getBoundingClientRect();
    const sharp = Math.max(devicePixelRatio, 1);
    Object.assign(canvas, { width: width * sharp, height: height * sharp });
    const [east, north] = [0, 1].map((axis) => points.map((point) => point[axis]))
      .map((values) => [Math.min(...values), Math.max(...values)]);
    const scale = 0.84 * Math.min(
      width / Math.max(east[1] - east[0], 400), height / Math.max(north[1] - north[0], 400));
    this.at = ([x, y]) => [
      width / 2 + (x - (east[0] + east[1]) / 2) * scale,
      height / 2 - (y - (north[0] + north[1]) / 2) * scale];
    Object.assign(this, { pen: canvas.getContext("2d"), lat, lon, scale, width, height });
    this.pen.scale(sharp, sharp);
    this.pen.lineJoin = this.pen.lineCap = "round";
    this.chart();
  }

  chart() {
    const { pen } = this, { units, land } = bed.chart;
    pen.fillStyle = INK.uncharted;
    pen.fillRect(0, 0, this.width, this.height);
    const unit = (DEGREE_M * this.scale) / units;
    pen.save();
    pen.translate(...this.at([0, 0]));
    pen.scale(unit * Math.cos((this.lat * Math.PI) / 180), -unit);
    pen.translate(-this.lon * units, -this.lat * units);
    const fills = { coverage: land === null ? INK.land : INK.shoal, land: INK.land, water: INK.water };
    for (const [name, ink] of Object.entries(fills)) {
      pen.fillStyle = ink;
      pen.fill(outlines[name], "evenodd");
    }
    Object.assign(pen, { strokeStyle: INK.shore, lineWidth: 0.7 / unit });
    pen.stroke(land === null ? outlines.water : outlines.land);
    pen.restore();
  }

  dot(point, radius, ink) {
    const { pen } = this;
    pen.beginPath();
    pen.arc(...this.at(point), radius, 0, 2 * Math.PI);
    pen.fillStyle = ink;
    pen.fill();
  }

  line(points, ink, width, dashes = []) {
    const { pen } = this;
    pen.beginPath();
    points.forEach((point) => pen.lineTo(...this.at(point)));
    Object.assign(pen, { strokeStyle: ink, lineWidth: width });
    pen.setLineDash(dashes);
    pen.stroke();
  }

  // A dot each minute, and an arrowhead at the end; a ship that hardly moves is one square.
  track(points, ink, width, pointsPerMinute = 1) {
    const { pen } = this, [x, y] = this.at(points.at(-1));
    const before = points.map(this.at).findLast((p) => Math.hypot(x - p[0], y - p[1]) > 5);
    pen.fillStyle = ink;
    if (!before) return pen.fillRect(x - 3, y - 3, 6, 6);
    this.line(points, ink, width);
    points.slice(0, -1).forEach((p, n) => n % pointsPerMinute || this.dot(p, width + 0.8, ink));
    const angle = Math.atan2(y - before[1], x - before[0]), size = 3 + 2.2 * width;
    pen.beginPath();
    for (const turn of [0, 2.5, -2.5]) {
      pen.lineTo(x + size * Math.cos(angle + turn), y + size * Math.sin(angle + turn));
    }
    pen.fill();
  }

  scaleBar() {
    const { pen } = this, most = this.width / 4 / this.scale, y = this.height - 10;
    const metres = [5, 2, 1].map((n) => n * 10 ** Math.floor(Math.log10(most))).find((m) => m <= most);
    Object.assign(pen, { fillStyle: INK.text, font: "11px system-ui, sans-serif" });
    pen.fillRect(10, y, metres * this.scale, 2);
    pen.fillText(metres < 1000 ? `${metres} m` : `${metres / 1000} km`, 10, y - 4);
  }
}

function metresFrom(lat, lon, [toLon, toLat]) {
  return [(toLon - lon) * DEGREE_M * Math.cos((lat * Math.PI) / 180), (toLat - lat) * DEGREE_M];
}

function drawMap(canvas) {
  const [lon, lat] = bed.places[0], points = bed.places.map((place) => metresFrom(lat, lon, place));
  const sheet = new Sheet(canvas, lat, lon, points), radius = points.length > 2000 ? 1.5 : 4;
  points.forEach((point, n) => sheet.dot(point, radius, bed.area_inks[bed.places[n][2]]));
  sheet.scaleBar();
}

function drawSituation(canvas, { lat, lon, own, targets, closest }, advised) {
  const ownTrack = parseTrack(own), [nearest, ...others] = targets.map(parseTrack);
  const gap = parseTrack(closest), adviser = advised ? parseTrack(advised) : [];
  const sheet = new Sheet(canvas, lat, lon, [...ownTrack, ...nearest, ...gap, ...adviser]);
  for (const mark of bed.chart.marks) sheet.dot(metresFrom(lat, lon, mark), 1.2, INK.text);
  for (const track of others) sheet.track(track, INK.target, 1);
  sheet.line(gap, INK.text, 1, [2, 3]);
  sheet.track(nearest, INK.nearest, 1.8);
  sheet.track(ownTrack, INK.own, 2);
  if (advised) sheet.track(adviser, INK.adviser, 2, 6);
  sheet.scaleBar();
}
