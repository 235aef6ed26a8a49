// Past fits, portfolios and studies, and the datasets that they use.

import { call, json } from "./api.js";
import { extentOf } from "./dataset.js";
import { periodInWords, readingInWords, settingsInWords } from "./described.js";
import { button, el, fill, link, quiet, section, when } from "./dom.js";
import { chosenParams, formLink } from "./links.js";
import { progressInWords, tally } from "./portfolio.js";
import { isUnfinished } from "./progress.js";
import { STATUSES, counted, listed } from "./words.js";

const PAGE_SIZE = 10;
const POLL_MILLISECONDS = 1500;

export async function historyView(page, { signal }) {
  const datasets = new Map();
  const datasetOf = (id) => {
    if (!datasets.has(id)) datasets.set(id, json(`/datasets/${id}`, { signal }));
    return datasets.get(id);
  };
  const view = { signal, datasetOf, reload: () => historyView(page, { signal }) };
  const [fits, portfolios, studies, files] = await Promise.all([
    listing(view, "jobs", fitEntry, "&studies=false"),
    listing(view, "portfolios", portfolioEntry),
    listing(view, "studies", studyEntry),
    listing(view, "datasets", datasetEntry),
  ]);
  document.title = "History";
  fill(page,
    el("h1", {}, "History"),
    section("Fits", fits ?? quiet("None yet.")),
    portfolios && section("Portfolios", portfolios),
    studies && section("Studies", studies),
    section("Datasets", files ?? quiet("None yet.")));
}

// Resolves to null where there is nothing to list.
async function listing(view, kind, describe, filter = "") {
  const list = el("ul", { className: "entries" });
  const foot = el("div");
  const place = el("div");
  async function more(cursor) {
    const path = `/${kind}?limit=${PAGE_SIZE}${filter}${cursor ? `&cursor=${cursor}` : ""}`;
    const { items, next } = await json(path, { signal: view.signal });
    list.append(...(await Promise.all(items.map((item) => entry(view, kind, item, describe)))));
    fill(foot, next && button("Show older", place, () => more(next)), place);
  }
  await more();
  return list.hasChildNodes() ? [list, foot] : null;
}

async function entry(view, kind, item, describe) {
  const path = `/${kind}/${item.id}`;
  const dataset = item.dataset && (await view.datasetOf(item.dataset));
  const { title, details, again, statusOf } = describe(item, dataset);
  const status = el("span", { className: "state" }, statusOf?.(item));
  const place = el("div", { className: "outcome" });
  const remove = async () => {
    const withSavings = dataset ? ", with its formulas and savings" : "";
    if (!confirm(`Delete “${title}”${withSavings}?`)) return;
    await (dataset ? erase(path) : eraseDataset(path));
    await view.reload();
  };
  const node = el("li", {},
    el("div", {},
      el("strong", {}, link(path, title)), status,
      quiet([when(item.created_at), ...details].filter(Boolean).join(" · "))),
    el("div", { className: "actions" },
      again && link(again, "Run again"),
      button("Delete", place, remove, "link")),
    place);
  if (isUnfinished(item)) keepCurrent(path, status, statusOf, view.signal);
  return node;
}

// Short calls, since a browser has only a few connections for all the entries.
function keepCurrent(path, status, statusOf, signal) {
  setTimeout(async () => {
    if (signal.aborted) return;
    const item = await json(path, { signal }).catch(() => null);
    if (item) fill(status, statusOf(item));
    const goesOn = status.isConnected && (!item || isUnfinished(item));
    if (goesOn) keepCurrent(path, status, statusOf, signal);
  }, POLL_MILLISECONDS);
}

const erase = (path) => call(path, { method: "DELETE" });

// A conflict names only some of what uses the dataset, so it may take several rounds.
async function eraseDataset(path, isAgreed = false) {
  try {
    await erase(path);
  } catch (error) {
    if (error.problem?.code !== "conflict") throw error;
    const question = "Fits still use this dataset. Delete them too, with their savings?";
    if (!isAgreed && !confirm(question)) return;
    for (const kind of ["jobs", "portfolios", "studies"]) {
      for (const id of error.problem[kind]) await erase(`/${kind}/${id}`);
    }
    await eraseDataset(path, true);
  }
}

function fitEntry(job, dataset) {
  const { period, ...changed } = chosenParams(job);
  const rows = periodInWords(job.params.period ?? {}) || "all rows";
  return {
    title: `${job.target}, ${rows}`,
    details: [dataset.name, ...readingInWords(dataset), ...settingsInWords(changed)],
    again: formLink(job),
    statusOf: fitStatus,
  };
}

function fitStatus({ status, progress, result }) {
  if (status === "running" && progress) return `Running, ${Math.round(100 * progress.fraction)}%`;
  const explained = result?.selected.errors.test?.r2;
  const quality = explained > 0 ? `, R² ${explained.toFixed(3)} on unseen rows` : "";
  return STATUSES[status] + quality;
}

function portfolioEntry(portfolio, dataset) {
  const meters = tally(portfolio).all;
  return { title: counted(meters, "meter"), details: [dataset.name], statusOf: progressInWords };
}

function studyEntry({ targets, variants, repeats }, dataset) {
  return {
    title: `Study of ${listed(targets)}`,
    details: [dataset.name, counted(variants.length, "variant"), counted(repeats, "repeat")],
    statusOf: ({ status }) => STATUSES[status],
  };
}

function datasetEntry(dataset) {
  return { title: dataset.name, details: [extentOf(dataset), ...readingInWords(dataset)] };
}
