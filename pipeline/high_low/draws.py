"""The best draw against opponents who play the same table.

The player's own draws are counted exactly. The one approximation is MODEL: each opponent's final hand
is taken as independent of every other card. Shares are integers, in ticks of a pot.
"""

import functools
from dataclasses import dataclass, replace

import numpy as np

from pipeline import cache
from pipeline.arrays import Bools, Floats, Ints
from pipeline.cards.notation import HAND_SIZE, card_name, format_cards
from pipeline.cards.subsets import HOLD_ALL, HOLD_SIZES, HOLDS
from pipeline.cards.symmetry import relabel
from pipeline.engine.tables import common_scale, scale_multipliers
from pipeline.errors import RunError
from pipeline.high_low.rules import DECK, NO_LOW, Rules, check_players
from pipeline.high_low.tables import Hands, load_hands, load_subsets

MODEL = "independent-opponents"
MODEL_NOTE = "Approximate: opponents play the same table, and their hands are taken as independent of this one."

_POT_TICKS = 2**32
_HOLD_UNIT = _POT_TICKS * common_scale(DECK.size)
_MULTIPLIERS = scale_multipliers(DECK.size)[HOLD_SIZES, None]
_PREFERENCE = np.array(sorted(range(HOLDS), key=lambda hold: -HOLD_SIZES[hold]))  # A tie keeps the most cards.
_SETTLED_GAIN = 1e-7
_MOST_ROUNDS = 30


@dataclass(frozen=True)
class DrawStrategy:
    """One table size's best draws. Arrays have one entry for each class of hands."""

    rules: Rules
    players: int
    holds: Ints
    tied: Bools
    shares: Floats  # Before the draw.
    final_ticks: Ints  # What each is worth at the showdown.
    subset_sums: Ints  # (classes of subsets,) of `final_ticks`, over the hands that contain one
    combinations: Ints  # Deals times scaled draws that end in each.
    best_reply_gain: float  # What one player could gain by leaving the table's draws.

    @property
    def final_shares(self) -> Floats:
        return self.final_ticks / _POT_TICKS


@dataclass(frozen=True)
class Draw:
    cards: tuple[str, ...]
    positions: tuple[int, ...]
    share: float


@functools.lru_cache(maxsize=2)
def load_strategy(rules: Rules, players: int) -> DrawStrategy:
    check_players(players)
    return cache.cached(__name__, f"{rules} {players}", lambda: solve(rules, players))


def solve(rules: Rules, players: int) -> DrawStrategy:
    """Start from opponents who draw nothing, and play the best reply to the last table until that gains nothing."""
    hands = load_hands(rules)
    weights, rows = hands.classes.weights, np.arange(len(hands.classes))

    def reply_to(holds: Ints) -> tuple[DrawStrategy, float]:
        """The reply, with the final hands of `holds` in place of its own, and what it gains over them."""
        combinations = _final_hands(hands, holds)
        final_ticks = _showdown_ticks(hands, combinations / combinations.sum(), players)
        sums, values = _value_holds(hands, final_ticks)
        best = values.max(axis=0)
        replies, tied = _PREFERENCE[values[_PREFERENCE].argmax(axis=0)], (values == best).sum(axis=0) > 1
        reply = DrawStrategy(rules, players, replies, tied, best / _HOLD_UNIT, final_ticks, sums, combinations, 0)
        return reply, float(np.average(best - values[holds, rows], weights=weights) / _HOLD_UNIT)

    strategy, last_gain = reply_to(np.full(len(rows), HOLD_ALL))
    for _ in range(_MOST_ROUNDS):
        reply, gain = reply_to(strategy.holds)
        if last_gain < _SETTLED_GAIN and gain < _SETTLED_GAIN:
            return replace(strategy, combinations=reply.combinations, best_reply_gain=gain)
        strategy, last_gain = reply, gain
    raise RunError(f"the draws for {players} players did not settle: a best reply gains {gain:.2g} of a pot.")


def rank_draws(strategy: DrawStrategy, deal: list[int]) -> tuple[str, list[Draw]]:
    """The deal's class, and its legal holds with the best first."""
    hands, relabelled = load_hands(strategy.rules), relabel(DECK, deal)
    representative = sorted(relabelled, reverse=True)
    row = hands.classes.row_of(representative)
    values = (_exclude_discards(strategy.subset_sums[load_subsets().members[:, [row]]]) * _MULTIPLIERS)[:, 0]
    draws = []
    for hold in sorted(_PREFERENCE[hands.legal[_PREFERENCE, row]], key=lambda hold: -values[hold]):
        positions = sorted(relabelled.index(card) for bit, card in enumerate(representative) if hold >> bit & 1)
        draws.append(Draw(tuple(card_name(deal[at]) for at in positions), tuple(positions), values[hold] / _HOLD_UNIT))
    return format_cards(representative), draws


def _showdown_ticks(hands: Hands, opponents: Floats, players: int) -> Ints:
    """Half the pot for high and half for low; and the low half too for high, when nobody has a low."""
    no_low = hands.lows == NO_LOW
    low_half = np.where(
        no_low,
        _chance_to_win(hands.highs, opponents * no_low, players),
        _chance_to_win(hands.lows, opponents, players),
    )
    return np.asarray(np.rint((_chance_to_win(hands.highs, opponents, players) + low_half) / 2 * _POT_TICKS), np.int64)


def _chance_to_win(values: Ints, chances: Floats, players: int) -> Floats:
    """With ties shared: the same as breaking them at random, which averages over where ours falls among equals."""
    _, places = np.unique(values, return_inverse=True)
    at_most = np.cumsum(np.bincount(places, chances))
    below = np.concatenate([[0], at_most[:-1]])
    return np.asarray(sum(at_most**ties * below ** (players - 1 - ties) for ties in range(players)) / players)[places]


def _value_holds(hands: Hands, final_ticks: Ints) -> tuple[Ints, Ints]:
    """The sums over subsets, and the value of every hold (32, classes); -1 if it is not legal."""
    subsets = load_subsets()
    sums = subsets.total(final_ticks * hands.classes.weights) // subsets.sizes
    return sums, np.where(hands.legal, _exclude_discards(sums[subsets.members]) * _MULTIPLIERS, -1)


def _final_hands(hands: Hands, holds: Ints) -> Ints:
    """`_value_holds` run backwards: each hold adds the hands that contain it, less those with a discard."""
    subsets, weights, every_subset = load_subsets(), hands.classes.weights, np.arange(HOLDS)[:, None]
    signs = np.where(
        every_subset & every_subset.T == every_subset.T, 1 - 2 * (HOLD_SIZES[every_subset ^ every_subset.T] & 1), 0
    )
    # A class of sets has at most 24, and its size divides 24.
    per_set = subsets.total((signs * _MULTIPLIERS.T)[:, holds] * weights) * (24 // subsets.sizes)
    return np.asarray(per_set[subsets.members].sum(axis=0) * weights // 24)


def _exclude_discards(sums: Ints) -> Ints:
    """Inclusion-exclusion in place, for many deals at once: (32, deals)."""
    for position in range(HAND_SIZE):
        by_card = sums.reshape(-1, 2, 1 << position, sums.shape[1])
        by_card[:, 0] -= by_card[:, 1]
    return sums
