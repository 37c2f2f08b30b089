// Asking the server, and showing its progress and its objections.

const SLOW = 250; // Milliseconds before work shows that it is going on.
const MOST_FILE_BYTES = 2_900_000; // In base64, that fits in a request.

class Refusal extends Error {
  constructor(problems) {
    super(problems[0].message);
    this.problems = problems;
  }
}

/** `form` is "json", "html" or "file". Without a question, it is a GET. */
export async function ask(path, question, form = "json", signal = undefined) {
  const headers = { "Content-Type": "application/json", Accept: form === "html" ? "text/html" : "application/json" };
  const request = { method: question ? "POST" : "GET", body: question && JSON.stringify(question), headers, signal };
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw new Refusal([{ message: "the app cannot be reached. Start it again with `vpoker serve`; nothing typed is lost." }]);
  });
  if (!response.ok) throw new Refusal((await response.json()).problems);
  return response[{ json: "json", html: "text", file: "blob" }[form]]();
}

/** What is filled in. A whole number may have commas. */
export function formValues(form) {
  const filled = [...form.querySelectorAll("[name]")].filter((field) => field.value.trim() && !field.disabled);
  const plain = ({ value, inputMode }) => (inputMode === "numeric" ? value.replace(/,(?=\d{3}\b)/g, "") : value);
  return Object.fromEntries(filled.map((field) => [field.name, plain(field)]));
}

export const sentence = (text) => text[0].toUpperCase() + text.slice(1);

/** As base64. */
export async function encodeFile(file) {
  if (file.size > MOST_FILE_BYTES) throw new Refusal([{ message: `“${file.name}” is over the app's limit of ${MOST_FILE_BYTES / 1e6} MB.` }]);
  return toBase64(new Uint8Array(await file.arrayBuffer()));
}

export const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

export function saveFile(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  element("a", { href, download: name.replace(/[^\p{L}\p{N}.]+/gu, "-").toLowerCase() }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

let marks = 0;

/** A place on the page that shows the answer to its newest question, and never to an older one. */
export class Panel {
  /** A problem with a field of `form` is marked there. */
  constructor(place, form = null) {
    this.form = form;
    this.status = element("div", { class: "status", role: "status" });
    this.body = element("div", { class: "body" });
    this.place = place;
    this.marked = [];
    place.append(this.status, this.body);
  }

  /** `work` is given a signal that aborts when it is overtaken. Resolves to whether its result was shown. */
  async run(work, show = (html) => (this.body.innerHTML = html)) {
    this.newest?.abort();
    const { signal } = (this.newest = new AbortController());
    const timer = setTimeout(() => signal.aborted || this.showProgress(), SLOW);
    this.place.ariaBusy = true;
    const [result, error] = await work(signal).then((value) => [value], (thrown) => [null, thrown]);
    clearTimeout(timer);
    if (signal.aborted) return false;
    this.reset();
    if (error) this.showProblems(error.problems ?? [{ message: `${error}` }]);
    else show(result);
    return !error;
  }

  /** The same, unless it is showing that answer already. */
  async ask(path, question, show) {
    const key = JSON.stringify([path, question]);
    if (key === this.key) return;
    this.key = key;
    const isShown = await this.run((signal) => ask(path, question, "html", signal), show);
    if (!isShown && this.key === key) this.key = null;
  }

  /** Only these words, until the next question. */
  say(text) {
    this.newest?.abort();
    this.key = null;
    this.reset();
    this.body.replaceChildren(text && element("p", { class: "note empty" }, text));
  }

  reset() {
    this.status.replaceChildren();
    this.place.ariaBusy = false;
    this.place.classList.remove("stale", "refused");
    for (const [field, note] of this.marked.splice(0)) {
      note.remove();
      field.ariaInvalid = null;
      field.removeAttribute("aria-describedby");
    }
  }

  showProgress() {
    this.place.classList.add("stale");
    const label = `${this.place.dataset.waiting}…`;
    this.status.replaceChildren(element("p", { class: "waiting" }, element("progress", { "aria-label": label }), label));
  }

  showProblems(problems) {
    this.place.classList.add("stale", "refused");
    for (const { field: name, message } of problems) {
      const field = name && this.form?.elements.namedItem(name);
      const words = sentence(message).split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
      const isElsewhere = !field && (name?.startsWith("table.") || message.includes("“feature"));
      const link = isElsewhere && element("a", { href: "#paytable", "data-goes-to": "paytable" }, "Go to the paytable.");
      const note = element("p", { class: "problem", id: `problem-${++marks}`, role: "alert" }, words, " ", link);
      if (!field) {
        this.status.append(note);
        continue;
      }
      field.ariaInvalid = true;
      field.setAttribute("aria-describedby", note.id);
      (this.marked.findLast(([other]) => other === field)?.[1] ?? field.closest("[role=row], .fields, .row") ?? field.closest("label") ?? field).after(note);
      field.closest("details")?.setAttribute("open", "");
      this.marked.push([field, note]);
    }
  }
}
