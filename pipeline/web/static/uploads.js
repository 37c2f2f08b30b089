// The file that a page is given, such as a log of hands or a floor. It stands in for the text until that is typed in again.

import { setField } from "./address.js";
import { ask, encodeFile, formValues, Panel, saveFile } from "./asking.js";

class Upload {
  #chosen; // The file's name, and its content or why it was refused.

  /** `page` is also the name of the form, and of the command that takes larger files. */
  constructor(page, needed) {
    Object.assign(this, { page, needed, form: document.getElementById(page) });
    this.form.querySelector("[type=file]").onchange = ({ target }) => {
      this.take(target.files[0]);
      target.value = "";
    };
  }

  async take(file) {
    const refused = (error) => ({ refusal: `${error.message} The command “vpoker ${this.page}” takes far larger ones.` });
    this.#chosen = { name: file.name, ...(await encodeFile(file).then((content) => ({ content }), refused)) };
    setField(this.form.elements.text, "");
  }

  draw = () => {
    if (this.form.elements.text.value) this.#chosen = null;
    this.form.querySelector(".upload + [role=status]").textContent = this.#chosen?.name ?? "";
    this.form.elements.text.dataset.needed = this.#chosen ? (this.#chosen.refusal ?? "") : this.needed;
  };

  question = (values) => (this.#chosen ? { ...values, file: this.#chosen.content } : values);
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
