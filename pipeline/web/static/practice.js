// The practice machine. The server deals, draws and judges; this shows its display and keeps the cards held.

import { currentTable, isSame } from "./address.js";
import { ask, formValues, Panel } from "./asking.js";
import { cardFace, smallCards, spoken } from "./faces.js";
import { PlayerRecord } from "./record.js";

const byId = (id) => document.getElementById(id);
const [form, status] = [byId("practice"), new Panel(byId("machine-status"))];
const DOUBLE_CLICK = 500; // Milliseconds. A second press this soon, with no card chosen since, was not meant.

// Each of these two has a `display` like the server's, the positions `held`, and a `message`.
let machine;
let drill; // Past mistakes, which cost no credits. The machine waits as it was left.

let opened; // The question that this machine answers.
let record;
let lastPress = -Infinity;

const onScreen = () => drill ?? machine;
const heldPositions = () => [...onScreen().held].sort();
const coins = (amount) => `${formatNumber(amount, amount < 0.01 ? 4 : 2)} coins`;
const say = (...words) => element("p", {}, words);

function drawCards() {
  const { display, held } = onScreen();
  const place = byId("machine-cards");
  if (place.children.length !== display.cards.length) {
    place.replaceChildren(...display.cards.map((_, at) => element("button", { type: "button", style: `--place: ${at}`, onclick: () => toggle(at) })));
  }
  for (const [at, name] of display.cards.entries()) {
    const button = place.children[at];
    if (button.firstChild?.dataset.card !== (name ?? "")) button.replaceChildren(cardFace(name));
    Object.assign(button, { ariaPressed: held.has(at), ariaDisabled: !display.is_holding, ariaLabel: name ? `Hold the ${spoken(name)}` : "Face down" });
  }
  drawPlays();
}

/** What one play won, as "Flush 30 × 4 = 120". */
function winOf({ hand, pay, multiplier, prize, win }) {
  const more = [multiplier !== 1 && `× ${formatPay(multiplier)}`, prize > 0 && `+ prize ${formatPay(prize)}`].filter(Boolean);
  if (!pay) return win ? `Prize ${formatPay(win)}` : "";
  return [hand, formatPay(pay), ...more, ...(more.length ? ["=", formatPay(win)] : [])].join(" ");
}

/** Under each play: its win, and any multiplier of its own, which after the draw is for the next deal. */
function captionOf(play) {
  const { hands, showing_by_play: own, is_holding, offer } = onScreen().display;
  const isHolding = is_holding || offer;
  const multiplier = own[play] && element("b", { class: isHolding ? "now" : "next" }, isHolding ? own[play] : `next ${own[play]}`);
  return [element("span", {}, hands[play] ? winOf(hands[play]) : ""), " ", multiplier ?? ""];
}

/** Until the draw the other plays show the cards held, as on a real machine, so nothing on the screen moves. */
function drawPlays() {
  const { display, held } = onScreen();
  const waiting = { cards: display.cards.map((name, at) => (display.is_holding && held.has(at) ? name : null)) };
  const others = display.hands.length ? display.hands.slice(1) : Array(display.plays - 1).fill(waiting);
  const play = ({ cards }, at) => element("div", {}, smallCards(cards), element("small", { class: "caption" }, captionOf(at + 1)));
  byId("other-hands").replaceChildren(...others.map(play));
  byId("own-play").replaceChildren(...captionOf(0));
}

function draw() {
  const { display, message } = onScreen();
  const won = new Set(display.hands.map(({ hand }) => hand));
  const line = ([hand, pay]) => element("div", { class: won.has(hand) && "won" }, element("dt", {}, hand), element("dd", {}, formatPay(pay)));
  const meter = (label, amount) => element("span", {}, `${label} `, element("b", { "data-meter": label }, formatPay(amount)));
  const meters = [meter("Bet", display.stake), meter("Win", display.win), meter("Credits", display.credits)];
  byId("machine-pays").replaceChildren(...Object.entries(display.pays).map(line));
  byId("machine-showing").textContent = display.showing;
  byId("machine-meters").replaceChildren(...(drill ? [`${record.mistakes.length} to learn`] : meters));
  byId("deal").textContent = display.is_holding ? (drill ? "Check" : "Draw") : "Deal";
  byId("take").hidden = byId("decline").hidden = !(byId("deal").hidden = Boolean(display.offer));
  byId("machine-message").replaceChildren(...message);
  byId("mistakes").hidden = Boolean(drill); // It would give the answers away.
  drawCards();
}

function toggle(at) {
  if (!machine) return;
  const { display, held } = onScreen();
  if (!display.is_holding || !display.cards[at] || display.always_held.includes(at)) return;
  if (!held.delete(at)) held.add(at);
  lastPress = -Infinity;
  drawCards();
}

function dealtWords({ cards, offer }) {
  const spokenCards = element("span", { class: "unseen" }, ` ${cards.filter(Boolean).map(spoken).join(", ")}`);
  return offer ? element("p", { class: offer.length < 40 && "result" }, `${offer}. Take it?`, spokenCards) : say("Choose the cards to hold.", spokenCards);
}

const choiceOf = ({ offer }) => (offer ? "answer" : "hold");
const praise = (verdict) => say(`That was the best ${choiceOf(verdict)}.`);

function bestPlay({ deal, best, offer, takes }, opening) {
  const hold = [`${best.length ? "The best hold" : "It is best to discard all"}: `, smallCards(deal, best)];
  return element("p", { class: "wrong" }, `${opening} `, offer ? `It is best to ${takes ? "decline" : "take"} it.` : hold);
}

const correction = (verdict) => (verdict.cost ? bestPlay(verdict, `Your ${choiceOf(verdict)} cost ${coins(verdict.cost)}.`) : praise(verdict));
const isWarning = ({ verdict, turn }) => verdict?.number === turn; // What it judges has not been played.

/** The machine as the server now has it, which after a lost reply may not be what this press asked for. */
function showMachine(display) {
  const { verdict, hands, win } = display;
  const { showing } = machine.display; // As it was at the choice.
  if (display.deals !== machine.display.deals) machine.held = new Set(display.always_held);
  if (verdict?.number > machine.judged) record.add({ ...verdict, showing }); // Only a first choice goes on the record.
  Object.assign(machine, { display, judged: verdict?.number ?? machine.judged });
  if (isWarning(display)) {
    const again = verdict.offer ? "Change it, or press again" : "Change it, or draw again";
    machine.message = [bestPlay(verdict, `Wait: this ${choiceOf(verdict)} costs ${coins(verdict.cost)}.`), say(`${again} to play it anyway.`)];
  } else if (display.offer || display.is_holding) machine.message = [...(verdict ? [correction(verdict)] : []), dealtWords(display)];
  else {
    machine.held = new Set(display.cards.length === verdict.deal.length ? verdict.held : []); // Or else the cards have moved.
    const isTaxed = hands.reduce((sum, hand) => sum + hand.win, 0) > win + 1e-6;
    const result = win ? `You win ${formatPay(win)}${isTaxed ? " after withholding and tips" : ""}` : "No win";
    machine.message = [element("p", { class: "result" }, result), correction(verdict)];
  }
  draw();
}

/** `takes` is the answer to an offer, if there is one. */
function pressOnMachine(takes) {
  const { display } = machine;
  const { drill: deals, warn } = formValues(form);
  if (!display.offer && !display.is_holding && !display.can_deal) {
    machine.message = [say("The credits have run out. Start a new machine.")];
    return draw();
  }
  const isWarned = isWarning(display) && (display.offer ? display.verdict.takes === takes : isSame(display.verdict.held, heldPositions()));
  const button = display.offer ? (takes ? "take" : "decline") : display.is_holding ? "draw" : "deal";
  const press = { button, turn: display.turn, held: heldPositions(), warn: warn === "before" && !isWarned, hard: deals === "close" };
  const send = () => ask(`practice/${display.machine}`, press);
  status.run(() => send().catch(send), showMachine); // A press that has been carried out does nothing the second time.
}

function pressInDrill(takes) {
  const { display, mistake } = drill;
  if (!display.is_holding && !display.offer) {
    const [next] = record.mistakes;
    const asked = next && { is_holding: !next.offer, offer: next.offer, cards: next.deal, showing: next.showing ?? next.state ?? "" };
    if (next) drill = { mistake: next, held: new Set(display.always_held), display: { ...display, ...asked } };
    drill.message = [next ? dealtWords(drill.display) : say("No mistakes are left to learn.")];
    return draw();
  }
  const isRight = mistake.offer ? takes !== mistake.takes : (mistake.equally_good ?? [mistake.best]).some((hold) => isSame(hold, heldPositions()));
  record.drilled(mistake, isRight);
  Object.assign(display, { is_holding: false, offer: null });
  drill.message = [isRight ? praise(mistake) : bestPlay(mistake, "Not yet.")];
  draw();
}

/** Deals or draws; or with `takes`, answers the offer. */
function pressButton(takes) {
  if (!machine || status.place.ariaBusy === "true" || performance.now() - lastPress < DOUBLE_CLICK) return;
  if (Boolean(onScreen().display.offer) === (takes === undefined)) return;
  lastPress = performance.now();
  if (drill) pressInDrill(takes);
  else pressOnMachine(takes);
}

function chooseDeals() {
  const atRest = { ...machine.display, is_holding: false, offer: null, cards: machine.display.cards.map(() => null), hands: [], plays: 1, showing: "", showing_by_play: [] };
  if (form.elements.drill.value !== "mistakes") drill = null;
  else drill ??= { display: atRest, held: new Set(), message: [say("Press Deal.")] };
  draw();
}

export function refreshPractice() {
  const question = { table: currentTable(), seed: formValues(form).seed };
  if (machine && isSame(opened, question)) return chooseDeals();
  [opened, machine, drill] = [question, null, null];
  byId("machine").classList.add("off");
  const { table } = question;
  status.run((signal) => Promise.all([ask("describe", { table }), ask("practice", question, "json", signal)]), ([game, display]) => {
    record = new PlayerRecord(JSON.stringify([game.paytable_hash, game.feature, game.coins, game.plays, table.money.tax, table.money.tip]));
    machine = { display, held: new Set(), judged: -1, message: [say("Press Deal.")] };
    byId("machine").classList.remove("off");
    byId("machine").classList.toggle("featured", Boolean(game.feature_title));
    chooseDeals();
  });
}

byId("deal").onclick = () => pressButton();
byId("take").onclick = () => pressButton(true);
byId("decline").onclick = () => pressButton(false);
byId("forget").onclick = () => {
  record?.clearOrRestore();
  if (machine) draw();
};
byId("new-machine").onclick = () => {
  machine = null;
  refreshPractice();
};

// The keys play whatever has the focus. Enter still presses a button, and the arrows still change a list.
for (const type of ["keydown", "keyup"]) {
  document.addEventListener(type, (event) => {
    const isForOthers = event.ctrlKey || event.metaKey || event.altKey || event.target.closest("dialog");
    if (isForOthers || !byId("machine").checkVisibility() || !/^[1-5 tn]$/i.test(event.key)) return;
    event.preventDefault();
    if (type === "keyup" || event.repeat) return;
    if (/\d/.test(event.key)) toggle(event.key - 1);
    else pressButton({ t: true, n: false }[event.key.toLowerCase()]);
  });
}
