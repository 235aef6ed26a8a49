// How each of the API's questions is put to the user.

import { choice, el, field, list, quiet } from "./dom.js";
import { LABELS, plain, spaced } from "./words.js";

const DATE_ORDERS = { dmy: "Day first", mdy: "Month first", ymd: "Year first" };
const DECIMALS = { ".": "Decimal point", ",": "Decimal comma" };
const STAMPS = { start: "They start the period", end: "They end the period" };
const ENCODINGS = {
  "windows-1252": "Western European",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  "windows-1253": "Greek",
  "windows-1254": "Turkish",
  cp932: "Japanese",
  gbk: "Simplified Chinese",
  big5: "Traditional Chinese",
  cp949: "Korean",
};
const AGGREGATES = { sum: "Adding (energy, kWh)", mean: "Averaging (power, kW)" };
export const KINDS = { energy: "Energy, such as kWh", power: "Power, such as kW", other: "No meter" };
const MOST_BUTTONS = 6; // more choices than these are easier to find in a list

// By the problem's `code`. `controls(answer)` gives elements that call `answer` with a value.
export const QUESTIONS = {
  needs_date_order: ({ column, example, choices }) => ({
    title: `How are the dates in “${column}” written?`,
    hint: example && quiet(`One of them is ${example}.`),
    controls: oneOf(choices, (order) => DATE_ORDERS[order]),
  }),
  needs_decimal: ({ column, example, choices }) => ({
    title: `Which mark starts the decimals in “${column}”?`,
    hint: example && quiet(`One of the numbers is ${example}.`),
    controls: oneOf(choices, (mark) => DECIMALS[mark]),
  }),
  // A file in UTF-8 is read without a question, so that choice could only fail.
  needs_encoding: ({ detail, choices }) => ({
    title: "Which alphabet is the file written in?",
    hint: quiet(plain(detail)),
    controls: oneOf(choices.filter((name) => name !== "utf-8"), (name) => ENCODINGS[name] ?? name),
  }),
  needs_sheet: ({ choices }) => ({ title: "Which sheet has the data?", controls: oneOf(choices) }),
  needs_member: ({ choices }) => ({
    title: "Which file in the archive has the data?",
    controls: oneOf(choices),
  }),
  needs_table: ({ detail, choices }) => ({
    title: "Which table has the data?",
    hint: quiet(plain(detail)),
    controls: oneOf(choices, (number) => `Table ${number}`),
  }),
  needs_stamp: ({ column, choices }) => ({
    title: `Do the dates in “${column}” start or end each bill?`,
    hint: quiet("The date on which a meter was read ends its period."),
    controls: oneOf(choices, (stamp) => STAMPS[stamp]),
  }),
  needs_zone: () => ({
    title: "Which time zone is the building in?",
    hint: quiet("Some times are in UTC or carry an offset, and others are local."),
    controls: (answer) => fromList(LABELS.zone, zones(), answer, ownZone()),
  }),
  needs_aggregate: ({ column, choices }) => ({
    title: `How are the readings of “${column}” combined into longer rows?`,
    controls: oneOf(choices, (how) => AGGREGATES[how]),
  }),
  needs_interval: ({ choices }) => ({
    title: "The rows change in length. Bring them to one length?",
    controls: oneOf(choices, (length) => `Make every row ${length} long`),
  }),
  needs_where: ({ column, choices }) => ({
    title: `Several rows have the same time. Which “${column}” should be kept?`,
    controls: (answer) => [
      oneOf(choices)(answer),
      choices.length > 1 && answerButton("Add them all up", () => answer(choices)),
    ],
  }),
  needs_target_kind: ({ choices }) => ({
    title: "What do the readings measure?",
    hint: choices.includes("other") && quiet("They only rise, as a meter's running total does."),
    controls: oneOf(choices, (kind) => KINDS[kind]),
  }),
  needs_targets: ({ choices }) => ({
    title: "Which column has the readings?",
    hint: !choices.length && quiet("None looks like a meter. Cancel, and choose them yourself."),
    controls: oneOf(choices),
  }),
  failed_checks: ({ checks }) => aboutChecks(checks.filter((check) => check.status === "fail")),
};

function aboutChecks(failed) {
  const line = ({ title, detail }) => [el("strong", {}, title), ". ", plain(detail)];
  const names = failed.map((check) => check.name);
  return {
    title: "A check failed, so there is no saving yet",
    hint: [
      list(failed.map(line)),
      quiet("Mend the cause, or accept it. An accepted failure stands in the report."),
    ],
    controls: (answer) => answerButton("Accept the failed checks and go on", () => answer(names)),
  };
}

const answerButton = (text, onclick) => el("button", { type: "button", onclick }, text);

const oneOf = (values, wordsFor = String) => (answer) => {
  if (values.length <= MOST_BUTTONS) {
    return values.map((value) => answerButton(wordsFor(value), () => answer(value)));
  }
  const options = values.map((value, place) => [place, wordsFor(value)]);
  return fromList("Choose one", options, (place) => answer(values[place]));
};

function fromList(label, options, answer, first) {
  const select = choice("", options, first);
  return [field(label, select), answerButton("Continue", () => answer(select.value))];
}

const ownZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

// Some browsers list neither UTC nor their own zone.
export function zones() {
  const names = new Set(["UTC", ownZone(), ...Intl.supportedValuesOf("timeZone")]);
  return [...names].map((name) => [name, spaced(name)]);
}
