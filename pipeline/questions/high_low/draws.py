"""The best draw against opponents who play the same table.

A *table* has one hold for each class of deals. Given the opponents' table, every final hand has a chance of each half
of the pot, which `correction` adjusts for the player's own cards. A hold is worth the mean share of all its draws:
holding Ac 2d 3h 7s and throwing Kc, that is a mean over 48 final hands, each with a king among its discards. The
holds that are worth most make the *best reply* to the table, and a table is *settled* when that reply gains nothing.

Draws are summed as in `engine.draws`, with shares instead of counts. The sums are integers, in ticks of a pot, so
that holds which differ only in suits tie exactly.
"""

from dataclasses import dataclass, replace

import numpy as np

from pipeline.cards.notation import HAND_SIZE, format_cards
from pipeline.cards.subsets import HOLD_SIZES, HOLDS, HOLDS_BY_PREFERENCE
from pipeline.cards.symmetry import kept_positions
from pipeline.engine.tables import scale_multipliers
from pipeline.errors import RunError
from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.runtime.jit import inlined, kernel

from .correction import RANK_COUNT, Correction
from .rules import DECK, NO_LOW, Rules
from .tables import Hands, load_hands, load_subsets

SETTLED_GAIN = 1e-7

_POT_TICKS = 2**32
_SHARE, _WEIGHT = RANK_COUNT, RANK_COUNT + 1  # Columns of the sums. Before them comes one for each rank of discard.
_MULTIPLIERS = scale_multipliers(DECK.size)[HOLD_SIZES]
_MOST_ROUNDS = 30


@dataclass(frozen=True)
class DrawStrategy:
    """One table size's best draws. Arrays have one entry for each class of hands."""

    rules: Rules
    players: int
    correction: Correction
    holds: Ints
    tied: Bools
    shares: Floats  # Before the draw.
    final_shares: Floats  # At the showdown, leaving discards aside.
    chances: Floats  # (2, classes) of each half of the pot, before the correction
    combinations: Ints  # Deals times scaled draws that end in each, from a deck that does not run out.
    subset_sums: Ints  # (classes of subsets, columns) over the hands that contain one
    shortfall: float  # What the fit leaves out, up to 0.002. It is added to every share, so that they make one pot.
    best_reply_gain: float  # What one player could gain by leaving the table's draws.


def settle(rules: Rules, players: int, correction: Correction, holds: Ints) -> DrawStrategy:
    """Starting from these holds, play the best reply to the last table until that gains nothing."""
    table, last_gain = best_reply(rules, players, correction, holds)
    for _ in range(_MOST_ROUNDS):
        reply, gain = best_reply(rules, players, correction, table.holds)
        if max(last_gain, gain) < SETTLED_GAIN:
            return replace(table, combinations=reply.combinations, best_reply_gain=gain)
        table, last_gain = reply, gain
    raise RunError(f"the draws for {players} players did not settle: a best reply gains {gain:.2g} of a pot.")


def best_reply(rules: Rules, players: int, correction: Correction, holds: Ints) -> tuple[DrawStrategy, float]:
    """The reply to opponents who play `holds`, with their `combinations` for its own, and what it gains over them."""
    hands, subsets = load_hands(rules), load_subsets()
    deals, weights = hands.classes.deals, hands.classes.weights
    combinations = _final_hands(hands, holds)
    chances = _independent_chances(hands, combinations / combinations.sum(), players)
    final_shares, by_discard = correction.apply(hands, chances)
    draw_ticks = _POT_TICKS * correction.draw_weights[deals >> 2].prod(axis=1, keepdims=True)
    ticks = np.rint(np.column_stack([by_discard, final_shares, np.ones(len(deals))]) * draw_ticks).astype(np.int64)
    sums = _sum_over_hands(ticks, weights, subsets.members, subsets.sizes)
    values = np.where(hands.legal.T, _value_holds(sums, subsets.members, deals), -1)
    replies = HOLDS_BY_PREFERENCE[values.take(HOLDS_BY_PREFERENCE, axis=1).argmax(axis=1)]
    rows = np.arange(len(deals))
    best = values[rows, replies]
    shortfall = 1 / players - float(np.average(best, weights=weights))
    reply = DrawStrategy(
        rules,
        players,
        correction,
        holds=replies,
        tied=(values == best[:, None]).sum(axis=1) > 1,
        shares=_as_shares(best, shortfall),
        final_shares=_as_shares(final_shares, shortfall),
        chances=chances,
        combinations=combinations,
        subset_sums=sums,
        shortfall=shortfall,
        best_reply_gain=0,
    )
    return reply, float(np.average(best - values[rows, holds], weights=weights))


def rank_draws(strategy: DrawStrategy, deal: list[int]) -> tuple[str, dict[tuple[int, ...], float]]:
    """The deal's class, and the share of each set of cards that it may keep, with the best first."""
    hands = load_hands(strategy.rules)
    row, origins = hands.classes.find(DECK, deal)
    members = np.ascontiguousarray(load_subsets().members[:, [row]])
    values = _value_holds(strategy.subset_sums, members, hands.classes.deals[[row]])[0]
    shares = _as_shares(values, strategy.shortfall).tolist()
    legal = sorted((hold for hold in HOLDS_BY_PREFERENCE if hands.legal[hold, row]), key=lambda hold: -values[hold])
    draws = {tuple(deal[at] for at in kept_positions(hold, origins)): shares[hold] for hold in legal}
    return format_cards(hands.classes.deals[row]), draws


def _as_shares(values: Floats, shortfall: float) -> Floats:
    """A fitted correction can take a hopeless hand just below 0, or a sure one just above 1."""
    return np.asarray(np.clip(values + shortfall, 0, 1))


def _independent_chances(hands: Hands, opponents: Floats, players: int) -> Floats:
    """(2, classes): of the high half, and of the other, which goes to the best low or else to the best high."""
    no_low = hands.lows == NO_LOW
    other_half = np.where(
        no_low,
        _chance_to_win(hands.highs, opponents * no_low, players),
        _chance_to_win(hands.lows, opponents, players),
    )
    return np.array([_chance_to_win(hands.highs, opponents, players), other_half])


def _chance_to_win(values: Ints, chances: Floats, players: int) -> Floats:
    """With ties shared: the same as breaking them at random, which averages over where ours falls among equals."""
    _, which = np.unique(values, return_inverse=True)
    at_most = np.cumsum(np.bincount(which, chances))
    below = np.concatenate([[0], at_most[:-1]])
    return np.asarray(sum(at_most**ties * below ** (players - 1 - ties) for ties in range(players)) / players)[which]


@kernel
def _sum_over_hands(ticks: Ints, weights: Ints, members: Ints, sizes: Ints) -> Ints:
    """From columns for each class of hands, their sums over the hands that contain each class of subsets."""
    sums = np.zeros((len(sizes), ticks.shape[1]), np.int64)
    for hand in range(len(ticks)):
        for hold in range(HOLDS):
            subset, weight = members[hold, hand], weights[hand]
            for column in range(ticks.shape[1]):
                sums[subset, column] += ticks[hand, column] * weight
    for subset in range(len(sums)):
        for column in range(sums.shape[1]):
            sums[subset, column] //= sizes[subset]
    return sums


@kernel
def _value_holds(sums: Ints, members: Ints, deals: Ints) -> Floats:
    """(deals, 32): each hold's weighted mean share over its draws, with what its discards add."""
    values, draws = np.empty((len(deals), HOLDS)), np.empty((HOLDS, HAND_SIZE + 2), np.int64)
    for deal in range(len(deals)):
        for hold in range(HOLDS):
            subset = members[hold, deal]
            for position in range(HAND_SIZE):
                draws[hold, position] = sums[subset, deals[deal, position] >> 2]
            draws[hold, -2], draws[hold, -1] = sums[subset, _SHARE], sums[subset, _WEIGHT]
        exclude_discards(draws)
        for hold in range(HOLDS):
            total = draws[hold, -2]
            for position in range(HAND_SIZE):
                total += draws[hold, position] * (~hold >> position & 1)
            values[deal, hold] = total / draws[hold, -1]
    return values


def _final_hands(hands: Hands, holds: Ints) -> Ints:
    """Valuing holds, run backwards: each hold adds the hands that contain it, less those with a discard."""
    subsets, weights = load_subsets(), hands.classes.weights
    subset, hold = np.ogrid[:HOLDS, :HOLDS]
    signs = (subset & hold == hold) * (-1) ** HOLD_SIZES[subset ^ hold]
    # A class of sets has at most 24, and its size divides 24.
    per_set = subsets.total((signs * _MULTIPLIERS)[:, holds] * weights) * (24 // subsets.sizes)
    return np.asarray(per_set[subsets.members].sum(axis=0) * weights // 24)


@inlined
def exclude_discards(sums: Ints) -> None:
    """Turn sums (32, width) over the hands that contain each hold into sums over its draws."""
    for position in range(HAND_SIZE):
        # Holds without this card come in runs, each followed by the same holds with it.
        run = np.uint64(sums.shape[1] << position)
        for pair in range(np.uint64(len(sums) >> position + 1)):
            for index in range((pair + pair) * run, (pair + pair) * run + run):
                sums.flat[index] -= sums.flat[index + run]
