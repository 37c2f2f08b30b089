// The elements that the report and the web app share. This is no module, as a browser refuses those from a file.
"use strict";

const SCRIPT_ADDRESS = document.currentScript.src;

/** A new element. Children that are strings stay text. */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) made.setAttribute(name, value === true ? "" : value);
  }
  made.append(...children.flat().filter((child) => child !== false && child != null));
  return made;
}

const numberFormats = {}; // Making one takes far longer than using it.

/** With thousands grouped, a true minus sign, and if asked a plus sign. */
function formatNumber(value, places = 0, signed = false) {
  const options = { minimumFractionDigits: places, maximumFractionDigits: places, signDisplay: signed ? "exceptZero" : "negative" };
  return (numberFormats[[places, signed]] ??= new Intl.NumberFormat("en", options)).format(value).replace("-", "−");
}

const formatPay = (pay) => pay.toLocaleString("en", { maximumFractionDigits: 4 });
const formatPercent = (share, places = 4) => `${formatNumber(100 * share, places)}%`;
const embeddedJson = (parent) => JSON.parse(parent.querySelector('script[type="application/json"]').textContent);

/** Two paytables side by side. Each has the figures of `analyze --json`, and pairs of a name and a value for `pays` and `settings`. */
function comparisonTable(first, second) {
  const row = (label, values, format, formatChange, kind) => {
    const change = values.includes(undefined) ? "" : values[0] === values[1] ? "" : formatChange(values[1] - values[0]);
    const cells = [...values.map((value) => (value === undefined ? "–" : format(value))), change];
    const heading = element("th", { class: "text", scope: "row" }, label);
    return element("tr", { class: kind }, heading, cells.map((cell) => element("td", {}, cell)));
  };
  const figure = (label, key, scale, places, unit) => row(
    label,
    [first[key] ?? undefined, second[key] ?? undefined],
    (value) => formatNumber(scale * value, places) + unit,
    (change) => formatNumber(scale * change, places, true),
    "total",
  );
  const names = new Set([...first.pays, ...second.pays].sort((a, b) => b[1] - a[1]).map(([name]) => name));
  const lines = [...names].map((name) => {
    const pays = [first, second].map((each) => new Map(each.pays).get(name));
    const signed = (change) => (change > 0 ? "+" : "−") + formatPay(Math.abs(change));
    return row(name, pays, formatPay, signed, pays[0] !== pays[1] && "differs");
  });
  const inWords = (label, texts) => element("tr", { class: texts[0] !== texts[1] && "differs" },
    element("th", { class: "text", scope: "row" }, label),
    [...texts, ""].map((text) => element("td", { class: "text" }, element("small", {}, text ?? "–"))),
  );
  const [own, others] = [first, second].map((each) => new Map(each.settings));
  const settings = [...new Set([...own.keys(), ...others.keys()])].map((label) => inWords(label, [own.get(label), others.get(label)]));
  const assumptions = [first, second].map((each) => [each.assumes ?? []].flat().join(" "));
  const assumed = assumptions.some(Boolean) && inWords("Assumed", assumptions);
  const hasMoney = first.net_rtp != null || second.net_rtp != null;
  const headings = [first.name, second.name, "Change"].map((name) => element("th", { scope: "col" }, name));
  return element("div", { class: "scroll" }, element("table", { class: "comparison snug" },
    element("thead", {}, element("tr", {}, element("td"), headings)),
    element("tbody", {},
      figure(hasMoney ? "Return before tax" : "Return", "rtp", 100, 4, "%"),
      hasMoney && figure("Return after tax", "net_rtp", 100, 4, "%"),
      figure("Variance, in bets²", "variance", 1, 2, ""),
      figure("Hit frequency", "hit_frequency", 100, 2, "%"),
      lines,
      settings,
      assumed,
    ),
  ));
}

/** A Plotly figure, with a legend that wraps. A click opens a point's page; a tap names the point first. */
customElements.define("data-plot", class extends HTMLElement {
  static plotly;

  async connectedCallback() {
    const { data, layout } = embeddedJson(this);
    this.canvas = element("div", { class: "canvas", role: "img", "aria-label": this.dataset.label });
    const caption = element("p", { class: "picked", "aria-live": "polite" });
    this.append(this.canvas, caption, this.legend(data));
    await (this.constructor.plotly ??= new Promise((onload) => {
      document.head.append(element("script", { src: new URL("plotly.js", SCRIPT_ADDRESS), onload }));
    }));
    if (!this.isConnected) return;
    layout.font = { family: getComputedStyle(this).fontFamily, size: 12 };
    await Plotly.newPlot(this.canvas, data, layout, { displayModeBar: false });
    this.resizing = new ResizeObserver(() => this.clientWidth && Plotly.Plots.resize(this.canvas));
    this.resizing.observe(this);
    let pointer;
    this.canvas.addEventListener("pointerdown", (event) => (pointer = event.pointerType), true);
    this.canvas.on("plotly_click", ({ points: [{ customdata: point }] }) => {
      if (!point?.page) return;
      const href = point.page + location.search;
      if (pointer === "mouse") location.href = href;
      else caption.replaceChildren(element("a", { href }, point.name), `: ${point.figures}`);
    });
  }

  disconnectedCallback() {
    this.resizing?.disconnect();
    if (this.resizing) Plotly.purge(this.canvas);
  }

  /** Pressing a key shows that series alone. */
  legend(traces) {
    const series = new Map(traces.filter((trace) => trace.meta).map((trace) => [trace.meta.name, trace.meta]));
    const keys = [...series.values()].map(({ name, colour, glyph }) => {
      const onclick = () => {
        const isAlone = key.ariaPressed !== "true";
        for (const other of keys) other.ariaPressed = isAlone && other === key;
        Plotly.restyle(this.canvas, { visible: traces.map((trace) => !isAlone || trace.meta?.name === name) });
      };
      const swatch = element("i", { style: `color: ${colour}`, "aria-hidden": "true" }, glyph);
      const key = element("button", { type: "button", "aria-pressed": "false", onclick }, swatch, name);
      return key;
    });
    return element("div", { class: "legend-keys", role: "group", "aria-label": "Legend" }, keys.length > 1 ? keys : []);
  }
});

/** What a cell is sorted by: a number if it shows one, such as "−$1,200", "5%" or "1 in 400"; null if it is not known. */
function sortValue(cell) {
  const text = (cell.dataset.value ?? cell.textContent).trim().replace("under 1 in a billion", "0");
  if (/^(|[-–]|not known)$/i.test(text)) return null;
  const [, odds, digits, percent] = text.replace("−", "-").replace(/[,$€£]/g, "").match(/^(1 in )?([-+]?[\d.]+(?:e[-+]?\d+)?)(%?)(?: [A-Z]{3})?$/) ?? [];
  return digits === undefined ? text : odds ? 1 / digits : digits / (percent ? 100 : 1);
}

const byWords = new Intl.Collator("en", { numeric: true }).compare;

/** A table to sort by any heading, and to search. It shows `data-shown` rows at first, as 10,000 take seconds to lay out. */
class DataTable extends HTMLElement {
  connectedCallback() {
    if (this.body) return;
    this.body = this.querySelector("tbody");
    this.mostShown = Number(this.dataset.shown ?? 40);
    this.count = element("span", { class: "count quiet", "aria-live": "polite" });
    const showAll = () => {
      this.mostShown = Infinity;
      this.update();
    };
    this.showAll = element("button", { type: "button", class: "button", onclick: showAll }, "Show all");
    this.controls().append(this.count, this.showAll);
    for (const heading of this.querySelectorAll("thead th[scope=col]")) {
      const isAscending = () => (heading.ariaSort ? heading.ariaSort === "descending" : heading.classList.contains("text"));
      const onclick = () => {
        this.sort(heading, isAscending() ? "ascending" : "descending");
        this.update();
      };
      heading.replaceChildren(element("button", { type: "button", onclick }, [...heading.childNodes]));
    }
    this.addEventListener("input", ({ target }) => target.dataset.filter && this.update());
    this.start();
  }

  controls() {
    const search = element("input", { class: "grows", type: "search", "data-filter": "q", autocomplete: "off", placeholder: "Search", "aria-label": "Search the table" });
    this.prepend(element("div", { class: "row", hidden: this.body.rows.length <= 10 }, search));
    return this.firstChild;
  }

  start() {
    this.update();
  }

  /** The rows that have every word. A card is found by its name, "Td", as well as by its face. */
  matching(rows) {
    const words = this.querySelector("[data-filter]").value.toLowerCase().split(/\s+/).filter(Boolean);
    const textOf = (row) => [...row.querySelectorAll("td, [data-card]")].map((each) => each.dataset.card ?? each.textContent).join(" ").toLowerCase();
    return rows.filter((row) => words.every((word) => (row.words ??= textOf(row)).includes(word)));
  }

  update() {
    const rows = [...this.body.rows];
    const found = this.matching(rows);
    const [isFound, shown] = [new Set(found), new Set(found.slice(0, this.mostShown))];
    for (const row of rows) {
      row.hidden = !isFound.has(row);
      row.classList.toggle("beyond", !shown.has(row)); // A printed page has these too.
    }
    const isCut = shown.size < found.length;
    const count = `${formatNumber(found.length)} of ${formatNumber(rows.length)}${isCut ? `; the first ${formatNumber(shown.size)} are shown` : ""}`;
    this.count.textContent = found.length ? count : "Nothing matches.";
    this.showAll.hidden = !isCut;
    this.querySelector(".scroll").scrollTop = 0;
  }

  /** What is not known comes last, whichever the order. */
  sort(heading, order) {
    const keyed = [...this.body.rows].map((row) => [sortValue(row.cells[heading.cellIndex]), row]);
    const compare = (a, b) => (typeof a === "number" && typeof b === "number" ? a - b : byWords(a, b));
    keyed.sort(([a], [b]) => (a === null) - (b === null) || (order === "ascending" ? compare(a, b) : compare(b, a)));
    for (const [, row] of keyed) this.body.append(row);
    for (const other of heading.parentElement.cells) other.ariaSort = other === heading ? order : null;
  }
}
customElements.define("data-table", DataTable);

/** As `plain_words` in pipeline/read/games.py, which made the terms that these are matched with. */
function plainWords(text, { full, idle }) {
  const spelt = text.toLowerCase().replace(/['’]/g, "").replaceAll("&", " and ").replaceAll("+", " plus ");
  const words = (spelt.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !idle.includes(word));
  return words.map((word) => (/^\d+$/.test(word) || !Object.hasOwn(full, word) ? word : full[word])).join(" ");
}

const hasPhrase = (text, phrase) => ` ${text} `.includes(` ${phrase} `);

/** "ux 9/6 ddb 10 play" is a feature, pays, a number of plays and the rest, which may name a game. */
function readSearch(text, rows, vocabulary) {
  const PAYS = /\d+(?:\s*[-/]\s*\d+)+/;
  const PLAYS = new RegExp(`\\b(\\d+|${Object.keys(vocabulary.plays).join("|")})[ -]?(?:play|line|hand)s?\\b`, "i");
  const count = text.replace(PAYS, " ").match(PLAYS)?.[1].toLowerCase();
  const phrase = plainWords(text.replace(PAYS, " ").replace(PLAYS, " "), vocabulary);
  const [feature] = rows.flatMap((row) => row.terms.features).filter((name) => hasPhrase(phrase, name)).sort((a, b) => b.length - a.length);
  return {
    feature,
    pays: text.match(PAYS)?.[0].match(/\d+/g).join(" "),
    plays: vocabulary.plays[count] ?? Number(count),
    rest: feature ? ` ${phrase} `.replace(` ${feature} `, " ").trim() : phrase,
  };
}

/**
 * The rows that a search means. Words that name a game mean that game alone, so "double double bonus" leaves out
 * Super Double Double Bonus. One word with nothing beside it, such as "deuces", also finds every name that has it.
 */
function findRows(rows, text, vocabulary) {
  const { feature, pays, plays, rest } = readSearch(text, rows, vocabulary);
  const isNamed = ({ terms }) => terms.games.includes(rest);
  const hasWords = ({ terms }) => rest.split(" ").every((word) => ` ${terms.words}`.includes(` ${word}`));
  const isSpecific = (rest.includes(" ") || pays || feature || /poker/i.test(text)) && rows.some(isNamed);
  return rows
    .filter(({ terms }) => !feature || terms.features.includes(feature))
    .filter(({ terms }) => !pays || hasPhrase(terms.words, pays) || hasPhrase(terms.pays, pays))
    .filter(({ terms }) => !plays || !terms.plays || terms.plays === plays)
    .filter((row) => isNamed(row) || (!isSpecific && hasWords(row)));
}

/** Paytables to search, filter, sort and compare. With `data-in-address`, the address keeps how the list stands. */
customElements.define("paytable-list", class extends DataTable {
  controls() {
    return this.querySelector("[data-vocabulary]");
  }

  start() {
    this.rows = [...this.body.rows];
    for (const row of this.rows) row.terms = JSON.parse(row.dataset.terms);
    this.vocabulary = JSON.parse(this.controls().dataset.vocabulary);
    this.filters = [...this.querySelectorAll("[data-filter]")];
    this.compared = [];
    this.addEventListener("change", ({ target }) => {
      if (target.type === "checkbox") this.compare(target.closest("tr").dataset.id, target.checked);
      this.remember();
    });
    this.addEventListener("click", ({ target }) => {
      const link = target.closest("tr[data-id] a");
      if (link && "inAddress" in this.dataset) {
        this.remember(link.closest("tr").dataset.id);
        link.search = location.search;
      }
    });
    if ("inAddress" in this.dataset) this.restore(new URLSearchParams(location.search));
    else this.update();
  }

  matching(rows) {
    const { q, game, feature } = Object.fromEntries(this.filters.map((each) => [each.dataset.filter, each.value]));
    const fits = ({ dataset }) => (!game || dataset.game === game) && (!feature || (dataset.feature || "none") === feature);
    return findRows(rows, q, this.vocabulary).filter(fits);
  }

  update() {
    super.update();
    this.remember();
  }

  compare(id, isChosen) {
    this.compared = [...this.compared.filter((other) => other !== id), ...(isChosen ? [id] : [])].slice(-2);
    for (const row of this.rows) row.querySelector("input").checked = this.compared.includes(row.dataset.id);
    const [place, figures] = [this.querySelector(".compared"), embeddedJson(this)];
    const isPair = this.compared.length === 2;
    place.replaceChildren(...(isPair ? [comparisonTable(...this.compared.map((each) => figures[each]))] : []));
    if (isPair) place.scrollIntoView({ block: "nearest" });
  }

  remember(opened) {
    if (!("inAddress" in this.dataset)) return;
    const sorted = this.querySelector("[aria-sort]");
    const entries = [
      ...this.filters.map((each) => [each.dataset.filter, each.value]),
      ["sort", sorted && `${sorted.cellIndex}-${sorted.ariaSort}`],
      ...this.compared.map((id) => ["compare", id]),
      ["at", opened],
    ];
    const address = new URL(location);
    address.search = new URLSearchParams(entries.filter(([, value]) => value));
    history.replaceState(null, "", address);
  }

  restore(kept) {
    for (const each of this.filters) each.value = kept.get(each.dataset.filter) ?? "";
    const [column, order] = kept.get("sort")?.split("-") ?? [];
    const heading = this.querySelector("thead tr").cells.item(column ?? -1);
    if (heading) this.sort(heading, order);
    const rowOf = (id) => this.rows.find((row) => row.dataset.id === id);
    for (const id of kept.getAll("compare").filter(rowOf)) this.compare(id, true);
    this.update();
    const [opened, box] = [rowOf(kept.get("at")), this.querySelector(".scroll")];
    if (opened) box.scrollTop = opened.offsetTop - box.clientHeight / 2;
  }
});

for (const link of document.querySelectorAll("a[data-keeps-list]")) link.search = location.search;

// The app serves a report at /runs/ID/. On disk, or on any other server, it is one folder deeper and has no app above it.
if (location.protocol !== "file:" && /^\/runs\/[^/]+\/[^/]+$/.test(location.pathname)) document.getElementById("to-app").hidden = false;
