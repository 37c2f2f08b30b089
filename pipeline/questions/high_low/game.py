"""Whole games from one real deck. Seats are numbered from the dealer's left; a hand is a mask of cards.

A game goes: deal, bet, draw, bet, show. `play_games` plays all five steps, to see how each policy fares. The model
knows nothing of betting, so `play_showdowns`, which it is fitted to and checked against, only deals, draws and shows.
Neither ranks a hand or chooses a hold. Dealt Ac 2d 3h 7s Kc, a seat looks up that hand's number, and finds there that
it keeps four cards and what share of the pot it can expect.
"""

from typing import NamedTuple

import numpy as np

from pipeline.cards.dealing import draw_cards, held_cards, number_of
from pipeline.cards.notation import HAND_SIZE
from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.runtime.jit import inlined, kernel

from .rules import DECK, NO_LOW, WHOLE_POT, divide_pot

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
    """The game in hand. All but the deck have an entry for each seat."""

    deck: Ints  # The stub is at the front.
    hands: Ints
    has_folded: Ints
    draw_policies: Ints  # Rows of `Lookups.holds`.
    bets_by_share: Ints
    paid: Ints
    raises: Ints
    highs: Ints
    lows: Ints
    high_chips: Ints
    low_chips: Ints

    @classmethod
    def empty(cls, players: int) -> "Seats":
        return cls(np.arange(_CARDS), *np.zeros((len(cls._fields) - 1, players), np.int64))


class Showdowns(NamedTuple):
    deals: Ints  # (games, players) as are the rest
    deal_classes: Ints
    finals: Ints
    final_classes: Ints
    high_chips: Ints  # Of WHOLE_POT.
    low_chips: Ints


@kernel
def play_games(
    table: Seats, lookups: Lookups, is_naive: Bools, bets_by_share: Bools, games: int, rng: np.random.Generator
) -> Ints:
    """For each player: chips won, their squares, folds, and bets or raises. The deal passes left each game."""
    players = len(is_naive)
    tallies = np.zeros((players, 4), np.int64)
    for game in range(games):
        for seat in range(players):
            player = (seat + game) % players
            table.draw_policies[seat] = is_naive[player]
            table.bets_by_share[seat] = bets_by_share[player]
            table.has_folded[seat], table.paid[seat], table.raises[seat] = False, ANTE, 0
            table.hands[seat] = draw_cards(table.deck, _CARDS - HAND_SIZE * seat, HAND_SIZE, rng)
        _bet(table, lookups, lookups.shares, FIRST_BET)
        _draw(table, lookups, -1, 0, rng)
        _bet(table, lookups, lookups.final_shares, SECOND_BET)
        _show(table, lookups, table.paid.sum())
        for seat in range(players):
            player = (seat + game) % players
            won = table.high_chips[seat] + table.low_chips[seat] - table.paid[seat]
            tallies[player, 0] += won
            tallies[player, 1] += won * won
            tallies[player, 2] += table.has_folded[seat]
            tallies[player, 3] += table.raises[seat]
    return tallies


@kernel
def play_showdowns(
    table: Seats, lookups: Lookups, own_deals: Ints, own_holds: Ints, rng: np.random.Generator, played: Showdowns
) -> None:
    """Fill `played` with games that have no betting. Player 0 takes each seat in turn.

    `own_deals` and `own_holds` (games,) are the cards that player has and keeps; with 0, they play like the rest.
    """
    players = played.deals.shape[1]
    for game in range(len(own_deals)):
        deal, own_seat = own_deals[game], game % players
        left = _restock(table.deck, ~deal) if deal else _CARDS
        for player in range(players):
            seat = (own_seat + player) % players
            if deal and player == 0:
                table.hands[seat] = deal
            else:
                table.hands[seat] = draw_cards(table.deck, left, HAND_SIZE, rng)
                left -= HAND_SIZE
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
def _bet(table: Seats, lookups: Lookups, shares: Floats, size: int) -> None:
    """One fixed-limit round. A player who bets by share folds below the pot odds; the others always call."""
    seats = len(table.hands)
    live = seats - table.has_folded.sum()
    pot = table.paid.sum()
    to_match = table.paid.max()
    bets = 0
    seat, waiting = -1, live
    while waiting and live > 1:
        seat = (seat + 1) % seats
        if table.has_folded[seat]:
            continue
        waiting -= 1
        if table.bets_by_share[seat]:
            owed, strength = to_match - table.paid[seat], shares[lookups.class_of_hand[number_of(table.hands[seat])]]
            if bets < MOST_BETS and strength * seats >= (RAISE_FROM if bets else BET_FROM):
                to_match, bets, waiting = to_match + size, bets + 1, live - 1
                table.raises[seat] += 1
            elif strength < owed / (pot + owed):
                table.has_folded[seat], live = True, live - 1
                continue
        pot, table.paid[seat] = pot + to_match - table.paid[seat], to_match


@kernel
def _draw(table: Seats, lookups: Lookups, own_seat: int, own_hold: int, rng: np.random.Generator) -> None:
    """Each live seat draws in turn; `own_seat`, if there is one, keeps `own_hold`."""
    left, discards = _CARDS - HAND_SIZE * len(table.hands), 0
    for seat in range(len(table.hands)):
        if table.has_folded[seat]:
            continue
        dealt = table.hands[seat]
        hold = lookups.holds[table.draw_policies[seat], number_of(dealt)]
        hand = kept = own_hold if seat == own_seat else held_cards(dealt, hold)
        thrown = dealt ^ kept
        while thrown:
            if left == 0:  # Earlier players' discards become the stub; this player's own are not yet among them.
                left, discards = _restock(table.deck, discards), 0
            hand |= draw_cards(table.deck, left, 1, rng)
            left -= 1
            thrown &= thrown - 1
        table.hands[seat], discards = hand, discards | dealt ^ kept


@inlined
def _restock(deck: Ints, cards: int) -> int:
    """Move these cards to the front of the deck, and return how many they are."""
    count = 0
    for index in range(len(deck)):
        if cards >> deck[index] & 1:
            deck[count], deck[index] = deck[index], deck[count]
            count += 1
    return count


@inlined
def _show(table: Seats, lookups: Lookups, pot: int) -> None:
    for seat in range(len(table.hands)):
        hand = lookups.class_of_hand[number_of(table.hands[seat])]
        table.highs[seat] = -1 if table.has_folded[seat] else lookups.highs[hand]
        table.lows[seat] = NO_LOW if table.has_folded[seat] else lookups.lows[hand]
    _divide_pot(pot, table.highs, table.lows, table.high_chips, table.low_chips)
