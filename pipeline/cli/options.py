"""Options that several commands take. Each reaches the API as the keyword of the same name, and is checked there."""

import functools
from collections.abc import Callable
from enum import Enum
from typing import Any

import click

from pipeline.errors import InputError
from pipeline.games.registry import FEATURES, feature_names
from pipeline.games.variant import NO_FEATURE
from pipeline.paytable.double_up import MOST_DOUBLES
from pipeline.questions.high_low.rules import Rules
from pipeline.runs.settings import CLUSTER_TIMEOUT_SECONDS
from pipeline.store.folders import DEFAULT_OUT

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*options: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda decorated, option: option(decorated), reversed(options), command)


class Form(Enum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"


def _as_form(command: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(command)
    def with_form(as_json: bool, as_csv: bool = False, **options: Any) -> Any:
        if as_json and as_csv:
            raise InputError("choose --json or --csv, not both.")
        return command(form=Form.JSON if as_json else Form.CSV if as_csv else Form.TEXT, **options)

    return with_form


_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
json_option = together(_json, _as_form)
form_options = together(_json, click.option("--csv", "as_csv", is_flag=True, help="Print CSV."), _as_form)

seed_option = click.option("--seed", default=0, metavar="S", help="Seeds the random cards.  [default: 0]")
rules_option = click.option(
    "--rules", type=click.Choice(Rules, case_sensitive=False), default=Rules.STANDARD, help="The High/Low rule set."
)

hint_options = together(
    click.option("--game", help="The game, where a file or shorthand does not show it."),
    click.option("--wild", multiple=True, metavar="RANK|CARD", help="For an unknown game: a wild rank or card."),
    click.option("--jokers", type=int, metavar="N", help="For an unknown game: its jokers."),
    click.option("--without", multiple=True, metavar="RANKS", help="For a short deck: the ranks removed, as 2-5."),
    click.option("--pays-for", type=int, metavar="COINS", help="A table's pays are for this bet; 1 means per coin."),
    click.option("--decimal-mark", metavar=".|,", help="Settles numbers such as 1.250."),
    click.option("--feature", metavar="NAME", help=f"Play it with: {', '.join(feature_names())} or {NO_FEATURE}."),
    click.option("--plays", type=int, metavar="N", help="Multi-play: hands to a deal."),
)

bet_options = together(
    click.option("--coins", metavar="N", help="The bet, or max.  [default: the file's, or the largest]"),
    click.option("--pay", multiple=True, metavar="HAND=PAY", help="Set a line's pay per coin, at every bet."),
    click.option("--add-pay", multiple=True, metavar="HAND=PAY", help="Add a line that the paytable lacks."),
    click.option("--meter", multiple=True, metavar="HAND=COINS", help="Set what a line pays at the largest bet."),
    *(
        click.option(f"--{own.keyword.replace('_', '-')}", is_flag=not own.metavar, metavar=own.metavar, help=own.help)
        for feature in FEATURES
        for own in feature.options
    ),
    click.option("--denomination", metavar="AMOUNT", help="The value of a coin, such as 0.25."),
    click.option("--currency", metavar="CODE", help="Such as USD."),
    click.option("--cashback", metavar="RATE", help="Cash back on every bet, such as 0.5%."),
    click.option("--tax", multiple=True, metavar="FROM:RATE", help="Withhold from wins this large: 2000:25%."),
    click.option("--tip", multiple=True, metavar="FROM:TIP", help="Tip on wins this large: 1000:20 or 4000:1%."),
    click.option("--hands-per-hour", metavar="N", help="Gives the cost of an hour."),
    hint_options,
)
paytable_options = together(click.argument("paytable"), bet_options)

state_option = click.option(
    "--state",
    metavar="STATE",
    help="In a game with a memory: multipliers (12,1,4), queues (2-4,,12), a mode or counters (pot=200).",
)
stored_option = click.option(
    "--out", metavar="DIR", help="The runs to take a slow game's solution from, if one has it."
)
chart_option = click.option("--chart", metavar="FILE", help="Play this saved chart.  [default: perfect play]")
bankroll_option = click.option("--bankroll", metavar="BETS", help="In bets, or as money: $500.")
skip_unknown_option = click.option(
    "--skip-unknown", is_flag=True, help="Leave out a floor's rows whose game is not known, such as slots and keno."
)
floor_options = together(
    click.option("--denomination", metavar="AMOUNT", help="For a floor's rows that have none."),
    click.option(
        "--player-error", metavar="RATE", help="What mistakes may cost before a machine is tight.  [default: 3%]"
    ),
    skip_unknown_option,
)
double_cap_options = together(
    click.option("--max-doubles", default=MOST_DOUBLES, metavar="N", help="The machine's cap on doubles."),
    click.option("--double-cap", metavar="COINS", help="The machine's cap on a doubled win."),
)
double_up_options = together(
    click.option("--double-up", default=0, metavar="N", help="Double each win this many times."),
    click.option("--double-up-to", metavar="COINS", help="Double only a win of at most this."),
    double_cap_options,
)


def out_option(default: str = DEFAULT_OUT) -> Decorator:
    help_text = f"The folder of runs, or s3://bucket/prefix. Also VPOKER_OUT.  [default: {default}]"
    return click.option("--out", metavar="DIR", help=help_text)


def output_options(default: str = DEFAULT_OUT) -> Decorator:
    return together(
        out_option(default),
        click.option("--fresh", is_flag=True, help="Do not reuse the finished units of an unpublished run."),
        click.option("--direct-write", is_flag=True, help="Workers write their own files; they must reach --out."),
    )


cluster_options = together(
    click.option("--workers", type=int, metavar="N", help="Workers here.  [default: one a core]"),
    click.option("--scheduler", metavar="ADDRESS", help="Use your Dask cluster: tcp://host:8786 or tls://..."),
    click.option("--local", is_flag=True, help="Compute in this process, without Prefect or Dask."),
    click.option(
        "--cluster-timeout",
        default=CLUSTER_TIMEOUT_SECONDS,
        show_default=True,
        metavar="SECONDS",
        help="How long to wait for the scheduler, and for a worker.",
    ),
    click.option("--tls-ca", metavar="FILE", help="For tls://: the certificate authority."),
    click.option("--tls-cert", metavar="FILE", help="For tls://: this client's certificate."),
    click.option("--tls-key", metavar="FILE", help="For tls://: this client's key."),
)
