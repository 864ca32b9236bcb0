// Why the adviser said what it did: its plans, the policy's values and the pattern model's odds.

import { $, fill, h, nothing, row, table } from "./dom.js";
import { percent, shipName } from "./format.js";
import { watch } from "./state.js";

const MAX_PATTERNS = 12;

const bar = (share) => h("progress", { value: share });

function chosen(line, yes) {
  line.classList.toggle("chosen", yes);
  return line;
}

function plans(candidates) {
  return table(
    ["Plan", "From", "Cost", "Verdict"],
    candidates.map(({ label, source, cost_s, verdict }) =>
      chosen(
        row(label, source, cost_s == null ? "" : `${Math.round(cost_s)}\u00a0s`, verdict),
        verdict === "chosen",
      ),
    ),
  );
}

function values(q_values) {
  const [low, high] = [Math.min, Math.max].map((pick) => pick(...Object.values(q_values)));
  return table(
    ["Action", "Q", "From worst to best"],
    Object.entries(q_values).map(([action, q]) =>
      chosen(
        row(action, q.toFixed(3), bar(0.04 + (0.96 * (q - low)) / (high - low || 1))),
        q === high,
      ),
    ),
  );
}

function patterns(crossing) {
  return table(
    ["Ship", "Ahead", "", "This plan"],
    crossing
      .slice(0, MAX_PATTERNS)
      .map((target) =>
        row(
          shipName(target),
          percent(target.bow_probability),
          bar(target.bow_probability),
          target.plan_side,
        ),
      ),
  );
}

watch(["record", "tab"], ({ record, why, tab }) => {
  if (tab !== "why") return;
  if (!record) return fill($("#why"));
  const crossing = record.targets.filter((target) => target.bow_probability != null);
  fill(
    $("#why"),
    h(
      "p.nothing",
      `Destination ${record.route.destination ?? "none"} · ${record.route.rules} rules · w ${record.route.economy_weight}`,
    ),
    h("h2", "Plans weighed"),
    why?.candidates.length ? plans(why.candidates) : nothing(`None: ${record.handover.reason}`),
    h("h2", "The policy's Q-values"),
    Object.keys(why?.q_values ?? {}).length
      ? values(why.q_values)
      : nothing("The policy was not asked"),
    h("h2", "How often masters pass ahead"),
    crossing.length ? patterns(crossing) : nothing("No crossing in prospect"),
  );
});
