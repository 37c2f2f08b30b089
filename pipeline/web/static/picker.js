// Tapping a deal together. The field of cards is what counts; this only mirrors and edits it.

import { app, setField } from "./address.js";
import { cardFace, isRed, RANKS, rankText, smallCards, spoken, SUITS, symbolOf } from "./faces.js";

const byId = (id) => document.getElementById(id);
const field = byId("hand").elements.cards;

let game; // As the server described it.
let isJustTapped = false;

export const isDealUnfinished = () => typedCards().length < game?.example_deal.length;

/** The cards that can be made out so far. The server is the judge of the whole. */
function typedCards() {
  const plain = field.value.toLowerCase().replaceAll("10", "t").replaceAll("joker", "jk").replace(/[♣♦♥♠]/g, (suit) => "cdhs"["♣♦♥♠".indexOf(suit)]);
  const names = plain.match(/jk|[2-9tjqka][cdhs](\/[2-9tjqka][cdhs])?/g) ?? [];
  return names.map((name) => name.replace(/(^|\/)./g, (start) => start.toUpperCase()));
}

const setCards = (names) => setField(field, names.join(" "));

function toggle(name) {
  const names = typedCards();
  if (names.includes(name) && name !== "Jk") setCards(names.filter((other) => other !== name));
  else setCards(names.length < game.example_deal.length ? [...names, name] : [name]);
  isJustTapped = !isDealUnfinished();
}

/** Lights the best hold on the deal. On a narrow screen the holds are below the deck, so a last tap goes to them. */
export function showBestHold(place) {
  const best = place.querySelector(".holds summary");
  for (const [at, card] of [...best.querySelectorAll(".card")].entries()) byId("picked").children[at]?.classList.toggle("held", card.matches(".held"));
  if (isJustTapped) best.parentElement.scrollIntoView({ block: "nearest" });
  isJustTapped = false;
}

/** In a game with cards of two faces, those that the last card chosen could be. */
function drawSecondFaces(names) {
  const choices = names.join().includes("/") ? [] : game.cards.filter((name) => name !== names.at(-1) && name.split("/").includes(names.at(-1)));
  const choose = (name) => {
    setCards(names.with(-1, name));
    byId("clear-cards").focus();
  };
  const buttons = choices.map((name) => element("button", { type: "button", class: "link", onclick: () => choose(name) }, smallCards([name])));
  byId("second-faces").replaceChildren(...(choices.length ? ["Split the last card:", ...buttons] : []));
}

export function drawPicker(described) {
  game = described;
  field.dataset.usual = game.example_deal.join(" ");
  if (!app.fields.has("hand.cards")) field.value = field.dataset.usual;
  const names = typedCards();
  byId("picked").replaceChildren(...Array.from({ length: game.example_deal.length }, (_, at) => {
    if (!names[at]) return element("span", { class: "slot" });
    const onclick = () => setCards(names.toSpliced(at, 1));
    return element("button", { type: "button", tabindex: -1, "aria-label": `Take back the ${spoken(names[at])}`, onclick }, cardFace(names[at]));
  }));
  for (const key of byId("deck").children) {
    key.ariaPressed = names.includes(key.value);
    key.ariaDisabled = !game.cards.includes(key.value);
  }
  byId("deck").lastChild.hidden = !game.cards.includes("Jk");
  drawSecondFaces(names);
}

const deck = [...Object.keys(SUITS).flatMap((suit) => RANKS.map((rank) => rank + suit)), "Jk"];
byId("deck").append(...deck.map((name, at) => {
  const attributes = { type: "button", value: name, "data-card": name, class: isRed(name) && "red", tabindex: at ? -1 : 0, "aria-label": spoken(name) };
  const face = name === "Jk" ? ["Joker"] : [element("b", {}, rankText(name[0])), symbolOf(name[1])];
  return element("button", { ...attributes, onclick: (event) => !game || event.currentTarget.ariaDisabled === "true" || toggle(name) }, face);
}));

byId("deck").onkeydown = (event) => {
  const columns = getComputedStyle(byId("deck")).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!step) return;
  event.preventDefault();
  const keys = [...byId("deck").children].filter((key) => !key.hidden);
  keys[Math.max(0, Math.min(keys.indexOf(event.target) + step, keys.length - 1))].focus();
};
byId("clear-cards").onclick = () => setCards([]);
