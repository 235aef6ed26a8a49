// A job: what was fitted, its progress while it runs, and then its formulas.

import { call, json } from "./api.js";
import { chart } from "./chart.js";
import { command } from "./command.js";
import { fittedPeriod } from "./days.js";
import { readingInWords, settingsInWords } from "./described.js";
import { button, el, figure, fill, link, notes, problemLine, quiet, section } from "./dom.js";
import { frontPanel } from "./front.js";
import { chosenParams, formLink } from "./links.js";
import { modelPanel } from "./model.js";
import { panel } from "./panels.js";
import { follow, isUnfinished } from "./progress.js";
import { plain, readingNotes } from "./words.js";

export async function jobView(page, { id, model, signal }) {
  let job = await json(`/jobs/${id}`, { signal });
  const dataset = await json(`/datasets/${job.dataset}`, { signal });
  const body = el("div");
  document.title = `Formulas for ${job.target}`;
  fill(page, el("h1", {}, document.title), whatWasFitted(job, dataset), body);
  if (isUnfinished(job)) job = await follow(body, job, signal);
  if (!job.result) return fill(body, problemLine(whyNoResult(job)), await lastFront(job, signal));
  fill(body, await results({ job, dataset, signal }, model));
}

function whatWasFitted(job, dataset) {
  const failure = el("div");
  const remove = async () => {
    if (!confirm("Delete this fit, with its formulas and their savings?")) return;
    await call(`/jobs/${job.id}`, { method: "DELETE" });
    location.hash = "/history";
  };
  const { period, ...settings } = chosenParams(job); // the period is told as the data has it
  const changes = [...readingInWords(dataset), ...settingsInWords(settings)];
  return [
    quiet(dataset.name, dataset.time && ` · ${fittedPeriod(job, dataset)}`),
    changes.length > 0 && quiet(changes.join(" · ")),
    el("div", { className: "row actions" },
      link(formLink(job), "Change settings and run again"),
      !job.study && button("Delete", failure, remove, "link")),
    failure,
  ];
}

function whyNoResult({ error, attempt }) {
  if (error) return plain(error);
  if (!attempt) return "The fit was stopped before it started.";
  return "The fit was stopped, and its formulas were lost when the server stopped. Run it again.";
}

async function lastFront({ id, progress }, signal) {
  if (!progress?.front.length) return null;
  return section("How far it had come", chart(await json(`/jobs/${id}/plot`, { signal })));
}

async function results(fit, wanted) {
  const { job, dataset, signal } = fit;
  const { items: models } = await json(`/jobs/${job.id}/models`, { signal });
  const front = frontPanel(job, models, choose);
  const place = el("div");

  function show(id) {
    const model = models.find((each) => each.id === id) ?? job.result.selected;
    const plots = model.expression === null ? null : json(`/models/${model.id}/plots`, { signal });
    front.show(model, plots);
    fill(place, modelPanel({ ...fit, model }, plots));
  }

  function choose(id) {
    history.replaceState(null, "", `#/jobs/${job.id}/models/${id}`);
    show(id);
  }

  show(wanted);
  return [
    job.status === "canceled" && quiet("You stopped this fit early. These are its formulas so far."),
    front,
    place,
    panel("Notes", "on the rows and the search", () => fitNotes(job, dataset)),
    panel("From a terminal", "the same fit as a command", () => command(job, dataset)),
  ];
}

function fitNotes({ result, attempt }, dataset) {
  const effort = `Tried ${figure(result.evaluations)} formulas in ${result.seconds.toFixed(1)} s.`;
  const restart = attempt > 1 ? ["The fit started again after the server stopped."] : [];
  return notes([...readingNotes(dataset), ...result.notes.map(plain), ...restart, effort]);
}
