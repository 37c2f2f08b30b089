"""The best play of a game of modes, and what it comes to.

In the first level of Multi-Strike any win leads to a deal that pays double, and beyond. That adds about 6 to every
winning line, so from 6c 6d Ks Qs 2h one keeps the king and queen, which win more often, and not the sixes, which win
more. A hand is worth its pay plus the value of the state that it leads to.
`engine/long_run.py` finds those values.

Where the next mode does not depend on the hand, as in Hot Roll, each mode is the ordinary game, and all is exact.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from pipeline.engine import long_run
from pipeline.engine.figures import Figures, total_up
from pipeline.engine.lookahead import Lookahead, TraitBox
from pipeline.engine.optimizer import optimize
from pipeline.engine.pricing import price_paytable
from pipeline.engine.tables import load_table
from pipeline.paytable.model import MAX_COINS, Line, Paytable
from pipeline.results import Number
from pipeline.runtime.arrays import Floats, Ints
from pipeline.variants.memory import by_hand, frequencies
from pipeline.variants.modes.mode import Mode
from pipeline.variants.modes.variant import Modes, endless_free_play

Numbers = NDArray[Any]  # Fractions or floats.


class ModeRules:
    """Arrays run over states first, and over lines with "nothing" last."""

    def __init__(self, paytable: Paytable) -> None:
        settings = cast(Modes, paytable.feature)
        self.paytable, self.table = paytable, load_table(paytable.game)
        self.states, self.modes = list(settings.mode_of), list(settings.mode_of.values())
        self.is_exact = not settings.depends_on_hands(paytable)
        in_mode = {mode.name: _in_mode(paytable, mode) for mode in settings.modes}
        pricings = {name: price_paytable(self.table.categories, each) for name, each in in_mode.items()}
        self.paytables = [in_mode[mode.name] for mode in self.modes]
        self.pricings = [pricings[mode.name] for mode in self.modes]
        number = object if self.is_exact else float
        self.pays: Numbers = np.array([[*each.pays(), Fraction(0)] for each in self.paytables], number)
        self.stakes: Numbers = np.array([Fraction(mode.bet, MAX_COINS) for mode in self.modes], number)
        self.follows: Numbers = np.zeros((*self.pays.shape, len(self.states)), number)  # The next state's chance.
        for state, lines in enumerate(settings.following(paytable).values()):
            for line, chances in enumerate(lines):
                self.follows[state, line, list(map(self.states.index, chances))] = list(chances.values())

    def worths(self, values: Floats) -> Floats:
        """Of ending in each line."""
        return np.asarray(self.pays.astype(float) + self.follows.astype(float) @ values)

    def ordinary_holds(self) -> list[Ints]:
        """The best in each state, were there no next."""
        pricings = dict(zip(self.paytables, self.pricings, strict=True))
        holds = {paytable: optimize(self.table, pricing).holds for paytable, pricing in pricings.items()}
        return [holds[paytable] for paytable in self.paytables]

    def least_mean_stake(self) -> float:
        """Under any strategy. Free states are taken out one by one, each with its least chance of leaving the rest."""
        is_free = self.stakes == 0
        deals, chance = 1 + is_free.sum(), 1.0
        while (free := np.flatnonzero(is_free)).size:
            leaving = self.follows[free].astype(float) @ ~is_free
            least = leaving.min(axis=1)
            if not least.any():
                least = np.array([self._least_chance(*each) for each in zip(free.tolist(), leaving, strict=True)])
            if not least.any():
                raise endless_free_play(self.modes[free[0]])
            is_free[free[least.argmax()]], chance = False, chance * least.max()
        return float(self.stakes[self.stakes > 0].min() * chance / deals)

    def _least_chance(self, state: int, by_line: Floats) -> float:
        by_outcome = self.table.outcomes @ by_line[self.pricings[state].line_of] / self.table.scale
        return float(np.average(by_outcome[self.table.hold_outcomes].min(axis=0), weights=self.table.classes.weights))


def _in_mode(paytable: Paytable, mode: Mode) -> Paytable:
    lines = tuple(
        Line(line, (pay,)) for line, pay in zip(paytable.game.patterns, mode.face_pays(paytable), strict=True)
    )
    return replace(paytable, coins=(MAX_COINS,), lines=lines, feature=None, published=None)


@dataclass(frozen=True, eq=False)
class ModeStrategy:
    rules: ModeRules
    holds: Sequence[Ints]  # For each state, (classes,).

    @cached_property
    def _totals(self) -> tuple[Numbers, Numbers]:
        """Each line's chance, and the mean square of a hold's expected pay."""
        table, deals, lines, squares = self.rules.table, self.rules.paytable.deck.deal_count, [], []
        for pricing, holds in zip(self.rules.pricings, self.holds, strict=True):
            totals = total_up(table, pricing, table.outcomes_of(holds))
            lines.append([Fraction(count, deals * table.scale) for count in totals.combinations])
            squares.append(Fraction(totals.squared_values, deals * (table.scale * pricing.ticks) ** 2))
        return np.array(lines, self.rules.pays.dtype), np.array(squares, self.rules.pays.dtype)

    @property
    def line_chances(self) -> Numbers:
        return self._totals[0]

    @cached_property
    def wins(self) -> Numbers:
        return np.asarray((self.line_chances * self.rules.pays).sum(axis=1))

    @cached_property
    def moves(self) -> Numbers:
        return self.rules.follows[:, 0] if self.rules.is_exact else _moves(self.rules, self.line_chances)

    @cached_property
    def chances(self) -> Numbers:
        return long_run.stationary(self.moves)

    @cached_property
    def values(self) -> Floats:
        """For one play."""
        return long_run.evaluate(*(each.astype(float) for each in (self.moves, self.wins, self.rules.stakes)))[1]

    def figures(self, plays: int, rtp_error: float) -> Figures:
        rules, chances, squared_evs = self.rules, self.chances, self._totals[1]
        number: Callable[[Any], Number] = Fraction if rules.is_exact else float
        ends = chances[:, None] * self.line_chances
        mean = chances @ self.wins
        stake = chances @ rules.stakes
        due = mean / stake * rules.stakes  # What each state's bet should bring back.
        surprises = rules.pays - due[:, None]
        shared = chances @ (squared_evs - 2 * due * self.wins + due**2)  # Between two hands of a deal.
        carried = ((ends * surprises).astype(float) * (rules.follows.astype(float) @ self.values)).sum()
        return Figures(
            frequencies(rules.paytable, ends.sum(axis=0).tolist()),
            number(mean / stake),
            hit_frequency=number(ends[rules.pays > 0].sum()),
            variance=number((ends * rules.pays**2).sum() - mean**2),
            covariance=chances @ squared_evs - mean**2 if rules.is_exact else None,
            total_combinations=None,
            stake=number(stake),
            rtp_error=rtp_error,
            long_run_variance=float((ends * surprises**2).sum() + (plays - 1) * shared + 2 * plays * carried),
            line_wins=by_hand(rules.paytable, (ends * rules.pays).sum(axis=0).tolist()),
        )


class BestModes(NamedTuple):
    strategy: ModeStrategy
    rtp_error: float


@lru_cache(maxsize=2)
def solve(paytable: Paytable) -> BestModes:
    rules = ModeRules(paytable)
    least_stake, ordinary = rules.least_mean_stake(), ModeStrategy(rules, rules.ordinary_holds())
    if rules.is_exact:
        return BestModes(ordinary, 0)
    alike = defaultdict(list)
    for state, mode in enumerate(rules.modes):
        alike[mode.pays].append(state)
    choosers = [_Chooser(rules, states) for states in alike.values()]
    lines = ordinary.line_chances.copy()
    for _ in range(long_run.MOST_PASSES):
        rtp, values = long_run.evaluate(_moves(rules, lines), (lines * rules.pays).sum(axis=1), rules.stakes)
        worths, best = rules.worths(values), np.empty(len(values))
        for chooser in choosers:
            best[chooser.states], lines[chooser.states] = chooser.choose(worths)
        error = long_run.bound(best - rtp * rules.stakes - values, best)
        if error <= 2 * long_run.bound(np.zeros(1), best):
            holds = {state: held for chooser in choosers for state, held in chooser.holds(worths).items()}
            return BestModes(ModeStrategy(rules, [holds[state] for state in sorted(holds)]), error / least_stake)
    raise long_run.unsettled(paytable.id)


def _moves(rules: ModeRules, line_chances: Floats) -> Floats:
    return np.asarray(np.einsum("sl,slt->st", line_chances, rules.follows))


class _Chooser:
    """For states whose pays differ only by a multiplier. They share a shortlist while their worths stay in its box."""

    def __init__(self, rules: ModeRules, states: list[int]) -> None:
        self.states, self._rules = states, rules
        self._multipliers = np.array([[float(rules.modes[state].multiplier)] for state in states])
        self._box: TraitBox | None = None

    def choose(self, worths: Floats) -> tuple[Floats, Floats]:
        """What a deal is worth in each of its states, and the chance of each line."""
        own = worths[self.states]
        scaled = (own - own[:, -1:]) / self._multipliers  # No change to which hold is best.
        # What every win adds is a trait of its own, which keeps the box narrow where states differ only in that.
        pays = self._rules.pays[self.states] / self._multipliers
        wins = pays[0] > 0
        shared = (scaled - pays)[:, [np.where(wins, pays[0], np.inf).argmin()]]
        scaled = np.hstack([scaled - shared * wins, shared])
        if not (self._box and self._box.holds(scaled)):
            margins = 0.1 * np.abs(scaled) + 1e-6  # Some are 0 but for rounding.
            self._box = TraitBox((scaled - margins).min(axis=0), (scaled + margins).max(axis=0))
            pricing = self._rules.pricings[self.states[0]]
            traits = np.column_stack([np.eye(pricing.lines), wins])
            self._lookahead = Lookahead.of(self._rules.table, pricing, traits, self._box)
        best, shares = self._lookahead.field.choose(self._lookahead.line_chances @ own.T)
        return best, shares.T @ self._lookahead.line_chances

    def holds(self, worths: Floats) -> dict[int, Ints]:
        return {state: self._lookahead.holds(self._lookahead.line_chances @ worths[state]) for state in self.states}
