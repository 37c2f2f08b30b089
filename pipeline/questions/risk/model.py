"""The questions that are asked of a game's risk, and their answers wherever its chain is known.

A game's chain becomes a `Walk` of the bankroll, and that a `Grid`, on which every pay is a whole number of ticks.
`session` then says how a session ends, `ruin` whether it gets that far, and `lifetime` what comes of playing for ever.

A pay such as 3.3333 bets after tax may fit no grid. Then all is done twice, with pays rounded down and with them
rounded up. The truth lies between, so the gap is given as the error.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from pipeline.errors import InputError
from pipeline.games.wins import MOST_POINTS
from pipeline.runtime.arrays import Floats
from pipeline.spelling import option

from . import lifetime, ruin
from .session import Results, Spread, Stops, spreads_of, window
from .walk import Grid, Walk

MAX_RUIN_HANDS = 2_000_000
MAX_RUIN_WORK = 5.3e11  # Multiplications.
_MOST_WORK_WITH_MEMORY = 1e11  # Beyond this, sampling is the better answer.
_MOST_WORK_FOR_LIFE = 3e10
_CURVE_POINTS = 60

MOST_LIFETIME_ERROR = 0.025
_TIGHT, _LOOSE = 1.01, 1.25  # The formula is used at once if it is this good, and never if it is worse than this.


class TooLooseError(InputError):
    def __init__(self) -> None:
        super().__init__(
            f"lifetime ruin in this game cannot be found to within {100 * MOST_LIFETIME_ERROR:g} points. "
            f"Give {option('hands')} for the ruin of a session."
        )


@dataclass(frozen=True)
class RuinPoint:
    bankroll: float
    ruin_probability: float


@dataclass(frozen=True)
class Exposure:
    ruin_probability: float | None = None  # None without a bankroll.
    ruin_error: float | None = None
    bankroll_needed: float | None = None  # None if none is enough.
    ruin_by_bankroll: tuple[RuinPoint, ...] = ()  # Over so many hands, as far as a chance of 1 in 1,000.
    results_within_bankroll: Results | None = None  # Over so many hands, for a player who stops at ruin.

    @classmethod
    def by_bankroll(cls, chances: Floats, allowed: Fraction) -> "Exposure":
        """From the chance of ruin with each whole bankroll from 0."""
        last = min(int(np.sum(chances > 0.001)), len(chances) - 1)
        bankrolls = np.unique(np.linspace(0, last, _CURVE_POINTS).astype(int))
        curve = tuple(map(RuinPoint, bankrolls.tolist(), chances[bankrolls].tolist()))
        return cls(bankroll_needed=int(np.argmax(np.append(chances, 0) <= float(allowed))), ruin_by_bankroll=curve)


class ComputedRisk:
    """Amounts are in bets, after taxes, tips and cash back. `allowed` is the chance of ruin to find a bankroll for.

    Its figures are for the first walk. A second, with pays rounded up, only widens their errors. Where a game's chain
    is not known, `SampledRisk` answers the same questions.
    """

    def __init__(self, walks: list[Walk]) -> None:
        self.walks, self.walk = walks, walks[0]
        self._spreads: dict[int, Spread] = {}  # By the hands. They come free with those of sessions that stop.

    @cached_property
    def grids(self) -> list[Grid]:
        grids = [grid for walk in self.walks for grid in walk.grids()]
        return grids[:1] + grids[1:][-1:]

    def is_within_reach(self, hands: int | None) -> bool:
        """If not, sampling would answer sooner."""
        if not hands or self.walk.chain.is_independent:
            return True
        if not self.grids or self.ruin_work(hands) > _MOST_WORK_WITH_MEMORY:
            return False
        return window(self.grids[0], hands)[1] * len(self.grids[0].moves.pairs[0]) <= MOST_POINTS

    def spread(self, hands: int) -> Spread:
        """For a player who plays every deal whatever happens."""
        return self._spreads.get(hands) or _bracketed([spreads_of(grid, hands)[0] for grid in self.grids])

    def results(self, hands: int) -> Results:
        return self.spread(hands).summary(*self.walk.wins.session_moments(self.walk.results, hands))

    def ruin_work(self, hands: float) -> float:
        """What `over_hands` would add to `results`, in multiplications."""
        return math.inf if hands > MAX_RUIN_HANDS else sum(ruin.work(grid, int(hands)) for grid in self.grids)

    def over_hands(self, hands: int, bankroll: Fraction | None, allowed: Fraction) -> Exposure:
        _check_work(hands, self.ruin_work(hands))
        exposure, stops = self.ruin(hands, bankroll, allowed)
        if bankroll is None:
            return exposure
        if stops:
            both = [spreads_of(each, hands, own) for each, own in zip(self.grids, stops, strict=True)]
            self._spreads[hands], spread = map(_bracketed, zip(*both, strict=True))
            results = spread.summary(*spread.moments)
        elif exposure.ruin_probability:  # Not even one deal can be played.
            results = Spread(np.zeros(1), np.ones(1), 0).summary(0, 0)
        else:
            results = self.results(hands)
        return replace(exposure, results_within_bankroll=results)

    def ruin(self, hands: int, bankroll: Fraction | None, allowed: Fraction | None) -> tuple[Exposure, list[Stops]]:
        """With where the ruined sessions stop on each grid, unless ruin is at once or out of reach.

        With no `allowed`, the other bankrolls are left out, which halves the work.
        """
        grid, stops = self.grids[0], list[Stops]()
        exposure = Exposure() if allowed is None else Exposure.by_bankroll(ruin.ruin_by_bankroll(grid, hands), allowed)
        if bankroll is None:
            return exposure, stops
        can_start = bankroll >= grid.stakes[grid.chain.start]
        if can_start and bankroll <= grid.reach(-1, hands) + max(grid.stakes):
            stops = [ruin.stops(each, hands, bankroll) for each in self.grids]
        chances = [float(np.clip(each.chances.sum(), 0, 1)) for each in stops] or [float(not can_start)]
        error = abs(chances[0] - chances[-1]) + grid.error(hands)
        return replace(exposure, ruin_probability=chances[0], ruin_error=error), stops

    def without_end(self, bankroll: Fraction | None, allowed: Fraction) -> Exposure:
        """By the formula where that is tight, and else as a session that is long enough to stand for life."""
        formula = self.formula
        needed = formula.bankroll_for(allowed)
        exposure = Exposure(bankroll_needed=needed)
        if bankroll is not None:
            _, chance, most = formula.chances(bankroll)
            least, _, _ = lifetime.LifetimeRuin(self.walks[-1]).chances(bankroll)
            exposure = Exposure(chance, max(most - chance, chance - least), needed)
        if not formula.decay:
            return exposure
        late_ruin = float(allowed) / 1000
        deals = formula.deals_to_settle(late_ruin) if formula.looseness > _TIGHT else math.inf
        if self.grids and self.ruin_work(deals) < _MOST_WORK_FOR_LIFE:
            exposure = self.ruin(int(deals), bankroll, allowed)[0]
            error = exposure.ruin_error and exposure.ruin_error + late_ruin
            exposure = replace(exposure, ruin_error=error, ruin_by_bankroll=())
        elif formula.looseness > _LOOSE:
            raise TooLooseError
        if (exposure.ruin_error or 0) > MOST_LIFETIME_ERROR:
            raise TooLooseError
        return exposure

    @cached_property
    def formula(self) -> lifetime.LifetimeRuin:
        return lifetime.LifetimeRuin(self.walk)

    def kelly_bankroll(self) -> float | None:
        """None unless the game wins, and its deals are independent."""
        return lifetime.kelly_bankroll(self.walk) if self.walk.chain.is_independent else None


def _bracketed(spreads: Sequence[Spread]) -> Spread:
    return replace(spreads[0], error=spreads[0].error + abs(spreads[-1].chance_ahead - spreads[0].chance_ahead))


def _check_work(hands: int, work: float) -> None:
    remedy = f"Use fewer hands, plays or doubles, or leave out {option('hands')} for lifetime ruin."
    if hands > MAX_RUIN_HANDS:
        raise InputError(f"ruin over {hands:,} hands is past the limit of {MAX_RUIN_HANDS:,} hands. {remedy}")
    if work > MAX_RUIN_WORK:
        raise InputError(
            f"ruin over {hands:,} hands of this game takes {work:.1e} multiplications, "
            f"which is past the limit of {MAX_RUIN_WORK:.1e}. {remedy}"
        )
