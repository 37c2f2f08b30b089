"""PAR sheets."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from pipeline.blocks import Blocks, Fact, Note, Table, plural
from pipeline.paytable.amounts import format_number, format_percent
from pipeline.questions.par.sheet import ParBet, ParPaytable
from pipeline.questions.sections import AFTER_MONEY_RULES, return_fact, return_table, variance_unit, volatility_fact


def summary_blocks(paytables: Sequence[ParPaytable]) -> Blocks:
    rows = [
        {
            "Paytable": paytable.name,
            "Bet": bet.title,
            "Return": format_percent(bet.rtp),
            "Hold": format_percent(bet.hold),
            "Hit frequency": format_percent(bet.hit_frequency),
            "Volatility index": "-" if bet.volatility_index is None else f"{bet.volatility_index:.4f}",
            "Top award, 1 in": f"{float(bet.top_award.frequency or 0):,.0f}" if bet.top_award else "-",
        }
        for paytable in paytables
        for bet in paytable.bets
    ]
    yield Table(rows, "summary")
    yield Note(
        "Hit frequency and odds are for one play in a paid game, with its free deals. "
        "The volatility index is at 90% confidence, per unit of a game's whole stake."
    )


def bet_blocks(bet: ParBet) -> Blocks:
    table = return_table(bet.lines, {line.hand_id: line.rtp for line in bet.lines}, stake=bet.stake)
    credits = [*(format_number(line.credits, ",") for line in bet.lines), None]  # The last row is the total.
    rows = [{"Hand": row["Hand"], "Credits": paid, **row} for row, paid in zip(table.rows, credits, strict=True)]
    yield replace(table, rows=rows)
    yield return_fact(bet.rtp, bet.rtp_error)
    if bet.net_rtp is not None:
        yield Fact("Net return", format_percent(bet.net_rtp), AFTER_MONEY_RULES)
    yield Fact("Hold", format_percent(bet.hold), "of all that is staked")
    games = "games" if bet.plays == 1 else "games, on each play"
    yield Fact("Hit frequency", format_percent(bet.hit_frequency), f"of {games}")
    if bet.deals_per_game != 1:
        yield Fact("Deals in a game", f"{float(bet.deals_per_game):,.6f}", "on average, of which the first is paid")
    if bet.standard_deviation is not None and bet.long_run_variance is not None:
        unit = f"in bets of {plural(bet.paid_coins, 'coin')}, for each hand"
        yield Fact("Standard deviation", f"{bet.standard_deviation:,.6f}", unit)
        yield Fact(
            "Long-run variance", f"{float(bet.long_run_variance):,.6f}", variance_unit(bet.paid_coins, bet.plays)
        )
    yield volatility_fact(bet.volatility_index)
    if top := bet.top_award:
        odds = f"1 in {float(top.frequency or 0):,.2f} {games}"
        yield Fact("Top award", f"{float(top.coins):,.10g} coins, {top.hand}", odds)
    yield from (Fact(label, text) for label, text in bet.feature_facts)
    if prizes := [(rule, prize) for rule in bet.rules for prize in rule.prizes]:
        staked = bet.stake * bet.plays * bet.paid_coins
        yield Table(
            [
                {
                    "Rule": rule.name,
                    "Prize, coins": format_number(prize.coins, ","),
                    "Chance a deal": format_percent(prize.chance, 8),
                    "Return": format_percent(prize.coins * prize.chance / staked, 4),
                }
                for rule, prize in prizes
            ]
        )
    if bet.states:
        yield _states(bet)
    if bet.ranges:
        yield _ranges(bet)


def _states(bet: ParBet) -> Table:
    rows = [
        {
            "State": each.state,
            "Chance a deal": format_percent(each.probability, 8),
            "Stake, coins": f"{each.stake:,}",
            "Mean win, coins": f"{each.mean_win:,.6f}",
        }
        for each in bet.states
    ]
    return Table(rows, caption="The return is the mean win over the stake, each weighted by the states' chances")


def _ranges(bet: ParBet) -> Table:
    rows = []
    for games, group in groupby(bet.ranges, lambda each: each.games):
        ranges = list(group)
        spans = {f"{each.confidence:.0%} range of return": f"{each.low:.2%} to {each.high:.2%}" for each in ranges}
        rows.append({"Games": f"{games:,}", **spans, "Method": ranges[0].method})
    return Table(rows)
