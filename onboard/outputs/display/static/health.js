// The state of each input and of the daemon itself.

import { $, fill, h, icon, nothing, row, table } from "./dom.js";
import { UNKNOWN, percent, words } from "./format.js";
import { watch } from "./state.js";

const WELL = ["ok", "good", "waiting", "connected", "recording", "saved", "off"];

const ailing = (part) => !WELL.includes(part.state);
const condition = (part) => [
  icon(ailing(part) ? "caution" : "check"),
  part.state,
  part.detail && h("div", h("small", part.detail)),
];
const total = (counts) => Object.values(counts).reduce((sum, count) => sum + count, 0);
const megabytes = (size) =>
  size == null
    ? "unknown"
    : size < 1000
      ? `${Math.round(size)} MB`
      : `${(size / 1000).toFixed(1)} GB`;
const pairs = (entries) =>
  h(
    "table",
    h(
      "tbody",
      entries.map((cells) => row(...cells)),
    ),
  );

function daemon({
  slice_ms,
  slice_max_ms,
  late_slices,
  lines_dropped,
  broker,
  recorder,
  state_file,
}) {
  return [
    h("h2", "Daemon"),
    pairs([
      [
        "Slice time",
        `${Math.round(slice_ms)} ms, at worst ${Math.round(slice_max_ms)} ms; ${late_slices} late`,
      ],
      ["Lines dropped", lines_dropped],
      ["Broker", condition(broker)],
      ["Recorder", condition(recorder)],
      ...(recorder.state === "off"
        ? []
        : [
            [
              "Disk",
              `${megabytes(recorder.used_mb)} of ${megabytes(recorder.budget_mb)} used, ${megabytes(recorder.free_mb)} free`,
            ],
          ]),
      ["State file", condition(state_file)],
    ]),
  ];
}

/** What an installer needs to find a fault: where it listens, what arrives and what is refused. */
function input(source) {
  const { name, address, rate_hz, reject_share, sentences } = source;
  const kinds = Object.entries(sentences ?? {}).sort((a, b) => b[1] - a[1]);
  const heard = kinds.map(([kind, count]) => `${kind}\u00a0${count}`).join(", ");
  return row(
    [h("b", name), h("div", h("small", address)), h("div", h("small", heard || "no sentences"))],
    condition(source),
    rate_hz.toFixed(1),
    percent(reject_share),
  );
}

const HANDLING = {
  service_speed_kn: ["Service speed", "kn"],
  turn_rate_deg_s: ["Rate of turn", "°/s"],
  acceleration_mps2: ["Acceleration", "m/s²"],
  helm_delay_s: ["Helm delay", "s"],
  yaw_lag_s: ["Lag in starting a turn", "s"],
  slide_lag_s: ["Lag of the track", "s"],
  timing_error_s: ["Error in timing", "s"],
  track_error_m: ["Error in track", "m"],
};

function handlingTable({ settings, learned, turns_timed }) {
  const rows = Object.entries(HANDLING).map(([key, [name, unit]]) =>
    row(
      name,
      ...[settings, learned].map((figures) =>
        key in figures ? `${figures[key]} ${unit}` : UNKNOWN,
      ),
    ),
  );
  return [
    h("h2", `Handling, after ${turns_timed} timed turns`),
    table(["", "Settings", "Learned"], rows),
  ];
}

watch(["record", "tab", "lacks"], ({ record, tab, lacks }) => {
  const {
    sources = [],
    rejects,
    faults = [],
    findings = [],
    models,
    service,
  } = record?.health ?? {};
  const parts = service ? [service.broker, service.recorder, service.state_file] : [];
  const wrong = [...findings.map(({ text }) => text), ...faults, ...lacks];
  const unreported = sources.filter(
    ({ name }) => !findings.some(({ key }) => key === `input:${name}`),
  );
  const troubles = [...unreported, ...parts].filter(ailing).length + wrong.length;
  fill($("nav [data-tab=health] b"), troubles > 0 && [icon("caution"), troubles]);
  if (tab !== "health") return;
  if (!record) return fill($("#health"));
  const { sensors = [], gps, distrust, blind, handling, own_size_from } = record.health;
  const trust = (doubt, text) => [icon(doubt ? "caution" : "check"), doubt ?? text];
  fill(
    $("#health"),
    wrong.map((text) => h("p.fault", icon("caution"), text)),
    h("h2", "Trust"),
    pairs([
      ["Own position", trust(distrust, gps)],
      ["Traffic", trust(blind, "no sign that ships are missing")],
    ]),
    sensors.length > 0 &&
      table(
        ["Sensor", "Trust", "In use"],
        sensors.map(({ kind, name, trust, reason, in_use }) =>
          row(
            kind === "ais" ? name : [words(kind), " ", h("small", name)],
            condition({ state: trust, detail: reason }),
            in_use ? "yes" : "no",
          ),
        ),
      ),
    h("h2", "Inputs"),
    sources.length
      ? table(["Input", "State", "Lines/s", "Rejected"], sources.map(input))
      : nothing("None"),
    total(rejects) > 0 && [
      h("h2", "Rejected lines, by cause"),
      pairs(Object.entries(rejects).map(([cause, count]) => [words(cause), count])),
    ],
    handling?.learned && handlingTable(handling),
    service && daemon(service),
    h("h2", "In use"),
    pairs([
      ["Own size from", own_size_from],
      ...Object.entries(models).map(([name, version]) => [
        `${words(name)} model`,
        version ?? "none",
      ]),
    ]),
    h("p.nothing", "Uncertified decision support. It never steers: keep a proper lookout."),
  );
});
