// The practice machine. The server deals, draws and judges; this shows its display and keeps the cards held.

import { currentTable, isSame } from "./address.js";
import { ask, formValues, Panel } from "./asking.js";
import { cardFace, smallCards, spoken } from "./faces.js";
import { PlayerRecord } from "./record.js";

const byId = (id) => document.getElementById(id);
const [form, status] = [byId("practice"), new Panel(byId("machine-status"))];

let opened; // The question that this machine answers.
let display, record;
let held = new Set();
let firstVerdict; // On this deal. Only a first choice goes on the record.
let drilled; // The past mistake that is on the screen.

const isDrill = () => form.elements.drill.value === "mistakes";
const heldPositions = () => [...held].sort();
const coins = (amount) => `${formatNumber(amount, amount < 0.01 ? 4 : 2)} coins`;

function drawCards() {
  const place = byId("machine-cards");
  if (place.children.length !== display.cards.length) {
    place.replaceChildren(...display.cards.map((_, at) => element("button", { type: "button", onclick: () => toggle(at) })));
  }
  for (const [at, name] of display.cards.entries()) {
    const button = place.children[at];
    if (button.dataset.card !== `${name}`) button.replaceChildren(cardFace(name));
    Object.assign(button, { ariaPressed: held.has(at), ariaDisabled: !display.is_holding, ariaLabel: name ? `Hold the ${spoken(name)}` : "Face down" });
    button.dataset.card = name;
  }
}

function draw(...message) {
  const won = new Set(display.hands.map(({ hand }) => hand));
  const line = ([hand, pay]) => element("div", { class: won.has(hand) && "won" }, element("dt", {}, hand), element("dd", {}, formatPay(pay)));
  const other = ({ cards, hand, win }) => element("div", { class: win > 0 && "won" }, smallCards(cards), element("small", {}, win ? `${hand} ${formatPay(win)}` : "\u00a0"));
  const meter = (label, amount) => element("span", {}, `${label} `, element("b", { "data-meter": label }, formatPay(amount)));
  byId("machine-pays").replaceChildren(...Object.entries(display.pays).map(line));
  byId("machine-showing").textContent = display.showing;
  byId("other-hands").replaceChildren(...display.hands.slice(1).map(other));
  byId("machine-meters").replaceChildren(...(isDrill() ? [`${record.mistakes.length} to learn`] : [meter("Bet", display.stake), meter("Win", display.win), meter("Credits", display.credits)]));
  byId("deal").textContent = display.is_holding ? (isDrill() ? "Check" : "Draw") : "Deal";
  byId("machine-message").replaceChildren(...message.filter(Boolean));
  drawCards();
}

function toggle(at) {
  if (!display?.is_holding || !display.cards[at] || display.always_held.includes(at)) return;
  if (!held.delete(at)) held.add(at);
  drawCards();
}

const say = (...words) => element("p", {}, words);
const dealtWords = () => say("Choose the cards to hold.", element("span", { class: "unseen" }, ` ${display.cards.filter(Boolean).map(spoken).join(", ")}`));

function correction({ deal, best, cost }, opening) {
  return cost ? element("p", { class: "wrong" }, `${opening} ${coins(cost)}. ${best.length ? "The best hold" : "It is best to discard all"}: `, smallCards(deal, best)) : say("That was the best hold.");
}

function pressButton() {
  const { state, is_holding: wasHolding } = display;
  const warn = form.elements.warn.value === "before" && !isSame(display.verdict?.held, heldPositions());
  const press = wasHolding ? { button: "draw", held: heldPositions(), warn } : { button: "deal" };
  status.run(() => ask(`practice/${display.machine}`, press), (next) => {
    display = next;
    if (!wasHolding) {
      [held, firstVerdict] = [new Set(next.always_held), null];
      return draw(next.is_holding ? dealtWords() : say("The credits have run out. Start a new machine."));
    }
    if (!next.is_holding && next.cards.length !== next.verdict.deal.length) held = new Set(); // The cards have moved.
    if (!firstVerdict) record.add((firstVerdict = next.verdict), state);
    if (next.is_holding) return draw(correction(next.verdict, "Wait: this hold costs"), say("Change it, or draw again to play it anyway."));
    const result = next.hands.length > 1 ? `You win ${formatPay(next.win)} in all` : `${next.hands[0].hand} wins ${formatPay(next.win)}`;
    draw(element("p", { class: "result" }, next.win ? result : "No win"), correction(next.verdict, "Your hold cost"));
  });
}

function pressInDrill() {
  if (!display.is_holding) {
    [drilled] = record.mistakes;
    held = new Set(display.always_held);
    if (!drilled) return draw(say("No mistakes are left to learn."));
    display = { ...display, is_holding: true, cards: drilled.deal, showing: drilled.state ? `State: ${drilled.state}` : "" };
    return draw(dealtWords());
  }
  const question = { table: opened.table, cards: drilled.deal.join(" "), state: drilled.state };
  status.run(() => ask("hand", question), ({ holds }) => {
    const hold = holds.find(({ positions }) => isSame(positions, heldPositions()));
    if (!hold) return draw(say("This game does not allow that hold."));
    record.drilled(drilled, !hold.cost);
    display.is_holding = false;
    draw(correction({ deal: drilled.deal, best: holds[0].positions, cost: hold.cost * display.paid_coins }, "Your hold cost"));
  });
}

function dealOrDraw() {
  if (display && status.place.ariaBusy !== "true") (isDrill() ? pressInDrill : pressButton)();
}

export function refreshPractice() {
  const { drill, seed } = formValues(form);
  const table = currentTable();
  if (display && isSame(opened, { table, drill, seed })) return;
  [opened, display] = [{ table, drill, seed }, null];
  byId("machine").classList.add("off");
  const open = () => Promise.all([ask("describe", { table }), ask("practice", { table, hard: drill === "close", seed })]);
  status.run(open, ([game, first]) => {
    record = new PlayerRecord(JSON.stringify([game.paytable_hash, game.feature, game.coins, game.plays, table.money.tax, table.money.tip]));
    [display, held] = [first, new Set()];
    byId("machine").classList.remove("off");
    draw(say("Press Deal."));
  });
}

byId("deal").onclick = dealOrDraw;
byId("forget").onclick = () => record?.clear();
byId("new-machine").onclick = () => {
  display = null;
  refreshPractice();
};

for (const type of ["keydown", "keyup"]) {
  document.addEventListener(type, (event) => {
    const isForOthers = event.ctrlKey || event.metaKey || event.altKey || event.target.closest("dialog, select, button:not(#machine *)");
    if (isForOthers || !byId("machine").checkVisibility() || !/^[1-5 ]$/.test(event.key)) return;
    event.preventDefault(); // Or else Space would also press the card that has the focus.
    if (type === "keydown" && !event.repeat) event.key === " " ? dealOrDraw() : toggle(event.key - 1);
  });
}
