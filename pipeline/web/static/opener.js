// The dialog that opens a paytable: from the catalogue, shorthand, pasted text or a file.

import { app } from "./address.js";
import { ask, encodeFile, formValues, Panel } from "./asking.js";
import { uploads } from "./uploads.js";

const byId = (id) => document.getElementById(id);
const [dialog, form] = [byId("opener"), byId("source")];
const [found, catalogue] = [new Panel(byId("found"), form), new Panel(byId("catalogue"))];

const hints = form.querySelectorAll("details [name]");
const fileQuestion = async (file) => ({ file: await encodeFile(file), file_name: file.name.slice(-200) });
const TITLES = { table: "Open a paytable", other: "Compare with", family: "Add to the family" };

const inView = new Set(); // The rows of the catalogue that have no return yet.
let isSolving = false;

/** One at a time, so that opening a table never waits behind many. */
async function solveRowsInView() {
  if (isSolving) return;
  isSolving = true;
  for (const row of inView) {
    const found = await ask(`list/${row.dataset.id}`).catch(() => null);
    inView.delete(row);
    if (!found) continue;
    watcher.unobserve(row);
    const [, own, published] = row.cells;
    own.replaceChildren(found.rtp ? formatPercent(found.rtp) : "needs a run", found.is_assumed ? element("small", {}, "with assumptions") : "");
    if (!found.rounds_to_published) published.prepend("† ");
  }
  isSolving = false;
}

const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inView[isIntersecting ? "add" : "delete"](target);
  solveRowsInView();
});

function showCatalogue(html) {
  catalogue.body.innerHTML = html;
  for (const row of catalogue.body.querySelectorAll("tr[data-id]")) watcher.observe(row);
}

/** `opened` is called with a key of TITLES, the table, and the reader's notices. */
export function startOpener(opened) {
  let purpose, lastFile;

  function show(wanted) {
    purpose = wanted;
    byId("opener-title").textContent = TITLES[wanted];
    dialog.showModal();
    if (!form.elements.text.value.includes("\n")) form.elements.text.select();
    catalogue.ask("list", undefined, showCatalogue);
  }

  /** What was typed stays until it has been opened, so closing the dialog loses nothing. */
  function read(question, isTyped = false) {
    found.run(async (signal) => ask("read", await question, "json", signal), ({ tables, notices }) => {
      const choose = (table) => {
        dialog.close();
        found.say("");
        if (isTyped) form.reset();
        else for (const field of hints) field.value = "";
        lastFile = null;
        opened(purpose, table, notices);
      };
      if (tables.length === 1) return choose(tables[0]);
      const choices = tables.map((table) => element("li", {}, element("button", { class: "link", onclick: () => choose(table) }, table.name)));
      found.body.replaceChildren(element("p", {}, `It has ${tables.length} paytables. Choose one:`), element("ol", {}, choices));
    }).then((isRead) => isRead || (form.querySelector("details").open = true));
  }

  function readFile(file) {
    lastFile = file;
    read(fileQuestion(file).then((question) => ({ ...formValues(form), text: "", ...question })));
  }

  for (const button of document.querySelectorAll("[data-opens]")) button.onclick = () => show(button.dataset.opens);
  form.onsubmit = () => void (lastFile ? readFile(lastFile) : read(formValues(form), true));
  form.oninput = ({ target }) => {
    if (target === form.elements.text) lastFile = null;
    if (target.name) found.say("");
  };
  form.elements.text.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.target.value.includes("\n")) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.querySelector("[type=file]").onchange = ({ target }) => {
    readFile(target.files[0]);
    target.value = "";
  };
  catalogue.body.onclick = ({ target }) => target.matches(".link") && read({ text: target.closest("tr").dataset.id });
  document.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length || event.target.matches("input[type=file]")) return;
    event.preventDefault();
    if (!dialog.open && app.page in uploads) return uploads[app.page].take(event.dataTransfer.files[0]);
    if (!dialog.open) show("table");
    readFile(event.dataTransfer.files[0]);
  });
}
