// The settings of a saving. They start as those of the saving on show.

import { level } from "./amounts.js";
import { choiceField, inputField, periodsField } from "./controls.js";
import { dayInWords, wallClock } from "./days.js";
import { attempt, el, folded, link, quiet, reveal, row } from "./dom.js";
import { formLink } from "./links.js";
import { filePicker } from "./new_rows.js";
import { adjustmentsField, dayFields, windowsField } from "./savings_lists.js";
import { typicalYear } from "./typical.js";
import { LABELS, listed } from "./words.js";

const CONFIDENCES = [0.68, 0.8, 0.9, 0.95].map((each) => [each, level(each)]);
const RATE = { size: 18, placeholder: "number or column" };

// `workOut(kind, files, settings)` asks for a saving, and `files` are those in hand from the last.
// The form has `adjust(adjustment)`, which adds one for the user to give a reason for.
export function savingsForm(fit, { saving, files, workOut, status }) {
  const draft = draftOf(saving);
  const submit = el("button", { className: "primary" }, "Work out savings");
  const controls = el("div");
  const source = reportingFiles(fit, saving, files, (hasRows) => {
    submit.hidden = !hasRows;
    controls.hidden = !hasRows && !saving;
  });
  const adjustments = adjustmentsField(draft.adjustments);
  controls.append(mainFields(draft), moreFields(draft, source.optional, adjustments), submit);

  const form = el("form", {}, source.lead, controls);
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(submit, status, () => workOut("savings", source.picker.files, settingsOf(draft)));
  };
  form.addEventListener("invalid", ({ target }) => reveal(target), true);

  const inTypicalYear = (weather, after) =>
    workOut("typical-year", weather, { ...typicalSettingsOf(draft), after });
  const typical = typicalYear(fit, inTypicalYear, status);
  typical.addEventListener("toggle", () => (controls.hidden = false)); // it uses some of them

  function adjust(adjustment) {
    const reason = adjustments.add(adjustment).querySelector("[name=Reason]");
    reveal(reason);
    reason.focus();
  }

  return Object.assign(el("div", {}, form, typical), { adjust });
}

// A failed check is accepted anew each time, since other settings may fail it for another reason.
function draftOf(saving) {
  const params = JSON.parse(JSON.stringify(saving?.params ?? {}, (_, value) => value ?? undefined));
  const windows = Object.entries(params.windows ?? {}).map(([name, times]) => ({ name, ...times }));
  return { confidence: 0.9, period: {}, adjustments: [], ...params, windows, accept: undefined };
}

function settingsOf(draft) {
  const windows = new Map(draft.windows.map(({ name, ...times }) => [name, times]));
  if (windows.size < draft.windows.length) throw new Error("Give each time window its own name.");
  return { ...draft, windows: Object.fromEntries(windows) };
}

function typicalSettingsOf(draft) {
  const { name, price, carbon, confidence, windows, target_kind } = settingsOf(draft);
  return { name, price, carbon, confidence, windows, target_kind };
}

const keeper = (draft, name) => (value) => (draft[name] = value);

function mainFields(draft) {
  const text = (label, name, properties) =>
    inputField(label, draft[name], keeper(draft, name), properties);
  return el("div", {},
    row(text("Building's name, for the report", "name"), dayFields(draft.period)),
    row(text(`${LABELS.price} of one unit`, "price", RATE),
      text(`${LABELS.carbon} of one unit`, "carbon", RATE)));
}

function moreFields(draft, picker, adjustments) {
  const periods = (name) => periodsField(LABELS[name], draft[name], keeper(draft, name));
  const keepConfidence = keeper(draft, "confidence");
  return folded("More settings",
    row(choiceField("Confidence of the range", CONFIDENCES, draft.confidence, keepConfidence)),
    picker,
    periods("exclude_periods"),
    periods("trust_periods"),
    adjustments,
    windowsField(draft.windows));
}

// Files are needed where the fit's own have no later rows, or where the saving came from others.
// `onRows` is then told whether there are any.
function reportingFiles({ job, dataset }, saving, files, onRows) {
  const end = job.params.period?.end;
  const hasLaterRows = Boolean(end) && wallClock(dataset.time.end) >= wallClock(end);
  const names = saving && !saving.after ? saving.files : [];
  const usedOthers = files.length > 0 || (names.length > 0 && `${names}` !== `${dataset.files}`);
  if (hasLaterRows && !usedOthers) {
    const picker = filePicker("Other files, in place of those of the fit");
    const lead = quiet(
      `A saving is what the formula predicts from ${dayInWords(end)} on, less what was used. `,
      "Every field is optional.");
    return { picker, lead, optional: picker };
  }
  const onChange = (chosen) => onRows(chosen.length > 0);
  const picker = filePicker("Files with the later readings, and their weather", onChange, files);
  onChange(files);
  const why = usedOthers ? chooseAgain(names) : noLaterRows(job);
  return { picker, lead: [!files.length && why, picker] };
}

const chooseAgain = (names) =>
  quiet(`This saving came from ${listed(names)}. To work out another, choose the files again.`);

const noLaterRows = (job) => el("p", {},
  "The files have no readings after those that this formula was fitted to. ",
  link(formLink(job), "Fit again, ending before the retrofit"),
  ", or add the later readings here.");
