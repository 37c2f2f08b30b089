"""A solved bet, and the things that only some games can do.

Every solution has figures, and ranks the holds of a deal. It can do more by also inheriting from an `Ability`,
which the rest of the program asks for through `require`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple, TypeVar

from pipeline.errors import InputError
from pipeline.spelling import command, option
from pipeline.variants.variant import Bet

if TYPE_CHECKING:
    from pipeline.engine.figures import Figures
    from pipeline.engine.holds import RankedHolds
    from pipeline.engine.pricing import Pricing
    from pipeline.runtime.arrays import Floats, Ints
    from pipeline.variants.cabinet import Cabinet
    from pipeline.variants.dealer import Dealer
    from pipeline.variants.odds import Chain


class States(NamedTuple):
    """Those of a game with a memory that occur in the best play."""

    names: Sequence[str] = ()  # The least that decides the hold.
    chances: Floats | Sequence[float] = ()
    values: Floats | Sequence[float] = ()  # In five-coin bets above the starting state's.


class Solution(ABC):
    def __init__(self, bet: Bet) -> None:
        self.bet = bet

    @property
    @abstractmethod
    def figures(self) -> Figures:
        """Of the best play."""

    @abstractmethod
    def rank(self, deal: Sequence[int]) -> RankedHolds:
        """Every hold of a deal in the bet's state, best first."""

    def states(self) -> States:
        return States()

    @property
    def state_value(self) -> float:
        """What the bet's state is worth, as in `states`."""
        return 0

    def chain(self, holds: Ints | None = None) -> Chain | None:
        """What the best play, or a chart's holds, may pay from the bet's state. None if it can only be sampled.

        Raises InputError, with the cause, where the distribution is not known at all.
        """
        return None

    def refusal(self, what: str) -> InputError:
        return self.bet.variant.refusal(what)


class Ability(Solution):
    needed_by: ClassVar[str]  # A command.


class Charted(Ability):
    """One hold for each class of deals in the paytable's draw table is a strategy."""

    needed_by = "chart"

    @property
    @abstractmethod
    def pricing(self) -> Pricing:
        """What a chart should aim for. A hold that is worth less by this loses about that much return."""

    @abstractmethod
    def figures_with(self, holds: Ints) -> Figures:
        """Of playing these holds (classes,)."""


class Simulated(Ability):
    needed_by = "simulate"

    @abstractmethod
    def dealer(self, holds: Ints | None) -> Dealer:
        """One who plays a chart's holds, or else what is best after taxes and tips."""

    def refuse_chart(self, holds: Ints | None) -> None:
        if holds is not None:
            raise self.bet.variant.refusal(option("chart"))


class Trained(Ability):
    needed_by = "train"

    @abstractmethod
    def cabinet(self) -> Cabinet:
        """A machine in its starting state."""


class Metered(Ability):
    """It is quick enough to solve again for each of a dozen meters."""

    needed_by = "breakeven"


class Lengthy(Ability):
    """Solving it may take minutes, so what a run has stored is worth looking for."""

    needed_by = "run"

    @property
    @abstractmethod
    def would_take_long(self) -> bool: ...

    @abstractmethod
    def restore(self, figures: Figures, states: States) -> None:
        """Take these as solved, from now on."""


class Swept(Ability):
    """A hold is worth its expected pay by the paytable's draw table, and nothing else."""

    needed_by = "sweep"


A = TypeVar("A", bound=Ability)


def require(bet: Bet, ability: type[A]) -> A:
    """The bet's solution, if it has the ability. Nothing is computed yet, so a refusal is quick."""
    solution = bet.solve()
    if not isinstance(solution, ability):
        raise solution.refusal(command(ability.needed_by))
    return solution
