"""The exact figures of a paytable, and the doubts that they raise. Kernels count; fractions do the rest."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property
from statistics import NormalDist
from typing import ClassVar, NamedTuple

import numpy as np

from pipeline.paytable.amounts import format_percent
from pipeline.paytable.model import Paytable
from pipeline.paytable.pattern import ALL_RANKS, NOTHING, Kind, Pattern
from pipeline.results import Number, Record
from pipeline.runtime.arrays import Ints

from .optimizer import BestHolds, optimize
from .pricing import Pricing, price_paytable
from .tables import DrawTable, load_table

VOLATILITY_CONFIDENCE = 0.90  # The level at which PAR sheets quote their volatility index.
GAMES = (1_000, 10_000, 100_000, 1_000_000, 10_000_000)  # After which they give the range of the return.


@dataclass(frozen=True)
class Totals:
    """Sums over some of the deals. Those of a partition add up to those of the whole."""

    combinations: Sequence[int]  # For each line, then "nothing": deals times scaled draws.
    squared_values: int  # The sum over deals of the squared value of the hold played.
    ticks: int  # The unit of those values: ticks to the coin.
    payable: Sequence[bool]  # For each line: some hand is paid by it, whether or not it is ever drawn to.

    @classmethod
    def merge(cls, partitions: Sequence[Totals]) -> Totals:
        combinations = [sum(line) for line in zip(*(each.combinations for each in partitions), strict=True)]
        squared_values = sum(each.squared_values for each in partitions)
        return cls(combinations, squared_values, partitions[0].ticks, partitions[0].payable)


@dataclass(frozen=True)
class HandFrequency:
    """One row of a return table."""

    hand_id: str
    hand: str
    pay: Fraction
    combinations: int | None  # None in a game with a memory.
    probability: Number


@dataclass(frozen=True)
class PayDistribution:
    """How often each line pays, the best pay first and "nothing" last."""

    hands: tuple[HandFrequency, ...]

    @property
    def total_combinations(self) -> int:
        return sum(hand.combinations or 0 for hand in self.hands)

    @cached_property
    def ev(self) -> Fraction:
        return self.moment(1)

    @property
    def variance(self) -> Fraction:
        return self.moment(2) - self.ev**2

    @property
    def hit_frequency(self) -> Fraction:
        return Fraction(sum(hand.combinations or 0 for hand in self.hands if hand.pay), self.total_combinations)

    def moment(self, power: int) -> Fraction:
        ticks = math.lcm(*(hand.pay.denominator for hand in self.hands))
        pays = (hand.pay.numerator * ticks // hand.pay.denominator for hand in self.hands)
        total = sum((hand.combinations or 0) * pay**power for hand, pay in zip(self.hands, pays, strict=True))
        return Fraction(total, self.total_combinations * ticks**power)


class Award(NamedTuple):
    """The most that one play can win, with its multipliers and prizes."""

    coins: Number
    chance: Number  # For one play of one deal.
    hand_ids: frozenset[str] = frozenset()  # The lines that win it. By default, those that pay best.


@dataclass(frozen=True)
class PrizeChance:
    coins: Fraction
    chance: Number  # How often it is paid in a deal, on average.


@dataclass(frozen=True)
class RuleShare:
    name: str
    settings: str  # In words.
    chance: Number | None  # That it fires in a deal. None where that hangs on a mean.
    rtp: Number  # What it adds to the return, with the rules before it and the same holds.
    share_of_return: Number  # The same as a share of the whole return.
    times: Number  # In a deal, on average. It is more than the chance if each play has its own.
    prizes: tuple[PrizeChance, ...]  # None are listed where a counter or a mean gives the prize.


@dataclass(frozen=True, repr=False)
class Details(Record):
    """What a feature adds to the figures that all games have. Each feature has its own subclass."""

    name: str
    settings: Mapping[str, str] = field(default_factory=dict, kw_only=True)  # In words, by label.

    headline: ClassVar[tuple[str, ...]] = ("name",)
    beside_return: ClassVar[tuple[str, ...]] = ()  # The keys without which a table of its returns would mislead.

    @property
    def is_assumed(self) -> bool:
        """The return rests on a setting that is not known for any real machine."""
        return False

    def facts(self) -> list[tuple[str, str]]:
        """Labels and sentences, to show wherever the return is."""
        return list(self.settings.items())


@dataclass(frozen=True)
class Figures:
    """What playing a bet comes to. Wins are in the bets that they are paid on; only `rtp` counts a fee."""

    hands: tuple[HandFrequency, ...]
    rtp: Number
    hit_frequency: Number
    variance: Number | None  # Of one hand. None where only the mean of a deal is known.
    covariance: Number | None  # Between two hands that share a deal. None if `variance` is for the game's own plays.
    total_combinations: int | None
    stake: Number = Fraction(1)  # On each hand, on average.
    unpayable: tuple[str, ...] = ()  # The lines that no hand is ever paid by.
    details: Details | None = None
    rtp_error: float = 0  # A proven bound.
    long_run_variance: float | None = None  # Where one deal bears on the next, or stakes differ.
    line_wins: Mapping[str, Number] | None = None  # By hand id, a hand's mean win from that line, where pays vary.
    top_award: Award | None = None  # Where pays vary.
    deals_per_game: Number = Fraction(1)  # A game is one paid deal, with the free deals that follow it.

    @classmethod
    def exact(cls, wins: PayDistribution, covariance: Fraction, stake: Fraction = Fraction(1)) -> Figures:
        return cls(
            wins.hands, wins.ev / stake, wins.hit_frequency, wins.variance, covariance, wins.total_combinations, stake
        )

    @property
    def ev(self) -> Number:
        return self.rtp * self.stake

    @property
    def return_by_hand(self) -> dict[str, Number]:
        """What each line adds to `rtp`."""
        wins = self.line_wins or {hand.hand_id: hand.pay * hand.probability for hand in self.hands}
        return {hand.hand_id: wins[hand.hand_id] / self.stake for hand in self.hands}

    @property
    def mean_pay_by_hand(self) -> dict[str, Number]:
        """With multipliers and prizes. Times the line's probability, over the stake, it is the line's return."""
        wins = self.line_wins
        return {
            hand.hand_id: wins[hand.hand_id] / hand.probability if wins and hand.probability else hand.pay
            for hand in self.hands
        }

    def variance_at(self, plays: int) -> Number | None:
        """For each hand of a multi-play game. That of a whole deal is `plays` times this."""
        return None if self.variance is None else self.variance + (plays - 1) * (self.covariance or 0)

    def long_run_variance_at(self, plays: int) -> Number | None:
        """What each hand adds to the variance of a long session."""
        return self.variance_at(plays) if self.long_run_variance is None else self.long_run_variance

    def volatility_index_at(self, plays: int) -> float | None:
        """Per unit of a game's whole stake. The return's range over N paid games is about this over the root of N."""
        if (variance := self.long_run_variance_at(plays)) is None:
            return None
        deviation = math.sqrt(variance / (plays * self.deals_per_game)) / float(self.stake)
        return NormalDist().inv_cdf((1 + VOLATILITY_CONFIDENCE) / 2) * deviation


def best_figures(paytable: Paytable, coins: int) -> Figures:
    """Of the ordinary game."""
    table = load_table(paytable.game)
    return conclude(paytable, coins, best_totals(table, price_paytable(table.categories, paytable, coins)))


def best_totals(table: DrawTable, pricing: Pricing) -> Totals:
    return total_up_best(optimize(table, pricing))


def total_up_best(best: BestHolds) -> Totals:
    return total_up(best.table, best.pricing, best.winners, best.contests.weights)


def total_up(table: DrawTable, pricing: Pricing, played: Ints, weights: Ints | None = None) -> Totals:
    """The totals of playing each class of deals for the outcome in `played`, or else groups with these `weights`."""
    weights = table.classes.weights if weights is None else weights
    deals_by_outcome = np.bincount(played, weights)  # Exact: the sums are far below 2**53.
    reached = np.flatnonzero(deals_by_outcome > 0)
    deals = deals_by_outcome[reached].astype(np.int64)
    outcomes = table.outcomes.take(reached, axis=0).astype(np.int64)
    return Totals(
        combinations=pricing.by_line(np.einsum("o,oc", deals, outcomes)).tolist(),
        squared_values=_sum_of_squares(np.einsum("oc,c", outcomes, pricing.pays), deals),
        ticks=pricing.ticks,
        payable=[line in pricing.line_of for line in range(pricing.lines - 1)],
    )


def _sum_of_squares(values: Ints, weights: Ints) -> int:
    """The squares pass 64 bits, so the values are multiplied in 16-bit limbs."""
    limbs = values >> np.arange(0, 64, 16)[:, None] & 0xFFFF
    products = np.einsum("ro,co", limbs * weights, limbs)
    return sum(int(total) << 16 * (row + column) for (row, column), total in np.ndenumerate(products))


def conclude(paytable: Paytable, coins: int, totals: Totals) -> Figures:
    """The figures that the totals over all deals amount to."""
    patterns, deals = paytable.game.patterns, paytable.game.deal_count
    wins = PayDistribution(hand_frequencies(patterns, paytable.pays(coins), totals.combinations))
    unit = sum(totals.combinations) // deals * totals.ticks
    covariance = Fraction(totals.squared_values, deals * unit**2) - wins.ev**2
    unpayable = [pattern.name for pattern, paid in zip(patterns, totals.payable, strict=True) if not paid]
    return replace(Figures.exact(wins, covariance), unpayable=tuple(unpayable))


def frequencies_of_each(
    patterns: Iterable[Pattern], pays: Iterable[Fraction], rows: Iterable[Sequence[int]]
) -> list[tuple[HandFrequency, ...]]:
    """The best pay first. A row has one count for each line, and then that of "nothing"."""
    names, line_pays = [(each.hand_id, each.name) for each in (*patterns, NOTHING)], [*pays, Fraction(0)]
    best_first = sorted(range(len(names)), key=line_pays.__getitem__, reverse=True)

    @cache  # Most holds of a deal cannot make most lines.
    def frequency(line: int, count: int, total: int) -> HandFrequency:
        return HandFrequency(*names[line], line_pays[line], count, Fraction(count, total))

    return [tuple(frequency(line, row[line], sum(row)) for line in best_first) for row in rows]


def hand_frequencies(
    patterns: Iterable[Pattern], pays: Iterable[Fraction], combinations: Sequence[int]
) -> tuple[HandFrequency, ...]:
    return frequencies_of_each(patterns, pays, [combinations])[0]


PLAUSIBLE_RETURNS = (Fraction(80, 100), Fraction(110, 100))


def doubts(paytable: Paytable, figures: Figures, is_largest_bet: bool = True) -> Iterator[str]:
    where = paytable.origin or paytable.id
    for hand in figures.unpayable:
        yield f"{where}: {hand} can never be paid with {paytable.deck.describe()} and these other pays."
    pairs = {rank for pattern in paytable.game.patterns if pattern.kind == Kind.ONE_PAIR for rank in pattern.ranks}
    if pairs and pairs != set(ALL_RANKS[min(pairs) :]):
        yield f"{where}: a pair pays while a higher pair does not. If it should, write 'or Better'."
    is_a_machines = not (figures.details and figures.details.is_assumed)
    if is_a_machines and not PLAUSIBLE_RETURNS[0] <= figures.rtp <= PLAUSIBLE_RETURNS[1]:
        yield (
            f"{where}: the return, {format_percent(figures.rtp, 2)}, is outside 80% to 110%. "
            "Check the game, and that pays are per coin."
        )
    if is_largest_bet and (mismatch := published_mismatch(paytable, figures.rtp)):
        yield mismatch


def published_mismatch(paytable: Paytable, rtp: Number) -> str | None:
    """A published return is for the largest bet."""
    if not paytable.published or paytable.published.agrees_with(Fraction(rtp)):
        return None
    return (
        f"{paytable.origin or paytable.id}: the published return, {paytable.published.percent}%, "
        f"does not match the exact one, {format_percent(rtp)}."
    )
