// Asking the server, and showing its progress and its objections.

const SLOW = 250; // Milliseconds before work shows that it is going on.
const POLL = 700; // Milliseconds between looks at how it is going.
const MOST_FILE_BYTES = 2_900_000; // In base64, that fits in a request.

class Refusal extends Error {
  constructor(problems) {
    super(problems[0].message);
    this.problems = problems;
  }
}

const tickets = new WeakMap(); // The name under which the server knows the question that has each signal.

/** `form` is "json", "html" or "file". Without a question, it is a GET. */
export async function ask(path, question, form = "json", signal = undefined) {
  const headers = { "Content-Type": "application/json", Accept: form === "html" ? "text/html" : "application/json" };
  if (tickets.has(signal)) headers["X-Ticket"] = tickets.get(signal);
  const request = { method: question ? "POST" : "GET", body: question && JSON.stringify(question), headers, signal };
  const lost = () => {
    throw new Refusal([{ message: "no answer came. If the app has stopped, start it again with `vpoker serve`; nothing typed is lost." }]);
  };
  const response = await fetch(`api/${path}`, request).catch(lost);
  if (!response.ok) throw new Refusal((await response.json().catch(lost)).problems);
  return response[{ json: "json", html: "text", file: "blob" }[form]]().catch(lost);
}

/** What is filled in, as it was typed. */
export function formValues(form) {
  const filled = [...form.querySelectorAll("[name]")].filter((field) => field.value.trim() && !field.disabled);
  return Object.fromEntries(filled.map((field) => [field.name, field.value]));
}

export const sentence = (text) => text[0].toUpperCase() + text.slice(1);

/** As base64. */
export async function encodeFile(file) {
  if (file.size > MOST_FILE_BYTES) throw new Refusal([{ message: `“${file.name}” is over the app's limit of ${MOST_FILE_BYTES / 1e6} MB.` }]);
  return toBase64(new Uint8Array(await file.arrayBuffer()));
}

export const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

/** A file is called after the table, by the name that the server gives it. */
export async function saveFor(table, ending, content) {
  saveFile((await ask("describe", { table })).name + ending, content);
}

export function saveFile(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  element("a", { href, download: name.replace(/[^\p{L}\p{N}.]+/gu, "-").replace("-.", ".").toLowerCase() }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const refused = new Set(); // The panels that have problems.
const marks = []; // Each note that is shown, and its field if it has one.

/** Two panels may answer one form, so all problems are drawn together, and each only once on its page. */
function drawProblems() {
  for (const [note, field] of marks.splice(0)) {
    note.remove();
    field?.removeAttribute("aria-invalid");
    field?.removeAttribute("aria-describedby");
  }
  const drawn = new Set();
  for (const panel of refused) {
    for (const problem of panel.problems) {
      const key = JSON.stringify([panel.place.closest("[data-page]")?.dataset.page, problem]);
      if (!drawn.has(key)) drawProblem(panel, problem);
      drawn.add(key);
    }
  }
}

/** The other pages that a problem is about: those with a field that it names in quotes, and the paytable's if it is at fault. */
function pagesNamed(message, here, isOfTable) {
  const labels = [...document.querySelectorAll("[data-page] :is(.field > span, summary, option)")];
  const pagesWith = (name) => labels.filter((label) => label.textContent.startsWith(name)).map((label) => label.closest("[data-page]").dataset.page);
  const places = [...message.matchAll(/“([^”:]+)/g)].map(([, name]) => pagesWith(name));
  if (isOfTable || message.includes("Paytable page")) places.push(["paytable"]);
  return [...new Set(places.filter((pages) => pages.length && !pages.includes(here?.dataset.page)).map(([page]) => page))];
}

function drawProblem({ form, status }, { field: name, message }) {
  const named = name && (form?.elements.namedItem(name) ?? form?.elements.namedItem(name.replace(/\.\w+$/, "")));
  const field = named && named.type !== "hidden" ? named : null;
  const words = sentence(message).split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
  const here = status.closest("[data-page]");
  const elsewhere = pagesNamed(message, here, !field && name?.startsWith("table."));
  const link = here && elsewhere.map((page) => element("a", { href: `#${page}`, "data-goes-to": page }, `Go to ${document.querySelector(`nav [data-goes-to=${page}]`).textContent}. `));
  const note = element("p", { class: "problem", id: `problem-${marks.length}`, role: "alert" }, words, " ", link);
  if (field) {
    const label = !field.closest("[role=row], .setting") && field.labels?.[0]?.querySelector("span")?.textContent;
    if (label?.length < 25 && !message.includes(`“${label.split(/[:,]/)[0]}`)) note.prepend(element("b", {}, `${label}: `));
    field.ariaInvalid = true;
    field.setAttribute("aria-describedby", note.id);
    const above = field.matches("fieldset") ? field.lastChild : (field.closest("[role=row], .fields, .row") ?? field.closest("label") ?? field);
    (marks.findLast(([, other]) => other === field)?.[0] ?? above).after(note);
    field.closest("details")?.setAttribute("open", "");
  } else status.append(note);
  marks.push([note, field]);
}

/** A button's refusal was about things as they stood when it was pressed. */
export function forgetButtonsProblems() {
  for (const panel of refused) if ("ofButtons" in panel.place.dataset) panel.reset();
}

/** A place on the page that shows the answer to its newest question, and never to an older one. */
export class Panel {
  /** A problem with a field of `form` is marked there. */
  constructor(place, form = null) {
    this.form = form;
    this.status = element("div", { class: "status", role: "status" });
    this.body = element("div", { class: "body" });
    this.place = place;
    place.append(this.status, this.body);
  }

  /** `work` is given a signal that aborts when it is overtaken. Resolves to whether its result was shown. */
  async run(work, show = (html) => (this.body.innerHTML = html)) {
    this.newest?.abort();
    const { signal } = (this.newest = new AbortController());
    const isDone = new AbortController();
    tickets.set(signal, Math.random().toString(36).slice(2));
    this.showProgress(signal, AbortSignal.any([signal, isDone.signal]));
    this.place.ariaBusy = true;
    const [result, error] = await work(signal).then((value) => [value], (thrown) => [null, thrown]);
    isDone.abort();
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
    if (refused.delete(this)) drawProblems();
  }

  async showProgress(signal, ended) {
    const began = performance.now();
    const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));
    await pause(SLOW);
    if (ended.aborted) return;
    if (refused.delete(this)) drawProblems();
    this.place.classList.add("stale");
    const label = `${this.place.dataset.waiting}…`;
    const [bar, detail] = [element("progress", { "aria-label": label }), element("small", { "aria-hidden": "true" })];
    this.status.replaceChildren(element("p", { class: "waiting" }, bar, label, detail));
    while ((await pause(POLL), !ended.aborted)) {
      const { is_queued: isQueued, what, done, total } = await ask(`progress/${tickets.get(signal)}`).catch(() => ({}));
      if (total) Object.assign(bar, { max: total, value: done });
      const step = isQueued ? "after an earlier question" : total && `${formatNumber(done)} of ${formatNumber(total)} ${what}`;
      detail.textContent = [step, `${formatNumber((performance.now() - began) / 1000)} s`].filter(Boolean).join(" · ");
    }
  }

  showProblems(problems) {
    this.place.classList.add("stale", "refused");
    this.problems = problems;
    refused.add(this);
    drawProblems();
  }
}
