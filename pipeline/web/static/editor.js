// The pays and the fields below them. A field's name is the path to its value in `app`: table.lines.3.pays.4.
// A cell that is null follows the typed one of its line, and the server says what it shows.

import { app, isSame } from "./address.js";
import { ask, sentence } from "./asking.js";
import { drawRules, newCounter, newRule, newSetting, remover } from "./rules.js";

const form = document.getElementById("editor");
const byId = (id) => document.getElementById(id);
const OPTIONAL_NUMBERS = ["table.plays", "table.bet"];

const IN_FEATURE = /^table\.(settings|rules|counters|stake|multipliers)\b/;
const NO_FEATURE = { settings: "", rules: [], counters: [], stake: "", multipliers: "" };

let usual = NO_FEATURE; // While a feature is chosen by name, its settings as the server gave them.
let usualFeature = null; // The table's own, if its settings are just those that choosing it by name would give.

const featureOf = (table) => Object.fromEntries(Object.keys(NO_FEATURE).map((key) => [key, table[key]]));

/** The table as it is shown. */
const shownTable = () => (app.table.feature ? { ...app.table, ...usual } : app.table);

function placeOf(name, table = app.table) {
  const keys = name.split(".");
  return [keys.slice(1, -1).reduce((owner, key) => owner[key], table), keys.at(-1)];
}

/** Before any of a feature's usual settings is edited, they become the table's own. */
function placeToEdit(name) {
  if (IN_FEATURE.test(name)) {
    Object.assign(app.table, structuredClone(app.table.feature ? usual : {}), { feature: "", options: {} });
    usualFeature = null;
  }
  return placeOf(name);
}

const isTied = ({ pays }) => pays.filter((pay) => pay !== null).length === 1;
const cellsBeside = (cell) => [...cell.closest("[role=row]").querySelectorAll("[data-bet]")];
const lineOf = (cell) => app.table.lines[cell.name.split(".")[2]];
const isUsable = (cell) => cell.value && !("outdated" in cell.dataset);
const lastWhole = new WeakMap(); // For a line: its cells before a slip made the server leave them blank.
const cellName = (row, column) => `table.lines.${row}.pays.${column}`;

function drawPays() {
  const { coins, lines } = app.table;
  const heading = (text) => element("span", { role: "columnheader" }, text);
  const cell = (content) => element("span", { role: "cell" }, content);
  const field = (tag, name, label, more) => cell(element(tag, { name, "aria-label": label, autocomplete: "off", spellcheck: "false", ...more }));
  const rows = lines.map((line, row) => element("div", { role: "row" },
    field("textarea", `table.lines.${row}.hand`, `Hand of line ${row + 1}`, { rows: 1, placeholder: "Four Aces with 2-4" }),
    coins.map((bet, at) => field("input", cellName(row, at), `${line.hand || "New line"}, ${bet} coin${bet > 1 ? "s" : ""}`, { inputmode: "decimal", "data-bet": bet })),
    cell(remover(`Remove ${line.hand || "the new line"}`, `table.lines.${row}`)),
  ));
  const headings = [heading("Coins bet"), ...coins.map(heading), heading(element("span", { class: "unseen" }, "Remove"))];
  byId("pays").replaceChildren(element("div", { role: "row" }, headings), ...rows);
  byId("pays").style.cssText = `--bets: ${coins.length}`;
  byId("add-bets").hidden = coins.length === coins.at(-1);
  const bets = coins.map((bet) => element("option", { value: bet }, `${bet} coin${bet > 1 ? "s" : ""}`));
  form.elements["table.bet"].replaceChildren(element("option", { value: "" }, "Largest"), ...bets);
}

function drawMeters() {
  const field = (label, control) => element("label", { class: "field grows" }, element("span", {}, label), control);
  byId("meters").replaceChildren(...app.table.meters.map((meter, row) => {
    const hands = new Set([...app.table.lines.map((line) => line.hand), meter.hand]);
    return element("div", { class: "row bottom" },
      field("Line", element("select", { name: `table.meters.${row}.hand` }, [...hands].map((hand) => element("option", { value: hand }, hand)))),
      field("Coins, or money", element("input", { name: `table.meters.${row}.amount`, placeholder: "4880 or $1,220", autocomplete: "off" })),
      remover("Remove this meter", `table.meters.${row}`),
    );
  }));
}

function drawOptions(keys) {
  const fields = [...byId("options").querySelectorAll("input")];
  if (isSame(fields.map(({ name }) => name), keys.map((key) => `table.options.${key}`))) return;
  byId("options").replaceChildren(...keys.map((key) => {
    const input = element("input", { name: `table.options.${key}`, value: app.table.options[key], autocomplete: "off" });
    return element("label", { class: "field double" }, element("span", {}, sentence(key.replaceAll("_", " "))), input);
  }));
}

let [startLines, startCells] = [];

/** Fills the cells that follow another, and marks those that differ from the table as it was opened. */
async function fillCells() {
  const { table, start } = app;
  const ofPays = ({ coins, lines }) => structuredClone({ coins, lines });
  const asked = ofPays(table);
  const played = Number(table.bet ?? table.coins.at(-1));
  for (const cell of form.querySelectorAll("[data-bet]")) cell.parentElement.classList.toggle("played", Number(cell.dataset.bet) === played);
  byId("reset").disabled = isSame(table, start);
  if (!isSame(startLines, ofPays(start))) [startLines, startCells] = [ofPays(start), ask("cells", ofPays(start)).catch(() => (startLines = []))];
  const [cells, before] = await Promise.all([isSame(asked, startLines) ? startCells : ask("cells", asked).catch(() => []), startCells]);
  if (!isSame(asked, ofPays(app.table))) return;
  for (const [row, line] of table.lines.entries()) {
    const old = before[start.lines.findIndex(({ hand }) => hand === line.hand)];
    if (old && isSame(start.coins, table.coins) && !lastWhole.has(line)) lastWhole.set(line, old);
    for (const [column, pay] of line.pays.entries()) {
      const [cell, text] = [form.elements[cellName(row, column)], pay ?? cells[row]?.[column] ?? ""];
      if (cell.value !== text) {
        cell.value = text;
        if (cell === document.activeElement) cell.select(); // As on entering it, so that typing still replaces it.
      }
      delete cell.dataset.outdated;
      cell.classList.toggle("changed", text !== old?.[start.coins.indexOf(table.coins[column])]);
    }
  }
  const digits = table.coins.map((_, at) => Math.min(Math.max(3, ...cells.map((pays) => pays[at]?.length ?? 0)), 9));
  byId("pays").style.setProperty("--pays", digits.map((count) => `calc(${count}ch + var(--margin))`).join(" "));
}

/** A cell is about to be typed in. Its line is in proportion if its pays are, however they came to be so. */
function enterCell(cell) {
  const [line, cells] = [lineOf(cell), cellsBeside(cell)];
  const perCoin = cells.map(({ value, dataset }) => value.replace(/,(?=\d{3}\b)/g, "") / dataset.bet);
  cell.select();
  if (!cells.every(isUsable) || perCoin.some(Number.isNaN)) return;
  lastWhole.set(line, cells.map(({ value }) => value));
  cell.isInProportion = perCoin.every((pay) => Math.abs(pay - perCoin[0]) < 1e-9);
}

/** A pay has been typed. The other cells of a line in proportion follow it, or else are fixed as they stand. */
function setPay(cell) {
  const [line, cells] = [lineOf(cell), cellsBeside(cell)];
  const follows = byId("in-proportion").checked && (isTied(line) || cell.isInProportion);
  const fixed = (other, at) => line.pays[at] ?? (isUsable(other) ? other.value : (lastWhole.get(line)?.[at] ?? null));
  line.pays = cells.map((other, at) => (other === cell ? cell.value : follows ? null : fixed(other, at)));
  cell.isInProportion = false;
  if (follows) for (const other of cells) other.dataset.outdated = "";
}

/** A feature has been chosen by name. It is played at its own bet, and what it replaces of the user's work is kept. */
function chooseFeature(name) {
  const { table, start } = app;
  const isOwn = !table.feature && !usualFeature && (start.opened?.feature || !isSame(featureOf(table), featureOf(start)));
  app.aside = app.aside.filter((each) => !isSame(featureOf(each), featureOf(table)) || (name && !isOwn));
  if (name && isOwn) app.aside.push(structuredClone(table));
  Object.assign(table, { feature: name, options: {}, bet: name === "none" ? table.bet : null });
  form.elements["table.bet"].value = table.bet ?? "";
  showUsual(NO_FEATURE);
  drawAside();
}

function drawAside() {
  byId("aside").replaceChildren(...app.aside.map(({ rules }, at) => {
    const button = (how, words) => element("button", { type: "button", class: "button", [`data-${how}`]: at }, words);
    const what = rules.length ? `Your ${rules.length > 1 ? `${rules.length} rules are` : "rule is"}` : "Your settings are";
    return element("div", { class: "notice row" },
      element("span", { class: "grows" }, `${what} set aside, and not in these figures.`),
      rules.length > 0 && button("joins", "Add to this game"),
      button("restores", "Put back instead"),
      remover("Discard what was set aside", `aside.${at}`),
    );
  }));
}

/** `how` is "joins" to add its rules to those shown, or else to replace them. */
function bringBack(at, how) {
  const [own] = app.aside.splice(at, 1);
  const [table] = placeToEdit("table.rules");
  if (how === "joins") for (const list of ["rules", "counters"]) table[list].push(...own[list]);
  else Object.assign(table, featureOf(own));
}

export function drawEditor() {
  drawPays();
  drawMeters();
  drawRules(shownTable());
  drawAside();
  drawOptions(Object.keys(app.table.options));
  fillFields(form);
  fillCells();
}

function fillFields(place) {
  for (const field of place.querySelectorAll("[name]:not(fieldset)")) {
    const [owner, key] = placeOf(field.name, shownTable());
    field.value = owner[key] ?? "";
    if (field.value && /money|meters/.test(field.name)) field.closest("details").open = true;
  }
}

function showUsual(given) {
  usual = given;
  drawRules(shownTable());
  for (const place of form.querySelectorAll(".of-feature")) fillFields(place);
}

/** What the server made of the feature. The user's own text stays as typed. */
export function showFeature({ feature, feature_form: given, plays, options, has_usual_settings: isUsual }) {
  usualFeature = isUsual ? feature : null;
  const [choice, text] = ["table.feature", "table.settings"].map((name) => form.elements[name]);
  const isListed = [...choice.options].some((option) => option.value === feature);
  if (!app.table.feature) choice.value = isListed ? feature : feature ? "" : "none";
  if (app.table.feature && !isSame(usual, given)) showUsual(given);
  form.elements["table.plays"].placeholder = plays;
  if (feature && text.value && feature !== text.dataset.feature) text.closest("details").open = true;
  text.dataset.feature = feature;
  drawOptions(options);
}

/** `changed` is called with "typing" or "step", and whether to wait for more. */
export function startEditor(changed) {
  function restructure(change, focusOn) {
    change(app.table);
    drawEditor();
    changed("step");
    form.querySelector(focusOn()).focus();
  }

  form.addEventListener("focusin", ({ target }) => target.dataset.bet && enterCell(target));

  form.addEventListener("input", ({ target }) => {
    if (!target.name) return;
    const [owner, key] = placeToEdit(target.name);
    if (target.dataset.bet) setPay(target);
    else if (target.name === "table.feature") chooseFeature(target.value);
    else owner[key] = OPTIONAL_NUMBERS.includes(target.name) ? target.value.trim() || null : target.value;
    if (target.name === "table.jokers") owner[key] ||= 0;
    if (target.name === "table.plays" && usualFeature) app.table.feature ||= usualFeature; // Its settings may go by the plays.
    if (target.name === "table.feature" || IN_FEATURE.test(target.name)) fillFields(byId("options"));
    if (/^table\.lines\.\d+\.hand$/.test(target.name)) {
      drawMeters();
      fillFields(byId("meters"));
    }
    fillCells();
    // Another game or a feature may take seconds to solve, so that waits for a pause in the typing.
    changed("typing", !target.dataset.bet || form.elements["table.feature"].value !== "none");
  });

  form.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1, Enter: 1 }[event.key];
    if (!step || !event.target.name?.startsWith("table.lines")) return;
    event.preventDefault();
    form.elements[event.target.name.replace(/\d+/, (row) => Number(row) + step)]?.focus();
  });

  form.addEventListener("click", ({ target }) => {
    const { removes, raises, joins, restores } = target.dataset;
    const toFeature = () => "[name='table.feature']";
    if (joins ?? restores) return restructure(() => bringBack(joins ?? restores, joins && "joins"), toFeature);
    if (removes?.startsWith("aside")) return restructure(() => app.aside.splice(removes.split(".")[1], 1), toFeature);
    if (!removes && !raises) return;
    const [owner, key] = placeToEdit(removes ?? raises);
    const adder = `#add-${(removes ?? raises).split(".")[1].slice(0, -1)}`;
    if (raises) restructure(() => owner.splice(key - 1, 0, ...owner.splice(key, 1)), () => `[name="table.rules.${key - 1}.name"]`);
    else if (Array.isArray(owner)) restructure(() => owner.splice(key, 1), () => adder);
    else restructure(() => delete owner[key], () => `[data-adds-to="${removes.replace(/\.\w+$/, "")}"]`);
  });

  form.addEventListener("change", ({ target }) => {
    if (!target.dataset.addsTo || !target.value) return;
    const name = `${target.dataset.addsTo}.${target.value}`;
    const [rule, key] = placeToEdit(name);
    restructure(() => (rule[key] = newSetting(key)), () => `[name="${name}"]`);
  });

  for (const [list, make] of [["rules", newRule], ["counters", newCounter]]) {
    byId(`add-${list.slice(0, -1)}`).onclick = () => {
      const [table] = placeToEdit(`table.${list}`);
      restructure(() => table[list].push(make(table[list].length)), () => `[name="table.${list}.${table[list].length - 1}.name"]`);
    };
  }

  byId("add-line").onclick = () => restructure(
    ({ lines, coins }) => lines.push({ hand: "", pays: coins.map((_, at) => (at ? null : "")) }),
    () => `[name="table.lines.${app.table.lines.length - 1}.hand"]`,
  );
  byId("add-meter").onclick = () => restructure(
    ({ meters, lines }) => meters.push({ hand: lines[0]?.hand ?? "", amount: "" }),
    () => `[name="table.meters.${app.table.meters.length - 1}.amount"]`,
  );
  byId("add-bets").onclick = () => restructure((table) => {
    const bets = Array.from({ length: table.coins.at(-1) }, (_, at) => at + 1);
    for (const line of table.lines) line.pays = bets.map((bet) => line.pays[table.coins.indexOf(bet)] ?? null);
    table.coins = bets;
  }, () => "[data-bet]");
  byId("reset").onclick = () => restructure(() => (app.table = structuredClone(app.start)), () => "#download");
}
