"""Simulated sessions, whatever the game: a kernel that keeps their accounts, and the pieces of work that call it.

The game's `Dealer` plays blocks of deals with random cards, and knows nothing of money rules or sessions. `play_block`
then goes down a block as a bookkeeper would. It doubles each win if asked, takes off taxes and tips, and ends the
session when its deals run out, its goal is reached or its bankroll cannot cover the next stake.

Money is in whole *ticks* of a coin, so nothing is rounded: with 0.5% cash back, a coin is 200 ticks. Each *piece* of
work has its own random stream, so the number of workers changes nothing.

A session starts on a fresh machine. In a game with a memory, the deals between the end of one session and the next
fresh one are passed over.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from pipeline import notices
from pipeline.cards.notation import JOKER
from pipeline.engine.figures import Figures
from pipeline.errors import InputError
from pipeline.games.dealer import Dealer, Dealt
from pipeline.games.registry import solve
from pipeline.games.variant import Bet
from pipeline.games.wins import kept, net_figures
from pipeline.paytable.money import NO_DOUBLE_UP, DoubleUp, Money
from pipeline.questions.chart.chart import Chart
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined, kernel
from pipeline.units.executors import as_finished, progress
from pipeline.units.protocols import Executor, TakeStep

from .by_odds import dealer_by_odds

RUINED, REACHED_GOAL, AHEAD = range(3)


class Terms(NamedTuple):
    """The rules of a session, with every amount in ticks. A limit that does not apply is _NEVER."""

    ticks: int  # To the coin.
    bands: Ints  # (bands, 4) From this win up, the player keeps this many parts of so many, less this much.
    cashback: int  # For each coin staked.
    doubles: int
    largest_doubled: int
    hands: int  # Deals in a session.
    bankroll: int
    goal: int


class Tally(NamedTuple):
    """The accounts of one piece of work. Kernels can change only arrays, so single numbers go in pairs."""

    played: Ints  # (2,) deals, and the coins staked on them
    wins: Floats  # (2, 2) before and after taxes and tips: the sum over deals, and of squares
    endings: Ints  # (3,) the sessions that were RUINED, REACHED_GOAL or ended AHEAD
    result: Ints  # (2,) of the last session; and the bankroll that it needed to cover every deal
    sessions: Ints  # (sessions, 2) the same for each, last first, where they are kept
    # The rest are (lines,). The plays of a deal often make the same line, which widens the error of its count.
    counts: Ints  # The hands that made each.
    squares: Ints  # The sum over deals of their number squared.
    last_deal: Ints  # The last deal that made it,
    in_last_deal: Ints  # and in how many hands.

    @classmethod
    def empty(cls, lines: int, sessions_kept: int) -> "Tally":
        played, *others = (np.zeros(shape, np.int64) for shape in [2, 3, 2, (sessions_kept, 2)] + [lines] * 4)
        return cls(played, np.zeros((2, 2)), *others)


@kernel
def play_block(
    block: Dealt, terms: Terms, tally: Tally, sessions: int, played: int, rng: np.random.Generator
) -> tuple[int, int]:
    """Go on with a session that is `played` deals old. Returns the sessions left, and the age of the current one."""
    number, result, needed = tally.played[0], tally.result[0], tally.result[1]
    for deal in range(len(block.fresh)):
        stake = block.stakes[deal] * terms.ticks
        if played and (played == terms.hands or result >= terms.goal or terms.bankroll + result < stake):
            tally.endings[RUINED] += played < terms.hands and result < terms.goal
            tally.endings[REACHED_GOAL] += result >= terms.goal
            tally.endings[AHEAD] += result > 0
            sessions, played = sessions - 1, 0
            if len(tally.sessions):
                tally.sessions[sessions, 0], tally.sessions[sessions, 1] = result, needed
            if not sessions:
                break
        if played or block.fresh[deal]:
            won = _count_deal(block, deal, number, terms, tally, rng)
            if not played:
                result = needed = 0
            result, needed = result + won - stake + block.stakes[deal] * terms.cashback, max(needed, stake - result)
            played, number = played + 1, number + 1
            tally.played[1] += block.stakes[deal]
    tally.played[0], tally.result[0], tally.result[1] = number, result, needed
    return sessions, played


@inlined
def _count_deal(block: Dealt, deal: int, number: int, terms: Terms, tally: Tally, rng: np.random.Generator) -> int:
    """Returns what the player keeps."""
    gross = int(block.wins[deal] * terms.ticks + 0.5)
    for _ in range(terms.doubles):
        if 0 < gross <= terms.largest_doubled:
            gross *= _double(rng)
    net = gross
    for band in range(len(terms.bands)):
        if gross >= terms.bands[band, 0]:
            net = max(gross // terms.bands[band, 2] * terms.bands[band, 1] - terms.bands[band, 3], 0)
    for play in range(block.lines.shape[1]):
        line = np.uint64(block.lines[deal, play])
        so_far = tally.in_last_deal[line] * (tally.last_deal[line] == number)
        tally.last_deal[line], tally.in_last_deal[line] = number, so_far + 1
        tally.counts[line] += 1
        tally.squares[line] += 2 * so_far + 1  # From the square of one number to that of the next.
    for kind, won in enumerate((float(gross), float(net))):
        tally.wins[kind, 0] += won
        tally.wins[kind, 1] += won * won
    return net


@inlined
def _double(rng: np.random.Generator) -> int:
    """2 for a win and 0 for a loss. A tie is played again."""
    house = own = 0
    while house >> 2 == own >> 2:
        house = int(rng.random() * JOKER)
        own = (house + 1 + int(rng.random() * (JOKER - 1))) % JOKER
    return 2 if own > house else 0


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
    by_odds: bool = False  # Where the game has a chain, draw each deal's win from that, and deal no cards.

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
        return _dealer(self.bet, self.chart, self.by_odds)

    @functools.cached_property
    def terms(self) -> Terms:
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
        return Terms(
            ticks,
            np.array(rows, np.int64).reshape(-1, 4),
            int(cashback * ticks),
            doubles,
            in_ticks(largest_doubled and largest_doubled / bet.paid_coins, math.floor),
            self.hands,
            in_ticks(self.bankroll, math.floor),
            in_ticks(self.goal, math.ceil),
        )

    @property
    def ticks_per_bet(self) -> int:
        return self.terms.ticks * self.bet.paid_coins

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
            finished = as_finished(executor, pieces)
            for _ in notices.counted(pieces, "batches of deals"):  # Whoever watches may withdraw between two.
                piece, tally = next(finished)
                tallies[piece] = tally
                advance()
        return dict(sorted(tallies.items()))

    def _play(self, piece: Piece, sessions: int, hands: int) -> Tally:
        rng = np.random.Generator(np.random.SFC64(np.random.SeedSequence(self.seed, spawn_key=piece)))
        dealer, terms = self.dealer, self.terms._replace(hands=hands)
        tally, played = Tally.empty(len(dealer.pays), sessions * self.keeps_sessions), 0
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
def _dealer(bet: Bet, chart: Chart | None, by_odds: bool) -> Dealer:
    return (by_odds and dealer_by_odds(bet, chart)) or solve(bet).dealer(chart.play[1] if chart else None)
