"""Keeping the accounts of simulated sessions, whatever the game. Money is in whole ticks of a coin.

A session starts on a fresh machine. In a game with a memory, the deals between the end of one session and the next
fresh one are passed over.
"""

from typing import NamedTuple

import numpy as np

from pipeline.cards.notation import JOKER
from pipeline.games.dealer import Dealt
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined, kernel

RUINED, REACHED_GOAL, AHEAD = range(3)


class Terms(NamedTuple):
    ticks: int  # To the coin.
    lines: int  # Counting "nothing".
    bands: Ints  # (bands, 4) From this win up, the player keeps this many parts of so many, less this much.
    cashback: int  # For each coin staked.
    doubles: int
    largest_doubled: int
    hands: int  # Deals in a session.
    bankroll: int
    goal: int


class Tally(NamedTuple):
    played: Ints  # (2,) deals, and the coins staked on them
    wins: Floats  # (2, 2) before and after taxes and tips: the sum over deals, and of squares
    # (4, lines) the hands that made each; the sum over deals of their number squared; its last deal; its hands in that
    lines: Ints
    endings: Ints  # (3,) sessions
    result: Ints  # (2,) of the last session; and the bankroll that it needed to cover every deal
    sessions: Ints  # (sessions, 2) the same for each, last first, where they are kept

    @classmethod
    def empty(cls, terms: Terms, sessions_kept: int = 0) -> "Tally":
        played, *others = (np.zeros(shape, np.int64) for shape in (2, (4, terms.lines), 3, 2, (sessions_kept, 2)))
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
    lines = tally.lines
    for play in range(block.lines.shape[1]):
        line = np.uint64(block.lines[deal, play])
        lines[2, line], lines[3, line] = number, lines[3, line] * (lines[2, line] == number) + 1
        lines[0, line] += 1
        lines[1, line] += 2 * lines[3, line] - 1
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
