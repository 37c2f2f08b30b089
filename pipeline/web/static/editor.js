// The glass and the fields below it. A field's name is the path to its value in `app`: table.lines.3.pays.4.

import { app, isSame } from "./address.js";
import { sentence } from "./asking.js";

const form = document.getElementById("editor");
const byId = (id) => document.getElementById(id);
const OPTIONAL_NUMBERS = ["table.plays", "table.bet"];

function placeOf(name) {
  const keys = name.split(".");
  return [keys.slice(0, -1).reduce((owner, key) => owner[key], app), keys.at(-1)];
}

const numberIn = (text) => (/^\s*\d+(\.\d+)?\s*$/.test(text) ? Number(text) : NaN);
const scaled = (pay, from, to) => `${Number(((pay / from) * to).toFixed(4))}`;

/** A blank line is too, so that one pay fills a new line. */
function isInProportion({ pays }) {
  const { coins } = app.table;
  return pays.every((pay, at) => pay === (pays[0] === "" ? "" : scaled(numberIn(pays[0]), coins[0], coins[at])));
}

const remover = (label, list, index) => element("button", { type: "button", class: "remove", "aria-label": label, "data-removes": `table.${list}.${index}` }, "×");

function drawGlass() {
  const { coins, lines } = app.table;
  const heading = (text) => element("span", { role: "columnheader" }, text);
  const cell = (content) => element("span", { role: "cell" }, content);
  const field = (tag, name, label, more) => cell(element(tag, { name, "aria-label": label, autocomplete: "off", spellcheck: "false", ...more }));
  const rows = lines.map((line, row) => element("div", { role: "row" },
    field("textarea", `table.lines.${row}.hand`, `Hand of line ${row + 1}`, { rows: 1, placeholder: "Four Aces with 2-4" }),
    coins.map((bet, at) => field("input", `table.lines.${row}.pays.${at}`, `${line.hand || "New line"}, ${bet} coin${bet > 1 ? "s" : ""}`, { inputmode: "decimal", "data-bet": bet })),
    cell(remover(`Remove ${line.hand || "the new line"}`, "lines", row)),
  ));
  const headings = [heading("Coins bet"), ...coins.map(heading), heading(element("span", { class: "unseen" }, "Remove"))];
  byId("glass").replaceChildren(element("div", { role: "row" }, headings), ...rows);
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
      remover("Remove this meter", "meters", row),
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

function markChanges() {
  const { table, start } = app;
  const played = Number(table.bet ?? table.coins.at(-1));
  for (const cell of form.querySelectorAll("[data-bet]")) {
    const [, , row, , column] = cell.name.split(".");
    const before = start.lines.find((line) => line.hand === table.lines[row].hand)?.pays[start.coins.indexOf(table.coins[column])];
    cell.classList.toggle("changed", before !== cell.value);
    cell.parentElement.classList.toggle("played", table.coins[column] === played);
  }
  const digits = table.coins.map((_, at) => Math.min(Math.max(3, ...table.lines.map(({ pays }) => pays[at]?.length ?? 0)), 9));
  byId("glass").style.setProperty("--pays", digits.map((count) => `calc(${count}ch + var(--margin))`).join(" "));
  byId("reset").disabled = isSame(table, start);
}

export function drawEditor() {
  drawGlass();
  drawMeters();
  drawOptions(Object.keys(app.table.options));
  fillFields(form);
  markChanges();
}

function fillFields(place) {
  for (const field of place.querySelectorAll("[name]")) {
    const [owner, key] = placeOf(field.name);
    field.value = owner[key] ?? "";
    if (field.value && /money|meters/.test(field.name)) field.closest("details").open = true;
  }
}

/** What the server made of the feature. The user's own text stays as typed. */
export function showFeature({ feature, settings, plays, options }) {
  const [choice, text] = ["table.feature", "table.settings"].map((name) => form.elements[name]);
  const isListed = [...choice.options].some((option) => option.value === feature);
  if (!app.table.feature) choice.value = isListed ? feature : feature ? "" : "none";
  text.value = app.table.feature ? settings : app.table.settings;
  form.elements["table.plays"].placeholder = plays;
  if (feature && feature !== text.dataset.feature) text.closest("details").open = true;
  text.dataset.feature = feature;
  drawOptions(options);
}

/** `changed` is called with "typing" or "step", and whether to wait for more. */
export function startEditor(changed) {
  let keepsProportion = false; // Settled on entering a cell, as a line is out of proportion while half typed.

  function restructure(change, focusOn) {
    change(app.table);
    drawEditor();
    changed("step");
    form.querySelector(focusOn()).focus();
  }

  form.addEventListener("focusin", ({ target }) => {
    if (!target.dataset.bet) return;
    keepsProportion = byId("in-proportion").checked && isInProportion(app.table.lines[target.name.split(".")[2]]);
    target.select();
  });

  form.addEventListener("input", ({ target }) => {
    if (!target.name) return;
    const [owner, key] = placeOf(target.name);
    owner[key] = OPTIONAL_NUMBERS.includes(target.name) ? target.value || null : target.value;
    if (target.name === "table.jokers") owner[key] ||= 0;
    if (target.name === "table.settings") app.table.feature = "";
    if (["table.settings", "table.feature"].includes(target.name)) {
      app.table.options = {};
      fillFields(byId("options"));
    }
    if (/^table\.lines\.\d+\.hand$/.test(target.name)) {
      drawMeters();
      fillFields(byId("meters"));
    }
    if (target.dataset.bet && keepsProportion && numberIn(target.value) >= 0) {
      for (const [at, cell] of target.closest("[role=row]").querySelectorAll("[data-bet]").entries()) {
        if (cell !== target) cell.value = owner[at] = scaled(numberIn(target.value), target.dataset.bet, cell.dataset.bet);
      }
    }
    markChanges();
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
    if (!target.dataset.removes) return;
    const [list, index] = placeOf(target.dataset.removes);
    restructure(() => list.splice(index, 1), () => (list === app.table.lines ? "#add-line" : "#add-meter"));
  });

  byId("add-line").onclick = () => restructure(
    ({ lines, coins }) => lines.push({ hand: "", pays: coins.map(() => "") }),
    () => `[name="table.lines.${app.table.lines.length - 1}.hand"]`,
  );
  byId("add-meter").onclick = () => restructure(
    ({ meters, lines }) => meters.push({ hand: lines[0]?.hand ?? "", amount: "" }),
    () => `[name="table.meters.${app.table.meters.length - 1}.amount"]`,
  );
  byId("add-bets").onclick = () => restructure((table) => {
    const bets = Array.from({ length: table.coins.at(-1) }, (_, at) => at + 1);
    const from = (pay, bet) => (numberIn(pay) >= 0 ? scaled(numberIn(pay), table.coins[0], bet) : "");
    for (const line of table.lines) line.pays = bets.map((bet) => line.pays[table.coins.indexOf(bet)] ?? from(line.pays[0], bet));
    table.coins = bets;
  }, () => "[data-bet]");
  byId("reset").onclick = () => restructure(() => (app.table = structuredClone(app.start)), () => "#download");
}
