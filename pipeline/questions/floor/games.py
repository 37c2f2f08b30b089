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
    untested: str = ""  # Why its method is unknown.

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
            return cls(
                rtp, coins, UNKNOWN, bet.assumes, untested=f"No chance is given for {bet.paytable.name}: {error}"
            )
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

    @functools.lru_cache(maxsize=4096)  # noqa: B019 - rows that share it share its transforms.
    def with_contribution(self, rate: Fraction) -> "SolvedBet":
        """The top line pays just enough more to hand the contribution back, and the holds stay as they were.

        In 8/5 Jacks or Better a royal comes once in 40,170 deals. So 2% of each five-coin bet adds 4,015 coins to it.
        """
        if not rate:
            return self
        said = "A progressive's contribution is paid out with the top line, whose pay is raised by just that much."
        raised = replace(self, rtp=self.rtp + float(rate), assumes=(*self.assumes, said))
        if self.method != EXACT or not (chain := self.wagers[1].chain).is_independent:
            why = "No chance is given for a progressive in a game that has a memory or is sampled."
            return replace(raised, method=UNKNOWN, wagers={}, untested=self.untested or why)
        _, top = max(pair for step in chain.steps for pair in zip(step.odds.pays, step.odds.lines, strict=True))
        is_top = [[Fraction(line == top) for line in step.odds.lines] for step in chain.steps]
        steps = list(zip(chain.steps, is_top, strict=True))
        hits = sum(replace(step.odds, pays=ones, prize=Fraction(0)).mean for step, ones in steps)
        spacing = chain.spacing  # To keep the totals on their grid, the raise is rounded to this.
        extra = round(rate * self.stake / hits / spacing) * spacing
        odds = (
            replace(step.odds, pays=[pay + extra * one for pay, one in zip(step.odds.pays, ones, strict=True)])
            for step, ones in steps
        )
        return replace(raised, wagers={1: Wager(Chain.independent(chain.stakes[0], *odds))})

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
