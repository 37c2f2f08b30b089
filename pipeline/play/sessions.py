"""The simulator's kernel. A set of cards is a 64-bit mask, and money is in whole ticks of a bet."""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.cards.dealing import held_cards, number_of
from pipeline.cards.notation import ACE, HAND_SIZE, JOKER
from pipeline.cards.subsets import HOLD_SIZES
from pipeline.jit import inlined, kernel
from pipeline.variants.split_card.rules import LOWER, SAME

RUINED, REACHED_GOAL, AHEAD = range(3)
_BLOCK = 256


class Machine(NamedTuple):
    deck_size: int
    line_of_hand: Ints  # (hands,) by number
    hold_of_deal: Ints  # (hands,) as `held_cards` takes it
    pays: Ints  # (2, lines) before and after taxes and tips
    plays: int
    doubles: int
    largest_stake: int
    # Split Card. Without it the rate is negative.
    split_rate: float
    four_classes: Ints  # (4, sets of four) by the split card's suit
    split_lines: Ints  # (classes, 52) by `4 * rank + face`
    split_holds: Ints  # (4, sets of four, 26) bit 0 for the split card, and the rest as `held_cards` takes them


class Limits(NamedTuple):
    """A session goes on while its result, in ticks, is at least `floor` and below `goal`."""

    hands: int
    cost: int  # Of a deal, after cash back.
    floor: int
    goal: int


class Tally(NamedTuple):
    deals: int
    wins: Floats  # (2, 2) before and after taxes and tips: the sum over deals, and of squares
    lines: Ints  # (2, lines) the hands that made each, and the sum over deals of their number squared
    endings: Ints  # (3,) sessions
    result: int  # Of the last session.


class Block(NamedTuple):
    """Deals played ahead. Looking many hands up in one loop overlaps the waits for memory."""

    deals: Ints  # (5, deals) the natural cards; the split card; its suit and column; whether it is dealt; the hold
    lines: Ints  # (deals, plays)


@kernel
def play_sessions(machine: Machine, limits: Limits, sessions: int, rng: np.random.Generator) -> Tally:
    wins, lines, endings = np.zeros((2, 2)), np.zeros((4, machine.pays.shape[1]), np.int64), np.zeros(3, np.int64)
    block = Block(np.zeros((5, _BLOCK), np.int64), np.zeros((_BLOCK, machine.plays), np.int64))
    deals = result = 0
    for _ in range(sessions):
        played, result = _play_session(machine, limits, block, deals, wins, lines, rng)
        deals += played
        endings[RUINED] += played < limits.hands and result < limits.floor
        endings[REACHED_GOAL] += result >= limits.goal
        endings[AHEAD] += result > 0
    return Tally(deals, wins, lines[:2], endings, result)


@inlined
def _play_session(
    machine: Machine, limits: Limits, block: Block, first: int, wins: Floats, lines: Ints, rng: np.random.Generator
) -> tuple[int, int]:
    """Returns its deals and result. The last two rows of `lines` hold each line's latest deal, and its hands in it."""
    deal, result = first, 0
    while deal < first + limits.hands and limits.floor <= result < limits.goal:
        if deal % _BLOCK == 0:
            _deal_block(machine, block, rng)
            _draw_block(machine, block, rng)
        gross = net = 0
        for play in range(machine.plays):
            line = np.uint64(block.lines[deal % _BLOCK, play])
            gross, net = gross + machine.pays[0, line], net + machine.pays[1, line]
            lines[2, line], lines[3, line] = deal, lines[3, line] * (lines[2, line] == deal) + 1
            lines[0, line] += 1
            lines[1, line] += 2 * lines[3, line] - 1
        for _ in range(machine.doubles):
            if 0 < net <= machine.largest_stake:
                factor = _double(rng)
                gross, net = gross * factor, net * factor
        for kind, won in enumerate((float(gross), float(net))):
            wins[kind, 0] += won
            wins[kind, 1] += won * won
        result, deal = result + net - limits.cost, deal + 1
    return deal - first, result


@inlined
def _deal_block(machine: Machine, block: Block, rng: np.random.Generator) -> None:
    deals = block.deals
    for deal in range(_BLOCK):
        split = column = is_dealt = 0
        if machine.split_rate >= 0:
            card, face = divmod(int(rng.random() * 3 * JOKER), 3)
            split, column, is_dealt = (
                1 << card,
                (card & 3) << 6 | card & ~3 | face,
                int(rng.random() < machine.split_rate),
            )
        naturals = _draw_unseen(machine.deck_size, split, HAND_SIZE - is_dealt, rng)
        deals[0, deal], deals[1, deal], deals[2, deal], deals[3, deal] = naturals, split, column, is_dealt
        deals[4, deal] = number_of(naturals, HAND_SIZE - is_dealt)
    for deal in range(_BLOCK):
        if deals[3, deal]:
            rank, face = (deals[2, deal] & 63) >> 2, deals[2, deal] & 3
            shown = 2 * ((rank - (face == LOWER)) % (ACE + 1)) + (face != SAME)
            deals[4, deal] = machine.split_holds[deals[2, deal] >> 6, deals[4, deal], shown]
        else:
            deals[4, deal] = machine.hold_of_deal[np.uint64(deals[4, deal])]


@inlined
def _draw_block(machine: Machine, block: Block, rng: np.random.Generator) -> None:
    deals, lines = block
    for deal in range(_BLOCK):
        naturals, split, column, is_dealt, hold = (
            deals[0, deal],
            deals[1, deal],
            deals[2, deal],
            deals[3, deal],
            deals[4, deal],
        )
        held = held_cards(naturals, hold >> is_dealt) | split * (hold & is_dealt)
        for play in range(machine.plays):
            hand = held | _draw_unseen(
                machine.deck_size, naturals | split * is_dealt, HAND_SIZE - HOLD_SIZES[hold], rng
            )
            if hand & split:  # Its line is known at once, and is marked by complementing it.
                member = machine.four_classes[column >> 6, number_of(hand ^ split, HAND_SIZE - 1)]
                lines[deal, play] = ~np.int64(machine.split_lines[member, column & 63])
            else:
                lines[deal, play] = number_of(hand)
    for deal in range(_BLOCK):
        for play in range(machine.plays):
            number = lines[deal, play]
            lines[deal, play] = ~number if number < 0 else machine.line_of_hand[number]


@inlined
def _draw_unseen(deck_size: int, seen: int, count: int, rng: np.random.Generator) -> int:
    cards = seen
    while count:
        card = 1 << int(rng.random() * deck_size)
        cards, count = cards | card, count - (cards & card == 0)
    return cards ^ seen


@inlined
def _double(rng: np.random.Generator) -> int:
    """2 for a win and 0 for a loss. A tie is played again."""
    house = own = 0
    while house >> 2 == own >> 2:
        house = int(rng.random() * JOKER)
        own = (house + 1 + int(rng.random() * (JOKER - 1))) % JOKER
    return 2 if own > house else 0
