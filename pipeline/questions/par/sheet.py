"""The figures of a PAR sheet. Pays and variances are in the bets that wins are paid on.

A *game* is one paid deal, with the free deals that follow it. In Multi-Strike that is 1.89 deals on average, so its top
award, which comes once in 600,424 deals, is listed as 1 in 316,972 games. Only the lines' own rows are for one hand.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from pipeline.engine.figures import Award, Figures, RuleShare
from pipeline.engine.ties import TIE_RULE
from pipeline.games.registry import solve
from pipeline.games.solution import StateAccount
from pipeline.games.variant import Bet
from pipeline.paytable.amounts import exact_or_none
from pipeline.questions.chart.chart import Chart
from pipeline.questions.par.ranges import ReturnRange, return_ranges
from pipeline.read.toml_writer import to_toml
from pipeline.results import Number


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
    credits: Fraction  # The coins that it pays at this bet, before multipliers.


@dataclass(frozen=True)
class TopAward(ParLine):
    """The most that one play can win, with its odds for a game. `hand` names every line that can win so much."""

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
    deals_per_game: Number
    hit_frequency: Number  # Of one play, in a game.
    deal_hit_frequency: Number  # The same in a deal, paid or free.
    variance: Number | None
    long_run_variance: Number | None
    standard_deviation: float | None
    volatility_index: float | None
    top_award: TopAward | None  # None where only the mean of a multiplier or prize is known.
    ranges: tuple[ReturnRange, ...]
    feature_facts: tuple[tuple[str, str], ...]
    rules: tuple[RuleShare, ...]
    states: tuple[StateAccount, ...]  # Of a game with a memory, if they are few.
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
    solution, holds = solve(bet), chart.play[1] if chart else None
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
            credits=hand.pay * bet.paid_coins,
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
        deals_per_game=gross.deals_per_game,
        hit_frequency=solution.game_hit_frequency(holds) or gross.hit_frequency,
        deal_hit_frequency=gross.hit_frequency,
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
        states=tuple(solution.accounts(holds)),
        assumes=bet.assumes,
    )


def _top_award(bet: Bet, figures: Figures, lines: Sequence[ParLine]) -> TopAward | None:
    best = next((line for line in lines if line.pay and line.probability), None)
    if not best or (figures.line_wins and not figures.top_award):
        return None
    alike = [line for line in lines if line.pay == best.pay and line.probability]
    coins, chance, hand_ids = figures.top_award or Award(best.credits, sum(line.probability for line in alike))
    winners = [line for line in lines if line.hand_id in hand_ids] or alike
    count = chance * (figures.total_combinations or 0)
    pay = Fraction(coins).limit_denominator(10**8) / bet.paid_coins
    return TopAward(
        hand_id=winners[0].hand_id,
        hand=" or ".join(line.hand for line in winners),
        pay=pay,
        combinations=int(count) if count and count == int(count) else None,
        probability=chance * figures.deals_per_game,
        frequency=1 / (chance * figures.deals_per_game),
        rtp=pay * chance / figures.stake,
        mean_pay=pay,
        credits=winners[0].credits,
        coins=coins,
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
        ("Credits", "The coins that a line pays, before multipliers: its pay times the bet without any fee."),
        (
            "Game",
            "One paid deal, with any free deals that follow it. A line's probability is for one hand of any deal.",
        ),
        ("Strategy", strategy),
        *(("Chart", line) for line in chart_text),
        *([("Money rules", "All figures but the net return are before taxes, tips and cash back.")] if money else []),
        *(("Assumed", sentence) for sentence in dict.fromkeys(each for bet in bets for each in bet.assumes)),
        ("Computed by", f"video-poker-pipeline {version}"),
    ]
    return ParPaytable(paytable.id, paytable.name, paytable.hash, tuple(assumptions), tuple(bets), to_toml(paytable))
