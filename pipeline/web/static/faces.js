// Playing cards, drawn on a 100 by 140 face. Names are the API's: "Td", "Jk", and "Jc/Qc" for a card with two faces.

export const RANKS = [..."23456789TJQKA"];
export const SUITS = { s: "spades", h: "hearts", d: "diamonds", c: "clubs" };
const SYMBOLS = { s: "♠", h: "♥", d: "♦", c: "♣" };
const RANK_WORDS = { T: "10", J: "jack", Q: "queen", K: "king", A: "ace" };

// Each fills about 20 by 20, around the origin.
const SHAPES = {
  s: "M0-10C-3-5-9-2-9 3-9 7.5-3.5 8-1 4.5L-3 10H3L1 4.5C3.5 8 9 7.5 9 3 9-2 3-5 0-10Z",
  h: "M0 10C-3 5-9.5 1-9.5-4.5-9.5-10-2-11 0-5 2-11 9.5-10 9.5-4.5 9.5 1 3 5 0 10Z",
  d: "M0-10.5Q3.5-5 8 0 3.5 5 0 10.5-3.5 5-8 0-3.5-5 0-10.5Z",
  c: "M-2.5-1.7A4.6 4.6 0 1 1 2.5-1.7 4.6 4.6 0 1 1 1 4.3L3 10H-3L-1 4.3A4.6 4.6 0 1 1-2.5-1.7Z",
};
const CROWNS = {
  J: "M-13 6V-2Q0-13 13-2V6ZM8-6Q14-15 19-12 17-6 12-3Z",
  Q: "M-13 6-16-7-8-1-5-10 0-3 5-10 8-1 16-7 13 6Z",
  K: "M-14 6V-9L-7-2 0-12 7-2 14-9V6Z",
};

const sides = (...heights) => heights.flatMap((y) => [[36, y], [64, y]]);
const middle = (...heights) => heights.map((y) => [50, y]);
const PIPS = {
  2: middle(32, 108),
  3: middle(32, 70, 108),
  4: sides(32, 108),
  5: [...sides(32, 108), ...middle(70)],
  6: sides(32, 70, 108),
  7: [...sides(32, 70, 108), ...middle(51)],
  8: [...sides(32, 70, 108), ...middle(51, 89)],
  9: [...sides(30, 56, 84, 110), ...middle(70)],
  T: [...sides(30, 56, 84, 110), ...middle(43, 97)],
};

export const rankText = (rank) => (rank === "T" ? "10" : rank);
export const isRed = (name) => "dh".includes(name[1]);
export const symbolOf = (suit) => SYMBOLS[suit];

export function spoken(name) {
  const plain = ([rank, suit]) => (suit === "k" ? "joker" : `${RANK_WORDS[rank] ?? rank} of ${SUITS[suit]}`);
  return name.split("/").map((face) => plain(face) + (wildCards.includes(face) ? ", wild" : "")).join(" or ");
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat());
  return made;
}

const pip = (suit, x, y, size, turn = 0) => shape("path", { d: SHAPES[suit], transform: `translate(${x} ${y}) rotate(${turn}) scale(${size})` });
const words = (text, x, y, size, more = {}) => shape("text", { x, y, "font-size": size, ...more }, text);
const crown = (rank, y) => shape("path", { d: CROWNS[rank], transform: `translate(50 ${y})`, class: "crown" });
const frame = () => shape("rect", { x: 27, y: 22, width: 46, height: 96, rx: 4, class: "court" });

function corner([rank, suit], turn) {
  const index = words(rankText(rank), 14, 23, 21, rank === "T" ? { textLength: 21, lengthAdjust: "spacingAndGlyphs" } : {});
  return shape("g", { transform: `rotate(${turn} 50 70)` }, index, pip(suit, 14, 36, 0.72));
}

function picture(name) {
  const [first, second] = name.split("/");
  const [rank, suit] = first;
  if (name === "Jk") return [crown("Q", 48), words("★", 50, 90, 36), words("JOKER", 50, 114, 19)];
  if (second) {
    const half = (face, x, y) => shape("g", { "data-card": face }, words(rankText(face[0]), x, y, 36), pip(face[1], x, y + 17, 1.2), wildBanner(x, y + 17, 0.55));
    return [shape("path", { d: "M96 5 4 135", class: "court" }), half(first, 30, 40), half(second, 70, 102)];
  }
  const corners = [corner(first, 0), corner(first, 180)];
  if (rank === "A") return [...corners, pip(suit, 50, 70, 2.6)];
  if (rank in CROWNS) return [...corners, frame(), crown(rank, 43), words(rank, 50, 83, 34), pip(suit, 50, 102, 1)];
  return [...corners, ...PIPS[rank].map(([x, y]) => pip(suit, x, y, 0.9, y > 70 ? 180 : 0))];
}

const wildStyles = new CSSStyleSheet();
document.adoptedStyleSheets.push(wildStyles);
let wildCards = [];

/** Marks these cards wherever they are drawn for the open table, by this script or by the server. */
export function setWildCards(names) {
  wildCards = names;
  const marked = (selector) => `[data-page]:not([data-title]) :is(${names.map(selector)})`;
  wildStyles.replaceSync(`
    ${marked((name) => `[data-card="${name}"], .card[data-card*="${name}"]`)} { --wild: block; }
    ${marked((name) => `.card[data-card^="${name}/"]:not([data-card$="${name}"])`)}::after { inset: -.45em auto auto -.3em; }`);
}

function wildBanner(x, y, size) {
  const plate = shape("rect", { x: -42, y: -13, width: 84, height: 26, rx: 4 });
  return shape("g", { class: "wild", transform: `translate(${x} ${y}) scale(${size})` }, plate, words("WILD", 0, 7, 21));
}

/** With no name, its back. */
export function cardFace(name) {
  const kind = name ? (isRed(name) ? "red" : "black") : "back";
  const drawn = name ? [...picture(name), wildBanner(50, 70, 1)] : [shape("rect", { x: 7, y: 7, width: 86, height: 126, rx: 5 }), pip("s", 50, 70, 2)];
  return shape("svg", { class: `face ${kind}`, "data-card": name ?? "", viewBox: "0 0 100 140", "aria-hidden": "true" }, drawn);
}

/** As the `cards` macro of the templates. `held` are positions; by default all. A null is face down. */
export function smallCards(names, held = null) {
  const face = ([rank, suit], at) => [at ? "/" : "", rankText(rank), element("span", { class: "suit" }, SYMBOLS[suit])];
  const text = (name) => (name === "Jk" ? name : name.split("/").flatMap(face));
  const kinds = (name, at) => `card${isRed(name) ? " red" : ""}${!held || held.includes(at) ? " held" : ""}`;
  const choice = held ? `; hold ${held.map((at) => spoken(names[at])).join(", ") || "nothing"}` : "";
  const label = (names.filter(Boolean).map(spoken).join(", ") || "Face down") + choice;
  const card = (name, at) => element("i", { class: name ? kinds(name, at) : "card back", "data-card": name }, name ? text(name) : "\u00a0");
  return element("span", { class: "cards", role: "img", "aria-label": label }, names.map(card));
}
