"""What a game may pay under one way of playing it. Risk, ranges and a floor's chances are all computed from this.

Hold a pair of jacks on a three-play machine. Each of the three hands then draws on its own, with the same chances of
each pay: one *outcome*. A deal is a mixture of such outcomes, its `Odds`. A game is a Markov chain whose steps each
have odds. If the chain has one state, deals are independent.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from pipeline.engine.pricing import Pricing
from pipeline.engine.tables import DrawTable
from pipeline.runtime.arrays import Floats, Ints

from .variant import Bet

_OUTCOMES_AT_ONCE = 32


@dataclass(frozen=True)
class Odds:
    """With weight `outcome_chances[o]`, each of `plays` hands wins `pays[k]` with chance `pay_chances[o, k]`.

    Amounts are coins, before taxes and tips. A row may sum to less than 1 and a weight may be negative, so that
    "a rule fires on some play" can be written as all deals less those in which it fires on none.
    """

    pays: Sequence[Fraction]  # (pays,)
    lines: Sequence[int]  # (pays,) the line that each counts for. "Nothing" follows the paytable's last.
    outcome_chances: Floats  # (outcomes,)
    pay_chances: Floats  # (outcomes, pays)
    plays: int
    prize: Fraction = Fraction(0)  # Added once to the deal's win.

    @classmethod
    def by_line(cls, pays: Sequence[Fraction], coins: int, chances: tuple[Floats, Floats], plays: int) -> "Odds":
        """Where each line has one pay, given for each coin bet. `chances` are as `chances_of` gives them."""
        return cls([*(pay * coins for pay in pays), Fraction(0)], range(len(pays) + 1), *chances, plays)

    def without_line(self, line: int) -> "Odds":
        """Only the deals in which no hand makes this line."""
        return replace(self, pay_chances=self.pay_chances * (np.asarray(self.lines) != line))

    @property
    def mean(self) -> float:
        """The sum of each win times its chance."""
        rows, hand = self.pay_chances.sum(axis=1), self.pay_chances @ np.array(self.pays, float)
        return float(self.outcome_chances @ ((self.plays * hand + float(self.prize) * rows) * rows ** (self.plays - 1)))

    def transform(self, exponents: Any) -> Any:
        """The mean of exp(exponent * win) for each exponent, which may be complex. For 0 it is the step's chance."""
        terms = np.exp(np.outer(np.array(self.pays, float), exponents))
        if self.plays == 1:
            hands = self.outcome_chances @ self.pay_chances @ terms
        else:
            # Real and imaginary parts are weighed alike, and a few outcomes at a time stay in the processor's cache.
            parts, hands = terms.view(float), 0
            for start in range(0, len(self.outcome_chances), _OUTCOMES_AT_ONCE):
                some = slice(start, start + _OUTCOMES_AT_ONCE)
                deals = power((self.pay_chances[some] @ parts).view(terms.dtype), self.plays)
                hands += (self.outcome_chances[some] @ deals.view(float)).view(terms.dtype)
        return hands * np.exp(float(self.prize) * exponents)


@dataclass(frozen=True)
class Step:
    """Some of the deals played in a state: those that lead to one landing. A state's steps have chance 1 in all."""

    state: int
    landing: int
    odds: Odds


@dataclass(frozen=True)
class Chain:
    """A step ends in a *landing*, from which the next state is drawn by chance.

    After a win in Multi-Strike the landing is "the second level", and the state then says whether a Free Ride shows.
    Many steps share a landing, and a long session is a power of a matrix from landing to landing.
    """

    stakes: Sequence[Fraction | int]  # (states,) the coins staked on the whole deal.
    steps: Sequence[Step]  # Several may have the same state and landing.
    landings: Floats  # (landings, states) the chance of each next state.
    start: int = 0

    @classmethod
    def independent(cls, stake: Fraction | int, *odds: Odds) -> "Chain":
        return cls([stake], [Step(0, 0, each) for each in odds], np.ones((1, 1)))

    @classmethod
    def paid_by_line(cls, bet: Bet, chances: tuple[Floats, Floats]) -> "Chain":
        """Independent deals that pay what the paytable shows. `chances` are as `chances_of` gives them."""
        odds = Odds.by_line(bet.paid_from.face_pays(bet.paid_coins), bet.paid_coins, chances, bet.plays)
        return cls.independent(bet.coins * bet.plays, odds)

    @property
    def is_independent(self) -> bool:
        return len(self.stakes) == 1

    @cached_property
    def spacing(self) -> Fraction:
        """Every stake and win is a multiple of this."""
        odds = [step.odds for step in self.steps]
        return common_divisor({*self.stakes, *(amount for each in odds for amount in (each.prize, *each.pays))})

    def session_transform(self, matrices: Any, deals: int) -> Any:
        """From one deal's transform by state and landing (points, states, landings), that of a session (points,)."""
        first = matrices[:, self.start]
        if deals == 1:
            return first.sum(axis=1)
        later = power(self.landings @ matrices, deals - 1, np.multiply if len(self.landings) == 1 else np.matmul)
        return (first * later.sum(axis=2)).sum(axis=1)

    def without_line(self, line: int) -> "Chain":
        """Play ends when any hand makes this line."""
        return replace(self, steps=[replace(step, odds=step.odds.without_line(line)) for step in self.steps])


def chances_of(
    table: DrawTable, pricing: Pricing, played: Ints, weights: Floats | None = None
) -> tuple[Floats, Floats]:
    """Of playing each class of deals for the outcome in `played`: each distinct outcome's chance, and its lines'.

    By default, deals are equally likely.
    """
    shares = np.bincount(played, table.classes.weights if weights is None else weights)
    outcomes = np.flatnonzero(shares)
    return shares[outcomes] / shares.sum(), pricing.by_line(table.outcomes[outcomes]) / table.scale


def stand_ins(chances: Floats, plays: int) -> tuple[Floats, Floats]:
    """A few outcomes that can stand for any mixture of these (outcomes, kinds), at so many plays.

    Say that two plays each win with chance p. However p varies from deal to deal, their total has the same odds as a
    mixture of three outcomes: p = 0, 1/2 and 1. For every chance of a total is a polynomial in p of degree 2, and three
    points fix that. In general the points give each kind a whole number of the plays. Also returns what each outcome
    adds to the weight of each point (outcomes, points), by Lagrange's formula. Some of those are negative.
    """
    ways = np.array(list(combinations_with_replacement(range(chances.shape[1]), plays)))
    weights, by_kind = np.ones((len(ways), len(chances))), plays * chances.T
    for play, kinds in enumerate(ways.T):
        repeats = (ways[:, :play] == kinds[:, None]).sum(axis=1, keepdims=True)
        weights *= (by_kind[kinds] - repeats) / (repeats + 1)
    return np.eye(chances.shape[1])[ways].mean(axis=1), weights.T


def common_divisor(amounts: Iterable[Fraction | int]) -> Fraction:
    numerators, denominators = zip(*((each.numerator, each.denominator) for each in amounts), strict=True)
    return Fraction(math.gcd(*numerators), math.lcm(*denominators))


def power(values: Any, exponent: int, times: Any = np.multiply) -> Any:
    """By squaring, which for complex arrays is both faster and more accurate than `**`. The exponent is at least 1."""
    result = values
    for bit in f"{exponent:b}"[1:]:
        result = times(result, result)
        if bit == "1":
            result = times(result, values)
    return result
