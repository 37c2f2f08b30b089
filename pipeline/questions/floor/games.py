"""Each distinct bet of a floor, solved once: its return, and the distribution of its deals.

Where a game has too many states for that, a *stretch* of 200 deals is played many times, and stands in for one deal:
60,050 deals are then 300 long stretches and 5 short ones.
"""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from fractions import Fraction
from typing import Any

from pipeline.errors import InputError, located
from pipeline.games.odds import Chain, Odds, Step
from pipeline.games.registry import solve
from pipeline.games.variant import Bet
from pipeline.questions.risk.sampled import SampledRisk
from pipeline.questions.risk.totals import Deals, Wager

EXACT, SAMPLED, UNKNOWN = METHODS = ("exact", "sampled", "unknown")  # From the best known to the least.

_STRETCHES = (200, 10)  # The deals that a sampled game's total is put together from.


@dataclass(frozen=True, eq=False)
class SolvedBet:
    rtp: float
    stake: Fraction  # The coins on a deal, on average.
    method: str
    assumes: Sequence[str]
    wagers: dict[int, Wager] = field(default_factory=dict)  # By the deals that each stands for, the most first.

    @classmethod
    def of(cls, bet: Bet) -> "SolvedBet":
        if bet.plays > 1 and not bet.paytable.feature:
            return _one_play(replace(bet, plays=1))._on_plays(bet.plays)
        with located(bet.paytable.id):
            solution = solve(bet)
            rtp, stake = float(solution.figures.rtp), solution.figures.stake * bet.plays * bet.paid_coins
        coins = Fraction(stake).limit_denominator(10**6)
        try:
            wager = Wager.of(solution.chain())
        except InputError as error:
            return cls(rtp, coins, UNKNOWN, (*bet.assumes, f"No chance is given for {bet.paytable.name}: {error}"))
        if wager:
            return cls(rtp, coins, EXACT, bet.assumes, {1: wager})
        sample, said = SampledRisk(bet, None), f"The chances of {bet.paytable.name} are sampled."
        return cls(
            rtp, coins, SAMPLED, (*bet.assumes, said), {size: Wager(sample.stretch(size)) for size in _STRETCHES}
        )

    def _on_plays(self, plays: int) -> "SolvedBet":
        """In the ordinary game, the holds are the same for any number."""
        (step,), stake = self.wagers[1].chain.steps, self.stake * plays
        return replace(self, stake=stake, wagers={1: Wager(Chain.independent(stake, replace(step.odds, plays=plays)))})

    def deals(self, number: int, coin: Fraction) -> Iterator[Deals]:
        """A sampled game's last few deals count as a whole stretch."""
        for size, wager in self.wagers.items():
            count = -(-number // size) if size == min(self.wagers) else number // size
            number -= count * size
            if count:
                yield Deals(wager, count, coin)

    @property
    def unseen_award(self) -> Fraction:
        """In coins. A sample may have missed the top award, so a flag allows for one more of the largest seen."""
        return max(self.wagers[_STRETCHES[0]].chain.steps[0].odds.pays) if self.method == SAMPLED else Fraction(0)

    def to_json(self) -> dict[str, Any]:
        """For a worker's receipt, which may hold arrays and Fractions."""
        chains = [(size, asdict(wager.chain, dict_factory=_without_ranges)) for size, wager in self.wagers.items()]
        return vars(self) | {"wagers": chains}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "SolvedBet":
        wagers = {}
        for size, chain in stored["wagers"]:
            steps = [Step(**step | {"odds": Odds(**step["odds"])}) for step in chain["steps"]]
            wagers[size] = Wager(Chain(**chain | {"steps": steps}))
        return replace(cls(**stored), wagers=wagers)


_one_play = functools.lru_cache(maxsize=256)(SolvedBet.of)


def _without_ranges(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: list(value) if isinstance(value, range) else value for name, value in fields}
