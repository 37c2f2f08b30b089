// The Progressive page's meters. Each row in use shows one more to choose a line in.

import { app } from "./address.js";

const rows = [...document.querySelectorAll("#progressive .row")].map((row) => [row, ...row.querySelectorAll("[name]")]);

export function drawMeterRows() {
  const lines = app.table.lines.filter(({ hand }) => hand.trim());
  let isOffered = true;
  for (const [at, [row, line, ...amounts]] of rows.entries()) {
    const chosen = lines.find(({ hand }) => hand === app.fields.get(`progressive.${line.name}`)) ?? (at ? null : lines[0]);
    const options = lines.map(({ hand }) => element("option", { value: hand }, hand));
    line.replaceChildren(...(at ? [element("option", { value: "" }, "No line")] : []), ...options);
    line.value = chosen?.hand ?? "";
    row.hidden = line.disabled = !isOffered;
    isOffered &&= Boolean(chosen);
    for (const field of amounts) field.disabled = field.closest("label").hidden = !isOffered;
    amounts[0].placeholder = app.table.meters.findLast(({ hand, amount }) => amount && hand === chosen?.hand)?.amount ?? "Its pay";
  }
}

export function progressiveQuestion() {
  const inUse = rows.filter(([, , reset]) => !reset.disabled);
  return { meters: inUse.map(([, line, reset, gain]) => ({ line: line.value, reset: reset.value.trim() || null, contribution: gain.value })) };
}
