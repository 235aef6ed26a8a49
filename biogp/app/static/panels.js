// The parts that a job's results are laid out in.

import { el, fill, problemLine, quiet, table } from "./dom.js";

// Stands in for content that is on its way, and then holds it, or says why it did not come.
export function awaited(content) {
  const place = el("div", {}, quiet("Loading…"));
  content.then(
    (children) => fill(place, children),
    (error) => error.name === "AbortError" || fill(place, problemLine(error.message)),
  );
  return place;
}

// A fold whose content is only fetched and built when it is first opened.
export function lazyFold(summary, build, className = "") {
  const node = el("details", { className }, el("summary", {}, summary));
  const open = async () => node.append(awaited(Promise.resolve().then(build)));
  node.addEventListener("toggle", open, { once: true });
  return node;
}

export const panel = (title, hint, build) =>
  lazyFold([el("strong", {}, title), " ", el("span", {}, hint)], build, "panel");

export const heading = (text) => el("h3", {}, text);
export const code = (text) => el("code", {}, text);

// On a phone each row becomes a block, in which each cell stands beside its header.
export function stackedTable(headers, rows) {
  const node = table(headers, rows);
  node.classList.add("stacked");
  const titles = [...node.querySelectorAll("th")].map((header) => header.textContent);
  for (const cell of node.querySelectorAll("td")) cell.dataset.header = titles[cell.cellIndex];
  return node;
}
