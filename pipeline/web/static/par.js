// The PAR sheet's family of paytables, and its files.

import { app, currentTable, isSame, nameOf } from "./address.js";
import { ask, formValues, Panel, saveFor } from "./asking.js";
import { withChart } from "./chart.js";

const byId = (id) => document.getElementById(id);
const [form, files] = [byId("par"), new Panel(byId("par-files"))];

let setFamily;

/** A copy that has been kept is not on the sheet twice. */
export function parQuestion(values) {
  return { ...withChart(values), family: app.family.filter((each) => !isSame(each, currentTable())) };
}

export function drawFamily() {
  byId("family").replaceChildren(...app.family.map((table, at) => {
    const onclick = () => {
      setFamily(app.family.toSpliced(at, 1));
      byId("keep-in-family").focus();
    };
    const name = element("span", {}, nameOf(table));
    ask("describe", { table }).then((game) => (name.textContent = game.name), () => {});
    return element("li", {}, name, element("button", { type: "button", class: "remove", "aria-label": `Remove paytable ${at + 1}`, onclick }, "×"));
  }));
  if (app.family.length) byId("family").closest("details").open = true;
}

export function addToFamily(table) {
  setFamily([...app.family.filter((each) => !isSame(each, table)), table]);
}

export function startPar(changed) {
  setFamily = (family) => {
    app.family = family;
    changed("step");
  };
  byId("keep-in-family").onclick = () => addToFamily(currentTable());
  for (const button of form.querySelectorAll("[data-saves]")) {
    button.onclick = () => {
      const [table, kind] = [currentTable(), button.dataset.saves];
      const question = { ...parQuestion(formValues(form)), table };
      files.run((signal) => ask(`par.${kind}`, question, "file", signal), (content) => saveFor(table, ` PAR.${kind}`, content));
    };
  }
}
