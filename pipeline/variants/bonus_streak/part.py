"""Bonus Streak's part of a run: one paytable after another, each on all the workers."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.units.protocols import Combined, Write
from pipeline.units.rounds import Rounds
from pipeline.variants.bonus_streak.solution import BonusStreakSolution
from pipeline.variants.bonus_streak.solver import solve
from pipeline.variants.part import summarize, write_summaries
from pipeline.variants.variant import Bet

_POSITION = 1  # After the other features, in the tables that all share.


@dataclass(frozen=True)
class BonusStreakPart:
    bets: Sequence[Bet]
    name: str

    def iterate(self, rounds: Rounds, write: Write) -> Combined:
        summaries = []
        for number, bet in enumerate(self.bets):
            solution = BonusStreakSolution(bet)
            solution.keep(solve(bet.paytable, rounds))
            columns = dict(zip(("state", "probability", "value"), solution.states(), strict=True))
            write("feature_states", {"paytable_id": bet.paytable.id, **columns}, _POSITION, number)
            summaries.append(summarize(bet, solution.figures, solution.figures))
        return write_summaries(summaries, write, _POSITION)
