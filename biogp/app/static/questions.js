// Asks the user whatever the API needs to know, and sends the request again with the answer.

import { form, json } from "./api.js";
import { linkButton } from "./controls.js";
import { el, fill, quiet, row } from "./dom.js";
import { QUESTIONS } from "./prompts.js";

// Resolves to what `send(answers)` gives once no question is left. `answers` has:
//   files    the files in hand, which `formOf(answers)` sends with the answers; or
//   dataset  a stored dataset, which is replaced by a new one if it must be read again;
//   fields   answers for the request itself: `target_kind`, `targets`, `where` and `accept`;
//   options, join, first   how to read and join the files.
// It is filled in as the user answers, so passing it again spares them the same questions.
export async function withAnswers(place, send, answers = {}) {
  answers.files ??= [];
  answers.fields ??= {};
  const asked = new Set();
  for (;;) {
    try {
      if (answers.dataset && needsRereading(answers)) await reread(answers);
      return await send(answers);
    } catch (error) {
      const { problem } = error;
      if (!Object.hasOwn(QUESTIONS, problem?.code)) throw error;
      if (asked.has(subjectOf(problem))) throw unsettled(error);
      asked.add(subjectOf(problem));
      record(answers, problem, await ask(place, problem, fileNames(answers)));
    }
  }
}

// Plain fields amend how a model's files were joined, where `join` would replace it.
export function formOf({ files, options, join, fields }, more = {}) {
  return form(files, { options, ...join, ...more, ...fields });
}

const fileNames = ({ dataset, files }) => dataset?.files ?? files.map((file) => file.name);
const needsRereading = ({ options, join, first }) => Boolean(options || join || first);

// A question with a new `detail` is put again, as after a wrong guess at an encoding.
function subjectOf({ code, detail, file, column, checks = [] }) {
  const failed = checks.filter((check) => check.status === "fail").map((check) => check.name);
  return JSON.stringify([code, detail, file, column, failed]);
}

function unsettled(error) {
  error.message += " Your answer did not settle this, so the files may need mending.";
  return error;
}

async function reread(answers) {
  const { dataset, options, first, fields } = answers;
  const join = { where: fields.where, ...answers.join };
  const body = { options, join, first };
  answers.dataset = await json(`/datasets/${dataset.id}/reread`, { body });
  answers.options = answers.join = answers.first = undefined;
}

function record(answers, { code, option, file, column }, value) {
  const { fields } = answers;
  if (code === "failed_checks") fields.accept = [...new Set([...(fields.accept ?? []), ...value])];
  else if (option === "target_kind") fields.target_kind = value;
  else if (option === "targets") fields.targets = [value];
  else if (option === "where") fields.where = { ...fields.where, [column]: value };
  else if (option === "aggregate") recordAggregate(answers, column, value);
  else if (option === "interval" || (option === "zone" && file === undefined)) {
    answers.join = { ...answers.join, [option]: value };
  } else {
    answers.options ??= fileNames(answers).map(() => ({}));
    answers.options[file ?? 0][option] = value;
  }
}

function recordAggregate(answers, column, value) {
  const earlier = answers.join?.aggregate ?? answers.dataset?.join?.aggregate;
  answers.join = { ...answers.join, aggregate: { ...earlier, [column]: value } };
}

function ask(place, problem, names) {
  const file = names[problem.file ?? (names.length === 1 ? 0 : -1)];
  const { title, hint, controls } = QUESTIONS[problem.code](problem);
  return new Promise((resolve, reject) => {
    const settle = (how) => (value) => {
      fill(place);
      how(value);
    };
    const giveUp = () => settle(reject)(new DOMException("No answer", "AbortError"));
    const cancel = linkButton("Cancel", giveUp);
    fill(place, el("div", { className: "question", role: "group", ariaLabel: title },
      file && quiet(file),
      el("h2", {}, title),
      hint,
      row(controls(settle(resolve)), cancel)));
    place.firstChild.scrollIntoView({ block: "nearest" });
  });
}
