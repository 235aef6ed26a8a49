// The statistical tests of a model, each led by what it means.

import { json } from "./api.js";
import { el, figure, list, percent, quiet, table } from "./dom.js";
import { code, heading, stackedTable } from "./panels.js";

const TESTS = {
  wald: "Wald",
  jarque_bera: "Jarque-Bera",
  durbin_watson: "Durbin-Watson",
  white: "White",
};
const LEAST_P_VALUE = 0.001; // digits below it mean nothing

export async function diagnostics({ model, signal }) {
  const found = await json(`/models/${model.id}/diagnostics`, { signal });
  return [
    quiet(
      `These are of the ${figure(found.rows)} rows that the formula was fitted to. `,
      "A residual is the actual value less the predicted one. ",
      "The terms are taken as given, which flatters the p-values of those that a search found."),
    list(Object.entries(found.tests).map(test), "findings"),
    found.inputs.length > 0 && importances(found.inputs),
    weights(found.coefficients),
  ];
}

function pValue(value) {
  return value !== null && value < LEAST_P_VALUE ? `under ${LEAST_P_VALUE}` : figure(value);
}

function test([name, { meaning, statistic, p_value }]) {
  const p = p_value !== null && `, p-value ${pValue(p_value)}`;
  return [meaning, quiet(`${TESTS[name]} test: ${figure(statistic)}`, p)];
}

function importances(inputs) {
  const rows = inputs
    .toSorted((a, b) => b.importance - a.importance)
    .map(({ name, importance, correlation }) => [name, percent(importance), figure(correlation)]);
  return [
    heading("What matters most"),
    quiet("An input's importance is its share of the error that shuffling each input adds."),
    el("div", { className: "narrow" }, table(["Input", "Importance", "Correlation"], rows)),
  ];
}

function weights(coefficients) {
  const inFormula = coefficients.filter(({ estimate }) => estimate !== 0);
  const rows = inFormula.map(({ term, estimate, standard_error, p_value }) => [
    term === "1" ? "The constant term" : code(term),
    figure(estimate), figure(standard_error), pValue(p_value),
  ]);
  const headers = ["Term", "Weight", "Standard error", "p-value"];
  return [heading("Each term's weight"), stackedTable(headers, rows)];
}
