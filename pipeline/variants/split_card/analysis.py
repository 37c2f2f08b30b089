"""The exact figures of a paytable with the feature on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.cards.subsets import HOLD_SIZES
from pipeline.cards.symmetry import DealClasses
from pipeline.engine.analysis import Analysis, PayDistribution, analyze, hand_frequencies
from pipeline.engine.holds import HandAnalysis, rank_holds
from pipeline.engine.optimizer import optimize
from pipeline.engine.pricing import price_paytable
from pipeline.engine.tables import DrawTable, common_scale, tabulate_classes
from pipeline.paytable.model import Game, Paytable
from pipeline.variants.split_card.rules import BET, PAID_COINS, SHOWN_NAMES, feature_paytable, parse_deal, rate_of
from pipeline.variants.split_card.solver import ANY_HOLD, LIMB_BITS, Played, draws_of_holds, solve
from pipeline.variants.split_card.symmetry import plain_deals, relabel_shown, split_deals
from pipeline.variants.split_card.tables import tabulate


@dataclass(frozen=True)
class CaseTotals:
    """Sums over the deals with the split card, or over those without it."""

    combinations: Sequence[int]
    squared_values: int  # Over cases, of the hold's scaled value in ticks of a coin.
    ticks: int


@dataclass(frozen=True)
class SplitAnalysis(Analysis):
    """`hands` is at `rate`. Only `rtp` counts the fee; the other figures are per five-coin bet."""

    rate: Fraction
    dealt: PayDistribution
    not_dealt: PayDistribution
    ordinary_rtp: Fraction

    @property
    def rtp(self) -> Fraction:
        return self.ev * PAID_COINS / BET

    @property
    def paid_coins(self) -> int:
        return PAID_COINS

    @property
    def rate_is_assumed(self) -> bool:
        return not self.paytable.split_card or self.paytable.split_card.rate is None

    @property
    def parity_rate(self) -> Fraction | None:
        """None if no rate from 0 to 1 matches the ordinary game's return."""
        gain, shortfall = self.dealt.ev - self.not_dealt.ev, self.ordinary_rtp * BET / PAID_COINS - self.not_dealt.ev
        return shortfall / gain if gain and 0 <= shortfall / gain <= 1 else None


class SplitGame:
    """A paytable's table, and the best play that follows from it."""

    def __init__(self, paytable: Paytable) -> None:
        self.paytable, self.feature = paytable, feature_paytable(paytable)
        self.table, self.pricing = tabulate(self.feature)

    @cached_property
    def plain(self) -> tuple[DealClasses, Played]:
        """The deals without the split card, and their best play."""
        classes = plain_deals(self.paytable.deck)
        return classes, self.play(classes)

    @cached_property
    def split(self) -> tuple[DealClasses, Played]:
        """The same for the deals with it."""
        classes = split_deals(self.paytable.deck)
        return classes, self.play(classes)

    def play(self, classes: DealClasses, holds: Ints | None = None) -> Played:
        given = np.full(len(classes), ANY_HOLD) if holds is None else holds.astype(np.int64)
        return solve(self.table, classes.deals, classes.weights, given)

    @cached_property
    def ordinary_play(self) -> tuple[Ints, Ints]:
        """For the deals without the split card: the best hold with the feature off, and its value with it on."""
        (classes, best), table = self.plain, _ordinary_table(self.paytable.game)
        holds = optimize(table, price_paytable(table.categories, self.paytable, PAID_COINS)).holds
        differ, values = np.flatnonzero(holds != best.holds), best.values.copy()
        values[differ] = self.play(classes[differ], holds[differ]).values
        return holds, values

    def ordinary_holds_cost(self) -> Fraction:
        """The return lost by playing those holds."""
        (classes, best), values = self.plain, self.ordinary_play[1]
        lost = int((best.values - values).astype(object) @ classes.weights.astype(object))
        share = Fraction(lost, int(classes.weights @ best.cases) * self._unit)
        return share * (1 - rate_of(self.paytable)) * PAID_COINS / BET

    def evs(self, values: Ints, cases: Ints) -> Floats:
        return np.asarray(values / (cases * self._unit))

    @property
    def _unit(self) -> int:
        return common_scale(self.paytable.deck.size) * self.pricing.ticks

    def totals(self, solution: Played) -> CaseTotals:
        squared_values = sum(
            multiplier**2 * (low + (high << 32)) << LIMB_BITS * limb
            for multiplier, limbs in zip(self.table.multipliers.tolist(), solution.squares.tolist(), strict=True)
            for limb, (low, high) in enumerate(limbs)
        )
        used = np.flatnonzero(solution.usage)
        return CaseTotals((solution.usage[used] @ self.table.counts[used]).tolist(), squared_values, self.pricing.ticks)

    def analyze(self, plain_holds: Ints | None = None, split_holds: Ints | None = None) -> SplitAnalysis:
        """Of the best play, or of these holds for the deals without and with the split card."""
        deck = self.paytable.deck
        dealt = self.totals(self.split[1] if split_holds is None else self.play(split_deals(deck), split_holds))
        not_dealt = self.totals(self.plain[1] if plain_holds is None else self.play(plain_deals(deck), plain_holds))
        return _conclude(self.paytable, dealt, not_dealt, analyze(self.paytable, PAID_COINS).rtp)

    def analyze_hand(self, cards: str) -> HandAnalysis:
        deal = parse_deal(self.paytable.deck, cards)
        relabelled = relabel_shown(self.paytable.deck, deal)
        representative = sorted(relabelled, reverse=True)
        scaled = draws_of_holds(self.table, np.array([representative], np.uint8))
        counts = (scaled // self.table.multipliers[HOLD_SIZES, None]).tolist()
        positions, dealt = [relabelled.index(card) for card in representative], [SHOWN_NAMES[card] for card in deal]
        holds = rank_holds(self.feature.game, self.feature.pays(), counts, dealt, positions)
        return HandAnalysis(" ".join(SHOWN_NAMES[card] for card in representative), holds)


@lru_cache(maxsize=1)
def _ordinary_table(game: Game) -> DrawTable:
    classes = plain_deals(game.deck)
    return tabulate_classes(game, DealClasses(classes.deals.astype(np.int8), classes.weights))


def _conclude(paytable: Paytable, dealt: CaseTotals, not_dealt: CaseTotals, ordinary_rtp: Fraction) -> SplitAnalysis:
    feature, rate, scale = feature_paytable(paytable), rate_of(paytable), common_scale(paytable.deck.size)

    def distribution(combinations: Sequence[int]) -> PayDistribution:
        return PayDistribution(hand_frequencies(feature.game.patterns, feature.pays(), combinations))

    first, second = rate / sum(dealt.combinations), (1 - rate) / sum(not_dealt.combinations)
    unit = math.lcm(first.denominator, second.denominator)
    pairs = zip(dealt.combinations, not_dealt.combinations, strict=True)
    mixed = distribution([int(unit * (first * with_it + second * without)) for with_it, without in pairs])
    mean_square = (first * dealt.squared_values + second * not_dealt.squared_values) / (scale * dealt.ticks**2)
    return SplitAnalysis(
        hands=mixed.hands,
        paytable=paytable,
        coins=BET,
        covariance=mean_square - mixed.ev**2,
        unpayable=(),
        rate=rate,
        dealt=distribution(dealt.combinations),
        not_dealt=distribution(not_dealt.combinations),
        ordinary_rtp=ordinary_rtp,
    )
