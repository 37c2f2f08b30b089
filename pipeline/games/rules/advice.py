"""The best play of a game of rules, as a player is told it: the holds of one deal, or a table of all.

A player sees the counters after the deal, when the first rules may have moved them already. With `free` showing 3 in a
game that counts it down, the deal began at 4. So the situation is looked for among those of every state.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from pipeline import notices
from pipeline.cards.symmetry import DealClasses
from pipeline.engine.exact import Exact, as_array
from pipeline.engine.holds import Appraisal, Offer, RankedHolds, locate, rank_holds
from pipeline.engine.ties import levelled
from pipeline.errors import InputError, located, quoted
from pipeline.games.settings import find_name
from pipeline.games.solution import StateHolds
from pipeline.paytable.amounts import format_number, parse_number
from pipeline.paytable.model import MAX_COINS
from pipeline.runtime.arrays import Bools, Floats
from pipeline.spelling import option

from .batches import Batch, batches
from .choices import Choice, answer_offers
from .model import Model
from .rule import AMOUNTS, ONE, Amount, Rule
from .situations import Situations, expand
from .solver import Strategy

_YES, _NO = ("", "yes", "true", "on"), ("no", "false", "off", "none")


class Adviser:
    def __init__(self, strategy: Strategy, deal: Sequence[int], rules: Sequence[Rule] | None = None) -> None:
        self._strategy, self.model = strategy, Model(strategy.bet, rules, is_exact=True)
        self.deal = locate(self.model.scorer.game.deck, self.model.hands.table, deal)
        self._group = int(self.model.hands.group_of[self.deal.row])
        self._values = strategy.by_code(strategy.values)

    def in_situation(self, code: int, is_wanted: Callable[[Situations], Bools]) -> RankedHolds:
        """From this state before the deal, in the likeliest of the situations wanted."""
        rows = expand(self.model, np.array([code], np.int32), self._group)
        priced = {index: (batch, row) for batch in batches(self.model, rows) for row, index in enumerate(batch.indexes)}
        wanted = np.flatnonzero(is_wanted(rows)).tolist()
        worths = np.zeros(len(rows.start))
        for offered in np.flatnonzero(rows.offers.any(axis=1)):
            worths[offered] = self._worths(*priced[offered]).max()
        reached = answer_offers(self.model, rows, worths[None])[0]
        index = max(wanted, key=lambda each: (reached[each], -lucky_rules(self.model, rows, each), rows.chance[each]))
        offers = tuple(self._offers(rows, index, worths))
        return self._ranked(*priced[index])._replace(offers=offers, showing=in_words(self.model, rows, index))

    def as_described(self, shown: int, sure_to_fire: Sequence[int]) -> RankedHolds:
        def has_rolls(rows: Situations) -> Bools:
            offered = dict(zip(self.model.optional, rows.offers.T != 0, strict=True))
            shows = [offered.get(number, rows.fired[:, number]) for number in sure_to_fire]
            return np.asarray(np.logical_and.reduce([rows.start >= 0, *shows]))

        def fits(rows: Situations) -> Bools:
            return np.asarray(has_rolls(rows) & (rows.shown == shown))

        quick, space = Model(self._strategy.bet, self.model.rules, is_exact=False), self._strategy.space
        itself = [np.array([shown], np.int32)] if space.index_of(shown) is not None else []
        for codes in [*itself, *(space.codes[block] for block in space.blocks())]:
            rows = expand(quick, codes, self._group)
            if fitting := np.flatnonzero(fits(rows)).tolist():
                return self.in_situation(
                    int(codes[rows.start[min(fitting, key=lambda each: lucky_rules(quick, rows, each))]]), fits
                )
        if not itself:
            raise InputError(f"the rules never lead to the state {self.model.states.format_state(shown)}.")
        if not has_rolls(expand(quick, itself[0], self._group)).any():
            raise InputError(f"{option('rolled')} names a rule that cannot fire with this deal and these counters.")
        notices.tell("The counters cannot show that after this deal, so they are taken as they were before it.")
        return self.in_situation(shown, has_rolls)

    def _offers(self, rows: Situations, index: int, worths: Floats) -> Any:
        for column, number in enumerate(self.model.optional):
            if rows.offers[index, column]:
                below = rows.offers[:, column] == rows.offers[index, column]
                sides = [below & (rows.fired[:, number] == took) for took in (False, True)]
                left, taken = (self._mean_worth(rows.take(side), worths[side], column) for side in sides)
                yield Offer(self.model.rules[number].name, bool(rows.fired[index, number]), (taken - left) / MAX_COINS)

    def _mean_worth(self, rows: Situations, worths: Floats, column: int) -> float:
        """With the best answers to the offers after this one."""
        rows.offers[:, : column + 1] = 0
        weights = answer_offers(self.model, rows, worths[None])[0] * rows.chance.astype(float)
        return float(weights @ worths / weights.sum())

    def _worths(self, batch: Batch, row: int) -> Floats:
        prices = batch.prices(self._values)[row]
        return np.asarray(batch.endings.traits(self.deal.outcomes / self.model.hands.table.scale) @ prices)

    def _ranked(self, batch: Batch, row: int) -> RankedHolds:
        model, own = self.model, batch.only(np.array([row]))
        kinds = Exact(self.deal.outcomes, model.hands.table.scale)
        wins, squares, alone, _ = (as_array(each)[0] for each in own.moments(kinds))
        variances = (alone - as_array(own.mean_by_kind(own.wins) @ kinds.T)[0] ** 2) / MAX_COINS**2
        worths = wins / MAX_COINS if model.state_count == 1 else levelled(self._worths(batch, row) / MAX_COINS)
        is_known = not any(model.rules[number].has_mean for number in own.fired)
        appraisals = [
            Appraisal(worth, square - win**2, win / MAX_COINS / model.bet.plays, variance if is_known else None)
            for worth, win, square, variance in zip(worths, wins, squares, variances, strict=True)
        ]
        pays = batch.endings.pays
        counts = pays.count_lines(self.deal.draws).tolist()
        holds = rank_holds(
            model.paytable.game, pays.by_line, counts, self.deal.names, self.deal.positions, appraisals=appraisals
        )
        return RankedHolds(self.deal.deal_class, holds)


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


def lucky_rules(model: Model, rows: Situations, index: int) -> int:
    """How many rules fired by chance. The player would have named them."""
    return sum(rows.fired[index, n] for n, rule in model.early.items() if rule.chance < 1)


def in_words(model: Model, rows: Situations, index: int) -> str:
    """What the rules have done before the hold: "Dice: 7x"."""
    said = []
    for number, rule in model.early.items():
        if rows.fired[index, number]:
            amounts = zip(rule.amounts, rows.amounts[index, number], ("{}x", "{} coins", "{} extra plays"), strict=True)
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
    rule = replace(rule, chance=ONE)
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


def holds_by_state(strategy: Strategy) -> Iterator[StateHolds]:
    """A hold for each class of deals in each state, one group of deals at a time.

    A state is named by the counters that the player sees after the deal. Its holds are those for when no rule fired by
    chance. Where a roll changes some hold, as a Free Ride does, that is a further state, with the roll in its name.
    """
    model, listed = strategy.model, set[tuple[int, int]]()
    every = model.hands.table.classes
    groups = [DealClasses(every.deals[members], every.weights[members]) for members in model.hands.members]
    for _, choices in strategy.play(strategy.blocks()):
        for choice in choices:
            for shown, rolls in _situations(model, choice).items():
                if (shown, choice.group) not in listed:
                    listed.add((shown, choice.group))
                    yield from _in_state(strategy, choice, groups[choice.group], shown, rolls)


def _situations(model: Model, choice: Choice) -> dict[int, dict[str, list[int]]]:
    """By the counters shown and then by the rolls, the plainest first: the rows, which differ in the offers taken."""
    rows, found = choice.rows, defaultdict[int, dict[str, list[int]]](lambda: defaultdict(list))
    declined = rows._replace(fired=rows.fired & np.array([not rule.optional for rule in model.rules], np.bool_))
    plainest = sorted(range(len(rows.start)), key=lambda row: (lucky_rules(model, rows, row), -rows.chance[row]))
    for row in plainest:
        offered = [
            model.rules[number].name for number, path in zip(model.optional, rows.offers[row], strict=True) if path
        ]
        words = [in_words(model, declined, row), *(f"{name} offered" for name in offered)]
        found[int(rows.shown[row])]["; ".join(filter(None, words))].append(row)
    return found


def _in_state(
    strategy: Strategy, choice: Choice, classes: DealClasses, shown: int, rolls: dict[str, list[int]]
) -> Iterator[StateHolds]:
    plain = None
    state = strategy.model.states.format_state(shown)
    for words, rows in rolls.items():
        holds = _played(strategy, choice, classes, rows)
        if plain is None:
            yield (plain := holds._replace(name=state))
        elif not np.array_equal(holds.holds, plain.holds) or np.any(holds.takes != plain.takes):
            yield holds._replace(name="; ".join(filter(None, (state, words))))


def _played(strategy: Strategy, choice: Choice, classes: DealClasses, rows: list[int]) -> StateHolds:
    """Each deal is played in the first of these rows that its best answers to the offers lead to."""
    model, shortlist = strategy.model, choice.listed.shortlist
    contests = shortlist.contests
    chosen = np.zeros(len(contests.weights), int) if choice.reached is None else choice.reached[:, rows].argmax(axis=1)
    picks, evs, tied = np.zeros(len(chosen), np.uint8), np.zeros(len(chosen)), np.zeros(len(chosen), np.bool_)
    for which in np.unique(chosen).tolist():
        batch, prices = next(
            pair for pair in zip(choice.batches, choice.prices, strict=True) if rows[which] in pair[0].indexes
        )
        own, row, traits = chosen == which, list(batch.indexes).index(rows[which]), choice.listed.traits(batch.endings)
        wins = traits @ batch.prices(np.zeros(model.state_count))[row] / (MAX_COINS * model.bet.plays)
        picks[own] = choice.picks[own, rows[which]]
        evs[own] = wins[contests.winners(choice.picks[:, [rows[which]]])[own, 0]]
        tied[own] = contests.are_tied(traits @ prices[row])[own]
    taken = [", ".join(model.rules[n].name for n in model.optional if choice.rows.fired[row, n]) for row in rows]
    takes = np.array([names or None for names in taken], object)[chosen[shortlist.contest_of]] if any(taken) else None
    return StateHolds(
        "", classes, shortlist.holds_in(picks), evs[shortlist.contest_of], tied[shortlist.contest_of], takes
    )
