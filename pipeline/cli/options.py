"""Groups of options that several commands take. Each group reaches its command as one value."""

import functools
import inspect
from collections.abc import Callable
from enum import Enum
from typing import Any

import click

from pipeline.batch.settings import CLUSTER_TIMEOUT_SECONDS, DEFAULT_OUT, Cluster, Output
from pipeline.errors import InputError
from pipeline.high_low.rules import Rules
from pipeline.load.hints import Hints

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

MAX_WORKERS = 1024
MAX_PLAYS = 100


def option_group(name: str, build: Callable[..., Any], *options: Decorator) -> Decorator:
    """Add the options to a command, and pass it `build(their values)` as the argument `name`."""
    consumed = list(inspect.signature(build).parameters)

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def with_group(**values: Any) -> Any:
            group = build(**{key: values.pop(key) for key in consumed if key in values})
            return command(**values, **{name: group})

        decorated: Callable[..., Any] = with_group
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


class Form(Enum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"


def _form(as_json: bool, as_csv: bool = False) -> Form:
    if as_json and as_csv:
        raise InputError("choose --json or --csv, not both.")
    return Form.JSON if as_json else Form.CSV if as_csv else Form.TEXT


_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
json_option = option_group("form", _form, _json)
form_options = option_group("form", _form, _json, click.option("--csv", "as_csv", is_flag=True, help="Print CSV."))


plays_option = click.option(
    "--plays", type=click.IntRange(1, MAX_PLAYS), default=1, metavar="N", help="Multi-play: hands to a deal."
)


seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="S", help="Seeds the random cards.  [default: 0]"
)
rules_option = click.option(
    "--rules", type=click.Choice(Rules, case_sensitive=False), default=Rules.STANDARD, help="The High/Low rule set."
)


def out_option(default: str = DEFAULT_OUT) -> Decorator:
    help_text = f"The folder of runs, or s3://bucket/prefix. Also VPOKER_OUT.  [default: {default}]"
    return click.option("--out", metavar="DIR", envvar="VPOKER_OUT", default=default, help=help_text)


def output_options(default: str = DEFAULT_OUT) -> Decorator:
    return option_group(
        "output",
        Output,
        out_option(default),
        click.option("--fresh", is_flag=True, help="Do not reuse the finished units of an unpublished run."),
        click.option("--direct-write", is_flag=True, help="Workers write their own files; they must reach --out."),
    )


_certificate = click.Path(exists=True, dir_okay=False, resolve_path=True)
cluster_options = option_group(
    "cluster",
    Cluster,
    click.option("--workers", type=click.IntRange(1, MAX_WORKERS), help="Workers here.  [default: one a core]"),
    click.option("--scheduler", metavar="ADDRESS", help="Use your Dask cluster: tcp://host:8786 or tls://..."),
    click.option("--local", is_flag=True, help="Compute in this process, without Prefect or Dask."),
    click.option(
        "--cluster-timeout",
        "timeout",
        type=click.IntRange(min=1),
        default=CLUSTER_TIMEOUT_SECONDS,
        show_default=True,
        metavar="SECONDS",
        help="How long to wait for the scheduler, and for a worker.",
    ),
    click.option("--tls-ca", type=_certificate, help="For tls://: the certificate authority."),
    click.option("--tls-cert", type=_certificate, help="For tls://: this client's certificate."),
    click.option("--tls-key", type=_certificate, help="For tls://: this client's key."),
)

hint_options = option_group(
    "hints",
    Hints,
    click.option("--game", help="The game, where a file or shorthand does not show it."),
    click.option("--wild", multiple=True, metavar="RANK|CARD", help="For an unknown game: a wild rank or card."),
    click.option("--jokers", type=click.IntRange(0, 2), help="For an unknown game: its jokers."),
    click.option(
        "--pays-for",
        type=click.IntRange(1, 5),
        metavar="COINS",
        help="A table's pays are coins paid for this bet; 1 means per coin.",
    ),
    click.option("--decimal-mark", type=click.Choice([".", ","]), help="Settles numbers such as 1.250."),
)
