"""The holds of one deal, in the situation that the player describes.

A player sees the counters after the deal, when the first rules may have moved them already. With `free` showing 3 in a
game that counts it down, the deal began at 4. So the situation is looked for among those of every state.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from pipeline import notices
from pipeline.engine.exact import Exact, as_array
from pipeline.engine.holds import Appraisal, Offer, RankedHolds, locate, rank_holds
from pipeline.engine.ties import levelled
from pipeline.errors import InputError, located, quoted
from pipeline.games.rules.choices import Chooser, Shortlists, answer_offers
from pipeline.games.rules.endings import Batch, batches
from pipeline.games.rules.model import Model
from pipeline.games.rules.rule import AMOUNTS, Amount, Rule
from pipeline.games.rules.situations import Situations, expand, optional_rules
from pipeline.games.rules.solver import Strategy
from pipeline.games.settings import find_name
from pipeline.paytable.amounts import format_number, parse_number
from pipeline.paytable.model import MAX_COINS
from pipeline.runtime.arrays import Bools, Floats
from pipeline.spelling import option

_YES, _NO = ("", "yes", "true", "on"), ("no", "false", "off", "none")


class Adviser:
    def __init__(self, strategy: Strategy, deal: Sequence[int], rules: Sequence[Rule] | None = None) -> None:
        self._strategy, self._model = strategy, Model(strategy.bet, rules, is_exact=True)
        self._deal = locate(self._model.scorer.game.deck, self._model.hands.table, deal)
        self._group = int(self._model.hands.group_of[self._deal.row])
        self._values = strategy.by_code(strategy.values)

    def in_situation(self, code: int, is_wanted: Callable[[Situations], Bools]) -> RankedHolds:
        """From this state before the deal, in the likeliest of the situations wanted."""
        rows = expand(self._model, np.array([code], np.int32), self._group)
        priced = {place: (batch, row) for batch in batches(self._model, rows) for row, place in enumerate(batch.places)}
        wanted = np.flatnonzero(is_wanted(rows)).tolist()
        worths = np.zeros(len(rows.start))
        for offered in np.flatnonzero(rows.offers.any(axis=1)):
            worths[offered] = self._worths(*priced[offered]).max()
        reached = answer_offers(self._model, rows, worths[None])[0]
        place = max(wanted, key=lambda each: (reached[each], -lucky_rules(self._model, rows, each), rows.chance[each]))
        offers = tuple(self._offers(rows, place, worths))
        return self._ranked(*priced[place])._replace(offers=offers, showing=in_words(self._model, rows, place))

    def as_described(self, shown: int, sure_to_fire: Sequence[int]) -> RankedHolds:
        def has_rolls(rows: Situations) -> Bools:
            offered = dict(zip(optional_rules(self._model), rows.offers.T != 0, strict=True))
            shows = [offered.get(number, rows.fired[:, number]) for number in sure_to_fire]
            return np.asarray(np.logical_and.reduce([rows.start >= 0, *shows]))

        def fits(rows: Situations) -> Bools:
            return np.asarray(has_rolls(rows) & (rows.shown == shown))

        quick, space = Model(self._strategy.bet, self._model.rules, is_exact=False), self._strategy.space
        itself = [np.array([shown], np.int32)] if space.place_of(shown) is not None else []
        for codes in [*itself, *(space.codes[block] for block in space.blocks())]:
            rows = expand(quick, codes, self._group)
            if fitting := np.flatnonzero(fits(rows)).tolist():
                return self.in_situation(
                    int(codes[rows.start[min(fitting, key=lambda each: lucky_rules(quick, rows, each))]]), fits
                )
        if not itself:
            raise InputError(f"the rules never lead to the state {self._model.settings.format_state(shown)}.")
        if not has_rolls(expand(quick, itself[0], self._group)).any():
            raise InputError(f"{option('rolled')} names a rule that cannot fire with this deal and these counters.")
        notices.tell("The counters cannot show that after this deal, so they are taken as they were before it.")
        return self.in_situation(shown, has_rolls)

    def _offers(self, rows: Situations, place: int, worths: Floats) -> Any:
        for column, number in enumerate(optional_rules(self._model)):
            if rows.offers[place, column]:
                below = rows.offers[:, column] == rows.offers[place, column]
                sides = [below & (rows.fired[:, number] == took) for took in (False, True)]
                left, taken = (self._mean_worth(rows.take(side), worths[side], column) for side in sides)
                yield Offer(self._model.rules[number].name, bool(rows.fired[place, number]), (taken - left) / MAX_COINS)

    def _mean_worth(self, rows: Situations, worths: Floats, column: int) -> float:
        """With the best answers to the offers after this one."""
        rows.offers[:, : column + 1] = 0
        weights = answer_offers(self._model, rows, worths[None])[0] * rows.chance.astype(float)
        return float(weights @ worths / weights.sum())

    def _worths(self, batch: Batch, row: int) -> Floats:
        prices = Chooser(self._model, Shortlists(self._model.hands)).prices(batch, self._values)[row]
        return np.asarray(batch.endings.traits(self._deal.outcomes / self._model.hands.table.scale) @ prices)

    def _ranked(self, batch: Batch, row: int) -> RankedHolds:
        model, rows = self._model, np.array([row])
        own, kinds = (
            Batch(rows, batch.rows.take(rows), batch.endings),
            Exact(self._deal.outcomes, model.hands.table.scale),
        )
        wins, squares, alone, _ = (as_array(each)[0] for each in own.moments(kinds))
        variances = (alone - as_array(own.mean_by_kind(own.wins) @ kinds.T)[0] ** 2) / MAX_COINS**2
        worths = wins / MAX_COINS if model.state_count == 1 else levelled(self._worths(batch, row) / MAX_COINS)
        is_known = not any(model.rules[number].has_mean for number in own.fired)
        appraisals = [
            Appraisal(worth, square - win**2, win / MAX_COINS / model.bet.plays, variance if is_known else None)
            for worth, win, square, variance in zip(worths, wins, squares, variances, strict=True)
        ]
        pays = batch.endings.pays
        by_line = np.equal.outer(pays.line_of, range(len(pays.by_line) + 1))
        counts = (self._deal.draws @ by_line).tolist()
        holds = rank_holds(
            model.paytable.game, pays.by_line, counts, self._deal.names, self._deal.positions, appraisals=appraisals
        )
        return RankedHolds(self._deal.deal_class, holds)


def advise(strategy: Strategy, deal: Sequence[int], shown: int, rolled: Sequence[tuple[str, str]]) -> RankedHolds:
    """With these counters and these rolls showing. A rule with a chance that is not among them did not fire."""
    rules, sure_to_fire = list(strategy.model.rules), []
    for name, text in rolled:
        with located(option("rolled", f"{name}={text}")):
            number = _find_rule(strategy.model, name)
            if text.casefold() not in _NO:
                rules[number] = _with_roll(rules[number], text)
                sure_to_fire.append(number)
    return Adviser(strategy, deal, rules).as_described(shown, sure_to_fire)


def lucky_rules(model: Model, rows: Situations, place: int) -> int:
    """How many rules fired by chance. The player would have named them."""
    return sum(
        rows.fired[place, n] for n, rule in enumerate(model.rules) if rule.chance < 1 and not model.is_late(rule)
    )


def in_words(model: Model, rows: Situations, place: int) -> str:
    """What the rules have done before the hold: "Dice: 7x"."""
    said = []
    for number, rule in enumerate(model.rules):
        if rows.fired[place, number] and not model.is_late(rule):
            amounts = zip(rule.amounts, rows.amounts[place, number], ("{}x", "{} coins", "{} extra plays"), strict=True)
            effects = [
                form.format(format_number(Fraction(value))) + (" on average" if each.is_mean else "")
                for each, value, form in amounts
                if each
            ]
            effects += ["its own pays"] if rule.pays else []
            said += [f"{rule.name if rule.is_written else 'This mode'}: {', '.join(effects)}"] if effects else []
    return "; ".join(said)


def _find_rule(model: Model, name: str) -> int:
    names = {
        rule.name: number
        for number, rule in enumerate(model.rules)
        if not rule.final and rule.is_random | rule.has_mean
    }
    if not names:
        raise InputError("no rule of this game is rolled before the hold.")
    return names[find_name(f"Rule {name}" if name.isdecimal() else name, names, "rolled rule")]


def _with_roll(rule: Rule, text: str) -> Rule:
    """The value is that of its first amount that can vary."""
    rule = replace(rule, chance=Fraction(1))
    own = {key: amount for key, amount in zip(AMOUNTS, rule.amounts, strict=True) if amount and amount.chances}
    varying = [key for key, amount in own.items() if amount.is_mean or len(amount.chances) > 1]
    if text.casefold() in _YES or not own:
        return rule
    key, value = [*varying, *own][0], parse_number(text.strip("x×X "), "the roll")
    if not own[key].is_mean and value not in dict(own[key].chances):
        possible = ", ".join(format_number(value) for value, _ in own[key].chances)
        raise InputError(f"{quoted(rule.name)} never shows {format_number(value)}. It can show {possible}.")
    changes: dict[str, Any] = {key: Amount.of(value)}
    return replace(rule, **changes)
