// The parts of a formula: its constants, its terms and its names.

import { WEEKDAYS } from "./days.js";
import { el, figure, folded, list, percent, quiet, table } from "./dom.js";
import { code, heading, stackedTable } from "./panels.js";

export function constantsAndTerms(model) {
  return [
    quiet("The formula above is rounded for reading. Predictions and exports use this one:"),
    el("pre", {}, model.expression),
    model.constants.length > 0 && constants(model),
    model.terms.length > 0 && terms(model),
    model.variables.length > 0 && names(model),
  ];
}

function constants({ template, constants }) {
  const rows = constants.map(({ name, value, standard_error: error }) => [
    code(name), figure(value), error === null ? "not known" : `±${figure(error)}`,
  ]);
  return [
    heading("Constants"),
    el("pre", {}, template),
    el("div", { className: "narrow" }, table(["Constant", "Value", "Standard error"], rows)),
    constants.some((each) => each.standard_error === null) &&
      quiet("An error is not known where the rows cannot tell one constant from the others."),
  ];
}

function terms({ terms }) {
  const rows = terms.map(({ expression, mean, std, share }) => [
    code(expression), figure(mean), figure(std), percent(share),
  ]);
  return [heading("Terms"), stackedTable(["Term", "Adds on average", "Varies by", "Share"], rows)];
}

function names({ variables }) {
  return [
    heading("Names"),
    list(variables.map(({ name, definition }) => [code(name), `: ${definition}`])),
    variables.filter((each) => each.schedule).map(weeklyValues),
  ];
}

function weeklyValues({ name, schedule }) {
  const hours = schedule.length / WEEKDAYS.length;
  const rows = Array.from({ length: hours }, (_, hour) => [
    hours > 1 ? `${hour}:00` : "all day",
    ...WEEKDAYS.map((_, day) => figure(schedule[day * hours + hour])),
  ]);
  return folded(["The values of ", code(name)], table(["", ...WEEKDAYS], rows));
}
