"""A simulation as pieces of work, each with its own random stream."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from pipeline.charts.chart import Chart
from pipeline.errors import InputError
from pipeline.paytable.double_up import DoubleUp
from pipeline.play.sessions import Tally, Terms, play_block
from pipeline.units.executors import as_finished
from pipeline.units.progress import progress
from pipeline.units.protocols import Executor, Step
from pipeline.variants.dealer import Dealer
from pipeline.variants.solution import Simulated, require
from pipeline.variants.variant import Bet

MAX_TOTAL_HANDS = 10**12
MAX_SESSION_WITH_STOP = 10**9
_HANDS_PER_PIECE = 5_000_000  # Fixed, so that the number of workers changes nothing.
_LARGEST_WIN = 2**52
_NEVER = 2**62

Piece = tuple[int, int]  # Its first session, and its first deal in that session.


@dataclass(frozen=True)
class Simulator:
    bet: Bet
    chart: Chart | None  # By default, the play that is best after taxes and tips.
    double_up: DoubleUp
    hands: int  # Deals in a session.
    sessions: int
    bankroll: Fraction | None  # In bets.
    goal: Fraction | None  # A session stops once it is this many bets ahead.
    seed: int
    keeps_sessions: bool = False
    name: str = "simulate"

    def __post_init__(self) -> None:
        require(self.bet, Simulated)
        hands = self.hands * self.bet.plays
        if hands * self.sessions > MAX_TOTAL_HANDS:
            raise InputError(f"that is {hands * self.sessions:,} hands, and the limit is {MAX_TOTAL_HANDS:,}.")
        if self.stops and hands > MAX_SESSION_WITH_STOP:
            raise InputError(f"a session with a bankroll or a goal has at most {MAX_SESSION_WITH_STOP:,} hands.")
        if self.bankroll is not None and self.bankroll < self.bet.stake:
            raise InputError(f"the bankroll does not cover one deal, which takes {float(self.bet.stake):g} bets.")

    @property
    def stops(self) -> bool:
        return self.bankroll is not None or self.goal is not None

    @property
    def dealer(self) -> Dealer:
        return _dealer(self.bet, self.chart)

    @functools.cached_property
    def stakes(self) -> list[Fraction]:
        """Of a whole deal, in bets."""
        return [Fraction(coins * self.bet.plays, self.bet.paid_coins) for coins in self.dealer.stakes]

    @functools.cached_property
    def terms(self) -> tuple[Terms, int]:
        """In ticks, and how many of those make a bet."""
        bet, prizes, doubles = self.bet, self.dealer.prizes, self.double_up.doubles
        net = bet.paytable.net
        pays = [[prize.pay for prize in prizes], [net.kept(prize.pay, bet.paid_coins) for prize in prizes]]
        stakes = [self.stakes, [stake * (1 - net.cashback) for stake in self.stakes]]
        ticks = math.lcm(*(amount.denominator for row in pays + stakes for amount in row))
        if max(pays[0]) * ticks * bet.plays * 2**doubles > _LARGEST_WIN:
            raise InputError("a win could be too large to count exactly. Use fewer doubles, or rounder pays and rates.")
        if min(self.hands * bet.plays, MAX_SESSION_WITH_STOP) * ticks * bet.stake > _NEVER // 4:
            raise InputError("these pays and rates have too many decimal places for so many hands. Round them.")

        def in_ticks(bets: Fraction | None, rounded: Callable[[Fraction], int]) -> int:
            return _NEVER if bets is None else min(rounded(bets * ticks), _NEVER)

        largest_doubled = self.double_up.largest_stake
        terms = Terms(
            np.array([prize.line for prize in prizes]),
            np.array([[int(pay * ticks) for pay in row] for row in pays]),
            np.array([[int(stake * ticks) for stake in row] for row in stakes]),
            doubles,
            in_ticks(largest_doubled and largest_doubled / bet.paid_coins, math.floor),
            self.hands,
            in_ticks(self.bankroll, math.floor),
            in_ticks(self.goal, math.ceil),
        )
        return terms, ticks

    def __call__(self, executor: Executor, step: Step) -> dict[Piece, Tally]:
        return step("play", lambda: self._play_pieces(executor))

    def _play_pieces(self, executor: Executor) -> dict[Piece, Tally]:
        """Short sessions share a piece, and a long one that never stops early is cut up."""
        deals = max(_HANDS_PER_PIECE // self.bet.plays, 1)
        together = max(deals // self.hands, 1)
        length = self.hands if self.stops or self.keeps_sessions else deals
        pieces = {
            (session, deal): functools.partial(
                self._play, (session, deal), min(together, self.sessions - session), min(length, self.hands - deal)
            )
            for session in range(0, self.sessions, together)
            for deal in range(0, self.hands, length)
        }
        tallies = {}
        with progress(self.name, len(pieces)) as advance:
            for piece, tally in as_finished(executor, pieces):
                tallies[piece] = tally
                advance()
        return dict(sorted(tallies.items()))

    def _play(self, piece: Piece, sessions: int, hands: int) -> Tally:
        rng = np.random.Generator(np.random.SFC64(np.random.SeedSequence(self.seed, spawn_key=piece)))
        dealer, terms = self.dealer, self.terms[0]._replace(hands=hands)
        tally, played = Tally.empty(terms, sessions * self.keeps_sessions), 0
        while sessions:
            if not played:  # A new machine saves waiting for this one to come back to its start.
                blocks = dealer.deal(rng)
            sessions, played = play_block(next(blocks), terms, tally, sessions, played, rng)
        return tally


@functools.lru_cache(maxsize=1)
def _dealer(bet: Bet, chart: Chart | None) -> Dealer:
    return require(bet, Simulated).dealer(chart.play[1] if chart else None)
