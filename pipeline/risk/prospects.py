"""What the risk of a game is asked of, however it is worked out; and the usual way, for deals that are independent."""

from abc import ABC, abstractmethod
from fractions import Fraction
from functools import cached_property

from pipeline.risk import assess, session
from pipeline.risk.assess import Exposure
from pipeline.risk.session import Results, Spread
from pipeline.risk.wager import Play, Wager


class Prospects(ABC):
    """Of a player who starts on a machine in its first state. Amounts are in bets, after taxes, tips and cash back."""

    @abstractmethod
    def spread(self, hands: int) -> Spread:
        """For a player who plays every deal whatever happens."""

    def results(self, hands: int) -> Results:
        spread = self.spread(hands)
        mean = spread.mean_of(spread.results)
        return spread.summary(mean, spread.mean_of((spread.results - mean) ** 2))

    @abstractmethod
    def over_hands(self, hands: int, bankroll: Fraction | None, ruin: Fraction) -> Exposure: ...

    @abstractmethod
    def without_end(self, bankroll: Fraction | None, ruin: Fraction) -> Exposure: ...

    @abstractmethod
    def ruin_work(self, hands: int) -> float:
        """What `over_hands` would add to `results`, in multiplications."""

    def sessions_sampled(self, hands: int | None) -> int | None:
        """None if nothing is sampled."""
        return None


class IndependentDeals(Prospects):
    def __init__(self, play: Play) -> None:
        self.play = play

    @cached_property
    def on_grid(self) -> list[Wager]:
        return self.play.wagers(on_grid=True)

    def spread(self, hands: int) -> Spread:
        return session.spread_of(self.on_grid, hands)

    def results(self, hands: int) -> Results:
        return session.results(self.on_grid, hands)

    def over_hands(self, hands: int, bankroll: Fraction | None, ruin: Fraction) -> Exposure:
        return assess.over_hands(self.on_grid, hands, bankroll, ruin)

    def without_end(self, bankroll: Fraction | None, ruin: Fraction) -> Exposure:
        return assess.without_end(self.play.wagers(on_grid=False), bankroll, ruin)

    def ruin_work(self, hands: int) -> float:
        return assess.ruin_work(self.on_grid, hands)
