// Savings and their ranges, in words.

import { figure } from "./dom.js";

export const amount = (value, unit) => `${figure(value)} ${unit ?? ""}`.trim();
export const level = (confidence) => `${figure(100 * confidence)}%`;
export const range = ({ low, high }, unit) => `${figure(low)} to ${amount(high, unit)}`;
