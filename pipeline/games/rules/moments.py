"""What a way of playing comes to: sums over every state, situation and outcome, each by its chance.

The same formulas run on floats, and on fractions where the game has no counters. A rule's *share* of the return is
what it adds to the rules before it, with the holds unchanged, so the paytable's own part and the shares add up.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from pipeline.engine.exact import Numbers
from pipeline.engine.figures import Award
from pipeline.games.rules.choices import Chooser
from pipeline.games.rules.endings import Batch
from pipeline.games.rules.shares import Shares
from pipeline.games.rules.situations import PRIZE
from pipeline.games.rules.solver import SteadyState, Strategy
from pipeline.games.solution import Outline
from pipeline.paytable.model import MAX_COINS
from pipeline.paytable.pattern import NOTHING
from pipeline.runtime.arrays import Floats, Ints

Totals = dict[Any, Any]  # By name, or by name and rule. Each is a number or an array, in coins for a whole deal.


def measure(strategy: Strategy, steady: SteadyState, blocks: Sequence[Ints]) -> tuple[Totals, list[Award]]:
    """The totals of these states, and the largest award of each batch."""
    model, totals, awards = strategy.model, defaultdict[Any, Any](int), list[Award]()
    values = strategy.by_code(steady.values)
    for block, choices, _ in strategy.play(blocks, strategy.for_totals):
        fair_wins = steady.values[block] + steady.rtp * model.stakes(strategy.space.codes[block])
        for choice in choices:
            for batch, _, shares in choice.played(model.is_exact):
                shares = shares if model.is_exact else shares.times(steady.chances[block][batch.rows.start])
                sums = Sums(batch, shares, choice.listed.kinds(shares.outcomes, model.is_exact))
                own = sums.wins() | sums.lines() | sums.rules()
                if model.state_count > 1:
                    own["swing"] = sums.swing(values, fair_wins[batch.rows.start])
                for name, amount in own.items():
                    totals[name] = totals[name] + amount
                awards += sums.top_award()
    return totals, awards


def outline(chooser: Chooser) -> Outline:
    """Of a game with no counters: only the sums that a sweep keeps."""
    model, only_state, totals = chooser.model, np.zeros(1, np.int32), np.zeros(3)
    for choice in chooser.choose(only_state, np.zeros(1))[0]:
        for batch, _, shares in choice.played():
            sums = Sums(batch, shares, choice.listed.kinds(shares.outcomes, False))
            wins = sums.wins()
            totals += wins["win"], wins["square"], sums.hits()
    win, square, hits = totals.tolist()
    variance = None if model.unknown_distribution() else (square - win**2) / (model.bet.plays * MAX_COINS**2)
    return Outline(win / float(model.stakes(only_state)[0]), variance, hits)


def merge(parts: Sequence[tuple[Totals, list[Award]]]) -> tuple[Totals, Award]:
    totals, awards = defaultdict[Any, Any](int), [award for _, own in parts for award in own]
    for name, amount in (item for own, _ in parts for item in own.items()):
        totals[name] = totals[name] + amount
    top = max(award.coins for award in awards)
    _, chances, hand_ids = zip(*(each for each in awards if math.isclose(each.coins, top, rel_tol=1e-12)), strict=True)
    return totals, Award(top, sum(chances), frozenset().union(*hand_ids))


class Sums:
    def __init__(self, batch: Batch, shares: Shares, kinds: Numbers) -> None:
        """`kinds` has the chances (outcomes, kinds) of the outcomes played."""
        self.batch, self.endings, self.model, self.shares, self.kinds = batch, batch.endings, batch.model, shares, kinds
        self.plays = batch.plays_by(batch.fired)[:, None]
        self.kind_chances = shares.mean(kinds)  # (rows, kinds)
        self.row_chances = self.kind_chances.sum(axis=1)
        self.deal_prizes = {
            number: self._firing(number) * mean for number, (_, mean, _) in batch.deal_prizes.items()
        }  # (rows,)

    def _firing(self, number: int) -> Any:
        """(rows,) the chance of being there, and that the rule then fires on any play."""
        endings, chances = self.endings, self.row_chances
        if number in endings.late:
            misses = endings.by_kind((~endings.fires[:, :, endings.late.index(number)]).astype(np.int64))
            never = (self.kinds @ misses.T) ** math.ceil(endings.plays)
            chances = chances - self.shares.mean(never) @ endings.branch_chances
        return chances * self.batch.rows.fired[:, number]

    def wins(self) -> Totals:
        return self.batch.moments(self.kinds, self.shares.total)._asdict()

    def swing(self, values: Floats, fair_wins: Floats) -> float:
        """Count each deal's win, plus its change in value, less what its stake returns on average. These have mean 0
        whatever came before, so in a long session their variances simply add up."""
        (prizes, variances), following = self.batch.set_prizes, self.batch.next_values(values)
        if len(self.batch.ways_on) > following.shape[1]:
            variances = variances + self.batch.next_values(values**2) - following**2
        extras = prizes + following - fair_wins[:, None], variances
        return float(self.batch.moments(self.kinds, self.shares.total, extras).square)

    def lines(self) -> Totals:
        """A prize that is paid once for the deal is shared among the lines that it comes with."""
        batch, endings, chances = self.batch, self.endings, self.kind_chances
        wins = (chances * batch.mean_by_kind(batch.wins) * self.plays).sum(axis=0)
        for number, means in self.deal_prizes.items():
            weights = chances.sum(axis=0) * np.array(self.model.meets_final(number, endings.pays))
            wins = wins + weights * (means.sum() / (weights.sum() or 1))
        by_line = np.zeros((len(endings.pays.by_line) + 1, 2), chances.dtype)
        np.add.at(by_line, list(endings.pays.line_of), np.column_stack([chances.sum(axis=0), wins]))
        return {"lines": by_line[:, 0], "line wins": by_line[:, 1], "hits": self.hits()}

    def hits(self) -> Any:
        return (self.kind_chances * self.batch.mean_by_kind((self._awards()[0] > 0).astype(np.int64))).sum()

    def misses(self) -> Floats:
        """(rows, sets) the chance that a given play wins nothing, and that the deal ends with each set of marks."""
        endings, is_miss = self.endings, self._awards()[0] == 0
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

    def rules(self) -> Totals:
        batch, endings, rules = self.batch, self.endings, self.model.rules

        def mean_with(numbers: Sequence[int]) -> Any:
            return (self.kind_chances * batch.mean_by_kind(batch.wins_by(numbers))).sum(axis=1) @ batch.plays_by(
                numbers
            )

        so_far = mean_with([])
        totals: Totals = {"plain": so_far}
        for count, number in enumerate(batch.fired, 1):
            rule, before = rules[number], so_far
            if rule.pays or any(rule.amounts):
                so_far = mean_with(batch.fired[:count])
            totals["share", number] = so_far - before + np.sum(self.deal_prizes.get(number, 0))
            if rule.is_written:
                totals["fires", number] = times = self._firing(number).sum()
                if rule.is_per_play and number in endings.late:
                    fires = endings.fires[:, :, endings.late.index(number)] & batch.rows.fired[:, number, None, None]
                    times = (self.kind_chances * batch.mean_by_kind(fires.astype(np.int64)) * self.plays).sum()
                elif rule.is_per_play:
                    times = self._firing(number) @ self.plays[:, 0]
                totals["times", number] = times
        return totals

    def _awards(self) -> tuple[Any, Any]:
        """(rows, branches, events) the most that a play can win with the deal's prizes, and the chance of that most."""
        batch, endings = self.batch, self.endings
        amounts, chances = batch.face_wins, self.model.numbers(Fraction(1))
        for number in batch.deal_prizes:
            (fires, _), prize = batch.amounts(number, PRIZE), self.model.rules[number].prize
            top = prize.chances[-1] if prize and prize.chances and number in endings.late else (0, 1)
            most, chance = self.model.numbers(top)
            amounts = amounts + fires * (batch.rows.amounts[:, number, PRIZE, None, None] + most)
            chances = chances * np.where(fires, chance, 1)
        return amounts, chances

    def top_award(self) -> list[Award]:
        endings, (amounts, chances) = self.endings, self._awards()
        chances = (
            chances
            * endings.branch_chances[:, None]
            * (self.kind_chances[:, endings.kind_of] * endings.event_chances)[:, None]
        )
        if not (chances > 0).any():
            return []
        top = amounts[chances > 0].max()
        of_top = np.where(amounts == top, chances, 0)
        kinds = endings.kind_of[(of_top > 0).any(axis=(0, 1))]
        lines = [*self.model.paytable.game.patterns, NOTHING]
        hand_ids = frozenset(lines[endings.pays.line_of[kind]].hand_id for kind in kinds)
        return [Award(top, chances[amounts == top].sum(), hand_ids)]
