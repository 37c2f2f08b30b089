"""Pot shares of known holds that draw to five cards.

With Ac 2d 3h 7s against Kc Kd Ks, the first seat has 46 draws, and each leaves the second 990. Every draw of each seat
is ranked once. A showdown then picks draws that share no card, and divides the pot by those rankings. All such
showdowns are counted if they are few enough, and otherwise a seeded sample of them.
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from pipeline.cards.dealing import draw_cards, number_of
from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.subsets import all_subsets, hand_numbers
from pipeline.errors import InputError
from pipeline.questions.high_low.rules import WHOLE_POT, Rules, divide_pot, parse_holds
from pipeline.questions.high_low.tables import load_hands
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import inlined, kernel

MOST_ENUMERATED = 100_000_000
DEFAULT_SAMPLES = 10_000_000
_SAMPLES_PER_CHUNK = 250_000  # Each has its own random stream, so the number of threads changes nothing.
_SHARE, _SQUARED_SHARE, _HIGH, _LOW, _SCOOP = range(5)

_divide_pot = inlined(divide_pot)


@dataclass(frozen=True)
class PlayerEquity:
    cards: list[int]
    share: Fraction
    standard_error: float  # Of the share; 0 if it is exact.
    high: Fraction  # The chance of winning or tying for high.
    low: Fraction
    scoop: Fraction  # The chance of taking the whole pot.


@dataclass(frozen=True)
class Equity:
    exact: bool
    showdowns: int
    players: list[PlayerEquity]


def equity(holds: Sequence[str], dead: str, rules: Rules, samples: int | None = None, seed: int = 0) -> Equity:
    """Enumerates unless `samples` is given, or there are more than MOST_ENUMERATED ways to draw."""
    held, stub = parse_holds(holds, dead)
    needs = [HAND_SIZE - len(cards) for cards in held]
    if sum(needs) > len(stub):
        raise InputError(f"these holds draw {sum(needs)} cards, and only {len(stub)} are left. Name fewer dead cards.")
    ways = math.perm(len(stub), sum(needs)) // math.prod(map(math.factorial, needs))
    exact, samples = ways <= MOST_ENUMERATED and not samples, samples or DEFAULT_SAMPLES
    if exact:
        order = np.argsort(needs, kind="stable")  # The longest list makes the best inner loop.
        tallies = _enumerate(*_list_draws([held[seat] for seat in order], stub, rules))[np.argsort(order)]
    else:
        _, highs, lows, starts = _list_draws(held, stub, rules)
        sizes = np.diff([*range(0, samples, _SAMPLES_PER_CHUNK), samples])
        with ThreadPoolExecutor() as pool:
            sample_chunk = partial(_sample, highs, lows, starts, np.array(needs), len(stub))
            tallies = np.sum(list(pool.map(sample_chunk, sizes, np.random.default_rng(seed).spawn(len(sizes)))), axis=0)
    count = ways if exact else samples
    return Equity(
        exact,
        count,
        [_conclude(cards, tally, count, exact) for cards, tally in zip(held, tallies.tolist(), strict=True)],
    )


def _list_draws(held: list[list[int]], stub: list[int], rules: Rules) -> tuple[Ints, Ints, Ints, Ints]:
    """Each seat's draws, numbered as sets of places in the stub: cards, highs, lows, and each seat's start."""
    hands = load_hands(rules)
    draws = [np.array(stub, np.int64)[all_subsets(len(stub), HAND_SIZE - len(hold))] for hold in held]
    finals = [np.hstack([np.tile(hold, (len(cards), 1)), cards]) for hold, cards in zip(held, draws, strict=True)]
    classes = hands.class_of_hand[hand_numbers(np.vstack(finals))]
    masks = np.concatenate([(1 << cards).sum(axis=1) for cards in draws])
    return masks, hands.highs[classes], hands.lows[classes], np.cumsum([0, *map(len, draws)])


def _conclude(cards: list[int], tally: list[int], count: int, exact: bool) -> PlayerEquity:
    share = Fraction(tally[_SHARE], count * WHOLE_POT)
    spread = Fraction(tally[_SQUARED_SHARE], count * WHOLE_POT**2) - share**2
    error = 0 if exact else math.sqrt(spread / (count - 1))
    return PlayerEquity(cards, share, error, *(Fraction(wins, count) for wins in tally[_HIGH:]))


@kernel
def _enumerate(masks: Ints, highs: Ints, lows: Ints, starts: Ints) -> Ints:
    """Seat s has the draws from `starts[s]` to `starts[s + 1]`. Visits each choice that shares no card."""
    seats = len(starts) - 1
    tallies, table = np.zeros((seats, _SCOOP + 1), np.int64), np.zeros((4, seats), np.int64)
    seat_highs, seat_lows, high_chips, low_chips = table[0], table[1], table[2], table[3]
    # Each seat's draws that are still possible, narrowed one seat at a time: a dead end then costs little.
    possible, ends = np.empty((seats, len(masks)), np.int64), np.empty((seats, seats), np.int64)
    for seat in range(seats):
        ends[0, seat] = starts[seat + 1]
        for draw in range(starts[seat], starts[seat + 1]):
            possible[0, draw] = draw
    cursors, seat = starts.copy(), 0
    while seat >= 0:
        if cursors[seat] == ends[seat, seat]:
            cursors[seat], seat = starts[seat], seat - 1
            continue
        draw = possible[seat, cursors[seat]]
        cursors[seat] += 1
        seat_highs[seat], seat_lows[seat] = highs[draw], lows[draw]
        if seat == seats - 1:
            _tally(seat_highs, seat_lows, high_chips, low_chips, tallies)
            continue
        for later in range(seat + 1, seats):
            end = starts[later]
            for index in range(starts[later], ends[seat, later]):
                possible[seat + 1, end] = possible[seat, index]
                end += masks[possible[seat, index]] & masks[draw] == 0
            ends[seat + 1, later] = end
        seat += 1
    return tallies


@kernel
def _sample(
    highs: Ints, lows: Ints, starts: Ints, needs: Ints, stub: int, count: int, rng: np.random.Generator
) -> Ints:
    tallies, table = np.zeros((len(needs), _SCOOP + 1), np.int64), np.zeros((4, len(needs)), np.int64)
    seat_highs, seat_lows, high_chips, low_chips = table[0], table[1], table[2], table[3]
    places = np.arange(stub)
    for _ in range(count):
        left = stub
        for seat in range(len(needs)):
            draw = starts[seat] + number_of(draw_cards(places, left, needs[seat], rng), needs[seat])
            seat_highs[seat], seat_lows[seat] = highs[draw], lows[draw]
            left -= needs[seat]
        _tally(seat_highs, seat_lows, high_chips, low_chips, tallies)
    return tallies


@inlined
def _tally(highs: Ints, lows: Ints, high_chips: Ints, low_chips: Ints, tallies: Ints) -> None:
    _divide_pot(WHOLE_POT, highs, lows, high_chips, low_chips)
    for seat in range(len(highs)):
        share = high_chips[seat] + low_chips[seat]
        if share:
            tallies[seat, _SHARE] += share
            tallies[seat, _SQUARED_SHARE] += share * share
            tallies[seat, _HIGH] += high_chips[seat] > 0
            tallies[seat, _LOW] += low_chips[seat] > 0
            tallies[seat, _SCOOP] += share == WHOLE_POT
