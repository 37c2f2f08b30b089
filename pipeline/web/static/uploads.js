// The file that a page is given, such as a log of hands or a floor. It stands in for the text until that is typed in again.
// It is kept in hidden fields, and so outlasts a reload as any text does.

import { keepField, outlastsReload, setField } from "./address.js";
import { ask, encodeFile, formValues, Panel, saveFile } from "./asking.js";

class Upload {
  #refusal = ""; // Why the last file that was chosen is not there.

  /** `page` is also the name of the form, and of the command that takes larger files. */
  constructor(page, needed) {
    Object.assign(this, { page, needed, form: document.getElementById(page) });
    this.form.querySelector("[type=file]").onchange = ({ target }) => {
      this.take(target.files[0]);
      target.value = "";
    };
    this.form.elements.text.addEventListener("input", ({ target }) => target.value && this.#keep("", ""));
  }

  #keep(name, content, refusal = "") {
    const { file, file_name: fileName } = this.form.elements;
    this.#refusal = refusal;
    [fileName.value, file.value] = [name, content];
    [fileName, file].forEach(keepField);
  }

  async take(file) {
    const refused = ({ message }) => this.#keep("", "", `${message} The command “vpoker ${this.page}” takes far larger ones.`);
    await encodeFile(file).then((content) => this.#keep(file.name, content), refused);
    setField(this.form.elements.text, "");
  }

  draw = () => {
    const { text, file, file_name: name } = this.form.elements;
    const warning = outlastsReload(file) ? "" : ". The browser has no room to keep it through a reload.";
    this.form.querySelector(".upload + [role=status]").textContent = file.value && name.value + warning;
    text.dataset.needed = file.value ? "" : this.#refusal || this.needed;
  };

  question = ({ file_name: _, ...values }) => values;
}

export const uploads = {
  review: new Upload("review", "Paste some hands, or choose a file."),
  floor: new Upload("floor", "Drop a slot system's export here, or paste its rows."),
};

const workbook = new Panel(document.getElementById("floor-files"));
document.getElementById("save-floor").onclick = () => {
  const question = uploads.floor.question(formValues(uploads.floor.form));
  workbook.run((signal) => ask("floor.xlsx", question, "file", signal), (content) => saveFile("floor.xlsx", content));
};

/** A role that is chosen for a column replaces any earlier choice for that column, and for that role unless several may have it. */
uploads.floor.form.closest("[data-page]").addEventListener("change", ({ target }) => {
  if (!target.dataset.heading) return;
  const [field, role, heading] = [uploads.floor.form.elements.column, target.value, target.dataset.heading.replaceAll(";", " ")];
  const isShared = "shared" in target.selectedOptions[0].dataset;
  const isReplaced = ([own, ...its]) => its.join("=").trim() === heading || (!isShared && own.trim() === role);
  const kept = field.value.split(";").map((choice) => choice.trim()).filter((choice) => choice && !isReplaced(choice.split("=")));
  setField(field, [...kept, `${role}=${heading}`].join("; "));
});
