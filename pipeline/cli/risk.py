"""`vpoker risk`: variance, results, ruin and bankroll."""

from __future__ import annotations

import logging
import math
from dataclasses import asdict, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.money import money_figures, print_money
from pipeline.cli.options import MAX_PLAYS, Form, form_options, plays_option
from pipeline.cli.output import print_data, print_facts, print_heading, print_table
from pipeline.cli.paytable_options import Chosen, paytable_options
from pipeline.cli.play_options import Doubling, bankroll_option, double_up_options, in_bets
from pipeline.cli.program import Command
from pipeline.errors import InputError
from pipeline.paytable.amounts import format_percent, parse_rate

if TYPE_CHECKING:
    from pipeline.engine.figures import Analysis

MAX_HANDS = 100_000_000
USUAL_RUIN = Fraction(1, 100)
SMALLEST_RUIN = Fraction(1, 10**6)
_PLAYS_SHOWN = (1, 3, 5, 10, 25, 50, 100)
_QUICK_SECONDS = 2

log = logging.getLogger(__name__)


@click.command(cls=Command)
@paytable_options
@click.option("--hands", type=click.IntRange(1, MAX_HANDS), metavar="N", help="Deals in a session.  [default: no end]")
@click.option("--until-hit", metavar="HAND", help="Play until this line hits.")
@bankroll_option
@click.option("--ruin", metavar="RATE", help="The chance of ruin to find the bankroll for.  [default: 1%]")
@plays_option
@double_up_options
@form_options
def risk(
    chosen: Chosen,
    hands: int | None,
    until_hit: str | None,
    bankroll: str | None,
    ruin: str | None,
    plays: int,
    doubling: Doubling,
    form: Form,
) -> None:
    """Variance, results, ruin and bankroll: computed, not simulated.

    A bet is the stake on one line. Ruin is being unable to cover the next deal.
    """
    if hands and until_hit:
        raise InputError("choose --hands or --until-hit, not both.")
    paytable, coins, double_up = chosen.paytable, chosen.coins, doubling(chosen)
    funds, allowed = in_bets(bankroll, "the bankroll", chosen), parse_rate(ruin or USUAL_RUIN, "the chance of ruin")
    if not SMALLEST_RUIN <= allowed < 1:
        raise InputError(f"--ruin must be at least {format_percent(SMALLEST_RUIN, 4)} and below 100%.")
    line = paytable.lines.index(paytable.line(until_hit)) if until_hit else None

    from pipeline.risk import assess, cycles, session
    from pipeline.risk.wager import Play

    (gross,), (net,) = chosen.analyze(), chosen.net.analyze()
    play = Play.of(paytable.net, coins, plays, double_up)
    wagers = play.wagers(on_grid=bool(hands))
    if not hands:
        exposure = assess.without_end(wagers if line is None else play.until_hit(line).wagers(False), funds, allowed)
    elif bankroll or ruin or assess.seconds_over_hands(wagers, hands) < _QUICK_SECONDS:
        exposure = assess.over_hands(wagers, hands, funds, allowed)
    else:
        log.info("Ruin over so many hands takes a while, so it is left out. Add --ruin or --bankroll for it.")
        exposure = assess.Exposure()
    document: dict[str, Any] = {
        "paytable_id": paytable.id,
        "coins": coins,
        "plays": plays,
        "hands": hands,
        "bankroll": funds,
        "rtp": gross.rtp,
        "variance": cycles.variance(gross, Play.of(paytable, coins, plays, double_up)),
        "single_play_variance": gross.variance,
        "covariance": gross.covariance,
        **money_figures(net, plays),
        **({"net_variance": cycles.variance(net, play)} if paytable.money else {}),
        "ruin": allowed,
        **asdict(exposure),
        "kelly_bankroll": None if hands else cycles.kelly(net, wagers[0]),
        "results": asdict(session.results(wagers, hands)) if hands else None,
        "until_hit": None if line is None else asdict(cycles.chase(net, play, line)),
        "royal": cycles.royal(net),
        "variance_by_plays": [{"plays": n, "variance": gross.variance_at(n)} for n in range(1, MAX_PLAYS + 1)],
        "by_coins": cycles.by_coins(replace(chosen, bets=paytable.coins).analyze()),
    }
    if not print_data(form, document, document["variance_by_plays"]):
        _print_game(chosen, document, gross, net, bool(double_up.doubles))
        _print_horizon(chosen, document, is_winning=net.rtp + paytable.cashback > 1)


def _print_game(chosen: Chosen, document: dict[str, Any], gross: Analysis, net: Analysis, doubles: bool) -> None:
    plays, royal = document["plays"], document["royal"]
    print_heading(chosen.title + f", {plays} plays" * (plays > 1), first=True)
    doubled = f" with double up, and {float(gross.variance_at(plays)):,.4f} without" * doubles
    facts = [("Return", format_percent(gross.rtp)), ("Variance a hand", f"{float(document['variance']):,.4f}{doubled}")]
    if royal:
        between = format_percent(royal["rtp_between"], 4)
        facts.append(("Royal cycle", f"{float(royal['cycle']):,.1f} hands; between royals the return is {between}"))
    short = [f"{bet['coins']}: {100 * float(bet['cost']):.4f}" for bet in document["by_coins"][:-1]]
    print_facts(facts + [("Fewer coins cost", f"{', '.join(short)} points")] * bool(short))
    print_money(gross, net, plays)
    print_heading("Multi-play, for each hand" + " (without double up)" * doubles)
    variances = [float(gross.variance_at(count)) for count in _PLAYS_SHOWN]
    rows = [
        ["Variance", *(f"{v:,.2f}" for v in variances)],
        ["Standard deviation", *(f"{math.sqrt(v):,.2f}" for v in variances)],
    ]
    print_table(["Plays", *map(str, _PLAYS_SHOWN)], rows)


def _print_horizon(chosen: Chosen, document: dict[str, Any], is_winning: bool) -> None:
    def bets(amount: Any, sign: str = "") -> str:
        money = chosen.paytable.money
        in_money = f" ({money.show(amount * chosen.coins)})" if money and money.denomination else ""
        return f"{float(amount):{sign},.1f} bets{in_money}"

    results, chase, facts = document["results"], document["until_hit"], []
    if results:
        print_heading(
            f"After {document['hands']:,} deals, if the bankroll lasts (chances to within {results['error']:.0e})"
        )
        print_table(["Percentile", "Result"], [[p, bets(result, "+")] for p, result in results["percentiles"].items()])
        facts += [
            ("Expected result", bets(results["mean"], "+")),
            ("Chance of being ahead", f"{results['chance_ahead']:.4%}"),
        ]
    elif chase:
        print_heading(f"Playing until {chase['hand']} hits, with its pay fixed")
        facts += [("Cycle", f"{chase['cycle']:,.1f} deals"), ("Expected cost before it", bets(chase["expected_cost"]))]
        facts.append(("Expected result with it", bets(chase["expected_result"], "+")))
    else:
        print_heading("Playing for life. A meter resets when it hits, but is taken as fixed here: see --until-hit")
        if not is_winning:
            print("Ruin is certain: the game returns no more than 100%, so no bankroll is enough.")
            return
    if document["ruin_probability"] is not None:
        within = f" (to within {document['ruin_error']:.0e})" if document["ruin_error"] else ""
        chance = f"{document['ruin_probability']:.4%}{within}"
        facts.append((f"Ruin with {bets(document['bankroll'])}", chance))
    if document["bankroll_needed"] is not None:
        facts.append((f"Bankroll for {100 * float(document['ruin']):g}% ruin", bets(document["bankroll_needed"])))
    if document["kelly_bankroll"]:
        facts.append(("Kelly bankroll", bets(document["kelly_bankroll"])))
    if facts:
        print_facts(facts)
