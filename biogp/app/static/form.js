// The form that starts a fit or a portfolio. What most users need is in sight, and the rest folded.

import { json } from "./api.js";
import { byName, choiceField, dayField, linkButton } from "./controls.js";
import { attempt, el, fill, problemLine, reveal, row } from "./dom.js";
import { settingsInWords } from "./described.js";
import { amend } from "./draft.js";
import { inputTicks } from "./inputs.js";
import { meterControls, startPortfolio } from "./meters.js";
import { outlookPanel } from "./outlook.js";
import { firstFileField } from "./reading.js";
import { foldsOf } from "./settings.js";
import { LABELS } from "./words.js";

const IN_SIGHT = ["period", "inputs", "exclude"];
// These name the columns of one meter, or shape a fit in ways that a portfolio does not take.
const OF_ONE_METER = [
  "inputs", "exclude", "where", "monotonic", "horizon", "known_ahead", "lags", "max_seconds",
];

export function draftForm(draft) {
  const controls = el("fieldset", { className: "whole" });
  const start = el("button", { className: "primary" });
  const place = el("div");
  const outlook = outlookPanel(draft);
  const form = el("form", {}, controls, outlook, place, start);
  const opened = new Map(); // which folds the user has opened or closed

  // New files are in use at once, so that what the form shows is always what the fit will do.
  async function reread(reading, settings = {}) {
    const before = draft.dataset;
    const focused = document.activeElement.name;
    start.disabled = true;
    const adopt = () => Object.assign(draft, settings);
    await attempt(controls, place, () => draft.ask(place, adopt, reading));
    start.disabled = false;
    if (draft.dataset === before) draw(); // it failed, so the control goes back
    form.elements[focused]?.focus?.();
  }

  function draw() {
    const focused = document.activeElement.name;
    const folds = foldsOf(draft, reread);
    fill(controls,
      draft.dataset.time && modeSwitch(draft),
      draft.dataset.files.length > 1 && row(firstFileField(draft.dataset, reread)),
      draft.portfolio ? meterControls(draft) : [firstRow(draft), inputTicks(draft)],
      el("div", { className: "folds" }, folds.map((each) => fold(each, draft, opened))),
      carriedOver(draft, [...IN_SIGHT, ...folds.flatMap((each) => each.names)]));
    start.textContent = draft.portfolio ? "Work out the portfolio" : "Find formulas";
    form.elements[focused]?.focus?.();
  }

  draft.addEventListener("reshape", draw);
  form.addEventListener("invalid", ({ target }) => reveal(target), { capture: true });
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(start, place, async () => {
      const started = draft.portfolio ? startPortfolio(draft, place) : startFit(draft, outlook);
      const hash = await started;
      if (!draft.signal.aborted) location.hash = hash;
    });
  };
  return form;
}

// Given alone, a time limit would lift the count of candidates, and so could lengthen the fit.
async function startFit(draft, panel) {
  const outlook = await panel.refresh();
  if (!outlook) throw new DOMException("The outlook shows why not", "AbortError");
  const params = { ...draft.params };
  if (params.max_seconds) params.max_evaluations ??= outlook.params.max_evaluations ?? undefined;
  const body = { dataset: draft.dataset.id, target: draft.target, params };
  return `/jobs/${(await json("/jobs", { body })).id}`;
}

function modeSwitch(draft) {
  const option = (text, isMany) => {
    const checked = isMany === Boolean(draft.portfolio);
    const onchange = () => (isMany ? toManyMeters(draft) : toOneMeter(draft));
    const radio = el("input", { type: "radio", name: "mode", checked, onchange });
    return el("label", { className: "tick" }, radio, text);
  };
  const options = [option("One meter", false), option("Many meters", true)];
  return el("div", { className: "row modes" }, options);
}

function toManyMeters(draft) {
  const { start, end } = draft.params.period ?? {};
  for (const name of OF_ONE_METER) delete draft.params[name];
  amend(draft.params, { period: { start } });
  draft.portfolio = { retrofit: end };
  draft.reshaped();
}

function toOneMeter(draft) {
  const { retrofit } = draft.portfolio;
  const end = typeof retrofit === "string" ? retrofit : undefined;
  amend(draft.params, { period: { ...draft.params.period, end } });
  draft.portfolio = null;
  draft.reshaped();
}

function firstRow(draft) {
  const { params, dataset, preview } = draft;
  const setPeriod = (ends) => draft.set({ period: { ...params.period, ...ends } });
  return row(
    choiceField("Predict", byName(preview.targets), draft.target, (name) => draft.retarget(name)),
    dataset.time && [
      dayField("First day", params.period?.start, (start) => setPeriod({ start })),
      dayField(LABELS.retrofit, params.period?.end, (end) => setPeriod({ end })),
      el("span", { className: "hint" }, "The fit uses the days before the retrofit date."),
    ]);
}

// It starts open if it holds a setting, and its controls are built only once it is open.
function fold({ title, names, build }, draft, opened) {
  const content = el("div");
  const isOpen = opened.get(title) ?? names.some((name) => name in draft.params);
  const node = el("details", { open: isOpen }, el("summary", {}, title), content);
  node.ontoggle = async () => {
    opened.set(title, node.open);
    if (!node.open || content.hasChildNodes()) return;
    try {
      fill(content, await build());
    } catch (error) {
      fill(content, problemLine(error.message));
    }
  };
  return node;
}

// A fit that was started elsewhere may have settings for which the page has no control.
function carriedOver(draft, controlled) {
  const others = Object.entries(draft.params).filter(([name]) => !controlled.includes(name));
  if (!others.length) return null;
  const drop = () => {
    for (const [name] of others) delete draft.params[name];
    draft.reshaped();
  };
  const words = settingsInWords(Object.fromEntries(others)).join("; ");
  return el("p", {}, `Kept from the earlier fit: ${words}. `, linkButton("Drop these", drop));
}
