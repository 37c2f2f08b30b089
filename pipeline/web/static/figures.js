// What follows the pays: the return and its change, the return table, each line's worth, and the comparison.

import { app, currentTable, isSame } from "./address.js";
import { ask, Panel, saveFor } from "./asking.js";
import { showRuleShares } from "./rules.js";

const byId = (id) => document.getElementById(id);
const figures = new Panel(byId("figures"), byId("editor"));
const compared = new Panel(byId("compared"));
const downloads = new Panel(byId("downloads"));
const PAUSE = 150; // Milliseconds without a key before the lines are valued, which solves the game once for each.

const solved = new Map(); // For the starting table and the other one, which seldom change.
let shown, worth, worthTimer, isNewComparison;

function analysisOf(table) {
  const key = JSON.stringify(table);
  if (!solved.has(key)) solved.set(key, ask("analyze", { table }).catch((error) => (solved.delete(key), Promise.reject(error))));
  return solved.get(key);
}

export function tile(key, label, value, below = null) {
  return element("div", { "data-figure": key }, element("dt", {}, label), element("dd", {}, element("span", {}, value), below));
}

function showSummary(now, before) {
  const assumed = now.assumes.length ? " (with assumptions)" : "";
  const tax = now.net_rtp == null ? "" : ", before tax";
  const figure = (key, label, scale, places, unit) => {
    if (now[key] === null) return tile(key, label, "Not known", element("small", {}, "only a mean is given"));
    const change = before && (before[key] !== null || key === "net_rtp") ? Number((scale * (now[key] - (before[key] ?? before.rtp))).toFixed(places)) : 0;
    const kind = key.endsWith("rtp") && change ? (change > 0 ? "good" : "bad") : "";
    const below = element("small", { class: kind }, change ? `${formatNumber(change, places, true)} from the start` : "\u00a0");
    return tile(key, label, formatNumber(scale * now[key], places) + unit, below);
  };
  byId("summary").replaceChildren(element("dl", { class: "tiles" },
    figure("rtp", `Return${tax}${assumed}`, 100, 4, "%"),
    tax ? figure("net_rtp", "Return, after tax", 100, 4, "%") : figure("house_edge", "House edge", 100, 4, "%"),
    figure("variance", `Variance${tax}, in bets²`, 1, 2, ""),
    figure("hit_frequency", "Hit frequency", 100, 2, "%"),
  ));
}

function valueLines(table) {
  byId("value-lines").hidden = true;
  worth.run((signal) => ask("line-worth", { table }, "json", signal), (lines) => {
    const changes = new Map(lines.map(({ hand, rtp_change }) => [hand, formatNumber(100 * rtp_change, 4, true)]));
    for (const cell of figures.body.querySelectorAll("[data-worth]")) cell.textContent = changes.get(cell.dataset.worth) ?? "";
  });
}

function showFigures(html, table) {
  figures.body.innerHTML = html;
  const now = (shown = embeddedJson(figures.body));
  figures.body.prepend(...figures.body.querySelectorAll(".blocks .notice")); // What is assumed goes right below the return.
  const returns = figures.body.querySelector("table.returns");
  returns.tHead.rows[0].append(element("th", { scope: "col" }, "+1 coin"));
  for (const row of returns.tBodies[0].rows) row.append(element("td", { class: "good", "data-worth": row.cells[0].textContent }));
  returns.parentElement.after(byId("about-worth"));
  worth = new Panel(byId("worth"));
  byId("value-lines").onclick = () => valueLines(table);
  if (now.feature) byId("value-lines").hidden = false;
  else worthTimer = setTimeout(valueLines, PAUSE, table);
  showRuleShares(now.feature?.rules ?? []);
  showSummary(now, null);
  if (!isSame(app.table, app.start)) analysisOf(app.start).then((before) => now === shown && showSummary(now, before), () => {});
  showComparison();
}

function showComparison() {
  byId("comparison").hidden = !app.other;
  const withPays = ({ hands, feature, ...figures }) => ({
    ...figures,
    pays: hands.filter(({ pay }) => pay).map(({ hand, pay }) => [hand, pay]),
    settings: [...Object.entries(feature?.settings ?? {}), ...(feature?.rules ?? []).map(({ name, settings }) => [name, settings])],
  });
  const show = (other) => {
    compared.body.replaceChildren(comparisonTable(withPays(shown), withPays(other)));
    if (isNewComparison) byId("comparison").scrollIntoView({ block: "nearest" });
    isNewComparison = false;
  };
  if (app.other && shown) compared.run(() => analysisOf(app.other), show);
}

/** On a narrow screen it is far below the button that asked for it. */
export function revealComparison() {
  isNewComparison = true;
  byId("comparison").scrollIntoView({ block: "nearest" });
}

export function refreshFigures() {
  const question = { table: currentTable() };
  if (figures.key !== JSON.stringify(["analyze", question])) {
    clearTimeout(worthTimer);
    worth?.newest?.abort();
  }
  showComparison();
  return figures.ask("analyze", question, (html) => showFigures(html, question.table));
}

byId("download").onclick = () => {
  const table = currentTable();
  downloads.run(() => ask("describe", { table }), ({ toml }) => saveFor(table, ".toml", toml));
};
