// A model's savings: the form, the saving on show, and those that were worked out before.

import { amount } from "./amounts.js";
import { call, json } from "./api.js";
import { spanInWords } from "./days.js";
import { attempt, button, el, fill, folded, list, percent, quiet, section, when } from "./dom.js";
import { formOf, withAnswers } from "./questions.js";
import { savingView } from "./saving.js";
import { savingsForm } from "./savings_form.js";

// A section with `shown()`, which resolves to the saving on show, if there is one.
export function savingsPanel(fit) {
  const formPlace = el("div");
  const status = el("div");
  const result = el("div");
  const history = el("div");
  const filesOf = new Map(); // by saving, those that were chosen on this visit
  let shown;

  function show(saving, stored) {
    shown = saving;
    const form = savingsForm(fit, { saving, files: filesOf.get(saving?.id) ?? [], workOut, status });
    const actions = { adjust: form.adjust, remove: () => remove(saving) };
    fill(formPlace, saving ? folded("Change the settings", form) : form);
    fill(result, saving && savingView(saving, actions));
    fill(history, stored.length > 1 && storedList(stored, saving, open, status));
  }

  // The newest, unless another is wanted.
  async function open(wanted) {
    const stored = await storedSavings(fit);
    const id = wanted ?? stored[0]?.id;
    show(id && (await json(`/savings/${id}`, { signal: fit.signal })), stored);
    if (wanted) node.scrollIntoView();
  }

  async function workOut(kind, files, settings) {
    const send = (answers) => {
      fill(status, quiet("Working it out…"));
      return json(`/models/${fit.model.id}/${kind}`, { body: formOf(answers, settings) });
    };
    const { id, after } = await withAnswers(status, send, { files });
    if (!after) filesOf.set(id, files);
    await open(id);
    fill(status);
  }

  async function remove({ id }) {
    if (!confirm("Delete this saving?")) return;
    await call(`/savings/${id}`, { method: "DELETE" });
    await open();
  }

  const loaded = attempt({}, status, open);
  const node = section("Savings", formPlace, status, result, history);
  node.className = "savings";
  return Object.assign(node, { shown: () => loaded.then(() => shown) });
}

async function storedSavings({ job, model, signal }) {
  const { items } = await json(`/savings?model=${model.id}`, { signal });
  // The list also has the typical years in which this model is the later one.
  const isBaseline = async (saving) =>
    !saving.after_model || (await json(`/models/${saving.model}`, { signal })).job === job.id;
  const kept = await Promise.all(items.map(isBaseline));
  return items.filter((_, index) => kept[index]);
}

function storedList(stored, shown, open, status) {
  const line = (saving) => [
    `${amount(saving.avoided, saving.unit)} (${percent(saving.fraction)}), `,
    saving.after_model ? "in a typical year" : spanInWords(saving),
    el("span", { className: "quiet" }, ` · worked out ${when(saving.created_at)} · `),
    saving.id === shown.id ? "shown above" : button("Open", status, () => open(saving.id), "link"),
  ];
  return folded(`All ${stored.length} savings of this formula`, list(stored.map(line)));
}
