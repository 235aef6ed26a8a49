// Builds elements. A string always becomes text, never markup.

export function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...present(children));
  return node;
}

export const fill = (node, ...children) => node.replaceChildren(...present(children));
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

export const section = (title, ...children) =>
  el("section", {}, title && el("h2", {}, title), children);
export const row = (...children) => el("div", { className: "row" }, children);
export const quiet = (...children) => el("p", { className: "quiet" }, children);
export const field = (label, control) => el("label", {}, label, control);
export const link = (hash, text) => el("a", { href: hash.replace(/^#?/, "#") }, text);
export const list = (items, className = "") =>
  el("ul", { className }, items.map((item) => el("li", {}, item)));
export const notes = (lines) => list(lines, "quiet");
export const folded = (title, ...children) =>
  el("details", {}, el("summary", {}, title), children);
export const problemLine = (text) => el("p", { className: "problem", role: "alert" }, text);

// Opens every fold that hides it.
export function reveal(node) {
  for (let fold = node.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
}

export function choice(name, options, value) {
  const items = options.map(([key, text]) => el("option", { value: key }, text));
  const select = el("select", { name }, items);
  if (value !== undefined) select.value = value;
  return select;
}

export function table(headers, rows) {
  const head = el("tr", {}, headers.map((text) => el("th", { scope: "col" }, text)));
  const body = rows.map((cells) => el("tr", {}, cells.map((cell) => el("td", {}, cell))));
  const whole = el("table", {}, el("thead", {}, head), el("tbody", {}, body));
  return el("div", { className: "scroll", tabIndex: 0 }, whole);
}

const labelled = ([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value));
export const figures = (pairs) => el("dl", { className: "figures" }, pairs.map(labelled));

// Runs the work with its button disabled, and puts any failure in words in `place`.
export async function attempt(control, place, work) {
  control.disabled = true;
  place.replaceChildren();
  try {
    await work();
  } catch (error) {
    if (error.name !== "AbortError") fill(place, problemLine(error.message));
  } finally {
    control.disabled = false;
  }
}

export function button(text, place, work, className = "") {
  const node = el("button", { type: "button", className }, text);
  node.onclick = () => attempt(node, place, work);
  return node;
}

export function copyButton(text, place, content) {
  const node = button(text, place, async () => {
    if (!navigator.clipboard) {
      throw new Error("Browsers copy only on https or localhost. Select the text instead.");
    }
    await navigator.clipboard.writeText(await content());
    node.textContent = "Copied";
    setTimeout(() => (node.textContent = text), 1200);
  });
  return node;
}

export function figure(value) {
  if (value === null || value === undefined) return "–";
  const size = Math.abs(value);
  if (size && (size < 1e-3 || size >= 1e12)) return value.toExponential(2);
  const digits = size >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 };
  return value.toLocaleString("en", digits);
}

const PERCENT = { style: "percent", minimumFractionDigits: 1, signDisplay: "negative" };
export const percent = (value) => value?.toLocaleString("en", PERCENT) ?? "–";
export const when = (stamp) =>
  new Date(stamp).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
