// The dialog that opens a paytable: from the catalogue, shorthand, pasted text or a file.

import { app } from "./address.js";
import { ask, encodeFile, formValues, Panel } from "./asking.js";
import { reviewFile } from "./review.js";

const byId = (id) => document.getElementById(id);
const [dialog, form] = [byId("opener"), byId("source")];
const [found, catalogue] = [new Panel(byId("found"), form), new Panel(byId("catalogue"))];

const fileQuestion = async (file) => ({ file: await encodeFile(file), file_name: file.name.slice(-200) });
const TITLES = { table: "Open a paytable", other: "Compare with", family: "Add to the family" };

/** `opened` is called with a key of TITLES, the table, and the reader's notices. */
export function startOpener(opened) {
  let purpose, lastFile;

  function show(wanted) {
    purpose = wanted;
    byId("opener-title").textContent = TITLES[wanted];
    found.say("");
    form.reset();
    lastFile = null;
    dialog.showModal();
    catalogue.ask("list");
  }

  function read(question) {
    found.run(async (signal) => ask("read", await question, "json", signal), ({ tables, notices }) => {
      const choose = (table) => {
        dialog.close();
        opened(purpose, table, notices);
      };
      if (tables.length === 1) return choose(tables[0]);
      const choices = tables.map((table) => element("li", {}, element("button", { class: "link", onclick: () => choose(table) }, table.name)));
      found.body.replaceChildren(element("p", {}, `It has ${tables.length} paytables. Choose one:`), element("ol", {}, choices));
    });
  }

  function readFile(file) {
    lastFile = file;
    form.elements.text.value = "";
    read(fileQuestion(file).then((question) => ({ ...formValues(form), ...question })));
  }

  for (const button of document.querySelectorAll("[data-opens]")) button.onclick = () => show(button.dataset.opens);
  form.onsubmit = () => void (lastFile && !form.elements.text.value ? readFile(lastFile) : read(formValues(form)));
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
    if (!dialog.open && app.page === "review") return reviewFile(event.dataTransfer.files[0]);
    if (!dialog.open) show("table");
    readFile(event.dataTransfer.files[0]);
  });
}
