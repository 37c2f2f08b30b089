"""A meter that grows with every bet, and returns to its reset when it is hit.

A meter's *age* is the number of deals since then, counting the one being played. A player who adapts chases a high
meter: dealt Ks Ts 4h 3d 2s in 8/5, one keeps the king alone at 4,000 coins, and the ten with it from 4,347. So the
chance of a hit climbs with age in steps. Between steps the wait is geometric, and its sums have closed forms.

With several meters each is followed on its own, with the others at their mean levels. That leaves out only how two
meters that are both unusual change a hold together.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from pipeline.engine.optimizer import optimize
from pipeline.engine.pricing import price_paytable
from pipeline.engine.shortlist import Box, shortlist_by_line
from pipeline.engine.tables import load_table
from pipeline.engine.ties import TIED
from pipeline.errors import InputError
from pipeline.notices import counted
from pipeline.paytable.amounts import MAX_PAY
from pipeline.paytable.model import Paytable
from pipeline.runtime.arrays import Floats, Ints

_CYCLES_FOLLOWED = 36  # A meter gets older than this with a chance below 1e-15.
_ROUNDS = 3  # Of settling the mean levels of several meters.


class Jackpot(NamedTuple):
    line: int
    reset: Fraction  # In coins.
    step: Fraction  # What each deal adds.

    def level(self, ages: Any) -> Any:
        return float(self.reset) + float(self.step) * ages

    def age_at(self, level: Fraction) -> float:
        """The first at which it is that high."""
        if level <= self.reset + self.step:
            return 1
        return math.ceil((level - self.reset) / self.step) if self.step else math.inf


@dataclass(frozen=True)
class Life:
    """One meter from reset to hit, as spans of ages with the same chance of a hit. The last has no end."""

    jackpot: Jackpot
    starts: Ints
    chances: Floats

    @property
    def _lasting(self) -> Floats:
        """The logarithm of the chance of getting through each span."""
        return np.append(np.diff(self.starts) * np.log1p(-self.chances[:-1]), -np.inf)

    @property
    def _reached(self) -> Floats:
        return np.asarray(np.exp(np.append(0, np.cumsum(self._lasting[:-1]))))

    @property
    def hits(self) -> Floats:
        """The chance of being hit in each span."""
        return -self._reached * np.expm1(self._lasting)

    @property
    def deals(self) -> Floats:
        """The mean number played in each span. Its ages are spread as those of its hits are."""
        return self.hits / self.chances

    @property
    def cycle(self) -> float:
        return float(self.deals.sum())

    def age_moments(self) -> tuple[Floats, Floats]:
        """The mean and variance within each span."""
        lengths, odds = np.append(np.diff(self.starts), 0), 1 / np.expm1(-self._lasting)
        mean_wait = (1 - self.chances) / self.chances
        means = self.starts + np.maximum(mean_wait - lengths * odds, 0)
        return means, np.maximum(mean_wait / self.chances - lengths**2 * odds * (1 + odds), 0)

    def jackpot_moments(self) -> tuple[float, float]:
        """The mean and standard deviation of the meter when it is hit."""
        means, variances = self.age_moments()
        variance = self.hits @ (variances + (means - self.hits @ means) ** 2)
        return float(self.jackpot.level(self.hits @ means)), float(self.jackpot.step) * math.sqrt(variance)

    def beyond(self, age: float) -> tuple[float, float]:
        """The share of cycles that reach this age, and the share of deals played from it on."""
        if age == math.inf:
            return 0, 0
        span = int(np.searchsorted(self.starts, age, side="right")) - 1
        reached = self._reached[span] * (1 - self.chances[span]) ** (age - self.starts[span])
        in_span = (reached - np.append(self._reached, 0)[span + 1]) / self.chances[span]
        return float(reached), float(in_span + self.deals[span + 1 :].sum()) / self.cycle


class _Rivals(NamedTuple):
    """The holds that a player may choose among, a row each. The rows of one deal are together."""

    deals: Ints
    outcomes: Ints
    chances: Floats  # Of the deal.

    def only(self, rows: Any) -> "_Rivals":
        return _Rivals(*(column[rows] for column in self))

    def least(self, scores: Floats, slack: float = 0) -> Ints:
        """For each row, the first row of its deal that has the least score."""
        starts = np.flatnonzero(np.diff(self.deals, prepend=-1))
        sizes = np.diff(starts, append=len(scores))
        least = np.minimum.reduceat(scores, starts)
        leaders = np.flatnonzero(scores <= np.repeat(least * (1 - slack), sizes))
        return np.repeat(leaders[np.searchsorted(leaders, starts)], sizes)

    def trace(self, first: Floats, last: Floats, traits: Floats) -> tuple[Floats, Floats]:
        """Follow the best holds while each outcome's value moves in a straight line from `first` to `last`.

        Gives the shares of the way, from 0, at which a hold changes, and the mean `traits` of those played from there.
        """
        rivals, rise = self, last - first
        held = rivals.outcomes[rivals.least(-first[rivals.outcomes], TIED)]
        is_first = np.diff(rivals.deals, prepend=-1) > 0
        shares, changes = [np.zeros(1)], [(rivals.chances * is_first @ traits[held])[None]]
        # Only a hold that ends up better can take over, and the next to do so is the first to draw level.
        while (is_rival := last[rivals.outcomes] > last[held] * (1 + TIED)).any():
            rivals, held = rivals.only(is_rival), held[is_rival]
            lead, gain = first[held] - first[rivals.outcomes], rise[rivals.outcomes] - rise[held]
            crossings = np.maximum(lead, 0) / np.maximum(gain, TIED)
            takers = rivals.least(crossings)
            rows = np.unique(takers)
            shares.append(crossings[rows])
            changes.append(rivals.chances[rows, None] * (traits[rivals.outcomes[rows]] - traits[held[rows]]))
            held = rivals.outcomes[takers]
        order = np.argsort(np.concatenate(shares), kind="stable")
        return np.concatenate(shares)[order], np.concatenate(changes)[order].cumsum(axis=0)


class Economy(NamedTuple):
    lives: Sequence[Life]
    rtp: float
    rtp_error: float  # For several meters: all that the others' levels change, which is far more than is left out.


class MeterPlayer:
    """What each level of the meters makes of a deal. `paytable` has them at their resets."""

    def __init__(self, paytable: Paytable, jackpots: Sequence[Jackpot], adapts: bool) -> None:
        self._paytable, self._jackpots, self._coins = paytable, jackpots, paytable.max_bet
        self._resets = np.array([float(jackpot.reset) for jackpot in jackpots])
        table = load_table(paytable.game)
        pricing = price_paytable(table.categories, paytable)
        self._qualifies = table.categories[:, None] >> np.arange(len(paytable.lines)) & 1  # (categories, lines)

        # A player who never adapts plays a whole game as if it were one deal with one hold.
        at_reset = table.classes.weights @ table.outcomes[optimize(table, pricing).outcomes].astype(np.int64)
        self._outcomes: Floats = at_reset[None] / (table.scale * paytable.deck.deal_count)  # (outcomes, categories)
        self._rivals = _Rivals(np.zeros(1, np.int64), np.zeros(1, np.int64), np.ones(1))
        chances = np.array([self._hits(meter, self._resets)[0] for meter in range(len(jackpots))])
        for jackpot, chance in zip(jackpots, chances, strict=True):
            name = paytable.lines[jackpot.line].pattern.name
            if not 0 < chance < 1:
                raise InputError(f"at its reset, the meter on {name} is never paid. Does another line pay more?")
            if jackpot.level(1 / chance) > MAX_PAY * self._coins:
                raise InputError(f"the meter on {name} would pass the limit of {MAX_PAY:,} for each coin bet.")
        self._oldest = np.ceil(_CYCLES_FOLLOWED / chances).astype(np.int64)
        if adapts:  # That player needs every hold that can win between the resets and the oldest meters.
            last_levels = np.array(list(map(Jackpot.level, jackpots, self._oldest)))
            lowest, highest = (self._offers(levels).max(axis=1) / self._coins for levels in (self._resets, last_levels))
            rises, kept = highest > lowest, pricing.pays / pricing.ticks
            box = Box(np.where(rises, 0 if paytable.is_net else kept, kept), np.where(rises, highest, kept))
            by_category = replace(pricing, line_of=np.arange(len(kept)), lines=len(kept))
            listed, self._outcomes = shortlist_by_line(table, by_category, np.eye(len(kept)), box)
            deals, (_, outcomes, weights) = listed.contests.owners, listed.contests
            self._rivals = _Rivals(deals, outcomes, weights[deals] / weights.sum())

    def economy(self) -> Economy:
        """Each meter is followed with the others at their resets, and then at the mean levels that this gives."""
        levels, returns = self._resets, []
        for _ in range(_ROUNDS if len(levels) > 1 else 1):
            lives, pays = zip(
                *(self._follow(meter, levels) for meter in counted(range(len(levels)), "meters")), strict=True
            )
            values = self._values(levels)
            there = self._rivals.trace(values, values, values[:, None])[
                1
            ].item()  # The mean pay with every meter stopped.
            returns.append(there + sum(pay - there for pay in pays))
            levels = np.array([life.jackpot.level(life.deals @ life.age_moments()[0] / life.cycle) for life in lives])
        return Economy(lives, returns[-1], abs(returns[-1] - returns[0]))

    def _follow(self, meter: int, others: Floats) -> tuple[Life, float]:
        """A meter's life with the others at these levels, and the mean pay over it."""
        jackpot, oldest = self._jackpots[meter], self._oldest[meter]
        # A hold's value is a straight line in the meter, but for where that passes another pay or a tax's threshold.
        thresholds = self._paytable.money.thresholds_in_coins if self._paytable.money else []
        bends = [*thresholds, *map(Fraction, others), *(pay * self._coins for pay in self._paytable.face_pays())]
        firsts = {1, *(int(age) + step for age in map(jackpot.age_at, bends) if age < oldest for step in (0, 1))}
        spans = []
        for young, end in pairwise(sorted({*firsts, oldest + 1})):
            low, high = (np.where(np.arange(len(others)) == meter, jackpot.level(n), others) for n in (young, end - 1))
            first, last, length = self._values(low), self._values(high), end - 1 - young
            traits = np.column_stack([self._hits(meter, low), first, (last - first) / max(length, 1)])
            shares, played = self._rivals.trace(first, last, traits)  # Each row: chance of a hit, pay, and its rise.
            ages = np.append(young, np.minimum(young + 1 + np.floor(shares[1:] * length), end - 1))
            spans.append(np.column_stack([ages, ages - young, played])[np.diff(ages, append=end) > 0])
        starts, waits, chances, pays, rises = np.concatenate(spans).T
        pays += waits * rises  # From the pay at the bend to that at the span's own start.
        life = Life(jackpot, starts.astype(np.int64), np.maximum(chances, 1e-12))
        return life, float(life.deals @ (pays + rises * (life.age_moments()[0] - starts))) / life.cycle

    def _values(self, levels: Floats) -> Floats:
        """Each outcome's mean pay for a coin, after any taxes and tips."""
        coins = self._offers(levels).max(axis=1)
        if self._paytable.is_net and (money := self._paytable.money):
            coins = np.array([money.kept(Fraction(amount).limit_denominator(10**6)) for amount in coins], float)
        return np.asarray(self._outcomes @ coins / self._coins)

    def _hits(self, meter: int, levels: Floats) -> Floats:
        """Each outcome's chance of being paid this meter."""
        offers = self._offers(levels)
        return np.asarray(self._outcomes @ ((offers.argmax(axis=1) == self._jackpots[meter].line) & offers.any(axis=1)))

    def _offers(self, levels: Floats) -> Floats:
        """(categories, lines) the coins that each line would pay for each category. The most is what it is paid."""
        by_line = np.array([pay * self._coins for pay in self._paytable.face_pays()], float)
        by_line[[jackpot.line for jackpot in self._jackpots]] = levels
        return np.asarray(by_line * self._qualifies)
