"""The part of a run that computes the paytables with a feature. All features share its tables."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pipeline.engine.doubts import doubts
from pipeline.engine.figures import Figures
from pipeline.errors import located
from pipeline.games.registry import place_bet, solve, variant_of
from pipeline.games.solution import States
from pipeline.games.variant import FEATURES_PART, Bet
from pipeline.games.wins import net_figures
from pipeline.paytable.model import Paytable
from pipeline.results import Row, plain
from pipeline.runs.rows import frequency_rows, return_row
from pipeline.units.grouping import Numbered, by_game
from pipeline.units.protocols import Combined, Part, Wanted, Write, failed_check
from pipeline.units.rounds import IteratedPart, Rounds

if TYPE_CHECKING:
    from pipeline.units.protocols import Part, Wanted


_PAYTABLES_PER_UNIT = 8


@dataclass(frozen=True)
class FeatureUnit:
    """Some bets on one game, which share its draw table."""

    bets: tuple[tuple[int, Bet], ...]  # Each with its number.

    def compute(self, write: Write) -> list[Row]:
        summaries, states = [], []
        for _, bet in self.bets:
            with located(bet.paytable.origin or bet.paytable.id):
                solution = solve(bet)
                net = solution.figures if bet.net == bet else net_figures(bet)
                summaries.append(summarize(bet, solution.figures, net))
            states += state_rows(bet.paytable, solution.states())
        write.rows("feature_states", states, 0, self.bets[0][0])
        return summaries


@dataclass(frozen=True)
class FeaturePart:
    bets: Sequence[Bet]
    name: str = FEATURES_PART

    def plan(self, slots: int) -> list[FeatureUnit]:
        most = min(_PAYTABLES_PER_UNIT, max(len(self.bets) // slots, 1))
        groups: list[tuple[Numbered, ...]] = by_game([bet.paytable for bet in self.bets], most)
        units = [FeatureUnit(tuple((each.number, self.bets[each.number]) for each in group)) for group in groups]
        return sorted(units, key=lambda unit: -len(unit.bets))

    def combine(self, units: Sequence[FeatureUnit], summaries: Sequence[Any], write: Write) -> Combined:
        return write_summaries([summary for of_unit in summaries for summary in of_unit], write, 0)


@dataclass(frozen=True)
class LengthyPart:
    """Games of many states: one after another, each on all the workers."""

    bets: Sequence[Bet]
    name: str
    position: int  # Its own, in the tables that all features share.

    def iterate(self, rounds: Rounds, write: Write) -> Combined:
        summaries = []
        for number, bet in enumerate(self.bets):
            solution = solve(bet)
            with located(bet.paytable.origin or bet.paytable.id):
                solution.solve_over(rounds)
                summaries.append(
                    summarize(bet, solution.figures, solution.figures if bet.net == bet else net_figures(bet))
                )
            columns = dict(zip(("state", "probability", "value"), solution.states(), strict=True))
            write("feature_states", {"paytable_id": bet.paytable.id, **columns}, self.position, number)
        return write_summaries(summaries, write, self.position)


def parts_for(paytables: Sequence[Paytable], wanted: Wanted) -> Iterator[Part | IteratedPart]:
    """The parts of a run that compute these paytables."""
    yield from own_parts(paytables, wanted)
    by_part: dict[str, list[Bet]] = {}
    for paytable in paytables:
        if (variant := variant_of(paytable)).part == FEATURES_PART or variant.is_lengthy:
            by_part.setdefault(variant.part, []).append(place_bet(paytable))
    for position, (name, bets) in enumerate(sorted(by_part.items()), 1):
        yield FeaturePart(bets) if name == FEATURES_PART else LengthyPart(bets, name, position)


def summarize(bet: Bet, gross: Figures, net: Figures) -> Row:
    """One paytable's rows and warnings, in a form that JSON can hold."""
    if abs(math.fsum(hand.probability for hand in gross.hands) - 1) > 1e-9:
        raise failed_check(f"{bet.paytable.id}: the probabilities do not sum to 1.")
    if abs(math.fsum(gross.return_by_hand.values()) - gross.rtp) > max(1e-9 * gross.rtp, 10 * gross.rtp_error):
        raise failed_check(f"{bet.paytable.id}: the lines do not add up to the return.")
    own = {"feature": bet.variant.name, "plays": bet.plays, "rtp_error": float(gross.rtp_error)}
    own["facts"] = json.dumps(gross.details.facts() if gross.details else [])
    own["mean_coins"] = float(gross.stake * bet.paid_coins)
    own["top_award_coins"], own["top_award_chance"] = plain(gross.top_award[:2]) if gross.top_award else (None, None)
    shares = gross.return_by_hand
    return {
        "return": return_row(bet, gross, net)
        | own
        | {"long_run_variance": plain(gross.long_run_variance_at(bet.plays))},
        "frequencies": [row | {"hand_rtp": float(shares[row["hand_id"]])} for row in frequency_rows(bet, gross)],
        "warnings": list(doubts(bet.paytable, gross)),
    }


def write_summaries(summaries: Sequence[Row], write: Write, position: int) -> Combined:
    """Each part that writes these tables has its own position in them."""
    summaries = sorted(summaries, key=lambda summary: summary["return"]["paytable_id"])
    returns = [summary["return"] for summary in summaries]
    write.rows("feature_returns", returns, position)
    write.rows("feature_hit_frequencies", [row for summary in summaries for row in summary["frequencies"]], position)
    warnings = [warning for summary in summaries for warning in summary["warnings"]]
    return Combined(warnings, {row["paytable_id"]: row["rtp"] for row in returns})


def state_rows(paytable: Paytable, states: States) -> list[Row]:
    return [
        {"paytable_id": paytable.id, "state": name, "probability": float(chance), "value": float(value)}
        for name, chance, value in zip(*states, strict=True)
    ]


def own_parts(paytables: Sequence[Paytable], wanted: Wanted) -> Iterator[Part]:
    """Those of the features that have tables of their own in a run."""
    from pipeline.runs.split_card_part import split_card_parts

    return split_card_parts(paytables, wanted)
