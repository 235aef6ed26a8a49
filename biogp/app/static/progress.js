// A job while it runs.

import { events, json, pause } from "./api.js";
import { chart } from "./chart.js";
import { button, el, figure, fill, quiet, section } from "./dom.js";

const RESTARTED =
  "The server stopped during this fit, so the search starts again from the beginning. " +
  "The formulas that it had found are lost, and stopping it now will not bring them all back.";

export const isUnfinished = ({ status }) => status === "queued" || status === "running";

// Shows the job's progress in `place`, and resolves to the job once it has ended.
export async function follow(place, job, signal) {
  const view = await progressView(job, signal);
  fill(place, view.node);
  while (isUnfinished(job)) {
    try {
      for await (job of events(`/jobs/${job.id}/events`, signal)) view.update(job);
    } catch (error) {
      if (signal.aborted || error.problem?.status === 404) throw error;
      view.say("The server does not answer. Trying again…");
      await pause();
    }
  }
  return json(`/jobs/${job.id}`, { signal }); // the events also end when a job is deleted
}

async function progressView({ id }, signal) {
  const frontSoFar = () => json(`/jobs/${id}/plot`, { signal });
  const front = chart(await frontSoFar());
  const bar = el("progress", { ariaLabel: "Progress" });
  const words = el("span", { role: "status" });
  const restarted = Object.assign(quiet(RESTARTED), { hidden: true });
  const failure = el("div");
  const cancel = () => json(`/jobs/${id}/cancel`, { method: "POST" });
  const stop = button("Stop, and keep what it has", failure, cancel);
  const say = (text) => (words.textContent = text);
  let isDrawing = false;

  async function redraw() {
    isDrawing = true;
    await frontSoFar().then(front.redraw, () => {}); // the events tell of a server that is down
    isDrawing = false;
  }

  function update(job) {
    if (!isUnfinished(job)) return;
    say(statusOf(job));
    restarted.hidden = job.attempt <= (job.status === "running" ? 1 : 0);
    if (!job.progress?.front.length) return;
    bar.value = job.progress.fraction;
    if (!isDrawing) redraw();
  }

  const top = el("div", { className: "row apart" }, words, stop);
  return { node: section(null, top, bar, restarted, failure, front), update, say };
}

function statusOf({ status, warning, progress }) {
  if (warning) return "Waiting for one of the server's workers to start…";
  if (status === "queued") return "Waiting its turn…";
  const best = progress?.front.at(-1);
  if (!best) return "Getting the rows ready…";
  const error = figure(best.error);
  return `Tried ${figure(progress.evaluations)} formulas. The best misses its own rows by ${error}.`;
}
