"""Split Card as a part of a run: the paytables that have a [split_card] section."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, cast

import numpy as np

from pipeline import notices
from pipeline.cards.many import cards_column
from pipeline.cards.notation import HAND_SIZE, JOKER
from pipeline.cards.symmetry import DealClasses
from pipeline.engine.figures import PayDistribution
from pipeline.engine.tables import common_scale
from pipeline.errors import Problems
from pipeline.games.split_card.game import SplitCardDetails, SplitGame
from pipeline.games.split_card.rules import BET, SHOWN_NAMES
from pipeline.games.split_card.solver import HoldsPlayed
from pipeline.games.split_card.storage import RETURNS_PART, STRATEGY_PART
from pipeline.games.split_card.variant import SplitCard
from pipeline.games.variant import Bet
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.runtime.arrays import Ints
from pipeline.units.protocols import Write, failed_check

from .each_paytable import EachPaytable, Findings, frequency_rows, paytable_row, return_row

_ROWS_PER_FILE = 1_600_000


def split_card_parts(paytables: Sequence[Paytable], asked: Sequence[str], position: int) -> Iterator[EachPaytable]:
    """For the paytables that play it; if one of its parts is `asked` for, also for those that only describe it."""
    is_asked = RETURNS_PART in asked or STRATEGY_PART in asked
    chosen = [
        each
        for each in paytables
        if isinstance(each.feature, SplitCard) or (is_asked and each.offered and not each.feature)
    ]
    problems = Problems()
    for paytable in chosen:
        settings = _settings(paytable)
        with problems.gather():
            settings.paid_from(paytable)
    problems.raise_any()
    if chosen:
        work = store_split_card_strategy if STRATEGY_PART in asked else store_split_card
        yield EachPaytable(RETURNS_PART, work, chosen, 4, position)
    elif is_asked:
        notices.warn("No paytable has a [split_card] section, so the run has no Split Card part.")


def store_split_card_strategy(paytable: Paytable, number: int, write: Write) -> Findings:
    return store_split_card(paytable, number, write, with_strategy=True)


def store_split_card(paytable: Paytable, number: int, write: Write, with_strategy: bool = False) -> Findings:
    """The work for `EachPaytable`. Deals without the split card (`plain`) and with it are solved and checked apart."""
    settings = _settings(paytable)
    bet = Bet(paytable.with_feature(settings), settings, BET, MAX_COINS)
    game = SplitGame(bet)
    (plain_classes, plain_play), (split_classes, split_play) = game.plain, game.split
    figures = game.figures_of(game.totals(plain_play), game.totals(split_play))
    details = cast(SplitCardDetails, figures.details)
    _check(game, *game.plain, details.not_dealt, HAND_SIZE)
    _check(game, *game.split, details.dealt, HAND_SIZE - 1)
    if with_strategy:
        ordinary_holds, ordinary_values = game.ordinary_play
        ordinary = {
            "ordinary_hold": cards_column(plain_classes.deals, ordinary_holds),
            "ordinary_ev": game.evs(ordinary_values, plain_play.cases),
        }
        write("split_card_strategy", _strategy(game, *game.plain, False) | ordinary, number, 0)
        for file, start in enumerate(range(0, len(split_classes), _ROWS_PER_FILE), 1):
            columns = _strategy(game, *game.split, True, slice(start, start + _ROWS_PER_FILE))
            write("split_card_strategy", columns | dict.fromkeys(ordinary), number, file)
    net = figures if bet.net == bet else SplitGame(bet.net).figures()
    returns = return_row(bet, figures, net) | details.to_dict()
    returns |= {"paytable_hash": bet.paid_from.hash, "ordinary_holds_cost": game.ordinary_holds_cost()}
    lines = zip(frequency_rows(bet, figures), details.dealt.hands, details.not_dealt.hands, strict=True)
    frequencies = [
        dict(row, rate=details.rate, probability_dealt=dealt.probability, probability_not_dealt=other.probability)
        for row, dealt, other in lines
    ]
    # One that only describes the feature is listed by the part that solves its ordinary game.
    listed = {"paytables": [paytable_row(paytable, figures.rtp)]} if paytable.feature else {}
    return Findings({"split_card_returns": [returns], "split_card_hit_frequencies": frequencies, **listed})


def _settings(paytable: Paytable) -> SplitCard:
    return SplitCard.usual(RETURNS_PART, paytable, None, ())


def _check(game: SplitGame, classes: DealClasses, played: HoldsPlayed, result: PayDistribution, naturals: int) -> None:
    deck, weights = game.paytable.deck, _weights(classes, played)
    cases = 3 * JOKER * math.comb(deck.size - 1, naturals)
    if weights.sum() != cases or result.total_combinations != cases * common_scale(deck.size):
        raise failed_check(f"{game.paytable.id}: the Split Card probabilities do not sum to 1.")
    if not math.isclose(np.sum(weights * game.evs(played.values, played.cases)) / cases, result.ev, rel_tol=1e-12):
        raise failed_check(f"{game.paytable.id}: the Split Card strategy does not add up to the return.")


def _weights(classes: DealClasses, played: HoldsPlayed) -> Ints:
    return classes.weights * played.cases.astype(np.int64)


def _strategy(
    game: SplitGame, classes: DealClasses, played: HoldsPlayed, dealt: bool, rows: slice = slice(None)
) -> dict[str, Any]:
    return {
        "paytable_id": game.paytable.id,
        "coins": BET,
        "split_card_dealt": dealt,
        "deal": cards_column(classes.deals[rows], names=SHOWN_NAMES),
        "weight": _weights(classes, played)[rows],
        "hold": cards_column(classes.deals[rows], played.holds[rows], SHOWN_NAMES),
        "ev": game.evs(played.values[rows], played.cases[rows]),
        "tied": played.tied[rows],
    }
