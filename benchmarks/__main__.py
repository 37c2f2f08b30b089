"""Prints each suite's figures as a Markdown table."""

import os
from functools import partial

import click

from benchmarks.designers import designers
from benchmarks.suites import SUITES, engine


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
@click.option("--peer", metavar="COMMAND", help="Another analyzer's shell command for 9/6 Jacks or Better.")
@click.option("--games", default=24, show_default=True, help="How many random games `designers` draws.")
def main(suites: tuple[str, ...], peer: str | None, games: int) -> None:
    """Measure these suites, or all of them. Use an idle machine."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each timed command compiles our source again.
    chosen = SUITES | {"engine": partial(engine, peer), "designers": partial(designers, games)}
    for name in suites or SUITES:
        print(f"\n| `{name}` | Measured | Target |\n|---|---|---|")
        for figure in chosen[name]():
            print(figure, flush=True)


if __name__ == "__main__":
    main()
