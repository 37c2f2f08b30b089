// A player's accuracy and mistakes on one machine, kept in this browser.

import { isSame } from "./address.js";
import { smallCards } from "./faces.js";
import { tile } from "./figures.js";

const MOST_KEPT = 200;
const MOST_SHOWN = 5;

export class PlayerRecord {
  constructor(machine) {
    this.key = `practice ${machine}`;
    this.change(() => {});
  }

  /** It is read afresh each time, as another tab may be playing too. */
  change(how) {
    const kept = { hands: 0, wrong: 0, cost: 0, mistakes: [], ...JSON.parse(localStorage.getItem(this.key)) };
    how(kept);
    if (kept.hands) localStorage.setItem(this.key, JSON.stringify(kept));
    this.mistakes = kept.mistakes;
    this.draw(kept);
  }

  add(verdict, state) {
    this.change((kept) => {
      kept.hands += 1;
      kept.wrong += verdict.cost > 0;
      kept.cost += verdict.cost;
      if (verdict.cost) kept.mistakes = [...kept.mistakes, { ...verdict, state }].slice(-MOST_KEPT);
    });
  }

  /** One that is played wrongly again goes to the back of the queue. */
  drilled(mistake, isRight) {
    this.change((kept) => (kept.mistakes = [...kept.mistakes.filter((each) => !isSame(each, mistake)), ...(isRight ? [] : [mistake])]));
  }

  clear() {
    localStorage.removeItem(this.key);
    this.change(() => {});
  }

  draw({ hands, wrong, cost, mistakes }) {
    document.getElementById("record").replaceChildren(
      tile("hands", "Deals", formatNumber(hands)),
      tile("accuracy", "Accuracy", hands ? formatPercent(1 - wrong / hands, 1) : "–"),
      tile("wrong", "Mistakes", formatNumber(wrong)),
      tile("cost", "Coins they cost", formatNumber(cost, 2)),
    );
    const item = (each) => element("li", {}, smallCards(each.deal, each.best), element("small", {}, `best; you lost ${formatNumber(each.cost, 2)}`));
    document.getElementById("mistakes").replaceChildren(...mistakes.slice(-MOST_SHOWN).reverse().map(item));
  }
}
