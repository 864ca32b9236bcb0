// The state of each input and of the daemon itself.

import { $, fill, h, icon, nothing, row, table } from "./dom.js";
import { words } from "./format.js";
import { watch } from "./state.js";

const WELL = ["ok", "waiting", "connected", "recording", "saved", "off"];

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

watch(["record", "tab", "lacks"], ({ record, tab, lacks }) => {
  const {
    sources = [],
    rejects = {},
    faults = [],
    models,
    service,
    gps,
    compass,
    own_size_from,
  } = record?.health ?? {};
  const parts = [
    ...sources,
    ...(service ? [service.broker, service.recorder, service.state_file] : []),
  ];
  const troubles = parts.filter(ailing).length + faults.length + lacks.length;
  fill($("nav [data-tab=health] b"), troubles > 0 && [icon("caution"), troubles]);
  if (tab !== "health") return;
  if (!record) return fill($("#health"));
  fill(
    $("#health"),
    [...faults, ...lacks].map((text) => h("p.fault", icon("caution"), text)),
    h("h2", "Inputs"),
    sources.length
      ? table(
          ["Source", "State", "Lines/s", "Rejected"],
          sources.map((source) =>
            row(source.name, condition(source), source.rate_hz.toFixed(1), total(source.rejects)),
          ),
        )
      : nothing("None"),
    total(rejects) > 0 && [
      h("h2", "Rejected lines, by cause"),
      pairs(Object.entries(rejects).map(([cause, count]) => [words(cause), count])),
    ],
    service && daemon(service),
    h("h2", "In use"),
    pairs([
      ["Position", gps ?? "none"],
      ["Compass", compass ?? "none"],
      ["Own size from", own_size_from],
      ...Object.entries(models).map(([name, version]) => [
        `${words(name)} model`,
        version ?? "none",
      ]),
    ]),
    h("p.nothing", "Uncertified decision support. It never steers: keep a proper lookout."),
  );
});
