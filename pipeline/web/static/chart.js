// The Chart page's buttons, and its chart for the pages that play by it.

import { currentTable, setField } from "./address.js";
import { ask, formValues, Panel, saveFor } from "./asking.js";

const byId = (id) => document.getElementById(id);
const [form, files] = [byId("chart"), new Panel(byId("chart-files"), byId("chart"))];

/** A form's values, with that chart in the place of its choice of `strategy`. */
export function withChart({ strategy, ...values }) {
  const { max_lines, text } = formValues(form);
  return strategy ? { ...values, chart: { max_lines, text } } : values;
}

function withFiles(use) {
  const table = currentTable();
  files.run((signal) => ask("chart-files", { ...formValues(form), table }, "json", signal), (made) => use(made, table));
}

byId("print").onclick = () => print();
byId("save-card").onclick = () => withFiles(({ html }, table) => saveFor(table, " chart.html", html));
byId("save-chart").onclick = () => withFiles(({ text }, table) => saveFor(table, " chart.txt", text));
byId("edit-chart").onclick = () => withFiles(({ text }) => {
  setField(form.elements.text, text.replace(/^#.*\n+/, "")); // Its heading has a return that an edit makes untrue.
  form.elements.text.focus();
});

export function drawChartForm() {
  const { text, max_lines } = form.elements;
  max_lines.disabled = Boolean(text.value.trim());
  if (text.value) text.closest("details").open = true;
}
