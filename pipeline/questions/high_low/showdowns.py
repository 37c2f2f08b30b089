"""Games with real decks: what the correction is fitted to, what it is checked against, and how policies fare.

The model says that Ac 2d 3h 7s Kc is worth some share of the pot. Deal it a hundred thousand times against real
opponents, with no betting, and the mean share that it takes, less the model's, is the *model error*.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.cards.dealing import spread_holds
from pipeline.runtime.arrays import Floats, Ints

from .draws import DrawStrategy
from .game import Lookups, Seats, Showdowns, play_games, play_showdowns
from .rules import DECK, WHOLE_POT, Policy, SeatResult, standard_error
from .tables import load_hands

_GAMES_PER_BATCH = 50_000


@dataclass(frozen=True)
class ModelError:
    """The pot share with real cards, less the model's."""

    error: float
    standard_error: float


def play_table(strategy: DrawStrategy, games: int, rng: np.random.Generator) -> Iterator[Showdowns]:
    """Games in which every seat plays the table, in batches."""
    nobody = np.zeros(games, np.int64)
    return play_deals(strategy, nobody, nobody, rng)


def model_errors(strategy: DrawStrategy, groups: Ints, games: int, seed: int = 0) -> list[ModelError]:
    """For each group of deals, given as a number for each class.

    Every seat counts. The seats of one game share a pot, so the standard error takes whole games as its samples.
    """
    count = int(groups.max()) + 1
    sums = np.zeros((5, count))
    for batch in play_table(strategy, games, np.random.default_rng(seed)):
        cells = (np.arange(len(batch.deals))[:, None] * count + groups[batch.deal_classes]).ravel()
        errors = (shares_won(batch) - strategy.shares[batch.deal_classes]).ravel()
        hands, error = (
            np.bincount(cells, each, len(batch.deals) * count).reshape(-1, count) for each in (None, errors)
        )
        sums += [each.sum(axis=0) for each in (hands, error, error**2, error * hands, hands**2)]
    all_hands, all_errors, squares, products, hand_squares = sums
    means = all_errors / all_hands
    spreads = np.sqrt(squares - 2 * means * products + means**2 * hand_squares) / all_hands
    return [ModelError(mean, spread) for mean, spread in zip(means.tolist(), spreads.tolist(), strict=True)]


def model_error_of(strategy: DrawStrategy, deal: Sequence[int], best_hold: Sequence[int], games: int) -> ModelError:
    dealt, held = (np.full(games, sum(1 << card for card in cards)) for cards in (deal, best_hold))
    batches = play_deals(strategy, dealt, held, np.random.default_rng(0))
    errors = np.concatenate([(shares_won(batch) - strategy.shares[batch.deal_classes])[:, 0] for batch in batches])
    return ModelError(*mean_and_error(errors))


def simulate(strategy: DrawStrategy, policies: Sequence[Policy], games: int, seed: int) -> tuple[SeatResult, ...]:
    """With betting, and a policy for each player."""
    is_naive, bets_by_share = np.equal(policies, Policy.NAIVE), np.equal(policies, Policy.SHARE)
    holds = [strategy.holds, load_hands(strategy.rules).naive_holds()] if is_naive.any() else [strategy.holds]
    table, rng = Seats.empty(strategy.players), np.random.default_rng(seed)
    tallies = play_games(table, _lookups(strategy, holds), is_naive, bets_by_share, games, rng)
    return tuple(
        SeatResult(policy, chips / games, standard_error(games, chips, squares), chips, folds, raises)
        for policy, (chips, squares, folds, raises) in zip(policies, tallies.tolist(), strict=True)
    )


def _lookups(strategy: DrawStrategy, holds: Sequence[Ints]) -> Lookups:
    hands, spread = load_hands(strategy.rules), np.array([spread_holds(DECK, each) for each in holds])
    return Lookups(hands.class_of_hand, spread, hands.highs, hands.lows, strategy.shares, strategy.final_shares)


def play_deals(strategy: DrawStrategy, deals: Ints, holds: Ints, rng: np.random.Generator) -> Iterator[Showdowns]:
    """A game for each of `deals`, in which player 0 has those cards and keeps `holds`. With 0, the deck deals."""
    lookups = _lookups(strategy, [strategy.holds])
    for start in range(0, len(deals), _GAMES_PER_BATCH):
        batch = slice(start, start + _GAMES_PER_BATCH)
        played = Showdowns(*np.empty((len(Showdowns._fields), len(deals[batch]), strategy.players), np.int64))
        play_showdowns(Seats.empty(strategy.players), lookups, deals[batch], holds[batch], rng, played)
        yield played


def shares_won(games: Showdowns) -> Floats:
    return (games.high_chips + games.low_chips) / WHOLE_POT


def mean_and_error(samples: Floats) -> tuple[float, float]:
    return float(samples.mean()), float(samples.std(ddof=1)) / math.sqrt(len(samples))
