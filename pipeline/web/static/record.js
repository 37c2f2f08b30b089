// A player's accuracy and mistakes on one machine, kept in this browser.

import { isSame } from "./address.js";
import { smallCards } from "./faces.js";
import { tile } from "./figures.js";

const MOST_KEPT = 200;
const MOST_SHOWN = 5;

export class PlayerRecord {
  constructor(machine) {
    [this.key, this.clearedKey] = [`practice ${machine}`, `cleared ${machine}`];
    this.change(() => {});
  }

  /** It is read afresh each time, as another tab may be playing too. */
  change(how) {
    const kept = { hands: 0, answers: 0, wrong: 0, cost: 0, mistakes: [], ...JSON.parse(localStorage.getItem(this.key)) };
    how(kept);
    if (kept.hands + kept.answers) localStorage.setItem(this.key, JSON.stringify(kept));
    this.mistakes = kept.mistakes;
    this.draw(kept);
  }

  add(verdict) {
    localStorage.removeItem(this.clearedKey);
    this.change((kept) => {
      kept[verdict.offer ? "answers" : "hands"] += 1;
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
    const [from, to] = localStorage.getItem(this.clearedKey) ? [this.clearedKey, this.key] : [this.key, this.clearedKey];
    if (localStorage.getItem(from)) localStorage.setItem(to, localStorage.getItem(from));
    localStorage.removeItem(from);
    this.change(() => {});
  }

  draw({ hands, answers, wrong, cost, mistakes }) {
    document.getElementById("record").replaceChildren(
      tile("hands", "Deals", formatNumber(hands)),
      tile("accuracy", "Accuracy", hands + answers ? formatPercent(1 - wrong / (hands + answers), 1) : "–"),
      tile("wrong", "Mistakes", formatNumber(wrong)),
      tile("cost", "Coins they cost", formatNumber(cost, 2)),
    );
    document.getElementById("forget").textContent = localStorage.getItem(this.clearedKey) ? "Undo the clearing" : "Clear the record";
    const item = ({ deal, held, best, cost: lost, offer, takes }) => element("li", {},
      element("small", {}, offer ? `You ${takes ? "took" : "declined"} “${offer}”` : "You held"), smallCards(deal, offer ? null : held),
      element("small", {}, `Best, by ${formatNumber(lost, lost < 0.01 ? 4 : 2)}`), offer ? (takes ? "Decline" : "Take") : smallCards(deal, best),
    );
    document.getElementById("mistakes").replaceChildren(...mistakes.slice(-MOST_SHOWN).reverse().map(item));
  }
}
