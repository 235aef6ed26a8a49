// The predictions for a file, a page at a time, with those in doubt picked out.

import { tick } from "./controls.js";
import { el, figure, fill, quiet, row } from "./dom.js";
import { stackedTable } from "./panels.js";
import { plain } from "./words.js";

const PAGE_ROWS = 20;

// Why a row's prediction is absent or in doubt, if it is.
export function flagOf({ prediction, reason, outside }, index) {
  if (prediction[index] === null) return plain(reason[index]);
  return outside[index] && `Outside what the fit saw: ${outside[index]}`;
}

export function predictionTable(found) {
  const all = [...found.prediction.keys()];
  const flagged = all.filter((index) => found.prediction[index] === null || found.outside[index]);
  const place = el("div");
  const show = (isFiltered) => showPage(place, found, isFiltered ? flagged : all, 0);
  show(flagged.length > 0);
  return [
    summary(found, flagged),
    flagged.length > 0 && tick("Only the flagged rows", true, show),
    place,
  ];
}

function summary({ prediction, reason }, flagged) {
  const absent = prediction.filter((value) => value === null).length;
  const whyNoRange = reason.find((text, index) => text && prediction[index] !== null);
  return quiet(
    `Rows: ${figure(prediction.length)}. With no prediction: ${figure(absent)}. `,
    `With an input outside what the fit saw: ${figure(flagged.length - absent)}. `,
    whyNoRange && plain(whyNoRange));
}

function showPage(place, found, indexes, start) {
  const end = Math.min(start + PAGE_ROWS, indexes.length);
  const turn = (text, to) => el("button", {
    disabled: to < 0 || to >= indexes.length,
    onclick: () => {
      showPage(place, found, indexes, to);
      [...place.querySelectorAll("button")].find((each) => each.textContent === text).focus();
    },
  }, text);
  const position = `${figure(start + 1)} to ${figure(end)} of ${figure(indexes.length)}`;
  const pager = row(turn("Previous", start - PAGE_ROWS), quiet(position), turn("Next", end));
  pager.classList.add("pager");
  fill(place, pageTable(found, indexes.slice(start, end)), indexes.length > PAGE_ROWS && pager);
}

function pageTable(found, indexes) {
  const columns = Object.keys(found.inputs ?? {});
  const hasTime = found.time.some(Boolean);
  const hasClock = found.time.some((stamp) => stamp && !stamp.includes("T00:00"));
  const timeOf = (stamp) => stamp?.slice(0, hasClock ? 16 : 10).replace("T", " ");
  const rows = indexes.map((index) => [
    figure(index + 1),
    ...(hasTime ? [timeOf(found.time[index])] : []),
    figure(found.prediction[index]),
    found.low[index] === null ? "–" : `${figure(found.low[index])} to ${figure(found.high[index])}`,
    el("span", { className: "flag" }, flagOf(found, index)),
    ...columns.map((column) => inputCell(found, column, index)),
  ]);
  const flag = el("span", { className: "flag" }, "Flag");
  const headers = ["Row", ...(hasTime ? ["Time"] : []), "Prediction", "90% range", flag, ...columns];
  return stackedTable(headers, rows);
}

function inputCell({ inputs, outside }, column, index) {
  const value = inputs[column][index];
  const text = typeof value === "string" ? value : figure(value);
  const isOutside = `, ${outside[index] ?? ""}, `.includes(`, ${column}, `);
  return isOutside ? el("mark", {}, text) : text;
}
