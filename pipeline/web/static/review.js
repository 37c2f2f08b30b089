// The Review page's file. It stands in for the text until that is typed in again.

import { setField } from "./address.js";
import { encodeFile } from "./asking.js";

const form = document.getElementById("review");
const label = document.getElementById("reviewed-file");

let chosen; // The file's name, and its content or why it was refused.

export async function reviewFile(file) {
  const refused = (error) => ({ refusal: `${error.message} The command “vpoker review” takes millions of hands.` });
  chosen = { name: file.name, ...(await encodeFile(file).then((content) => ({ content }), refused)) };
  setField(form.elements.text, "");
}

export function drawReviewForm() {
  if (form.elements.text.value) chosen = null;
  label.textContent = chosen?.name ?? "";
  form.elements.text.dataset.needed = chosen ? (chosen.refusal ?? "") : "Paste some hands, or choose a file.";
}

export const reviewQuestion = (values) => (chosen ? { file: chosen.content } : values);

form.querySelector("[type=file]").onchange = ({ target }) => {
  reviewFile(target.files[0]);
  target.value = "";
};
