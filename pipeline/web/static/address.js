// The address holds all that the user has set: #hand?table=…&hand.cards=As+Kd. So reload, Back and links just work.

import { toBase64 } from "./asking.js";

const TABLES = ["table", "start", "other"];
const LISTS = ["family", "aside"];
const LONGEST_FIELD = 20_000; // Characters. A browser refuses a very long address.
const PAUSE = 1000; // Milliseconds. Changes that follow sooner make one step of history.

/**
 * `table` is being edited, `start` is how it was opened, `other` is beside it, and `family` is on its PAR sheet.
 * `aside` has the table as it stood each time that a feature replaced rules or settings of the user's own.
 */
export const app = { page: "paytable", table: null, start: null, other: null, family: [], aside: [], fields: new Map() };

/** What a table is called until the server has said. */
export const nameOf = (table) => table.name || table.id;

/** A copy, which later edits leave as it is. */
export const currentTable = () => structuredClone(app.table);

export const isSame = (first, second) => JSON.stringify(first) === JSON.stringify(second);

function encode(table) {
  const text = toBase64(new TextEncoder().encode(JSON.stringify(table)));
  return text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function decode(text) {
  const bytes = Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (each) => each.charCodeAt(0));
  const table = { rules: [], counters: [], ...JSON.parse(new TextDecoder().decode(bytes)) };
  const lists = [table.coins, table.rules, table.counters, table.meters, ...table.lines.map((line) => line.pays)];
  if (!lists.every(Array.isArray) || !table.money || !table.options) throw new TypeError("This is no table.");
  return table;
}

/** Throws if a table in the address is damaged. */
export function readAddress() {
  const [page, ...query] = location.hash.slice(1).split("?");
  const values = new URLSearchParams(query.join("?"));
  app.page = page || "paytable";
  app.fields = new Map([...values].filter(([name]) => ![...TABLES, ...LISTS].includes(name)));
  for (const name of LISTS) app[name] = [];
  for (const name of TABLES) app[name] = null;
  for (const name of TABLES) app[name] = values.has(name) ? decode(values.get(name)) : null;
  for (const name of LISTS) app[name] = values.getAll(name).map(decode);
  app.start ??= structuredClone(app.table);
}

function addressOf(page) {
  const stated = TABLES.filter((name) => app[name] && !(name === "start" && isSame(app.start, app.table)));
  const tables = [...stated.map((name) => [name, app[name]]), ...LISTS.flatMap((name) => app[name].map((table) => [name, table]))];
  return `#${page}?${new URLSearchParams([...app.fields, ...tables.map(([name, table]) => [name, encode(table)])])}`;
}

let lastTyped = -Infinity;

/** `how` is "step" for a new step of history, "typing", or "replace". */
export function writeAddress(how) {
  const isNewStep = how === "step" || (how === "typing" && performance.now() - lastTyped > PAUSE);
  lastTyped = how === "typing" ? performance.now() : -Infinity;
  history[isNewStep ? "pushState" : "replaceState"](null, "", addressOf(app.page));
}

/** A text too long for the address stays with this tab instead. It is no step of history, so Back leaves it be. */
const longTexts = new Map(Object.entries(sessionStorage));

function keepLongText(key, text) {
  if (text) longTexts.set(key, text);
  else longTexts.delete(key);
  sessionStorage.removeItem(key);
  try {
    if (text) sessionStorage.setItem(key, text);
  } catch {
    // Beyond the browser's quota, it lasts until the page is reloaded.
  }
}

export const outlastsReload = ({ form, name, value }) => value.length <= LONGEST_FIELD || `${form.id}.${name}` in sessionStorage;

export function fillForm(form) {
  for (const field of form.querySelectorAll("[name]")) {
    field.dataset.usual ??= field.value;
    const key = `${form.id}.${field.name}`;
    field.value = longTexts.get(key) ?? app.fields.get(key) ?? field.dataset.usual;
  }
}

/** As if the user had typed it. */
export function setField(field, value) {
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

export function keepField({ form, name, value, dataset }) {
  const [key, isLong] = [`${form.id}.${name}`, value.length > LONGEST_FIELD];
  keepLongText(key, isLong && value);
  if (value === dataset.usual || isLong) app.fields.delete(key);
  else app.fields.set(key, value);
}
