"use strict";

function drawPlot(plot) {
  const { data, layout } = JSON.parse(plot.firstElementChild.textContent);
  const { color, fontFamily } = getComputedStyle(plot);
  layout.font = { color, family: fontFamily };
  // On a phone a long legend would leave no room. A tap names each point.
  if (plot.clientWidth < 640) {
    layout.showlegend = data.length > 1 && data.length < 10;
    layout.legend = { ...layout.legend, orientation: "h", y: -0.35 };
  }
  Plotly.newPlot(plot, data, layout, { displayModeBar: false, responsive: true });
  plot.on("plotly_click", ({ points: [point] }) => {
    if (point.customdata) location.href = point.customdata;
  });
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const isText = heading.classList.contains("text");
  const order = heading.getAttribute("aria-sort");
  const ascending = order ? order === "descending" : isText;
  const cell = (row) => row.cells[heading.cellIndex];
  const compare = isText
    ? (a, b) => cell(a).textContent.localeCompare(cell(b).textContent, "en", { numeric: true })
    : (a, b) => cell(a).dataset.value - cell(b).dataset.value;
  body.append(...[...body.rows].sort((a, b) => (ascending ? compare(a, b) : compare(b, a))));
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

function search(text) {
  const words = text.toLowerCase().split(/\s+/);
  const rows = [...document.querySelectorAll("#all tbody tr")];
  for (const row of rows) row.hidden = !words.every((word) => row.dataset.search.toLowerCase().includes(word));
  document.querySelector("#count").textContent = text && `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

document.querySelectorAll(".plot").forEach(drawPlot);
for (const heading of document.querySelectorAll(".sortable th")) heading.addEventListener("click", () => sortBy(heading));
document.querySelector("#search")?.addEventListener("input", (event) => search(event.target.value));
