"""A simulation as pieces of work, each with its own random stream, and what they add up to."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from pipeline.errors import InputError
from pipeline.play.sessions import AHEAD, REACHED_GOAL, RUINED, Limits, Tally, play_sessions
from pipeline.play.strategy import Strategy, machine_for
from pipeline.risk.assess import over_hands, seconds_over_hands
from pipeline.risk.wager import Play

MAX_TOTAL_HANDS = 10**12
MAX_SESSION_WITH_STOP = 10**9
_HANDS_PER_PIECE = 5_000_000  # Fixed, so that the number of workers changes nothing.
_NEVER = 2**62
_QUICK_SECONDS = 10


@dataclass(frozen=True)
class Simulation:
    strategy: Strategy
    hands: int  # Deals in a session.
    sessions: int
    bankroll: Fraction | None  # In bets.
    goal: Fraction | None  # A session stops once it is this many bets ahead.
    seed: int

    def __post_init__(self) -> None:
        hands = self.hands * self.strategy.plays
        if hands * self.sessions > MAX_TOTAL_HANDS:
            raise InputError(f"that is {hands * self.sessions:,} hands, and the limit is {MAX_TOTAL_HANDS:,}.")
        if self.stops and hands > MAX_SESSION_WITH_STOP:
            raise InputError(f"a session with a bankroll or a goal has at most {MAX_SESSION_WITH_STOP:,} hands.")
        if self.bankroll is not None and self.bankroll < self.strategy.stake:
            raise InputError(f"the bankroll does not cover one deal, which takes {self.strategy.stake} bets.")
        if min(hands, MAX_SESSION_WITH_STOP) * self.strategy.ticks * self.strategy.stake > _NEVER // 4:
            raise InputError("these pays and rates have too many decimal places for so many hands. Round them.")

    @property
    def stops(self) -> bool:
        return self.bankroll is not None or self.goal is not None

    def pieces(self) -> dict[tuple[int, int], Callable[[], Tally]]:
        """By first session and first deal. A long session that never stops early is cut up."""
        deals = max(_HANDS_PER_PIECE // self.strategy.plays, 1)
        together, length = max(deals // self.hands, 1), self.hands if self.stops else deals
        return {
            (session, deal): partial(
                self._play, session, deal, min(together, self.sessions - session), min(length, self.hands - deal)
            )
            for session in range(0, self.sessions, together)
            for deal in range(0, self.hands, length)
        }

    def _play(self, session: int, deal: int, sessions: int, hands: int) -> Tally:
        strategy, ticks = self.strategy, self.strategy.ticks
        floor = -_NEVER if self.bankroll is None else max(math.ceil((strategy.stake - self.bankroll) * ticks), -_NEVER)
        goal = _NEVER if self.goal is None else min(math.ceil(self.goal * ticks), _NEVER)
        rng = np.random.Generator(np.random.SFC64(np.random.SeedSequence(self.seed, spawn_key=(session, deal))))
        return play_sessions(
            machine_for(strategy), Limits(hands, int(strategy.cost * ticks), floor, goal), sessions, rng
        )

    def conclude(self, tallies: Mapping[tuple[int, int], Tally]) -> dict[str, Any]:
        """Observed figures beside the exact ones."""
        strategy, ordered = self.strategy, [tallies[key] for key in sorted(tallies)]
        deals, lines = (
            sum(tally.deals for tally in ordered),
            np.sum([tally.lines for tally in ordered], axis=0).tolist(),
        )
        wins = np.sum([tally.wins for tally in ordered], axis=0) / [strategy.ticks, strategy.ticks**2] / deals
        analyses, returns = strategy.analyses, {}
        for prefix, analysis, (mean, mean_square) in zip(("", "net_"), analyses, wins.tolist(), strict=True):
            variance = max(mean_square - mean**2, 0) / strategy.plays
            exact = None if strategy.double_up.doubles else analysis.variance_at(strategy.plays)
            cashback = strategy.paytable.cashback * bool(prefix)
            returns[prefix] = {
                f"{prefix}rtp": mean / strategy.stake + cashback,
                f"expected_{prefix}rtp": analysis.rtp + cashback,
                f"{prefix}standard_error": math.sqrt((exact or variance) * strategy.plays / deals) / strategy.stake,
                f"{prefix}variance": variance,
                f"expected_{prefix}variance": exact,
            }
        order, hands = [*(p.hand_id for p in strategy.paid_from.game.patterns), "nothing"], []
        for hand in analyses[0].hands:
            count, squares = (row[order.index(hand.hand_id)] for row in lines)
            spread = max(
                squares / deals - (count / deals) ** 2, strategy.plays * hand.probability * (1 - hand.probability)
            )
            observed = {"count": count, "probability": count / (deals * strategy.plays)}
            expected = {
                "expected_probability": hand.probability,
                "standard_error": math.sqrt(spread / deals) / strategy.plays,
            }
            hands.append({"hand_id": hand.hand_id, "hand": hand.hand, "pay": hand.pay, **observed, **expected})
        net = returns["net_"] if strategy.paytable.money else {}
        return {"deals": deals, **returns[""], **net, "hands": hands, "sessions": self._sessions(tallies)}

    def _sessions(self, tallies: Mapping[tuple[int, int], Tally]) -> dict[str, Any]:
        endings = np.sum([tally.endings for tally in tallies.values()], axis=0).tolist()
        if any(deal for _, deal in tallies):
            totals = dict.fromkeys(range(self.sessions), 0)
            for (session, _), tally in tallies.items():
                totals[session] += tally.result
            endings[AHEAD] = sum(total > 0 for total in totals.values())
        figures: dict[str, Any] = {"count": self.sessions, "expected_ruined": self._exact_ruin()}
        for name, ending in (("ahead", AHEAD), ("ruined", RUINED), ("reached_goal", REACHED_GOAL)):
            share = endings[ending] / self.sessions
            figures |= {name: share, f"{name}_standard_error": math.sqrt(share * (1 - share) / self.sessions)}
        return figures

    def _exact_ruin(self) -> float | None:
        """Where `risk` covers the case, and quickly."""
        strategy = self.strategy
        if self.bankroll is None or self.goal is not None or strategy.split_card:
            return None
        play = Play.of(strategy.paytable.net, strategy.coins, strategy.plays, strategy.double_up, strategy.holds())
        try:
            wagers = play.wagers(on_grid=True)
        except InputError:
            return None
        is_quick = seconds_over_hands(wagers, self.hands) < _QUICK_SECONDS
        return over_hands(wagers, self.hands, self.bankroll, Fraction(1)).ruin_probability if is_quick else None
