// A portfolio: its progress, its total, and its meters with those worth a look first.

import { amount, level, range } from "./amounts.js";
import { call, download, json, updates } from "./api.js";
import { dayInWords } from "./days.js";
import {
  button, el, figure, figures, fill, link, notes, percent, quiet, row, section,
} from "./dom.js";
import { settingsLink } from "./links.js";
import { isUnfinished } from "./progress.js";
import { STATUSES, counted, plain } from "./words.js";

export async function portfolioView(page, { id, signal }) {
  const path = `/portfolios/${id}`;
  const first = await json(path, { signal });
  const dataset = await json(`/datasets/${first.dataset}`, { signal });
  const [summary, meters] = [el("div"), el("div")];
  const buttons = actions(path, first, dataset, signal);
  document.title = `Portfolio of ${counted(first.meters.length, "meter")}`;
  fill(page,
    el("h1", {}, document.title),
    quiet(`From ${dataset.name}`),
    section(null, summary, buttons.node),
    section("Meters, with those worth a look first", meters));
  for await (const portfolio of updates(path, signal)) {
    const isRunning = isUnfinished(portfolio);
    fill(summary, isRunning ? progress(portfolio) : outcome(portfolio));
    fill(meters, el("ul", { className: "entries" }, portfolio.meters.map(meterEntry)));
    buttons.show(isRunning);
    if (!isRunning) return;
  }
}

function actions(path, portfolio, dataset, signal) {
  const place = el("div");
  const csvName = `${dataset.files[0].replace(/\.\w+$/, "")}_portfolio.csv`;
  const asCsv = { headers: { Accept: "text/csv" } };
  const report = button("Portfolio report", place, () => download(`${path}/report`), "primary");
  const csv = button("Download CSV", place, () => download(path, csvName, asCsv));
  const stop = button("Stop", place, () => json(`${path}/cancel`, { method: "POST" }));
  const remove = button("Delete", place, async () => {
    if (!confirm("Delete this portfolio, with its formulas and savings?")) return;
    await call(path, { method: "DELETE" });
    if (!signal.aborted) location.hash = "/history";
  });
  const { params, ...own } = portfolio.params;
  const again = link(settingsLink(dataset.id, { params, portfolio: own }), "Run again");
  const show = (isRunning) => {
    report.hidden = csv.hidden = isRunning;
    stop.hidden = !isRunning;
  };
  show(isUnfinished(portfolio));
  return { node: [row(report, csv, stop, remove, again), place], show };
}

export function tally({ counts }) {
  const all = Object.values(counts).reduce((sum, count) => sum + count, 0);
  return { all, ended: all - (counts.queued ?? 0) - (counts.running ?? 0) };
}

export function progressInWords(portfolio) {
  const { all, ended } = tally(portfolio);
  return isUnfinished(portfolio) ? `${ended} of ${all} done` : STATUSES[portfolio.status];
}

function progress(portfolio) {
  const { all, ended } = tally(portfolio);
  return [
    el("p", { role: "status" }, progressInWords(portfolio)),
    el("progress", { max: all, value: ended, ariaLabel: "Meters done" }),
  ];
}

function outcome({ status, total, notes: lines }) {
  return [
    status === "canceled" && el("p", {}, "It was stopped. The meters that had ended are kept."),
    total ? totals(total) : el("p", {}, "There is no total, since no meter has a saving."),
    notes(lines.map(plain)),
  ];
}

function totals(total) {
  const { unit, cost, carbon } = total;
  return figures([
    [`Avoided by ${counted(total.meters, "meter")}`, amount(total.avoided, unit)],
    ["Of predicted use", percent(total.fraction)],
    [`${level(total.confidence)} range`, range(total, unit)],
    cost && ["Cost avoided", figure(cost.avoided)],
    carbon && ["Carbon avoided", figure(carbon.avoided)],
  ].filter(Boolean));
}

function meterEntry({ meter, job, comparison, retrofit, savings, net, problem, attention }) {
  const own = net ?? savings;
  const role = comparison ? "Comparison group" : `Retrofit on ${dayInWords(retrofit)}`;
  const remark = problem ? `No saving. ${plain(problem.detail)}` : attention;
  return el("li", {},
    el("div", {},
      el("strong", {}, job ? link(`/jobs/${job}`, meter) : meter),
      el("span", { className: "state" }, role),
      remark && el("p", { className: "problem" }, remark)),
    own && el("div", { className: "saved" },
      el("strong", {}, `${amount(own.avoided, savings.unit)} (${percent(own.fraction)})`),
      quiet(range(own, savings.unit))));
}
