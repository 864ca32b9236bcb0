// Why the adviser said what it did: its plans, the policy's values and the pattern model's odds.

import { $, fill, h, nothing, onPress, row, table } from "./dom.js";
import { letter, minutes, percent, sentence, words } from "./format.js";
import { state, update, watch } from "./state.js";

const MAX_PATTERNS = 12;

const seconds = (cost_s) => `${Math.round(cost_s)}\u00a0s`;
const bar = (share) => h("progress", { value: share });

function chosen(line, yes) {
  line.classList.toggle("chosen", yes);
  return line;
}

/** When a plan arrives, and the terms that make up its cost. */
function costs({ arrival_s, costs_s }) {
  const parts = Object.entries(costs_s).map(
    ([name, cost_s]) => `${words(name).toLowerCase()}\u00a0${seconds(cost_s)}`,
  );
  return h("div", h("small", `Arrives in ${minutes(arrival_s)}. Costs: ${parts.join(" + ")}`));
}

function plans(candidates) {
  return candidates.map((plan, index) =>
    h(
      `button.candidate${index ? "" : ".chosen"}`,
      { "data-candidate": plan.label, "aria-pressed": String(plan.label === state.candidate) },
      h("b", letter(index)),
      h("div", h("b", plan.label), h("div", sentence(plan.verdict)), costs(plan)),
      h("span", seconds(plan.cost_s)),
    ),
  );
}

const glossary = (terms) => [
  h(
    "p.nothing",
    "Each term is counted in seconds, and the least total wins. A plan that pays a gate at all is unsafe.",
  ),
  h(
    "dl",
    terms.flatMap(({ name, words: meaning, gate }) => [
      h("dt", words(name), gate && " (gate)"),
      h("dd", meaning),
    ]),
  ),
];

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
          target.label,
          percent(target.bow_probability),
          bar(target.bow_probability),
          target.plan_side,
        ),
      ),
  );
}

watch(["record", "tab", "candidate"], ({ record, why, tab }) => {
  if (tab !== "why") return;
  if (!record) return fill($("#why"));
  const crossing = record.targets.filter((target) => target.bow_probability != null);
  fill(
    $("#why"),
    why?.summary && h("p.summary", why.summary),
    h(
      "p.nothing",
      `Destination ${record.route.destination ?? "none"} · ${record.route.rules} rules · caution weight ${record.route.economy_weight}`,
    ),
    h("h2", "Plans weighed"),
    why?.candidates.length ? plans(why.candidates) : nothing(`None: ${record.handover.reason}`),
    why?.terms && [h("h2", "What the costs mean"), ...glossary(why.terms)],
    h("h2", "The policy's Q-values"),
    h(
      "p.nothing",
      "How good the learned policy expects each action to be. It only proposes: its plan is weighed like any other.",
    ),
    Object.keys(why?.q_values ?? {}).length
      ? values(why.q_values)
      : nothing("The policy was not asked"),
    crossing.length > 0 && [h("h2", "How often masters pass ahead"), patterns(crossing)],
  );
});

onPress("candidate", (label) => update({ candidate: label === state.candidate ? null : label }));
