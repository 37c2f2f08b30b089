"""The best play of a game of rules, as a player is told it: the holds of one deal, or a table of all.

A player sees the counters after the deal, when the first rules may have moved them already. With `free` showing 3 in a
game that counts it down, the deal began at 4. So the situation is looked for among those of every state.

Nor does a player list all that did not happen. Asked about Jh Js 9s 4s 2s in Hot Roll with nothing said of the dice,
we take it that none were rolled: of the situations that fit, the *plainest* is meant. With `--rolled Dice=7`, that rule
is replaced by one that always shows 7 (see rolls.py), and the same search then finds it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import compress

import numpy as np

from pipeline import notices
from pipeline.engine.exact import Exact, as_array
from pipeline.engine.holds import Appraisal, Offer, RankedHolds, locate, rank_holds
from pipeline.engine.ties import levelled
from pipeline.errors import InputError
from pipeline.games.solution import StateHolds
from pipeline.paytable.model import MAX_COINS
from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.spelling import option

from .batches import Batch, batches
from .choices import Choice, answer_offers
from .model import Model
from .rolls import effects_of, label_of, read_rolls
from .rule import Rule
from .situations import Situations, expand
from .solver import Strategy


class Adviser:
    """For one deal. It weighs all 32 holds exactly, and so needs no shortlist."""

    def __init__(self, strategy: Strategy, deal: Sequence[int], rules: Sequence[Rule] | None = None) -> None:
        self._space, self.model = strategy.space, Model(strategy.bet, rules, is_exact=True)
        self.deal = locate(self.model.scorer.game.deck, self.model.hands.table, deal)
        self._group = int(self.model.hands.group_of[self.deal.row])
        self._values = strategy.by_code(strategy.values)

    def in_situation(
        self, code: int, is_wanted: Callable[[Situations], Bools], before: int | None = None
    ) -> RankedHolds:
        """From this state before the deal, in the plainest of the situations wanted that the best answers lead to.

        A player who has yet to answer the rule numbered `before` is not told what happens after it.
        """
        model = self.model
        rows = expand(model, np.array([code], np.int32), self._group)
        worths = np.zeros(len(rows.start))  # Of the best hold in each. Only offers need them.
        for batch in batches(model, rows) if rows.offers.any() else ():
            worths[batch.indexes] = self._worths(batch).max(axis=0)
        reached, order = answer_offers(model, rows, worths[None])[0], _plainest_first(model, rows)
        index = max(order[is_wanted(rows)[order]], key=reached.take)
        return self._ranked(*batches(model, rows.take(np.array([index]))))._replace(
            offers=tuple(self._offers(rows, index, worths)), showing=_in_words(model, rows, index, before)
        )

    def as_described(self, shown: int, sure_to_fire: list[int]) -> RankedHolds:
        """With this code showing after the deal, and these rules seen to fire or to be offered."""

        def has_rolls(rows: Situations) -> Bools:
            shows = rows.fired.copy()
            shows[:, self.model.optional] = rows.offers != 0
            return np.asarray(shows[:, sure_to_fire].all(axis=1))

        def fits(rows: Situations) -> Bools:
            return np.asarray(has_rolls(rows) & (rows.shown == shown))

        quick, space = Model(self.model.bet, self.model.rules, is_exact=False), self._space
        itself = [np.array([shown], np.int32)] if space.index_of(shown) is not None else []
        for codes in [*itself, *(space.codes[block] for block in space.blocks())]:
            rows = expand(quick, codes, self._group)
            if fitting := np.flatnonzero(fits(rows)).tolist():
                luckless = min(fitting, key=_lucky_rules(quick, rows).take)
                return self.in_situation(codes[rows.start[luckless]], fits)
        if not itself:
            raise InputError(f"the rules never lead to the state {self.model.states.format_state(shown)}.")
        if not has_rolls(expand(quick, itself[0], self._group)).any():
            raise InputError(f"{option('rolled')} names a rule that cannot fire with this deal and these counters.")
        notices.tell("The counters cannot show that after this deal, so they are taken as they were before it.")
        return self.in_situation(shown, has_rolls)

    def _offers(self, rows: Situations, index: int, worths: Floats) -> Iterator[Offer]:
        """Those made on the way to this situation, each with what taking it gains."""
        for column, number in enumerate(self.model.optional):
            if rows.offers[index, column]:
                below = rows.offers[:, column] == rows.offers[index, column]
                sides = [below & (rows.fired[:, number] == took) for took in (False, True)]
                left, taken = (self._mean_worth(rows.take(side), worths[side], column) for side in sides)
                name, terms = self.model.rules[number].name, self._terms(number, rows.amounts[sides[True], number][0])
                yield Offer(name, bool(rows.fired[index, number]), (taken - left) / MAX_COINS, terms)

    def _terms(self, number: int, amounts: Sequence[Fraction]) -> str:
        """The amounts of an offer, where they are known before it is taken; or else its whole rule."""
        rule, sentences = self.model.rules[number], self.model.settings.rules_in_words()
        is_known = len(rule.rolls) == 1 and not rule.pays and number in self.model.early
        return (is_known and effects_of(rule, amounts)) or sentences[number - len(self.model.modes.rules)]

    def _mean_worth(self, rows: Situations, worths: Floats, column: int) -> float:
        """With the best answers to the offers after this one."""
        rows.offers[:, : column + 1] = 0
        weights = answer_offers(self.model, rows, worths[None])[0] * rows.chance.astype(float)
        return float(weights @ worths / weights.sum())

    def _worths(self, batch: Batch) -> Floats:
        """(holds, rows) in coins, with the value of the next state."""
        traits = batch.endings.traits(self.deal.outcomes / self.model.hands.table.scale)
        return np.asarray(traits @ batch.prices(self._values).T)

    def _ranked(self, batch: Batch) -> RankedHolds:
        """The holds in a batch of one situation, best first."""
        model = self.model
        kinds = Exact(self.deal.outcomes, model.hands.table.scale)
        wins, squares, alone, _ = (as_array(each)[0] for each in batch.moments(kinds))
        variances = (alone - as_array(batch.mean_by_kind(batch.wins) @ kinds.T)[0] ** 2) / MAX_COINS**2
        worths = wins / MAX_COINS if model.state_count == 1 else levelled(self._worths(batch)[:, 0] / MAX_COINS)
        is_known = not any(model.rules[number].has_mean for number in batch.fired)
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


def advise(strategy: Strategy, deal: Sequence[int], shown: int, rolled: Sequence[str]) -> RankedHolds:
    """With these counters and these rolls showing. A rule with a chance that is not among them did not fire."""
    seen = read_rolls(strategy.model.rules, rolled)
    rules = [seen.get(number, rule) for number, rule in enumerate(strategy.model.rules)]
    return Adviser(strategy, deal, rules).as_described(shown, list(seen))


def _lucky_rules(model: Model, rows: Situations) -> Ints:
    """(rows,) how many rules fired by chance. The player would have named them."""
    return np.asarray(rows.fired[:, [number for number, rule in model.early.items() if rule.chance < 1]].sum(axis=1))


def _plainest_first(model: Model, rows: Situations) -> Ints:
    """The rows' indexes: those with the least luck first, and among those the likeliest."""
    return np.lexsort((-rows.chance.astype(float), _lucky_rules(model, rows)))


def _in_words(model: Model, rows: Situations, index: int, before: int | None = None) -> str:
    """What the rules have done before the hold, or before the rule of this number: "Dice: 7x"."""
    fired = [number for number in model.early if rows.fired[index, number] and (before is None or number < before)]
    effects = [(model.rules[number], effects_of(model.rules[number], rows.amounts[index, number])) for number in fired]
    return "; ".join(f"{label_of(rule)}: {words}" for rule, words in effects if words)


def holds_by_state(strategy: Strategy, of_first: bool) -> Iterator[StateHolds]:
    """A hold for each class of deals in the first state, or in each of the others, one group of deals at a time.

    A state is named by the counters that the player sees after the deal. Its holds are those for when no rule fired by
    chance. Where a roll changes some hold, as a Free Ride does, that is a further state, with the roll in its name.
    """
    model, done = strategy.model, set[tuple[int, int]]()
    first = strategy.blocks(np.zeros(1, int))
    for block, choices in strategy.play(first if of_first else [*first, *strategy.blocks()]):
        for choice in choices:
            for order, (shown, rolls) in enumerate(_situations(model, choice.rows).items()):
                is_new = (shown, choice.group) not in done
                done.add((shown, choice.group))
                if not is_new or (block is first[0]) != of_first:
                    continue
                state = model.states.format_state(shown)
                (_, plainest), *others = rolls.items()
                yield (plain := _played(model, choice, plainest, state)._replace(is_first=of_first and order == 0))
                for words, rows in others:
                    rolled = _played(model, choice, rows, "; ".join(filter(None, (state, words))))
                    if np.any(rolled.holds != plain.holds) or np.any(rolled.takes != plain.takes):
                        yield rolled


def _situations(model: Model, rows: Situations) -> dict[int, dict[str, list[int]]]:
    """By the counters shown and then by the rolls, the plainest first: the rows, which differ in the offers taken."""
    found = defaultdict[int, dict[str, list[int]]](lambda: defaultdict(list))
    declined = rows._replace(fired=rows.fired.copy())
    declined.fired[:, model.optional] = False
    for row in _plainest_first(model, rows):
        offered = (f"{model.rules[number].name} offered" for number in compress(model.optional, rows.offers[row]))
        found[int(rows.shown[row])]["; ".join(filter(None, [_in_words(model, declined, row), *offered]))].append(row)
    return found


def _played(model: Model, choice: Choice, rows: list[int], name: str) -> StateHolds:
    """Each deal is played in the first of these rows that its best answers to the offers lead to."""
    shortlist, count = choice.listed.shortlist, len(choice.picks)
    chosen = np.zeros(count, int) if choice.reached is None else choice.reached[:, rows].argmax(axis=1)
    row_of = np.take(rows, chosen)  # For each contest, as are the next four.
    picks = choice.picks[np.arange(count), row_of]
    winners, wins, tied = shortlist.contests.winners(picks[:, None])[:, 0], np.zeros(count), np.zeros(count, np.bool_)
    for batch, prices in choice.priced:
        for row in np.flatnonzero(np.isin(batch.indexes, rows)):
            own, traits = row_of == batch.indexes[row], choice.listed.traits(batch.endings)
            wins[own] = (traits @ batch.prices(np.zeros(model.state_count))[row])[winners[own]]
            tied[own] = shortlist.contests.are_tied(traits @ prices[row])[own]
    taken = [
        ", ".join(model.rules[n].name for n in model.optional if choice.rows.fired[row, n]) or None for row in rows
    ]
    contest_of = shortlist.contest_of
    return StateHolds(
        name,
        model.hands.classes[choice.group],
        shortlist.holds_in(picks),
        evs=wins[contest_of] / (MAX_COINS * model.bet.plays),
        tied=tied[contest_of],
        takes=np.array(taken, object)[chosen[contest_of]] if any(taken) else None,
    )
