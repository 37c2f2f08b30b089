// The editor's rules and counters. Each setting is a text that only the server reads, named as in editor.js.

const byId = (id) => document.getElementById(id);

// For each key of a rule in a paytable file: its label, an example, and any text to start from.
const CONDITIONS = {
  dealt: ["The deal is", "Flush; Straight, or A = 2"],
  final: ["The final hand is", "Four of a Kind, or win"],
  if: ["Counters show", "free = 1 to 20"],
  chance: ["With chance", "1/6, or 15%"],
  optional: ["May be declined", "true", "true"],
};
const EFFECTS = {
  multiply: ["Multiply by", "2, or by weight 2 = 5, 10 = 1"],
  prize: ["Add coins", "100, or by weight 100 = 5, 250 = 1"],
  extra_plays: ["Extra plays", "2"],
  pays: ["Replace pays", "Four of a Kind = 800"],
  bet: ["Replace the bet", "0"],
  step: ["Step counters", "free = -1"],
  set: ["Set counters", "pot = 50"],
  per: ["Once for each", "deal, or play"],
};
const KEYS = { ...CONDITIONS, ...EFFECTS };

export const newRule = () => ({ name: "", final: "Four of a Kind", prize: "25" });
export const newSetting = (key) => KEYS[key][2] ?? "";
export const newCounter = (count) => ({ name: `counter${count + 1}`, values: "0 to 10" });

export const remover = (label, path) => element("button", { type: "button", class: "remove", "aria-label": label, "data-removes": path }, "×");

const typed = (tag, name, more) => element(tag, { name, autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...more });

function drawSetting(path, key) {
  const [label, example] = KEYS[key] ?? [key];
  const text = typed("textarea", path, { rows: 1, placeholder: example });
  return element("div", { class: `row setting ${key in CONDITIONS ? "condition" : "effect"}` }, element("label", {}, element("span", {}, label), text), remover(`Remove “${label}”`, path));
}

function drawRule(rule, at) {
  const path = `table.rules.${at}`;
  const unused = (label, keys) => element("optgroup", { label }, Object.keys(keys).filter((key) => !(key in rule)).map((key) => element("option", { value: key }, KEYS[key][0])));
  const rows = Object.keys(rule).filter((key) => key !== "name").map((key) => drawSetting(`${path}.${key}`, key));
  return element("fieldset", { class: "rule", name: path, "aria-label": `Rule ${at + 1}` },
    element("div", { class: "row" },
      typed("input", `${path}.name`, { class: "grows", placeholder: `Rule ${at + 1}`, "aria-label": "Its name" }),
      at > 0 && element("button", { type: "button", class: "remove", "aria-label": "Try it before the rule above", "data-raises": path }, "↑"),
      remover(`Remove rule ${at + 1}`, path),
    ),
    rows.filter((row) => row.matches(".condition")),
    rows.filter((row) => row.matches(".effect")),
    element("div", { class: "row" },
      element("select", { "data-adds-to": path, "aria-label": "Add a condition or an effect" }, element("option", { value: "" }, "Add…"), unused("When", CONDITIONS), unused("Then", EFFECTS)),
      element("output", { class: "grows share" }),
    ),
  );
}

function drawCounter(_, at) {
  const path = `table.counters.${at}`;
  const field = (label, control) => element("label", { class: "field grows" }, element("span", {}, label), control);
  return element("div", { class: "row bottom", role: "group", "aria-label": `Counter ${at + 1}` },
    field("Counter", typed("input", `${path}.name`)),
    field("Its values, from the first", typed("input", `${path}.values`, { placeholder: "0 to 20, or 50, 100, 200" })),
    remover(`Remove counter ${at + 1}`, path),
  );
}

let shares = [];

export function drawRules({ rules, counters }) {
  byId("rules").replaceChildren(...rules.map(drawRule));
  byId("counters").replaceChildren(...counters.map(drawCounter));
  if (rules.length || counters.length) byId("rules").closest("details").open = true;
  showRuleShares(shares);
}

/** `found` is `feature.rules` of an analysis. */
export function showRuleShares(found) {
  shares = found;
  const places = byId("rules").querySelectorAll(".share");
  for (const [at, place] of places.entries()) {
    const { chance, rtp } = (found.length === places.length && found[at]) || {};
    const fires = chance ? `fires in ${formatPercent(chance, chance < 0.001 ? 4 : 2)} of deals` : "";
    place.replaceChildren(element("b", {}, rtp ? `${formatNumber(100 * rtp, 4, true)} points of return` : ""), element("small", {}, fires));
  }
}
