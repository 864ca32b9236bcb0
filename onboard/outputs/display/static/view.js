// Where a place falls on the plan view. Own ship is at the centre; the range reaches the ring.

import { NAUTICAL_MILE_M, RADIANS, signed } from "./format.js";

const RING_MARGIN_REM = 2.4; // room outside the ring for its figures

/** The length of a degree of longitude and of latitude on WGS 84, to a part in 100,000. */
function metresPerDegree(lat) {
  const cos = (times) => Math.cos(times * lat * RADIANS);
  return [111412.84 * cos(1) - 93.5 * cos(3), 111132.92 - 559.82 * cos(2)];
}

export class View {
  constructor(surface, centre, range_nm, up_deg) {
    Object.assign(this, surface, { centre, up_deg });
    this.middle = [this.width / 2, this.height / 2];
    this.radius = Math.max(Math.min(...this.middle) - RING_MARGIN_REM * this.rem, 1);
    this.scale = this.radius / (range_nm * NAUTICAL_MILE_M);
    const [east_m, north_m] = metresPerDegree(centre.lat);
    this.pixel_deg = [east_m, north_m].map((metres) => 1 / (metres * this.scale));
    this.reach_deg = this.pixel_deg.map((size) => size * (Math.hypot(...this.middle) + 2));
    // From degrees east and north of the centre, to pixels.
    this.matrix = new DOMMatrix()
      .translate(...this.middle)
      .rotate(-up_deg)
      .scale(east_m * this.scale, -north_m * this.scale);
  }

  place(lat, lon) {
    const { a, b, c, d, e, f } = this.matrix;
    const [east, north] = [signed(lon - this.centre.lon), lat - this.centre.lat];
    return [a * east + c * north + e, b * east + d * north + f];
  }

  /** A true bearing, as radians clockwise from the top of the screen. */
  angle(bearing_deg) {
    return (bearing_deg - this.up_deg) * RADIANS;
  }

  along([x, y], bearing_deg, pixels) {
    const angle = this.angle(bearing_deg);
    return [x + pixels * Math.sin(angle), y - pixels * Math.cos(angle)];
  }

  bearingOf([x, y], from = this.middle) {
    return Math.atan2(x - from[0], from[1] - y) / RADIANS + this.up_deg;
  }

  shows([x, y], margin = 0) {
    return x > -margin && y > -margin && x < this.width + margin && y < this.height + margin;
  }
}

export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
