"""The part of a run that computes the paytables with a feature. All features share its tables."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

from pipeline.engine.figures import doubts
from pipeline.errors import located
from pipeline.games.memory import SlowSolution
from pipeline.games.registry import place_bet, solve, variant_of
from pipeline.games.solution import Solution
from pipeline.games.variant import FEATURES_PART
from pipeline.games.wins import net_figures
from pipeline.paytable.model import Paytable
from pipeline.units.executors import IteratedPart, Rounds, local_executor
from pipeline.units.protocols import Combined, Part, Write, failed_check

from .each_paytable import (
    EachPaytable,
    Findings,
    frequency_rows,
    paytable_row,
    return_row,
    write_findings,
)
from .feature_holds import store_first_holds

_STATE_COLUMNS = ("state", "probability", "value")


@dataclass(frozen=True)
class LengthyPart:
    """Games of many states: one after another, each on all the workers."""

    name: str
    paytables: Sequence[Paytable]
    position: int  # Of its files, in the tables that all features share.
    with_holds: bool

    def iterate(self, rounds: Rounds, write: Write) -> Combined:
        work = FeatureWork(self.position, self.with_holds)
        findings = [work.lengthy(paytable, number, write, rounds) for number, paytable in enumerate(self.paytables)]
        return write_findings(findings, write, self.position)


def feature_parts(
    paytables: Sequence[Paytable], first_position: int, with_holds: bool
) -> Iterator[Part | IteratedPart]:
    """Those that compute these paytables, but for Split Card, which has tables of its own."""
    by_part = defaultdict(list)
    for paytable in paytables:
        if (variant := variant_of(paytable)).part == FEATURES_PART or variant.is_lengthy:
            by_part[variant.part].append(paytable)
    for position, name in enumerate(sorted(by_part), first_position):
        own = by_part[name]
        # Several lengthy games of few states are sooner done side by side, with nothing passing through the driver.
        if name == FEATURES_PART or (len(own) > 1 and not any(variant_of(each).has_many_states for each in own)):
            most = 8 if name == FEATURES_PART else 1
            yield EachPaytable(name, FeatureWork(position, with_holds), own, most, position)
        else:
            yield LengthyPart(name, own, position, with_holds)


@dataclass(frozen=True)
class FeatureWork:
    """The work for `EachPaytable`."""

    position: int
    with_holds: bool

    def __call__(self, paytable: Paytable, number: int, write: Write) -> Findings:
        if variant_of(paytable).is_lengthy:  # Left to itself it would take every core.
            with local_executor(1) as one_thread:
                return self.lengthy(paytable, number, write, Rounds(one_thread))
        solution = solve(place_bet(paytable))
        findings = self._store(solution, number, write)
        states = [
            dict(zip(_STATE_COLUMNS, state, strict=True), paytable_id=paytable.id)
            for state in zip(*solution.states(), strict=True)
        ]
        return findings._replace(rows={**findings.rows, "feature_states": states})

    def lengthy(self, paytable: Paytable, number: int, write: Write, rounds: Rounds) -> Findings:
        solution = cast(SlowSolution[Any], solve(place_bet(paytable)))
        with located(paytable.origin or paytable.id):
            solution.solve_over(rounds)
        states = dict(zip(_STATE_COLUMNS, solution.states(), strict=True))  # Too many to make a row of each.
        write("feature_states", {"paytable_id": paytable.id, **states}, self.position, number)
        return self._store(solution, number, write)

    def _store(self, solution: Solution, number: int, write: Write) -> Findings:
        findings = _findings(solution)
        omits = store_first_holds(solution, write, self.position, number) if self.with_holds else []
        return findings._replace(omits=omits)


def _findings(solution: Solution) -> Findings:
    """The rows of the largest bet, once its figures are seen to add up."""
    bet, paytable = solution.bet, solution.bet.paytable
    with located(paytable.origin or paytable.id):
        gross = solution.figures
        net = gross if bet.net == bet else net_figures(bet)
    shares = gross.return_by_hand
    if abs(math.fsum(hand.probability for hand in gross.hands) - 1) > 1e-9:
        raise failed_check(f"{paytable.id}: the probabilities do not sum to 1.")
    if abs(math.fsum(shares.values()) - gross.rtp) > max(1e-9 * gross.rtp, 10 * gross.rtp_error):
        raise failed_check(f"{paytable.id}: the lines do not add up to the return.")
    award = gross.top_award
    returns = return_row(bet, gross, net) | {
        "feature": bet.variant.name,
        "plays": bet.plays,
        "rtp_error": gross.rtp_error,
        "long_run_variance": gross.long_run_variance_at(bet.plays),
        "facts": json.dumps(gross.details.facts() if gross.details else []),
        "mean_coins": gross.stake * bet.paid_coins,
        "top_award_coins": award and award.coins,
        "top_award_chance": award and award.chance,
    }
    rows = {
        "paytables": [paytable_row(paytable, gross.rtp)],
        "feature_returns": [returns],
        "feature_hit_frequencies": [row | {"hand_rtp": shares[row["hand_id"]]} for row in frequency_rows(bet, gross)],
    }
    return Findings(rows, list(doubts(paytable, gross)))
