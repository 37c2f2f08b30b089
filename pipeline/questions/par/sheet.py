"""The figures of a PAR sheet. Pays and variances are in the bets that wins are paid on.

A *game* is one paid deal, with the free deals that follow it. In Multi-Strike that is 1.89 deals on average, so its top
award, which comes once in 600,424 deals, is listed as 1 in 316,972 games. Only the lines' own rows are for one hand.
A thousand such games always stake 20,000 coins, though they take about 1,894 deals, and seldom just so many.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from importlib.metadata import version

from pipeline import notices
from pipeline.blocks import plural
from pipeline.engine.figures import GAMES, Award, Figures, HandFrequency, RuleShare, doubts
from pipeline.engine.ties import TIE_RULE
from pipeline.games.registry import solve
from pipeline.games.solution import StateAccount
from pipeline.games.variant import Bet
from pipeline.questions.bet_results import gross_and_net, keys_of
from pipeline.questions.chart.chart import Chart
from pipeline.questions.chart.text import write_chart
from pipeline.questions.risk.many_states import SteppedGames
from pipeline.questions.risk.sampled import SampledRisk
from pipeline.questions.risk.totals import Deals, Total, Wager
from pipeline.read.toml_writer import to_toml
from pipeline.results import Number, Record

CONFIDENCES = (0.90, 0.95, 0.99)


@dataclass(frozen=True)
class ReturnRange:
    """As much chance lies below it as above it."""

    games: int
    confidence: float
    low: float
    high: float
    method: str


@dataclass(frozen=True)
class ParLine(HandFrequency):
    frequency: Number | None  # One in so many hands.
    rtp: Number
    mean_pay: Number  # With multipliers and prizes.
    credits: Fraction  # The coins that it pays at this bet, before multipliers.


@dataclass(frozen=True)
class TopAward(ParLine):
    """The most that one play can win, with its odds for a game. `hand` names every line that can win so much."""

    coins: Number


@dataclass(frozen=True)
class ParBet(Record):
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

    @property
    def coins_staked(self) -> Number:
        """On a whole deal, on average."""
        return self.stake * self.plays * self.paid_coins


@dataclass(frozen=True)
class ParPaytable:
    paytable_id: str
    name: str
    paytable_hash: str
    assumptions: tuple[tuple[str, str], ...]
    bets: tuple[ParBet, ...]  # The largest first.
    definition: str  # As a paytable file.


def _describe_bet(bet: Bet, chart: Chart | None) -> ParBet:
    solution, holds = solve(bet), chart.play[1] if chart else None
    gross, net = gross_and_net(bet, holds)
    for doubt in doubts(bet.paytable, gross, bet.is_largest and not chart):
        notices.warn(doubt)
    lines = tuple(
        ParLine(
            **vars(hand),
            frequency=1 / hand.probability if hand.probability else None,
            rtp=gross.return_by_hand[hand.hand_id],
            mean_pay=gross.mean_pay_by_hand[hand.hand_id],
            credits=hand.pay * bet.paid_coins,
        )
        for hand in gross.hands
    )
    title = [
        plural(bet.coins, "coin"),
        bet.paytable.feature and bet.variant.title,
        bet.plays > 1 and f"{bet.plays} plays",
    ]
    return ParBet.of(
        keys_of(bet, gross, net),
        title=", ".join(map(str, filter(None, title))),
        pays_vary=gross.line_wins is not None,
        lines=lines,
        hold=1 - gross.rtp,
        hit_frequency=solution.game_hit_frequency(holds) or gross.hit_frequency,
        deal_hit_frequency=gross.hit_frequency,
        top_award=_top_award(bet, gross, lines),
        ranges=() if gross.variance is None else tuple(return_ranges(bet, chart, gross)),
        feature_facts=tuple(gross.details.facts()) if gross.details else (),
        rules=getattr(gross.details, "rules", ()),
        states=tuple(solution.accounts(holds)),
    )


def _top_award(bet: Bet, figures: Figures, lines: Sequence[ParLine]) -> TopAward | None:
    """Where pays vary the solver has found it. Otherwise it is the best pay, with all the lines that have that pay."""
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


def describe_paytable(bets: Sequence[Bet], chart: Chart | None) -> ParPaytable:
    """The largest bet is first."""
    paytable, money = bets[0].paytable, bets[0].paytable.money
    described = tuple(_describe_bet(bet, chart) for bet in notices.counted(bets, "bets"))
    chart_text = write_chart(chart, "").splitlines() if chart else []
    strategy = "The chart below." if chart else f"The best hold of every deal, for each bet. {TIE_RULE}"
    assumptions = [
        ("Paytable", paytable.id),
        ("Hash", paytable.hash),
        ("Deck", f"{paytable.deck.describe()}, shuffled for every deal."),
        ("Rules", bets[0].variant.in_words),
        ("Pays", "A hand is paid once, by the best line that it makes. A pay is per coin, and includes the stake."),
        ("Credits", "The coins that a line pays, before multipliers: its pay times the bet without any fee."),
        (
            "Game",
            "One paid deal, with any free deals that follow it. A line's probability is for one hand of any deal.",
        ),
        ("Strategy", strategy),
        *(("Chart", line) for line in chart_text if line.strip() and line[0] != "#"),
        *([("Money rules", "All figures but the net return are before taxes, tips and cash back.")] if money else []),
        *(("Assumed", sentence) for sentence in dict.fromkeys(each for bet in bets for each in bet.assumes)),
        ("Computed by", f"video-poker-pipeline {version('video-poker-pipeline')}"),
    ]
    return ParPaytable(paytable.id, paytable.name, paytable.hash, tuple(assumptions), described, to_toml(paytable))


def return_ranges(bet: Bet, chart: Chart | None, figures: Figures) -> Iterator[ReturnRange]:
    """Before any money rules. Where the stakes of games vary, a result is set against their mean."""
    bet = replace(bet, paytable=replace(bet.paytable, money=None))
    deal_stake = figures.stake * bet.plays * bet.paid_coins
    if wager := SteppedGames.of(solve(bet).chain(chart.play[1] if chart else None)):
        steps, step_stake, method = GAMES[0], deal_stake * figures.deals_per_game, "exact"
    else:
        # The deals of the fewest games are cut into equal stretches, each short enough to sample many times.
        steps, sample = math.ceil(figures.deals_per_game), SampledRisk(bet, chart)
        deals = round(GAMES[0] * figures.deals_per_game / steps)
        wager, step_stake = Wager(sample.stretch(deals)), deal_stake * deals
        method = f"sampled from {sample.sessions_sampled(deals):,} sessions of {deals:,} deals"
    for games in GAMES:
        count = steps * games // GAMES[0]
        if total := Total.of([Deals(wager, count)]):
            for confidence in CONFIDENCES:
                yield ReturnRange(games, confidence, *total.return_range(count * step_stake, confidence), method)
