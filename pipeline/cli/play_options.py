"""Options that `risk`, `simulate` and `train` share."""

from collections.abc import Callable
from fractions import Fraction

import click

from pipeline.cli.options import option_group
from pipeline.cli.paytable_options import Chosen, in_coins, is_money
from pipeline.errors import InputError
from pipeline.paytable.double_up import MOST_DOUBLES, DoubleUp

Doubling = Callable[[Chosen], DoubleUp]  # An amount may be money, which takes the paytable's coin to read.

bankroll_option = click.option("--bankroll", metavar="BETS", help="In bets, or as money: $500.")


def in_bets(text: str | None, what: str, chosen: Chosen) -> Fraction | None:
    if text is None:
        return None
    bets = in_coins(text, what, chosen.paytable) / (chosen.paid_coins if is_money(text) else 1)
    if not bets:
        raise InputError(f"{what} must be above zero.")
    return bets


def _doubling(
    max_doubles: int, double_cap: str | None, double_up: int = 0, double_up_to: str | None = None
) -> Doubling:
    if double_up_to and not double_up:
        raise InputError("--double-up-to limits a policy. Say how often to double with --double-up.")

    def read(chosen: Chosen) -> DoubleUp:
        limits = (double_up_to, double_cap)
        up_to, cap = (None if text is None else in_coins(text, "a double-up limit", chosen.paytable) for text in limits)
        return DoubleUp(double_up, up_to, max_doubles, cap)

    return read


_times = click.IntRange(0, MOST_DOUBLES)
_caps = (
    click.option("--max-doubles", type=_times, default=MOST_DOUBLES, metavar="N", help="The machine's cap on doubles."),
    click.option("--double-cap", metavar="COINS", help="The machine's cap on a doubled win."),
)
double_cap_options = option_group("doubling", _doubling, *_caps)
double_up_options = option_group(
    "doubling",
    _doubling,
    click.option("--double-up", type=_times, default=0, metavar="N", help="Double each win this many times."),
    click.option("--double-up-to", metavar="COINS", help="Double only a win of at most this."),
    *_caps,
)
