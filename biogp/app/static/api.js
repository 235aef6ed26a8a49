// Calls to the API. Every URL is relative, so the page works under any prefix.

import { el } from "./dom.js";
import { askForKey, storedKey } from "./key.js";
import { plain } from "./words.js";

const NO_ANSWER = "The server does not answer. Is it running?";
const DOWNLOAD_MILLISECONDS = 60_000; // for the browser to save a file before it is let go
const RETRY_MILLISECONDS = 2000;
const UPDATE_SECONDS = 2;

// `body` is a form or an object. `onProgress` is told what share of it has been sent.
export async function call(path, { body, headers, signal, method, onProgress } = {}) {
  const request = { method: method ?? (body ? "POST" : "GET"), headers: { ...headers }, signal };
  const isJson = body && !(body instanceof FormData);
  request.body = isJson ? JSON.stringify(body) : body;
  if (isJson) request.headers["Content-Type"] = "application/json";
  for (;;) {
    const key = storedKey();
    if (key) request.headers.Authorization = `Bearer ${key}`;
    const response = await transmit(`v1${path}`, request, onProgress);
    if (response.ok) return response;
    if (response.status !== 401) throw await failureOf(response);
    await askForKey(key);
  }
}

export const json = async (path, options) => (await call(path, options)).json();

async function transmit(url, request, onProgress) {
  try {
    return await (onProgress ? fetchWithProgress(url, request, onProgress) : fetch(url, request));
  } catch (error) {
    throw error.name === "AbortError" ? error : new Error(NO_ANSWER);
  }
}

// fetch cannot tell how far an upload has come.
function fetchWithProgress(url, { method, headers, body }, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, url);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onload = () => resolve(new Response(request.response, { status: request.status }));
    request.onerror = reject;
    request.send(body);
  });
}

// Its message is in the page's words, and its `problem` is as the API gave it.
async function failureOf(response) {
  const { status } = response;
  const unread = { status, detail: `The server answered ${status}.` };
  const problem = await response.json().catch(() => unread);
  return Object.assign(new Error(plain(problem.detail ?? unread.detail)), { problem });
}

export function form(files, fields = {}) {
  const data = new FormData();
  for (const file of files) data.append("file", file);
  for (const [name, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    data.append(name, typeof value === "string" ? value : JSON.stringify(value));
  }
  return data;
}

// The server's name for the file holds, and `name` serves where it gives none.
export async function download(path, name, options) {
  const response = await call(path, options);
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: offeredName(response) ?? name ?? "" }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MILLISECONDS);
}

// RFC 6266: `filename*` has the name in full, and `filename` in ASCII.
function offeredName(response) {
  const header = response.headers.get("Content-Disposition") ?? "";
  const full = header.match(/filename\*=UTF-8''([^;]+)/i)?.[1];
  return full ? decodeURIComponent(full) : header.match(/filename="([^"]+)"/)?.[1];
}

// Yields the data of each server-sent event.
export async function* events(path, signal) {
  const response = await call(path, { signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (unfinished + piece.value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}

// Before a server that did not answer is tried again.
export const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));

// Yields a study or a portfolio as it stands, and again every moment, through any outage.
export async function* updates(path, signal) {
  yield await json(path, { signal });
  for (;;) {
    try {
      yield await json(path, { signal, headers: { Prefer: `wait=${UPDATE_SECONDS}` } });
    } catch (error) {
      if (signal.aborted || error.problem?.status < 500) throw error;
      await pause();
    }
  }
}
