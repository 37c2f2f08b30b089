"""The simulator's kernel. A set of cards is a 64-bit mask, and money is in whole parts of a bet."""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.cards.dealing import draw_cards, held_cards, number_of
from pipeline.cards.notation import HAND_SIZE, JOKER
from pipeline.cards.subsets import HOLD_SIZES
from pipeline.jit import inlined, kernel
from pipeline.split_card.rules import LOWER, SAME

RUINED, REACHED_GOAL, AHEAD = range(3)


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
    """A session goes on while its result, in parts, is at least `floor` and below `goal`."""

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


@kernel
def play_sessions(machine: Machine, limits: Limits, sessions: int, rng: np.random.Generator) -> Tally:
    wins, lines, endings = np.zeros((2, 2)), np.zeros((4, machine.pays.shape[1]), np.int64), np.zeros(3, np.int64)
    decks, deals, result = (np.arange(machine.deck_size), np.arange(JOKER)), 0, 0
    for _ in range(sessions):
        played, result = _play_session(machine, limits, decks, deals, wins, lines, rng)
        deals += played
        endings[RUINED] += played < limits.hands and result < limits.floor
        endings[REACHED_GOAL] += result >= limits.goal
        endings[AHEAD] += result > 0
    return Tally(deals, wins, lines[:2], endings, result)


@inlined
def _play_session(
    machine: Machine,
    limits: Limits,
    decks: tuple[Ints, Ints],
    first: int,
    wins: Floats,
    lines: Ints,
    rng: np.random.Generator,
) -> tuple[int, int]:
    """Returns its deals and result. The last two rows of `lines` hold each line's latest deal, and its hands in it."""
    (deck, side_deck), deal, result = decks, first, 0
    while deal < first + limits.hands and limits.floor <= result < limits.goal:
        held, draws, split, column = _deal(machine, deck, rng)
        gross = net = 0
        for _ in range(machine.plays):
            hand = held | draw_cards(deck, machine.deck_size - HAND_SIZE, draws, rng)
            if hand & split:
                member = machine.four_classes[column >> 6, number_of(hand ^ split, HAND_SIZE - 1)]
                line = machine.split_lines[member, column & 63]
            else:
                line = machine.line_of_hand[np.uint64(number_of(hand))]
            gross, net = gross + machine.pays[0, line], net + machine.pays[1, line]
            lines[2, line], lines[3, line] = deal, lines[3, line] * (lines[2, line] == deal) + 1
            lines[0, line] += 1
            lines[1, line] += 2 * lines[3, line] - 1
        for _ in range(machine.doubles):
            if 0 < net <= machine.largest_stake:
                factor = _double(side_deck, rng)
                gross, net = gross * factor, net * factor
        for kind, won in enumerate((float(gross), float(net))):
            wins[kind, 0] += won
            wins[kind, 1] += won * won
        result, deal = result + net - limits.cost, deal + 1
    return deal - first, result


@inlined
def _deal(machine: Machine, deck: Ints, rng: np.random.Generator) -> tuple[int, int, int, int]:
    """The cards held, how many to draw, the split card, and its suit and column. The undealt end up first."""
    size, split, column = machine.deck_size, 0, 0
    if machine.split_rate < 0:
        deal = draw_cards(deck, size, HAND_SIZE, rng)
    else:
        card, face = divmod(int(rng.random() * 3 * JOKER), 3)
        split, column, place = 1 << card, (card & 3) << 6 | card & ~3 | face, 0
        while deck[place] != card:
            place += 1
        deck[place], deck[size - 1] = deck[size - 1], card
        if rng.random() < machine.split_rate:
            others = draw_cards(deck, size - 1, HAND_SIZE - 1, rng)
            shown = 2 * (((card >> 2) - (face == LOWER)) % 13) + (face != SAME)
            hold = machine.split_holds[card & 3, number_of(others, HAND_SIZE - 1), shown]
            return held_cards(others, hold >> 1) | split * (hold & 1), HAND_SIZE - HOLD_SIZES[hold], split, column
        deal = draw_cards(deck, size - 1, HAND_SIZE, rng)
        deck[size - 1], deck[size - 1 - HAND_SIZE] = deck[size - 1 - HAND_SIZE], card
    hold = machine.hold_of_deal[np.uint64(number_of(deal))]
    return held_cards(deal, hold), HAND_SIZE - HOLD_SIZES[hold], split, column


@inlined
def _double(deck: Ints, rng: np.random.Generator) -> int:
    """2 for a win and 0 for a loss. A tie is played again."""
    house = own = 0
    while house == own:
        draw_cards(deck, JOKER, 2, rng)
        house, own = deck[JOKER - 1] >> 2, deck[JOKER - 2] >> 2
    return 2 if own > house else 0
