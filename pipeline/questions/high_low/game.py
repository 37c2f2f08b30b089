"""Whole games from one real deck. Seats are numbered from the dealer's left; a hand is a mask of cards."""

from typing import NamedTuple

import numpy as np

from pipeline.cards.dealing import draw_cards, held_cards, number_of
from pipeline.cards.notation import HAND_SIZE
from pipeline.questions.high_low.rules import DECK, NO_LOW, WHOLE_POT, divide_pot
from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.runtime.jit import inlined, kernel

ANTE, FIRST_BET, SECOND_BET = 1, 2, 4
MOST_BETS = 4  # In a round: a bet and three raises.
BET_FROM, RAISE_FROM = 1.4, 2.0  # Times an even share of the pot.

_CARDS = DECK.size
_divide_pot = inlined(divide_pot)


class Lookups(NamedTuple):
    class_of_hand: Ints  # (hands,)
    holds: Ints  # (draw policies, hands)
    highs: Ints  # (classes,) as are the rest
    lows: Ints
    shares: Floats
    final_shares: Floats


class Seats(NamedTuple):
    hands: Ints  # (seats,) as are all but the deck
    live: Bools
    draw_policies: Ints
    bets_by_share: Bools
    strengths: Floats
    paid: Ints
    highs: Ints
    lows: Ints
    high_chips: Ints
    low_chips: Ints
    deck: Ints  # The stub is at the front.


class Showdowns(NamedTuple):
    deals: Ints  # (games, players) as are the rest
    deal_classes: Ints
    finals: Ints
    final_classes: Ints
    high_chips: Ints  # Of WHOLE_POT.
    low_chips: Ints

    @classmethod
    def empty(cls, games: int, players: int) -> "Showdowns":
        return cls(*np.empty((len(cls._fields), games, players), np.int64))


@kernel
def play_games(
    lookups: Lookups, draw_policies: Ints, bets_by_share: Bools, games: int, rng: np.random.Generator
) -> Ints:
    """For each player: chips won, their squares, folds, and bets or raises. The deal passes left each game."""
    players = len(draw_policies)
    table = _new_table(players)
    tallies = np.zeros((players, 4), np.int64)
    raises = np.zeros(players, np.int64)
    for game in range(games):
        for seat in range(players):
            player = (seat + game) % players
            table.draw_policies[seat] = draw_policies[player]
            table.bets_by_share[seat] = bets_by_share[player]
            table.live[seat], table.paid[seat], raises[seat] = True, ANTE, 0
            table.hands[seat] = draw_cards(table.deck, _CARDS - HAND_SIZE * seat, HAND_SIZE, rng)
        _bet(table, lookups, lookups.shares, FIRST_BET, raises)
        _draw(table, lookups, -1, 0, rng)
        _bet(table, lookups, lookups.final_shares, SECOND_BET, raises)
        _show(table, lookups, table.paid.sum())
        for seat in range(players):
            player = (seat + game) % players
            won = table.high_chips[seat] + table.low_chips[seat] - table.paid[seat]
            tallies[player, 0] += won
            tallies[player, 1] += won * won
            tallies[player, 2] += not table.live[seat]
            tallies[player, 3] += raises[seat]
    return tallies


@kernel
def play_showdowns(
    lookups: Lookups, own_deals: Ints, own_holds: Ints, rng: np.random.Generator, played: Showdowns
) -> None:
    """Fill `played` with games that have no betting. Player 0 takes each seat in turn.

    `own_deals` and `own_holds` (games,) are the cards that player has and keeps; with 0, they play like the rest.
    """
    players = played.deals.shape[1]
    table = _new_table(players)
    for game in range(len(own_deals)):
        deal, own_seat = own_deals[game], game % players
        left = _restock(table.deck, ~deal) if deal else _CARDS
        for player in range(players):
            seat = (own_seat + player) % players
            if deal and player == 0:
                table.hands[seat] = deal
            else:
                table.hands[seat] = draw_cards(table.deck, left, HAND_SIZE, rng)
                left = left - HAND_SIZE
            played.deals[game, player] = table.hands[seat]
            played.deal_classes[game, player] = lookups.class_of_hand[number_of(table.hands[seat])]
        _draw(table, lookups, own_seat if deal else -1, own_holds[game], rng)
        _show(table, lookups, WHOLE_POT)
        for player in range(players):
            seat = (own_seat + player) % players
            played.finals[game, player] = table.hands[seat]
            played.final_classes[game, player] = lookups.class_of_hand[number_of(table.hands[seat])]
            played.high_chips[game, player] = table.high_chips[seat]
            played.low_chips[game, player] = table.low_chips[seat]


@kernel
def _new_table(seats: int) -> Seats:
    numbers = np.zeros((7, seats), np.int64)
    return Seats(
        numbers[0],
        np.ones(seats, np.bool_),
        numbers[1],
        np.zeros(seats, np.bool_),
        np.zeros(seats),
        numbers[2],
        numbers[3],
        numbers[4],
        numbers[5],
        numbers[6],
        np.arange(_CARDS),
    )


@kernel
def _bet(table: Seats, lookups: Lookups, shares: Floats, size: int, raises: Ints) -> None:
    """One fixed-limit round. A player who bets by share folds below the pot odds; the others always call."""
    seats = len(table.hands)
    live = table.live.sum()
    pot = table.paid.sum()
    level = table.paid.max()
    bets = 0
    for seat in range(seats):
        table.strengths[seat] = shares[lookups.class_of_hand[number_of(table.hands[seat])]]
    seat, waiting = -1, live
    while waiting and live > 1:
        seat = (seat + 1) % seats
        if not table.live[seat]:
            continue
        waiting, owed, strength = waiting - 1, level - table.paid[seat], table.strengths[seat]
        if table.bets_by_share[seat]:
            if bets < MOST_BETS and strength * seats >= (RAISE_FROM if bets else BET_FROM):
                level, bets, waiting = level + size, bets + 1, live - 1
                raises[seat] += 1
            elif strength < owed / (pot + owed):
                table.live[seat], live = False, live - 1
                continue
        pot, table.paid[seat] = pot + level - table.paid[seat], level


@kernel
def _draw(table: Seats, lookups: Lookups, own_seat: int, own_hold: int, rng: np.random.Generator) -> None:
    """Each live seat draws in turn; `own_seat`, if there is one, keeps `own_hold`."""
    left, discards = _CARDS - HAND_SIZE * len(table.hands), 0
    for seat in range(len(table.hands)):
        if not table.live[seat]:
            continue
        dealt = table.hands[seat]
        hold = lookups.holds[table.draw_policies[seat], number_of(dealt)]
        hand = kept = own_hold if seat == own_seat else held_cards(dealt, hold)
        thrown = dealt ^ kept
        while thrown:
            if left == 0:  # Earlier players' discards become the stub; this player's own are not yet among them.
                left, discards = _restock(table.deck, discards), 0
            hand = hand | draw_cards(table.deck, left, 1, rng)
            left = left - 1
            thrown = thrown & thrown - 1
        table.hands[seat], discards = hand, discards | dealt ^ kept


@inlined
def _restock(deck: Ints, cards: int) -> int:
    """Move these cards to the front of the deck, and return how many they are."""
    count = 0
    for place in range(len(deck)):
        if cards >> deck[place] & 1:
            deck[count], deck[place] = deck[place], deck[count]
            count += 1
    return count


@inlined
def _show(table: Seats, lookups: Lookups, pot: int) -> None:
    for seat in range(len(table.hands)):
        hand = lookups.class_of_hand[number_of(table.hands[seat])]
        table.highs[seat] = lookups.highs[hand] if table.live[seat] else -1
        table.lows[seat] = lookups.lows[hand] if table.live[seat] else NO_LOW
    _divide_pot(pot, table.highs, table.lows, table.high_chips, table.low_chips)
