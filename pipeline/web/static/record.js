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

  add(verdict) {
    this.cleared = null;
    this.change((kept) => {
      kept.hands += 1;
      kept.wrong += verdict.cost > 0;
      kept.cost += verdict.cost;
      if (verdict.cost) kept.mistakes = [...kept.mistakes, verdict].slice(-MOST_KEPT);
    });
  }

  /** One that is played wrongly again goes to the back of the queue. */
  drilled(mistake, isRight) {
    this.change((kept) => (kept.mistakes = [...kept.mistakes.filter((each) => !isSame(each, mistake)), ...(isRight ? [] : [mistake])]));
  }

  /** Clearing can be undone until the next deal goes on the record. */
  clearOrRestore() {
    const restored = this.cleared;
    this.cleared = restored ? null : localStorage.getItem(this.key);
    if (restored) localStorage.setItem(this.key, restored);
    else localStorage.removeItem(this.key);
    this.change(() => {});
  }

  draw({ hands, wrong, cost, mistakes }) {
    document.getElementById("record").replaceChildren(
      tile("hands", "Deals", formatNumber(hands)),
      tile("accuracy", "Accuracy", hands ? formatPercent(1 - wrong / hands, 1) : "–"),
      tile("wrong", "Mistakes", formatNumber(wrong)),
      tile("cost", "Coins they cost", formatNumber(cost, 2)),
    );
    document.getElementById("forget").textContent = this.cleared ? "Undo the clearing" : "Clear the record";
    const item = ({ deal, held, best, cost: lost }) => element("li", {},
      element("small", {}, "You held"), smallCards(deal, held),
      element("small", {}, `Best, by ${formatNumber(lost, lost < 0.01 ? 4 : 2)}`), smallCards(deal, best),
    );
    document.getElementById("mistakes").replaceChildren(...mistakes.slice(-MOST_SHOWN).reverse().map(item));
  }
}
