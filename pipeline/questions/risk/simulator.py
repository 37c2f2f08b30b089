"""A simulation as pieces of work, each with its own random stream."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from pipeline.engine.figures import Figures
from pipeline.errors import InputError
from pipeline.games.dealer import Dealer
from pipeline.games.registry import solve
from pipeline.games.variant import Bet
from pipeline.games.wins import kept, net_figures
from pipeline.paytable.money import NO_DOUBLE_UP, DoubleUp, Money
from pipeline.questions.chart.chart import Chart
from pipeline.questions.risk.tally import Tally, Terms, play_block
from pipeline.runtime.arrays import Floats, Ints
from pipeline.units.executors import as_finished, progress
from pipeline.units.protocols import Executor, TakeStep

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
    double_up: DoubleUp = NO_DOUBLE_UP
    hands: int = 1  # Deals in a session.
    sessions: int = 1
    bankroll: Fraction | None = None  # In bets.
    goal: Fraction | None = None  # A session stops once it is this many bets ahead.
    seed: int = 0
    keeps_sessions: bool = False
    name: str = "simulate"

    def __post_init__(self) -> None:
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
    def terms(self) -> tuple[Terms, int]:
        """In ticks, and how many of those make a bet."""
        bet, doubles, cashback = self.bet, self.double_up.doubles, self.bet.paytable.cashback
        bands = [band for band in (bet.paytable.money or Money()).bands if band not in Money().bands]
        ticks = self.dealer.ticks * math.lcm(*(share.denominator for _, share, _ in bands))
        ticks = math.lcm(ticks, cashback.denominator, *(taken.denominator for _, _, taken in bands))
        per_bet = ticks * bet.paid_coins
        _check_size(self.dealer.pays.max() * bet.plays, ticks, doubles)
        if min(self.hands * bet.plays, MAX_SESSION_WITH_STOP) * per_bet * bet.stake > _NEVER // 4:
            raise InputError("these pays and rates have too many decimal places for so many hands. Round them.")

        def in_ticks(bets: Fraction | None, rounded: Callable[[Fraction], int]) -> int:
            return _NEVER if bets is None else min(rounded(bets * per_bet), _NEVER)

        largest_doubled = self.double_up.largest_stake
        rows = [
            (in_ticks(least / bet.paid_coins, math.ceil), *share.as_integer_ratio(), int(taken * ticks))
            for least, share, taken in bands
        ]
        terms = Terms(
            ticks,
            len(self.dealer.pays),
            np.array(rows, np.int64).reshape(-1, 4),
            int(cashback * ticks),
            doubles,
            in_ticks(largest_doubled and largest_doubled / bet.paid_coins, math.floor),
            self.hands,
            in_ticks(self.bankroll, math.floor),
            in_ticks(self.goal, math.ceil),
        )
        return terms, per_bet

    @functools.cached_property
    def expected_net(self) -> Figures | None:
        """What its play comes to after taxes and tips. None where only playing can tell."""
        if self.bet.net == self.bet:
            return self.dealer.expected
        try:
            return net_figures(self.bet, self.chart.play[1] if self.chart else None, self.double_up)
        except InputError:
            return None

    def path(self, number: int) -> Floats:
        """One session's result in bets after 0, 1, 2... deals, counting the money rules. It ends early at ruin."""
        bet, blocks = self.bet, self.dealer.deal(np.random.default_rng([self.seed, number]), self.hands)
        wins, stakes = list[Floats](), list[Ints]()
        while sum(map(len, wins)) < self.hands:
            block = next(blocks)
            wins.append(kept(bet.paytable.money, block.wins))
            stakes.append(block.stakes.copy())
        won, staked = (np.concatenate(each)[: self.hands] for each in (wins, stakes))
        results = np.append(0, np.cumsum(won - staked * float(1 - bet.paytable.cashback)))
        bankroll = np.inf if self.bankroll is None else float(self.bankroll * bet.paid_coins)
        is_short = np.append(bankroll + results[:-1] < staked - 1e-9, True)
        return np.asarray(results[: is_short.argmax() + 1] / bet.paid_coins)

    def __call__(self, executor: Executor, step: TakeStep) -> dict[Piece, Tally]:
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
            if not played:  # A new machine saves waiting for this one to be fresh.
                blocks = dealer.deal(rng, hands)
            block = next(blocks)
            _check_size(block.wins.max(), terms.ticks, terms.doubles)
            sessions, played = play_block(block, terms, tally, sessions, played, rng)
        return tally


def _check_size(coins: float, ticks: int, doubles: int) -> None:
    if coins * ticks * 2**doubles > _LARGEST_WIN:
        raise InputError("a win could be too large to count exactly. Use fewer doubles, or rounder pays and rates.")


@functools.lru_cache(maxsize=1)
def _dealer(bet: Bet, chart: Chart | None) -> Dealer:
    return solve(bet).dealer(chart.play[1] if chart else None)
