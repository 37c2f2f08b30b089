"""What a way of playing comes to: sums over every state, situation and outcome, each by its chance.

The same formulas run on floats, and on fractions where the game has no counters. A rule's *share* of the return is
what it adds to the rules before it, with the holds unchanged, so the paytable's own part and the shares add up.

Say that one rule doubles every win, and a second adds 100 coins to a flush. A flush that pays 30 then wins 160. Of
that, 30 is the paytable's, 30 is the first rule's, and 100 is the second's.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pipeline.engine import long_run
from pipeline.engine.figures import Award
from pipeline.games.solution import Outline
from pipeline.paytable.model import MAX_COINS
from pipeline.paytable.pattern import NOTHING
from pipeline.runtime.arrays import Floats, Ints

from .batches import Batch, Moments
from .choices import Chooser
from .rule import ONE, PRIZE
from .shares import Shares
from .solver import SteadyState, Strategy


class RuleTotals(NamedTuple):
    """Sums over some deals, each by its chance. Amounts are coins for a whole deal."""

    win: Any  # These four are the `Moments`.
    square: Any
    own: Any
    paired: Any
    hits: Any  # The chance that a given play wins anything.
    lines: Any  # (lines,) the chance that it ends in each,
    line_wins: Any  # and what all the plays win by each.
    plain: Any  # The win without any rule.
    added: Any  # (rules,) what each adds to those before it,
    fires: Any  # the chance that it fires on any play,
    times: Any  # and how many times it pays.
    swing: Any  # What a deal adds to the variance of a long session. Only with counters.

    @classmethod
    def sum(cls, parts: Iterable["RuleTotals"]) -> "RuleTotals":
        return cls._make(map(sum, zip(*parts, strict=True)))


def measure(strategy: Strategy, steady: SteadyState, blocks: Sequence[Ints]) -> tuple[RuleTotals, list[Award]]:
    """The totals of these states, and the largest award of each batch."""
    model, parts, awards = strategy.model, [], list[Award]()
    values, fair_wins = strategy.by_code(steady.values), steady.values + steady.rtp * strategy.stakes
    for block, batch, _, shares in strategy.played(blocks, is_exact=model.is_exact):
        chances = steady.chances[block]
        if not model.is_exact:
            shares = replace(shares, weights=shares.weights * batch.origins.total(chances))
        sums = Sums(batch, shares, model.is_exact)
        swing = sums.swing(values, *batch.origins.moments(fair_wins[block], chances)) if model.state_count > 1 else 0
        parts.append(RuleTotals._make([*sums.wins(), sums.hits(), *sums.lines(), *sums.rules(), swing]))
        awards += sums.top_award()
    return RuleTotals.sum(parts), awards


def outline(chooser: Chooser) -> Outline:
    """Of a game with no counters: only the sums that a sweep keeps."""
    model, only_state, totals = chooser.model, np.zeros(1, np.int32), np.zeros(3)
    for choice in chooser.choose(only_state, np.zeros(1), settles_ties=True):
        for batch, _, shares in choice.played():
            sums = Sums(batch, shares)
            wins = sums.wins()
            totals += wins.win, wins.square, sums.hits()
    win, square, hits = totals.tolist()
    variance = None if model.unknown_distribution() else (square - win**2) / (model.bet.plays * MAX_COINS**2)
    return Outline(win / float(model.stakes(only_state)[0]), variance, hits)


def largest(awards: Sequence[Award]) -> Award:
    """The batches' top awards as one. Those of the same size add their chances up."""
    top = max(award.coins for award in awards)
    _, chances, hand_ids = zip(*(each for each in awards if math.isclose(each.coins, top, rel_tol=1e-12)), strict=True)
    return Award(plain_number(top), plain_number(sum(chances)), frozenset().union(*hand_ids))


def plain_number(number: Any) -> Any:
    """A Fraction, or one of Python's own floats."""
    return None if number is None else float(number) if isinstance(number, float | np.floating) else Fraction(number)


def game_hit_frequency(strategy: Strategy, state_chances: Floats) -> float:
    """How often one play wins anything in a *game*: one paid deal, with the free deals that follow it.

    A game of Multi-Strike that misses on its first level is over, unless it has a Free Ride. Then it may yet win on
    the second. So follow only the deals that miss. From each state, the chance of missing all the way is

        that of a miss that leads to a paid state + that of a miss that leads to a free one * the same from there
    """
    from scipy import sparse

    codes, is_paid = strategy.space.codes, strategy.stakes > 0
    by_a_miss: Any = sparse.csr_array((len(codes), len(codes)))  # The chance of going so from each state to each.
    for block, choices in strategy.play(strategy.blocks()):
        ways = []
        for batch, _, shares in (each for choice in choices for each in choice.played()):
            misses = Sums(batch, shares).misses()
            ways += [(misses[:, marks] * chance, block[batch.rows.start], to) for marks, chance, to in batch.ways_on]
        chances, starts, ends = map(np.concatenate, zip(*ways, strict=True))
        by_a_miss += sparse.csr_array((chances, (starts, np.searchsorted(codes, ends))), by_a_miss.shape)
    never_winning = long_run.until_stopping(by_a_miss @ sparse.diags_array(1.0 - is_paid), by_a_miss @ is_paid)
    return 1 - float(np.average(never_winning, weights=state_chances * is_paid))


class Sums:
    """Over the deals of one batch."""

    def __init__(self, batch: Batch, shares: Shares, is_exact: bool = False) -> None:
        self.batch, self.endings, self.model, self.shares = batch, batch.endings, batch.model, shares
        self.kinds, self.plays = shares.kinds(is_exact), batch.plays_by(batch.fired)[:, None]
        self.kind_chances = shares.mean(self.kinds)  # (rows, kinds)
        self.deal_prizes = {number: self._firing(number) @ each.means for number, each in batch.deal_prizes.items()}

    def _mean(self, of_one_play: Any) -> Any:
        """(rows, branches, events) -> (rows, kinds) its part in the mean."""
        return self.kind_chances * self.batch.mean_by_kind(of_one_play)

    def _firing(self, number: int) -> Any:
        """(rows,) the chance of being there, and that the rule then fires on any play."""
        endings, chances = self.endings, self.kind_chances.sum(axis=1)
        if number in endings.late:
            misses = endings.by_kind((~endings.fires[:, :, endings.late.index(number)]).astype(np.int64))
            never = (self.kinds @ misses.T) ** math.ceil(endings.plays)
            chances = chances - self.shares.mean(never) @ endings.branch_chances
        return chances * self.batch.rows.fired[:, number]

    def wins(self) -> Moments:
        return self.batch.moments(self.kinds, self.shares.total)

    def swing(self, values: Floats, fair_wins: Floats, fair_variances: Floats) -> float:
        """Count each deal's win, plus its change in value, less what its stake returns on average. These have mean 0
        whatever came before, so in a long session their variances simply add up."""
        (prizes, variances), following = self.batch.set_prizes, self.batch.next_values(values)
        if len(self.batch.ways_on) > following.shape[1]:
            variances = variances + self.batch.next_values(values**2) - following**2
        extras = prizes + following - fair_wins[:, None], variances + fair_variances[:, None]
        return float(self.batch.moments(self.kinds, self.shares.total, extras).square)

    def lines(self) -> Any:
        """Their chances and their wins. A prize that is paid once for the deal is shared among those that it comes
        with."""
        pays, chances = self.endings.pays, self.kind_chances.sum(axis=0)
        wins = (self._mean(self.batch.wins) * self.plays).sum(axis=0)
        for number, prize in self.deal_prizes.items():
            weights = chances * np.array(self.model.meets_final(number, pays))
            wins = wins + weights * (prize / (weights.sum() or 1))
        return pays.count_lines(np.array([chances, wins]))

    def hits(self) -> Any:
        return self._mean((self._awards[0] > 0).astype(np.int64)).sum()

    def misses(self) -> Floats:
        """(rows, sets) the chance that a given play wins nothing, and that the deal ends with each set of marks."""
        endings, is_miss = self.endings, self._awards[0] == 0
        misses = np.zeros((len(is_miss), len(endings.sets.members)))
        for branch, chance in enumerate(endings.branch_chances):
            others = endings.set_chances(self.kinds, branch, math.ceil(endings.plays) - 1)
            # The play's own marks join those of the other plays.
            for atom, unions in enumerate(endings.sets.joined):
                own = endings.by_kind(is_miss[:, branch] & (endings.atom_of[branch] == atom))
                for kind in np.flatnonzero(own.any(axis=0)):
                    together = self.shares.mean(self.kinds[:, [kind]] * others[:, : len(unions)])
                    np.add.at(misses.T, unions, chance * own[:, kind] * together.T)
        return misses

    def rules(self) -> tuple[Any, Any, Any, Any]:
        """As in `RuleTotals`: plain, added, fires and times."""
        batch, rules = self.batch, self.model.rules

        def mean_with(numbers: Sequence[int]) -> Any:
            return self._mean(batch.wins_by(numbers)).sum(axis=1) @ batch.plays_by(numbers)

        added, fires, times = self.model.numbers([[0] * len(rules)] * 3)
        plain = so_far = mean_with([])
        for count, number in enumerate(batch.fired, 1):
            rule, before = rules[number], so_far
            if rule.pays or any(rule.amounts):
                so_far = mean_with(batch.fired[:count])
            added[number] = so_far - before + self.deal_prizes.get(number, 0)
            if rule.is_written:
                fires[number] = times[number] = self._firing(number).sum()
                if rule.is_per_play:
                    is_fired = np.broadcast_to(batch.amounts(number, PRIZE)[0], batch.wins.shape)
                    times[number] = (self._mean(is_fired.astype(np.int64)) * self.plays).sum()
        return plain, added, fires, times

    @cached_property
    def _awards(self) -> tuple[Any, Any]:
        """(rows, branches, events) the most that a play can win with the deal's prizes, and the chance of that most."""
        amounts, chances = self.batch.face_wins, self.model.numbers(ONE)
        for number, prize in self.batch.deal_prizes.items():
            (fires, _), (most, chance) = self.batch.amounts(number, PRIZE), self.model.numbers(prize.table[-1])
            amounts = amounts + fires * (prize.showing[:, None, None] + most)
            chances = chances * np.where(fires, chance, 1)
        return amounts, chances

    def top_award(self) -> list[Award]:
        """The most that one play can win here, unless these deals never come."""
        endings, (amounts, given_event) = self.endings, self._awards
        events = self.kind_chances[:, endings.kind_of] * endings.event_chances
        chances = given_event * endings.branch_chances[:, None] * events[:, None]
        if not (chances > 0).any():
            return []
        top = amounts[chances > 0].max()
        of_top = np.where(amounts == top, chances, 0)
        kinds = endings.kind_of[(of_top > 0).any(axis=(0, 1))]
        lines = [*self.model.paytable.game.patterns, NOTHING]
        hand_ids = frozenset(lines[endings.pays.line_of[kind]].hand_id for kind in kinds)
        return [Award(top, of_top.sum(), hand_ids)]
