"""What a player's own cards do to the chance of winning, learned from games with real decks.

A first estimate takes opponents' hands as independent of yours. They are not. Deal Ac 2d 3h 7s Kc, throw the king
and draw the 5d: five low cards are now out of the opponents' reach, so your low wins more often than the estimate
says. Had you thrown a 4 and not a king, it would win more often still.

So each half of the pot has its chance p corrected to

    p - p ln(p) * (the sum of an effect for each card in the final hand, and one for each discard).

The factor is how a chance of beating everybody responds when each opponent gets a little weaker: a sure win and a
sure loss do not move. An effect depends on the card's rank and on the *band* of the final hand, a range of hands of
similar strength. Effects are fitted by least squares.

At a full table the deck runs out, and late seats draw from discards, which are poor cards. `draw_weights` has that.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pipeline.cards.dealing import lowest_card
from pipeline.cards.notation import JOKER_RANK, parse_cards
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import kernel

from .game import Showdowns
from .ranking import rank_high, rank_low
from .rules import DECK, NO_LOW, WHOLE_POT, Rules
from .tables import Hands

RANK_COUNT = JOKER_RANK + 1  # The bug is a rank of its own.

# The worst hand of each band, but for the lowest band, which takes whatever is left.
_HIGH_BANDS = (
    "Jc Jd 4h 3s 2c",
    "Ac Ad 4h 3s 2c",
    "3c 3d 2h 2s 4c",
    "9c 9d 2h 2s 3c",
    "Qc Qd 2h 2s 3c",
    "Ac Ad 2h 2s 3c",
    "2c 2d 2h 4s 3c",
    "9c 9d 9h 3s 2c",
    "Ac Ad Ah 3s 2c",
    "Ac 2d 3h 4s 5c",
    "7c 5c 4c 3c 2c",
    "2c 2d 2h 3s 3c",
)
_LOW_BANDS = ("8c 8d 7h 6s 5c", "4c 4d 8h 7s 6c", "8c 7d 6h 5s 4c", "7c 6d 5h 4s 3c", "6c 5d 4h 3s 2c")
_BANDS = 2 * (len(_HIGH_BANDS) + 1) + len(_LOW_BANDS) + 1
_SHRINKAGE = 300.0  # Holds an effect near 0 until some thousands of showdowns speak for it.
_REDEALT_FREEDOM = 5.0
_LEAST_SLOPE = 0.02  # A hand that is surer to win or to lose than this says too little to be worth adding.
_DECIMALS = 6  # Far below the sampling error, and far above the last digits in which machines differ.


@dataclass(frozen=True)
class Correction:
    final_effects: Floats  # (bands, ranks)
    discard_effects: Floats  # (bands, ranks)
    draw_weights: Floats  # (ranks,) how often a card is drawn, against 1 for a deck that never runs out

    def apply(self, hands: Hands, chances: Floats) -> tuple[Floats, Floats]:
        """From the uncorrected chances (2, classes) of each half of the pot, the share of each final hand (classes,),
        and what a discard of each rank adds to it (classes, ranks)."""
        bands, slopes, ranks = _bands(hands), _slopes(chances), hands.classes.deals.T >> 2
        effects = sum(self.final_effects[bands, rank] for rank in ranks)
        by_discard = (slopes[:, :, None] * self.discard_effects[bands]).mean(axis=0)
        return (chances + slopes * effects).mean(axis=0), by_discard


NO_CORRECTION = Correction(np.zeros((_BANDS, RANK_COUNT)), np.zeros((_BANDS, RANK_COUNT)), np.ones(RANK_COUNT))


def fit_correction(hands: Hands, chances: Floats, batches: Iterable[Showdowns]) -> Correction:
    """The correction that best takes `chances` (2, classes) to what was won in these games."""
    products = np.zeros((_BANDS, 2 * RANK_COUNT, 2 * RANK_COUNT))
    moments = np.zeros((_BANDS, 2 * RANK_COUNT))
    bands, slopes = _bands(hands), _slopes(chances)
    drawn, redealt = 0, np.zeros(RANK_COUNT)
    for games in batches:
        _add_equations(games, bands, chances, slopes, products, moments)
        draws = games.finals & ~games.deals
        drawn += int(np.bitwise_count(draws).sum())
        second_hand = np.bitwise_or.reduce(draws, axis=1) & np.bitwise_or.reduce(games.deals, axis=1)
        redealt += [np.bitwise_count(second_hand & 0b1111 << 4 * rank).sum() for rank in range(RANK_COUNT)]
    part_of_deck = np.bincount(np.arange(DECK.size) >> 2) / DECK.size
    basis = _basis(part_of_deck, redealt.sum() / drawn)
    shrunk = basis.T @ products @ basis + _SHRINKAGE * np.eye(basis.shape[1])
    effects = np.linalg.solve(shrunk, (moments @ basis)[:, :, None])[:, :, 0] @ basis.T
    weights = 1 + (redealt / part_of_deck - redealt.sum()) / drawn
    effects, weights = effects.round(_DECIMALS), weights.round(_DECIMALS)
    return Correction(effects[:, :RANK_COUNT], effects[:, RANK_COUNT:], weights)


def _basis(part_of_deck: Floats, redealt: float) -> Floats:
    """(2 * ranks, unknowns): the effects of final cards and then of discards, from what is fitted for a band.

    The games show only the holds that the table plays, and free effects would misjudge all others. So they obey what
    is known: a card is equally out of reach whether kept or thrown, and an average card changes nothing. A band also
    has a constant, and discards may differ from kept cards as far as some are `redealt`.
    """
    seen, constant = np.eye(RANK_COUNT) - part_of_deck, np.ones((RANK_COUNT, 1))
    thrown = _REDEALT_FREEDOM * np.sqrt(redealt) * np.eye(RANK_COUNT)
    return np.block([[seen, constant, 0 * thrown], [seen, 0 * constant, thrown]])


def _bands(hands: Hands) -> Ints:
    """(2, classes). A hand with no low can take the second half only as the best high, so there it has high bands."""
    high_starts = [rank_high(parse_cards(hand)).value for hand in _HIGH_BANDS]
    low_starts = [ranked.value for hand in _LOW_BANDS if (ranked := rank_low(parse_cards(hand), Rules.STANDARD))]
    high = np.searchsorted(high_starts, hands.highs, "right")
    low = np.searchsorted(low_starts, hands.lows, "right")
    high_bands = len(_HIGH_BANDS) + 1
    return np.array([high, np.where(hands.lows == NO_LOW, high_bands + high, 2 * high_bands + low)])


def _slopes(chances: Floats) -> Floats:
    return -chances * np.log(np.where(chances > 0, chances, 1))


@kernel
def _add_equations(
    games: Showdowns, bands: Ints, chances: Floats, slopes: Floats, products: Floats, moments: Floats
) -> None:
    """Add each seat's two halves of the pot to the normal equations of their bands."""
    terms = np.empty(2 * RANK_COUNT, np.uint64)  # The index of each of the seat's cards among the effects.
    for game in range(games.deals.shape[0]):
        high_pot = 0
        for seat in range(games.deals.shape[1]):
            high_pot += games.high_chips[game, seat]
        for seat in range(games.deals.shape[1]):
            final, hand, count = games.finals[game, seat], games.final_classes[game, seat], 0
            for cards, first_term in ((final, 0), (games.deals[game, seat] & ~final, RANK_COUNT)):
                while cards:
                    terms[count], count, cards = first_term + (lowest_card(cards) >> 2), count + 1, cards & cards - 1
            high_half = games.high_chips[game, seat] / high_pot
            both_halves = 2 * (games.high_chips[game, seat] + games.low_chips[game, seat]) / WHOLE_POT
            for half, won in enumerate((high_half, both_halves - high_half)):
                band, slope = np.uint64(bands[half, hand]), slopes[half, hand]
                for row in range(count if slope > _LEAST_SLOPE else 0):
                    moments[band, terms[row]] += slope * (won - chances[half, hand])
                    for column in range(count):
                        products[band, terms[row], terms[column]] += slope * slope
