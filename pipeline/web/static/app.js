// The pages, and what each asks when something changes. Most are only a form and the places that answer it.

import { app, currentTable, fillForm, keepField, nameOf, readAddress, setField, writeAddress } from "./address.js";
import { ask, forgetButtonsProblems, formValues, Panel, sentence } from "./asking.js";
import { drawChartForm, withChart } from "./chart.js";
import { drawEditor, showFeature, startEditor } from "./editor.js";
import { setWildCards } from "./faces.js";
import { refreshFigures, revealComparison } from "./figures.js";
import { startOpener } from "./opener.js";
import { addToFamily, drawFamily, parQuestion, startPar } from "./par.js";
import { drawPicker, isDealUnfinished, showBestHold } from "./picker.js";
import { refreshPractice } from "./practice.js";
import { drawMeterRows, progressiveQuestion } from "./progressive.js";
import { uploads } from "./uploads.js";

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const pages = new Map(all("[data-page]").map((page) => [page.dataset.page, page]));
const answers = all(".answer").map((place) => new Panel(place, byId(place.dataset.form)));
const [runs, changes] = [new Panel(byId("runs")), new Panel(byId("changes"))];
const keptForms = () => all("[data-page] form:not(#editor)");
const PAUSE = 250; // Milliseconds without a key before a form that may take a while is asked.

// What a page does for itself at each change, and the forms whose question is not just their values.
const OWN_WORK = {
  paytable: refreshFigures,
  chart: drawChartForm,
  practice: refreshPractice,
  review: uploads.review.draw,
  floor: uploads.floor.draw,
  progressive: drawMeterRows,
  par: drawFamily,
  runs: refreshRuns,
};
const QUESTIONS = { risk: withChart, review: uploads.review.question, floor: uploads.floor.question, progressive: progressiveQuestion, par: parQuestion };

let described; // The table that the state fields and the feature's fields were last set for.
let typingTimer;
let named; // The name that the server last gave the table, which says how it has been edited.

function showNotices(notices) {
  byId("opening-notices").replaceChildren(...notices.map((text) => element("p", { class: "notice" }, sentence(text))));
}

async function describe() {
  const table = currentTable();
  const key = JSON.stringify(table);
  if (described?.key !== key) described = { key, game: ask("describe", { table }).catch(() => null) };
  const game = await described.game;
  if (described?.key !== key) return;
  showFeatureFields(game ?? {});
  if (!game) return void (described = null); // The page's own question shows why.
  named = game.name;
  showTitle();
  byId("risk").elements.denomination.placeholder = game.denomination ?? document.body.dataset.usualCoin;
  showFeature(game);
  setWildCards(game.wild_cards);
  if (app.page === "hand") drawPicker(game);
  const played = [game.feature_title, `${game.coins} coin${game.coins > 1 ? "s" : ""}`, game.plays > 1 && `${game.plays} plays`];
  byId("played").textContent = [...played, game.deck].filter(Boolean).join(" · ");
}

/** What only some games have: a feature to explain, a state, and rolls. */
function showFeatureFields({ feature_in_words: words, feature_facts: facts, has_rolls: hasRolls, state_label: state, first_state: first }) {
  for (const place of all(".feature-words")) {
    if (place.dataset.shows === `${words} ${facts}`) continue; // Its list may be open.
    place.dataset.shows = `${words} ${facts}`;
    const list = facts?.length > 0 && element("details", {}, element("summary", {}, "Its rules"), facts.map(([label, text]) => element("p", {}, element("b", {}, label), `: ${text}`)));
    place.replaceChildren(...[words, list].filter(Boolean));
  }
  for (const label of all(".field.rolled")) label.hidden = label.control.disabled = !hasRolls;
  for (const label of all(".field.state")) {
    label.hidden = label.control.disabled = !state;
    label.firstChild.textContent = `State: ${state?.toLowerCase()}`;
    label.control.placeholder = label.closest("#hand") ? first : "All";
  }
}

async function answer(panel) {
  const { form, place } = panel;
  const values = QUESTIONS[form.id]?.(formValues(form)) ?? formValues(form);
  for (const name of place.dataset.omits?.split(" ") ?? []) delete values[name];
  const missing = [...form.querySelectorAll("[data-needed]")].find((field) => field.dataset.needed && !field.disabled && !field.value.trim());
  if (missing) return panel.say(missing.dataset.needed);
  if (form.id === "hand") form.classList.toggle("unfinished", isDealUnfinished());
  await panel.ask(place.dataset.path, "noTable" in form.dataset ? values : { ...values, table: currentTable() });
  if (form.id === "hand" && place.matches("[aria-busy=false]:not(.refused)") && panel.key) showBestHold(place);
}

function refreshRuns() {
  if (byId("diff")) return changes.ask("diff", formValues(byId("diff")));
  runs.run((signal) => ask("runs", undefined, "html", signal), (html) => {
    runs.body.innerHTML = html;
    if (!byId("diff")) return;
    fillForm(byId("diff"));
    refreshRuns();
  });
}

async function refresh() {
  const page = pages.get(app.page);
  // The server does one thing at a time, so a new return goes first, unless it is slow.
  await Promise.race([OWN_WORK[app.page]?.(), new Promise((resolve) => setTimeout(resolve, PAUSE))]);
  await describe();
  if (!page.hidden) answers.filter(({ place }) => page.contains(place)).forEach(answer);
}

function showPage() {
  const page = pages.get(app.page);
  for (const each of pages.values()) each.hidden = each !== page;
  for (const link of all("nav [data-goes-to]")) {
    link.href = location.hash.replace(/^#[^?]*/, `#${link.dataset.goesTo}`);
    link.ariaCurrent = link.dataset.goesTo === app.page ? "page" : null;
  }
  showTitle();
}

function showTitle() {
  const page = pages.get(app.page);
  const title = page.dataset.title ?? named ?? nameOf(app.table);
  document.querySelector("h1").textContent = title;
  document.title = `${title} · ${document.querySelector("nav [aria-current]").textContent} · vpoker`;
  byId("open").hidden = byId("played").hidden = Boolean(page.dataset.title);
}

function changed(how, waits = false) {
  clearTimeout(typingTimer);
  forgetButtonsProblems();
  if (waits) typingTimer = setTimeout(refresh, PAUSE);
  else refresh();
  writeAddress(how);
  showPage();
}

function forgetFields(names) {
  app.fields = new Map([...app.fields].filter(([name]) => !names.test(name)));
  keptForms().forEach(fillForm);
}

function open(purpose, table, notices) {
  showNotices(notices);
  if (purpose === "family") return addToFamily(table);
  if (purpose === "table") forgetFields(/\.(state|rolled)$|^progressive\./); // They were for the game before.
  Object.assign(app, purpose === "other" ? { other: table } : { table, start: structuredClone(table), aside: [] });
  if (purpose === "table") named = null;
  drawEditor();
  changed("step");
  if (purpose === "other" && table) revealComparison();
}

/** `#hand?open=9/6+job` opens a table by its id or shorthand. */
async function followAddress() {
  showNotices([]);
  try {
    readAddress();
  } catch {
    Object.assign(app, { table: null, other: null });
    showNotices(["the table in this address is damaged or cut short, so another is shown."]);
  }
  if (!pages.has(app.page)) app.page = "paytable";
  for (const text of [app.fields.get("open"), document.body.dataset.first]) {
    if (app.table || !text) continue;
    const address = location.hash;
    const found = await ask("read", { text }).catch((error) => showNotices([error.message]));
    if (address !== location.hash) return;
    if (found?.notices.length) showNotices(found.notices);
    if (found) Object.assign(app, { table: found.tables[0], start: structuredClone(found.tables[0]) });
  }
  if (!app.table) return;
  app.fields.delete("open");
  keptForms().forEach(fillForm);
  named = null;
  drawEditor();
  changed("replace");
}

/** For a text whose errors name a line. Only the numbers in sight are drawn, as it may have 100,000 lines. */
function numberLines(box) {
  const [text, margin] = box.children;
  const height = parseFloat(getComputedStyle(box).lineHeight);
  const first = Math.floor(text.scrollTop / height) + 1;
  margin.textContent = Array.from({ length: 100 }, (_, at) => first + at).join("\n");
  margin.scrollTop = text.scrollTop % height;
}

for (const box of all(".numbered")) {
  box.firstChild.onscroll = () => numberLines(box);
  numberLines(box);
}

document.addEventListener("submit", (event) => event.target.method === "dialog" || event.preventDefault());
document.addEventListener("input", ({ target }) => {
  if (!target.name || !keptForms().includes(target.form)) return;
  keepField(target);
  changed("typing", target.form.id !== "hand" && !target.matches("select, [type=hidden]"));
});
document.addEventListener("click", (event) => {
  const page = event.target.closest("[data-goes-to]")?.dataset.goesTo;
  if (!page || !app.table || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  app.page = page;
  runs.say(""); // There may be a new run.
  showNotices([]);
  changed("step");
  document.querySelector("h1").focus(); // So that Tab goes on into the page, and a screen reader names it.
});

byId("stop-comparing").onclick = () => open("other", null, []);
byId("reseed").onclick = () => setField(byId("risk").elements.seed, Number(byId("risk").elements.seed.value) + 1);

startEditor((...how) => {
  showNotices([]); // They were about the table as it was read.
  changed(...how);
});
startPar(changed);
startOpener(open);
addEventListener("popstate", followAddress);
followAddress();
