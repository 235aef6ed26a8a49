// One saving: the verdict and the amount first, and then all that they rest on.

import { amount, level, range } from "./amounts.js";
import { download, json } from "./api.js";
import { charts } from "./chart.js";
import { linkButton } from "./controls.js";
import { dayInWords, daysBetween, monthInWords, spanInWords } from "./days.js";
import { button, el, figure, figures, folded, list, notes, percent, quiet, row } from "./dom.js";
import { awaited, heading, stackedTable } from "./panels.js";
import { counted, listed, plain } from "./words.js";

const ADJUSTMENT_DIGITS = 4; // of one that is offered for an event, which is an estimate
const STATUSES = { pass: "Passed", warn: "Warning", fail: "Failed, and accepted" };
const CAUSES = {
  outage: "an outage",
  error_code: "an error code, or a wild reading",
  counter: "a counter that jumps or goes back",
  stuck: "a stuck reading",
  stuck_weather: "a stuck temperature",
  catch_up: "a reading that makes up for a gap",
  stray_date: "a stray date",
  unknown_period: "a bill whose period is in doubt",
  missing: "no reading",
  no_prediction: "a missing input, such as the weather",
  excluded: "you left it out",
};

// `adjust(adjustment)` puts one in the form, and `remove()` deletes the saving.
export function savingView(saving, { adjust, remove }) {
  const plots = json(`/savings/${saving.id}/plots`);
  return [
    saving.name && heading(saving.name),
    el("p", { className: "verdict" }, plain(saving.verdict)),
    headline(saving),
    periods(saving),
    saving.checks.filter((check) => check.status !== "pass").map(doubt),
    buttons(saving, remove),
    awaited(plots.then(({ items }) => charts(items))),
    totals(saving),
    saving.adjustments.length > 0 && adjustments(saving),
    saving.events.length > 0 && events(saving, adjust),
    checks(saving.checks),
    months(saving),
    leftOut(saving),
    folded("How the range is made", rangeInWords(saving)),
    saving.notes.length > 0 && folded("Notes on this saving", notes(saving.notes.map(plain))),
  ];
}

function headline(saving) {
  const { avoided, fraction, unit, confidence } = saving;
  return figures([
    ["Saved", amount(avoided, unit)],
    ["Share of the baseline", percent(fraction)],
    [`${level(confidence)} range`, range(saving, unit)],
  ]);
}

function periods(saving) {
  const { baseline, after, files } = saving;
  return quiet(
    `Baseline: ${spanInWords(baseline)}. `,
    after ? `Later fit: ${spanInWords(after)}. ` : `Reporting period: ${spanInWords(saving)}. `,
    files?.length > 0 && `${after ? "Typical weather" : "Readings"} from ${listed(files)}.`);
}

function doubt({ title, status, detail }) {
  const lead = el("strong", {}, `${title}: ${STATUSES[status].toLowerCase()}. `);
  return el("p", { className: status === "fail" ? "alarm" : "caution" }, lead, plain(detail));
}

function buttons({ id }, remove) {
  const failure = el("div");
  const save = (text, path, style) =>
    button(text, failure, () => download(`/savings/${id}/${path}`), style);
  return [
    row(save("Savings report", "report", "primary"), save("Savings workbook", "export?format=xlsx"),
      button("Delete this saving", failure, remove)),
    failure,
  ];
}

function totals(saving) {
  const named = (name, unit) => (unit ? `${name} (${unit})` : name);
  const { unit, peak_unit: peakUnit } = saving;
  const windows = Object.entries(saving.windows).flatMap(([name, part]) => [
    [named(`Energy in ${name}`, unit), part],
    [named(`Peak in ${name}`, peakUnit), part.peak],
  ]);
  const parts = [
    [named("Energy", unit), saving],
    ["Cost", saving.cost],
    ["Carbon", saving.carbon],
    [named("Peak demand", peakUnit), saving.peak],
    ...windows,
  ];
  return totalsTable("Total", parts.filter(([, part]) => part), saving);
}

function months(saving) {
  const parts = saving.months.map((each) => [monthInWords(each.month), each]);
  return folded("Each month", totalsTable("Month", parts, saving));
}

function totalsTable(title, parts, { after }) {
  const rows = parts.map(([name, part]) => [
    name, figure(part.predicted), figure(part.actual), figure(part.avoided), range(part),
  ]);
  return stackedTable([title, "Baseline", after ? "Later fit" : "Actual", "Saved", "Range"], rows);
}

function adjustments({ adjustments, unit }) {
  const line = (each) => `${each.reason}: ${amount(each.applied, unit)}, ${spanInWords(each)}.`;
  return [heading("Added to the baseline"), list(adjustments.map(line))];
}

function events({ events, unit, end }, adjust) {
  const line = ({ date, change, energy_a_day: daily }) => {
    const energy = Number((daily * daysBetween(date, end)).toPrecision(ADJUSTMENT_DIGITS));
    return [
      `From ${dayInWords(date)}, use is ${amount(Math.abs(daily), unit)} a day `,
      `(${percent(Math.abs(change))}) ${change > 0 ? "higher" : "lower"}. `,
      linkButton("Adjust for this", () => adjust({ start: date, end, energy })),
    ];
  };
  return [
    heading("Lasting changes in use"),
    list(events.map(line)),
    quiet("Adjust for a change only if you know that the retrofit did not cause it."),
  ];
}

function checks(checks) {
  const passed = checks.filter((check) => check.status === "pass").length;
  const line = ({ title, status, detail }) =>
    [el("strong", {}, title), `: ${STATUSES[status]}`, quiet(plain(detail))];
  return folded(`Checks: ${passed} of ${checks.length} passed`, list(checks.map(line), "findings"));
}

function leftOut({ left_out: reporting, baseline, rows, rows_left_out: rowsLeftOut }) {
  const line = (spell) => [
    `${spanInWords(spell)}: ${CAUSES[spell.kind]}`,
    spell.rows > 0 && ` (${counted(spell.rows, "row")})`,
  ];
  const group = (title, spells) => spells.length > 0 && [heading(title), list(spells.map(line))];
  if (!reporting.length && !baseline.left_out.length) return null;
  return folded("Rows left out",
    quiet(`The totals are of ${figure(rows)} of the ${figure(rows + rowsLeftOut)} rows `,
      "of the reporting period, and are not scaled up."),
    group("Of the reporting period", reporting),
    group("Of the baseline", baseline.left_out));
}

function rangeInWords({ margin, unit, guideline_14: guideline, avoided }) {
  // As an amount, since a share of a saving near 0 would be huge.
  const half = guideline?.uncertainty && amount(Math.abs(guideline.uncertainty * avoided), unit);
  return list([
    `±${amount(margin.noise, unit)} for noise: the scatter of the readings about the formula.`,
    `±${amount(margin.drift, unit)} for drift: how a building changes between years by itself.`,
    "Half the range is the root of the sum of their squares.",
    ...(half ? [`ASHRAE Guideline 14 ignores drift, and gives ±${half}.`] : []),
  ]);
}
