"""`vpoker hilo`: California High/Low Split."""

from __future__ import annotations

from dataclasses import asdict
from itertools import cycle, islice
from typing import TYPE_CHECKING, Any

import click

from pipeline.cards.notation import RANKS, format_cards
from pipeline.cli.options import Form, form_options, rules_option, seed_option
from pipeline.cli.output import print_data, print_heading, print_table
from pipeline.cli.program import Group
from pipeline.errors import InputError, quoted
from pipeline.high_low.rules import DECK, Policy, Rules, check_players
from pipeline.paytable.amounts import format_exact, format_percent

if TYPE_CHECKING:
    from pipeline.high_low.ranking import Ranking

MAX_POT = 10**12
MAX_SAMPLES = 10**9
MAX_GAMES = 10**8
_CHECKING_GAMES = 100_000

hilo = Group("hilo", help="California High/Low Split: showdowns, equity and the best draw.")
players_option = click.option("--players", type=int, required=True, metavar="N", help="From 3 to 8.")


@hilo.command()
@click.argument("hands", nargs=-1, required=True, metavar="HAND HAND...")
@click.option("--pot", type=click.IntRange(1, MAX_POT), metavar="CHIPS", help="Also divide this many chips.")
@rules_option
@form_options
def showdown(hands: tuple[str, ...], pot: int | None, rules: Rules, form: Form) -> None:
    """Name each player's high and low, and divide the pot.

    Give each HAND in quotes, in seat order from the dealer's left. Jk is the bug.
    """
    from pipeline.high_low import ranking

    players = [
        {
            "cards": format_cards(result.cards),
            "high": str(result.high),
            "low": result.low and str(result.low),
            "bug_for_high": _bug(result.high),
            "bug_for_low": _bug(result.low),
            "high_share": result.high_share,
            "low_share": result.low_share,
            "share": result.high_share + result.low_share,
            "share_exact": format_exact(result.high_share + result.low_share),
            "chips": result.chips,
        }
        for result in ranking.showdown(hands, rules, pot)
    ]
    if not print_data(form, {"rules": rules, "pot": pot, "players": players}, players):
        rows = [
            [p["cards"], p["high"], p["low"] or "no low", _bug_roles(p), _halves(p), p["share"], p["chips"]]
            for p in players
        ]
        print_table(["Hand", "High", "Low", "Bug", "Wins", "Share", "Chips" * bool(pot)], rows)


@hilo.command()
@click.argument("holds", nargs=-1, required=True, metavar="HOLD HOLD...")
@click.option("--dead", default="", metavar="CARDS", help="Cards known to be out of the deck.")
@click.option("--samples", type=click.IntRange(100, MAX_SAMPLES), metavar="N", help="Sample, even if it need not.")
@seed_option
@rules_option
@form_options
def equity(holds: tuple[str, ...], dead: str, samples: int | None, seed: int, rules: Rules, form: Form) -> None:
    """Pot shares of known holds that draw to five cards.

    Exact up to 100 million ways to draw, and sampled beyond.
    """
    from pipeline.high_low import equity as engine

    result = engine.equity(holds, dead, rules, samples, seed)
    players: list[dict[str, Any]] = [
        asdict(player)
        | {"cards": format_cards(player.cards), "share_exact": format_exact(player.share) if result.exact else None}
        for player in result.players
    ]
    method = {"exact": result.exact, "showdowns": result.showdowns, "seed": None if result.exact else seed}
    if not print_data(form, {"rules": rules, **method, "players": players}, players):
        how = "Exact, over all {:,} ways to draw" if result.exact else f"Sampled: {{:,}} showdowns, seed {seed}"
        print_heading(f"{how.format(result.showdowns)} ({rules} rules)", first=True)
        print_table(
            ["Hold", "Share", "Exactly" if result.exact else "Standard error", "High", "Low", "Scoop"],
            [
                [p["cards"], format_percent(p["share"], 4), p["share_exact"] or f"{p['standard_error']:.4%}"]
                + [format_percent(p[key], 4) for key in ("high", "low", "scoop")]
                for p in players
            ],
        )
        print("High and Low are the chances of winning or tying for that half.")


@hilo.command()
@click.argument("cards", nargs=-1, required=True)
@players_option
@rules_option
@form_options
def hand(cards: tuple[str, ...], players: int, rules: Rules, form: Form) -> None:
    """The legal draws of a deal, by pot share against unknown hands."""
    deal = DECK.parse_deal(" ".join(cards))
    check_players(players)

    from pipeline.high_low.draws import MODEL, MODEL_NOTE, load_strategy, rank_draws
    from pipeline.high_low.simulation import model_error_of

    strategy = load_strategy(rules, players)
    deal_class, draws = rank_draws(strategy, deal)
    real = model_error_of(strategy, deal, [deal[at] for at in draws[0].positions], _CHECKING_GAMES)
    labels = {"rules": rules, "model": MODEL, "players": players, "deal_class": deal_class}
    errors = {"model_error": real.error, "standard_error": real.standard_error}
    holds = [{"cards": draw.cards, "share": draw.share} for draw in draws]
    rows = [{"hold": " ".join(draw.cards), "share": draw.share, "model": MODEL} for draw in draws]
    if not print_data(form, {**labels, "exact": False, **errors, "holds": holds}, rows):
        print_heading(f"{format_cards(deal)}, {players} players, {rules} rules", first=True)
        print_table(["Hold", "Draw", "Share"], [[" ".join(d.cards), 5 - len(d.cards), f"{d.share:.2%}"] for d in draws])
        print(f"\n{MODEL_NOTE}\nIn {real.games:,} games with real cards, the best hold took", end=" ")
        print(f"{draws[0].share + real.error:.2%} (standard error {real.standard_error:.2%}).")


@hilo.command()
@players_option
@click.option("--games", type=click.IntRange(100, MAX_GAMES), default=200_000, show_default=True, metavar="N")
@click.option("--policies", default=",".join(Policy), show_default=True, help="For the players in turn, repeating.")
@seed_option
@rules_option
@form_options
def simulate(players: int, games: int, policies: str, seed: int, rules: Rules, form: Form) -> None:
    """Play whole tables from one real deck. Betting is not solved.

    \b
    share  the computed draw; bets, raises and folds by pot share
    call   the computed draw; always calls
    naive  draws for high alone; always calls
    """
    check_players(players)
    names = [name.strip().lower() for name in policies.split(",")]
    if not set(names) <= set(Policy) or len(names) > players:
        raise InputError(f"--policies is {quoted(policies)}. List up to {players} of: {', '.join(Policy)}.")

    from pipeline.high_low import simulation

    seats = simulation.simulate([Policy(name) for name in islice(cycle(names), players)], rules, games, seed)
    records = [asdict(seat) for seat in seats]
    if not print_data(form, {"rules": rules, "games": games, "seed": seed, "players": records}, records):
        print_heading(f"Sampled: {games:,} games, seed {seed}, {rules} rules. Ante 1; bets of 2, then 4.", first=True)
        print_table(
            ["Policy", "Chips a game", "Standard error", "Folds"],
            [
                [s.policy, f"{s.chips_per_game:+.4f}", f"{s.standard_error:.4f}", f"{s.folds / games:.1%}"]
                for s in seats
            ],
        )


def _bug(ranking: Ranking | None) -> str | None:
    return None if not ranking or ranking.bug is None else RANKS[ranking.bug]


def _bug_roles(player: dict[str, Any]) -> str:
    return ", ".join(f"{player[f'bug_for_{side}']} for {side}" for side in ("high", "low") if player[f"bug_for_{side}"])


def _halves(player: dict[str, Any]) -> str:
    return " and ".join(side for side in ("high", "low") if player[f"{side}_share"])
