"""Pot shares of known holds that draw to five cards.

With Ac 2d 3h 7s against Kc Kd Ks, the first seat has 46 draws, and each leaves the second 990. Every draw of each seat
is ranked once. A showdown then picks draws that share no card, and divides the pot by those rankings. All such
showdowns are counted if they are few enough, and otherwise a seeded sample of them.
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from pipeline.cards.dealing import draw_cards, number_of
from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.subsets import all_subsets, hand_numbers
from pipeline.errors import InputError
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import inlined, kernel

from .rules import WHOLE_POT, Rules, divide_pot, parse_holds
from .tables import load_hands

MOST_ENUMERATED = 100_000_000
DEFAULT_SAMPLES = 10_000_000
_SAMPLES_PER_CHUNK = 250_000  # Each has its own random stream, so the number of threads changes nothing.
_SHARE, _SQUARED_SHARE, _HIGH, _LOW, _SCOOP = range(5)

_divide_pot = inlined(divide_pot)


class Tallied(NamedTuple):
    exact: bool
    showdowns: int
    held: list[list[int]]
    tallies: Ints  # (seats, 5) chips of WHOLE_POT won, their squares, and wins or ties for high, for low and of it all


class _Tallying(NamedTuple):
    """The showdown in hand, with an entry for each seat, and the tallies so far."""

    highs: Ints
    lows: Ints
    high_chips: Ints
    low_chips: Ints
    tallies: Ints

    @classmethod
    def empty(cls, seats: int) -> "_Tallying":
        highs, lows, high_chips, low_chips = np.zeros((4, seats), np.int64)
        return cls(highs, lows, high_chips, low_chips, np.zeros((seats, _SCOOP + 1), np.int64))


def equity(holds: Sequence[str], dead: str, rules: Rules, samples: int | None = None, seed: int = 0) -> Tallied:
    """Enumerates unless `samples` is given, or there are more than MOST_ENUMERATED ways to draw."""
    held, stub = parse_holds(holds, dead)
    needs = [HAND_SIZE - len(cards) for cards in held]
    if sum(needs) > len(stub):
        raise InputError(f"these holds draw {sum(needs)} cards, and only {len(stub)} are left. Name fewer dead cards.")
    ways = math.perm(len(stub), sum(needs)) // math.prod(map(math.factorial, needs))
    if ways <= MOST_ENUMERATED and not samples:
        order = np.argsort(needs, kind="stable")  # The longest list makes the best inner loop.
        tallies = _enumerate(*_list_draws([held[seat] for seat in order], stub, rules), _Tallying.empty(len(held)))
        return Tallied(True, ways, held, tallies[np.argsort(order)])
    samples = samples or DEFAULT_SAMPLES
    _, highs, lows, starts = _list_draws(held, stub, rules)

    def sample(count: int, rng: np.random.Generator) -> Ints:
        return _sample(
            highs, lows, starts, np.array(needs), np.arange(len(stub)), count, rng, _Tallying.empty(len(held))
        )

    sizes = np.diff([*range(0, samples, _SAMPLES_PER_CHUNK), samples])
    with ThreadPoolExecutor() as pool:
        chunks = list(pool.map(sample, sizes, np.random.default_rng(seed).spawn(len(sizes))))
    return Tallied(False, samples, held, np.sum(chunks, axis=0))


def _list_draws(held: list[list[int]], stub: list[int], rules: Rules) -> tuple[Ints, Ints, Ints, Ints]:
    """Each seat's draws, numbered as sets of indexes into the stub: cards, highs, lows, and each seat's start."""
    hands = load_hands(rules)
    draws = [np.array(stub, np.int64)[all_subsets(len(stub), HAND_SIZE - len(hold))] for hold in held]
    finals = [np.hstack([np.tile(hold, (len(cards), 1)), cards]) for hold, cards in zip(held, draws, strict=True)]
    classes = hands.class_of_hand[hand_numbers(np.vstack(finals))]
    masks = np.concatenate([(1 << cards).sum(axis=1) for cards in draws])
    return masks, hands.highs[classes], hands.lows[classes], np.cumsum([0, *map(len, draws)])


@kernel
def _enumerate(masks: Ints, highs: Ints, lows: Ints, starts: Ints, table: _Tallying) -> Ints:
    """Seat s has the draws from `starts[s]` to `starts[s + 1]`. Visits each choice that shares no card."""
    seats = len(starts) - 1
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
        table.highs[seat], table.lows[seat] = highs[draw], lows[draw]
        if seat == seats - 1:
            _tally(table)
            continue
        for later in range(seat + 1, seats):
            end = starts[later]
            for index in range(starts[later], ends[seat, later]):
                possible[seat + 1, end] = possible[seat, index]
                end += masks[possible[seat, index]] & masks[draw] == 0
            ends[seat + 1, later] = end
        seat += 1
    return table.tallies


@kernel
def _sample(
    highs: Ints,
    lows: Ints,
    starts: Ints,
    needs: Ints,
    stub: Ints,
    count: int,
    rng: np.random.Generator,
    table: _Tallying,
) -> Ints:
    for _ in range(count):
        left = len(stub)
        for seat in range(len(needs)):
            draw = starts[seat] + number_of(draw_cards(stub, left, needs[seat], rng), needs[seat])
            table.highs[seat], table.lows[seat] = highs[draw], lows[draw]
            left -= needs[seat]
        _tally(table)
    return table.tallies


@inlined
def _tally(table: _Tallying) -> None:
    highs, lows, high_chips, low_chips, tallies = table
    _divide_pot(WHOLE_POT, highs, lows, high_chips, low_chips)
    for seat in range(len(highs)):
        share = high_chips[seat] + low_chips[seat]
        if share:
            tallies[seat, _SHARE] += share
            tallies[seat, _SQUARED_SHARE] += share * share
            tallies[seat, _HIGH] += high_chips[seat] > 0
            tallies[seat, _LOW] += low_chips[seat] > 0
            tallies[seat, _SCOOP] += share == WHOLE_POT
