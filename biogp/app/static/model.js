// One model: its formula and what that says, and then all that can be done with it.
// A `fit` is the `job`, its `dataset`, the `model` on the page, and the page's `signal`.

import { errorTables, headline } from "./accuracy.js";
import { download } from "./api.js";
import { predictForms } from "./apply.js";
import { charts } from "./chart.js";
import { constantsAndTerms } from "./constants.js";
import { diagnostics } from "./diagnostics.js";
import { button, copyButton, el, list, quiet, row, section } from "./dom.js";
import { exportButtons } from "./exports.js";
import { awaited, panel } from "./panels.js";
import { savingsPanel } from "./savings.js";

const ACCURACY_PLOTS = ["series", "fit", "residuals"];

export function modelPanel(fit, plots) {
  if (fit.model.expression === null) {
    const what = quiet("A network is a yardstick: it has errors, but no formula.");
    return section(null, what, headline(fit), errorTables(fit));
  }
  const savings = canBeBaseline(fit) ? savingsPanel(fit) : null;
  const sorted = plots.then(({ items }) => sortPlots(items));
  const drawn = async (group) => charts((await sorted)[group]);
  const isBuilding = fit.model.explanation.length > 0;
  return [
    section(null,
      formula(fit.model, plots),
      list(fit.model.explanation),
      isBuilding && awaited(drawn("leading")),
      headline(fit),
      mainButtons(fit, savings)),
    savings,
    panel("Predict", "for a row that you type, or for files", () => predictForms(fit)),
    panel("Inputs", "how the result follows each one", () => drawn("inputs")),
    panel("Accuracy", "all errors, and the fit in charts", async () => [
      await drawn("accuracy"),
      errorTables(fit),
    ]),
    panel("Constants and terms", "with standard errors", () => constantsAndTerms(fit.model)),
    panel("Diagnostics", "statistical tests of the fit", () => diagnostics(fit)),
    panel("Export", "to a workbook, or as code", () => exportButtons(fit.model)),
  ];
}

// A formula that knows the meter's own past would follow a retrofit, and so hide it.
function canBeBaseline({ job, dataset, model }) {
  return dataset.time && !model.variables.some(({ column }) => column === job.target);
}

// The response to the temperature is the first of the responses.
function sortPlots(plots) {
  const named = (name) => plots.filter((each) => each.name === name);
  return {
    leading: [...named("response").slice(0, 1), ...named("schedule").slice(0, 1)],
    inputs: [...named("response"), ...named("schedule")],
    accuracy: ACCURACY_PLOTS.flatMap(named),
  };
}

function formula(model, plots) {
  const node = el("div", { className: "formula" }, model.display);
  const typeset = (found) => (node.innerHTML = found.formula); // the server escaped its names
  plots.then(typeset, () => {}); // the plain text stays
  return node;
}

function mainButtons({ model }, savings) {
  const failure = el("div");
  const report = async () => {
    const saving = await savings?.shown();
    await download(saving ? `/savings/${saving.id}/report` : `/models/${model.id}/report`);
  };
  return [
    row(button("Report", failure, report, "primary"),
      copyButton("Copy the exact formula", failure, () => model.expression)),
    failure,
  ];
}
