"""What a simulation saw, beside what it should have seen.

A million deals of 9/6 Jacks or Better may return 99.9% where the exact figure is 99.54%. That is no fault: their
standard error is 0.44 points. So every sampled figure is shown with its standard error, which comes from the exact
variance where that is known, as a sample with too few royals would understate its own.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from pipeline.blocks import Blocks, Fact, Heading, Table
from pipeline.errors import InputError
from pipeline.paytable.pattern import NOTHING
from pipeline.questions.bet_results import BetResult
from pipeline.questions.risk.sampled import computed_risk
from pipeline.questions.risk.simulator import AHEAD, REACHED_GOAL, RUINED, Piece, Simulator, Tally
from pipeline.questions.sections import variance_unit
from pipeline.results import WITH_MONEY, Number, Row, plain

_MOST_RUIN_WORK = 6e10  # Multiplications. Beyond it, the exact chance of ruin is left to `risk`.


@dataclass(frozen=True)
class ObservedHand:
    hand_id: str
    hand: str
    pay: Fraction
    count: int
    probability: float
    expected_probability: Number
    standard_error: float


@dataclass(frozen=True)
class ObservedSessions:
    """The share of the sessions that ended each way."""

    count: int
    expected_ruined: float | None
    ahead: float
    ahead_standard_error: float
    ruined: float
    ruined_standard_error: float
    reached_goal: float
    reached_goal_standard_error: float


@dataclass(frozen=True, repr=False)
class Simulation(BetResult):
    """Sampled figures with their standard errors, each beside the one that is `expected`."""

    paytable_id: str
    coins: int
    plays: int
    seed: int
    deals: int
    hands: tuple[ObservedHand, ...]
    sessions: ObservedSessions
    rtp: float
    expected_rtp: Number | None
    standard_error: float
    variance: float
    expected_variance: Number | None
    net_rtp: float | None = field(default=None, metadata=WITH_MONEY)
    expected_net_rtp: Number | None = field(default=None, metadata=WITH_MONEY)
    net_standard_error: float | None = field(default=None, metadata=WITH_MONEY)
    net_variance: float | None = field(default=None, metadata=WITH_MONEY)
    expected_net_variance: Number | None = field(default=None, metadata=WITH_MONEY)
    paid_coins: int = field(kw_only=True)  # Variances are in squared bets of so many.

    headline = ("paytable_id", "deals", "rtp", "standard_error", "expected_rtp")

    def rows(self) -> list[Row]:
        return list(plain(self.hands))

    def layout(self) -> Blocks:
        def row(name: str, *figures: Number | None) -> dict[str, str]:
            texts = ["-" if figure is None else f"{float(figure):.6%}" for figure in figures]
            return dict(zip(("", "Observed", "Exact", "Standard error"), [name, *texts], strict=True))

        ends = self.sessions
        rows = [row("Return", self.rtp, self.expected_rtp, self.standard_error)]
        if self.net_rtp is not None:
            rows.append(row("Net return", self.net_rtp, self.expected_net_rtp, self.net_standard_error))
        rows += [
            row(hand.hand, hand.probability, hand.expected_probability, hand.standard_error) for hand in self.hands
        ]
        if ends.count > 1:
            rows.append(row("Sessions ahead", ends.ahead, None, ends.ahead_standard_error))
            rows.append(row("Sessions ruined", ends.ruined, ends.expected_ruined, ends.ruined_standard_error))
            rows.append(row("Sessions reached goal", ends.reached_goal, None, ends.reached_goal_standard_error))
        yield Heading(f"{self.title}: {self.deals:,} random deals, seed {self.seed}")
        yield Table(rows)
        yield Fact("Observed variance", f"{self.variance:,.4f}", variance_unit(self.paid_coins, self.plays))
        if self.expected_variance:
            yield Fact("Exact variance", f"{float(self.expected_variance):,.4f}")
        if ends.count == 1 and (ends.ruined or ends.reached_goal):
            yield Fact("Ended early", "ruined" if ends.ruined else "at the goal")


def observe(simulator: Simulator, tallies: Mapping[Piece, Tally]) -> Simulation:
    bet, expected = simulator.bet, simulator.dealer.expected
    total = Tally(*(np.sum(each, axis=0) for each in zip(*tallies.values(), strict=True)))
    keys = _returns(simulator, total, is_net=False)
    if bet.paytable.money:
        names = ("net_rtp", "expected_net_rtp", "net_standard_error", "net_variance", "expected_net_variance")
        keys |= zip(names, _returns(simulator, total, is_net=True).values(), strict=True)
    return Simulation.of(
        vars(bet) | keys,
        paytable_id=bet.paytable.id,
        seed=simulator.seed,
        deals=int(total.played[0]),
        hands=tuple(_hands(simulator, total)),
        sessions=_sessions(simulator, tallies, total),
        title=bet.title,
        feature=expected.details,
    )


def _returns(simulator: Simulator, total: Tally, is_net: bool) -> Row:
    """Before taxes, tips and cash back, or after them."""
    bet, gross, (deals, coins_staked) = simulator.bet, simulator.dealer.expected, total.played.tolist()
    plays, ticks = bet.plays, simulator.ticks_per_bet
    expected, cashback = (simulator.expected_net, bet.paytable.cashback) if is_net else (gross, 0)
    mean, mean_square = (total.wins[int(is_net)] / [ticks, ticks**2] / deals).tolist()
    stake, variance = coins_staked / bet.paid_coins / deals, max(mean_square - mean**2, 0) / plays
    exact = None if simulator.double_up.doubles or not expected else expected.variance_at(plays)
    # Doubling is an even bet, so what it adds to the variance does not carry over from deal to deal.
    known = expected or gross
    carried = (known.long_run_variance_at(plays) or 0) - (known.variance_at(plays) or 0)
    return {
        "rtp": mean / stake + cashback,
        "expected_rtp": expected and expected.rtp + cashback,  # None where taxes on many hands can only be sampled.
        "standard_error": math.sqrt(max((exact or variance) + carried, 0) * plays / deals) / stake,
        "variance": variance,
        "expected_variance": exact,
    }


def _hands(simulator: Simulator, total: Tally) -> Iterator[ObservedHand]:
    order = [pattern.hand_id for pattern in (*simulator.bet.paid_from.game.patterns, NOTHING)]
    deals, plays = int(total.played[0]), simulator.bet.plays
    for hand in simulator.dealer.expected.hands:
        line = order.index(hand.hand_id)
        count, squares = int(total.counts[line]), int(total.squares[line])
        spread = max(squares / deals - (count / deals) ** 2, plays * hand.probability * (1 - hand.probability))
        seen, error = count / (deals * plays), math.sqrt(spread / deals) / plays
        yield ObservedHand(hand.hand_id, hand.hand, hand.pay, count, seen, hand.probability, error)


def _sessions(simulator: Simulator, tallies: Mapping[Piece, Tally], total: Tally) -> ObservedSessions:
    endings, count, exact_ruin = total.endings.tolist(), simulator.sessions, None
    if any(deal for _, deal in tallies):  # Each session was cut into pieces.
        results = Counter[int]()
        for (session, _), tally in tallies.items():
            results[session] += int(tally.result[0])
        endings[AHEAD] = sum(result > 0 for result in results.values())
    if simulator.bankroll is not None and simulator.goal is None:
        with suppress(InputError):  # It is only a figure beside the answer.
            risk = computed_risk(simulator.bet, simulator.hands, simulator.chart, simulator.double_up)
            if risk and risk.ruin_work(simulator.hands) <= _MOST_RUIN_WORK:
                exact_ruin = risk.ruin(simulator.hands, simulator.bankroll, None)[0].ruin_probability
    shares = [endings[ending] / count for ending in (AHEAD, RUINED, REACHED_GOAL)]
    with_errors = [each for share in shares for each in (share, math.sqrt(share * (1 - share) / count))]
    return ObservedSessions(count, exact_ruin, *with_errors)
