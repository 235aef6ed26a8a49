// Savings in a typical year: this formula less that of a later fit, on one year of weather.

import { json } from "./api.js";
import { fittedPeriod } from "./days.js";
import { button, choice, el, field, link, quiet, row, when } from "./dom.js";
import { formLink } from "./links.js";
import { filePicker } from "./new_rows.js";
import { lazyFold } from "./panels.js";

const PURPOSE =
  "This compares the formula with one for the time after the retrofit, both in the weather of a " +
  "typical year. The name, price, carbon factor, confidence and time windows above hold here too.";

// `workOut(files, after)` asks for the saving.
export function typicalYear(fit, workOut, status) {
  return lazyFold("Savings in a typical year", async () => {
    const fits = await laterFits(fit);
    return [quiet(PURPOSE), fits.length ? controls(fits, workOut, status) : noLaterFit(fit.job)];
  });
}

function controls(fits, workOut, status) {
  const later = choice("after", fits);
  const weather = filePicker("A typical year's weather, such as an EPW or PVGIS file");
  const submit = button("Work out a typical year", status, () => {
    if (!weather.files.length) throw new Error("Choose the file with a typical year's weather.");
    return workOut(weather.files, later.value);
  });
  return [row(field("The fit of the time after", later)), weather, row(submit)];
}

function noLaterFit(job) {
  const period = { start: job.params.period?.end ?? undefined };
  const href = formLink({ ...job, given: { ...job.given, period } });
  return el("p", {}, link(href, "Fit the time after the retrofit"), " first, and then come back.");
}

// The recommended model, and a label, of each recent fit of this target that starts later.
async function laterFits(fit) {
  const { signal } = fit;
  const { items } = await json("/jobs?studies=false", { signal });
  const isAlike = ({ target, result }) => target === fit.job.target && result?.selected.expression;
  const withDataset = async (job) => {
    const dataset = await json(`/datasets/${job.dataset}`, { signal });
    return { job, dataset };
  };
  const alike = await Promise.all(items.filter(isAlike).map(withDataset));
  return alike.filter((each) => each.dataset.time && startOf(each) > startOf(fit)).map(option);
}

const startOf = ({ job, dataset }) => job.params.period?.start ?? dataset.time.start;

const option = ({ job, dataset }) => [
  job.result.selected.id,
  `${fittedPeriod(job, dataset)}, from ${dataset.name}, fitted ${when(job.created_at)}`,
];
