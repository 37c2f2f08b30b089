"""The figures of a PAR sheet. Pays and variances are in the bets that wins are paid on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from pipeline.charts.chart import Chart
from pipeline.engine.figures import Figures, RuleShare
from pipeline.engine.ties import TIE_RULE
from pipeline.load.toml_writer import to_toml
from pipeline.par.ranges import ReturnRange, return_ranges
from pipeline.paytable.amounts import exact_or_none
from pipeline.results import Number
from pipeline.variants.variant import Bet


@dataclass(frozen=True)
class ParLine:
    hand_id: str
    hand: str
    pay: Fraction
    combinations: int | None
    probability: Number
    frequency: Number | None  # One in so many hands.
    rtp: Number
    mean_pay: Number  # With multipliers and prizes.


@dataclass(frozen=True)
class TopAward(ParLine):
    """The best line that is ever paid, with the pay and the odds of the most that one play can win."""

    coins: Number


@dataclass(frozen=True)
class ParBet:
    title: str
    coins: int
    paid_coins: int
    plays: int
    stake: Number  # On each hand, on average.
    pays_vary: bool  # A line's return is not just its pay times its probability.
    lines: tuple[ParLine, ...]
    total_combinations: int | None
    rtp: Number
    rtp_exact: str | None
    rtp_error: float
    net_rtp: Number | None
    hold: Number
    hit_frequency: Number
    variance: Number | None
    long_run_variance: Number | None
    standard_deviation: float | None
    volatility_index: float | None
    top_award: TopAward | None  # None where only the mean of a multiplier or prize is known.
    ranges: tuple[ReturnRange, ...]
    feature_facts: tuple[tuple[str, str], ...]
    rules: tuple[RuleShare, ...]
    assumes: tuple[str, ...]


@dataclass(frozen=True)
class ParPaytable:
    paytable_id: str
    name: str
    paytable_hash: str
    assumptions: tuple[tuple[str, str], ...]
    bets: tuple[ParBet, ...]  # The largest first.
    definition: str  # As a paytable file.


def describe_bet(bet: Bet, chart: Chart | None, gross: Figures, net: Figures) -> ParBet:
    shares = gross.return_by_hand
    variance = gross.variance_at(bet.plays)
    long_run = gross.long_run_variance_at(bet.plays)
    means = gross.mean_pay_by_hand
    lines = tuple(
        ParLine(
            **vars(hand),
            frequency=1 / hand.probability if hand.probability else None,
            rtp=shares[hand.hand_id],
            mean_pay=means[hand.hand_id],
        )
        for hand in gross.hands
    )
    title = ["1 coin" if bet.coins == 1 else f"{bet.coins} coins"]
    title += [bet.variant.title] if bet.paytable.feature else []
    title += [f"{bet.plays} plays"] if bet.plays > 1 else []
    return ParBet(
        title=", ".join(title),
        coins=bet.coins,
        paid_coins=bet.paid_coins,
        plays=bet.plays,
        stake=gross.stake,
        pays_vary=gross.line_wins is not None,
        lines=lines,
        total_combinations=gross.total_combinations,
        rtp=gross.rtp,
        rtp_exact=exact_or_none(gross.rtp),
        rtp_error=gross.rtp_error,
        net_rtp=net.rtp + bet.paytable.cashback if bet.paytable.money else None,
        hold=1 - gross.rtp,
        hit_frequency=gross.hit_frequency,
        variance=variance,
        long_run_variance=long_run,
        standard_deviation=None if variance is None else math.sqrt(variance),
        volatility_index=gross.volatility_index_at(bet.plays),
        top_award=_top_award(bet, gross, lines),
        ranges=()
        if variance is None
        else tuple(return_ranges(replace(bet, paytable=replace(bet.paytable, money=None)), chart, gross)),
        feature_facts=tuple(gross.details.facts()) if gross.details else (),
        rules=getattr(gross.details, "rules", ()),
        assumes=bet.assumes,
    )


def _top_award(bet: Bet, figures: Figures, lines: Sequence[ParLine]) -> TopAward | None:
    best = next((line for line in lines if line.pay and line.probability), None)
    if not best or (figures.line_wins and not figures.top_award):
        return None
    alike = sum(line.probability for line in lines if line.pay == best.pay)
    coins, chance = figures.top_award or (best.pay * bet.paid_coins, alike)
    count = chance * (figures.total_combinations or 0)
    pay = Fraction(coins).limit_denominator(10**8) / bet.paid_coins
    combinations = int(count) if count and count == int(count) else None
    return TopAward(
        best.hand_id, best.hand, pay, combinations, chance, 1 / chance, pay * chance / figures.stake, pay, coins
    )


def describe_paytable(top: Bet, bets: Sequence[ParBet], chart_text: Sequence[str], version: str) -> ParPaytable:
    paytable, money = top.paytable, top.paytable.money
    strategy = "The chart below." if chart_text else f"The best hold of every deal, for each bet. {TIE_RULE}"
    assumptions = [
        ("Paytable", paytable.id),
        ("Hash", paytable.hash),
        ("Deck", f"{paytable.deck.describe()}, shuffled for every deal."),
        ("Rules", top.variant.in_words),
        ("Pays", "A hand is paid once, by the best line that it makes. A pay is per coin, and includes the stake."),
        ("Strategy", strategy),
        *(("Chart", line) for line in chart_text),
        *([("Money rules", "All figures but the net return are before taxes, tips and cash back.")] if money else []),
        *(("Assumed", sentence) for sentence in dict.fromkeys(each for bet in bets for each in bet.assumes)),
        ("Computed by", f"video-poker-pipeline {version}"),
    ]
    return ParPaytable(paytable.id, paytable.name, paytable.hash, tuple(assumptions), tuple(bets), to_toml(paytable))
