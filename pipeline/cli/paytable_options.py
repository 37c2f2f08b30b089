"""The PAYTABLE argument, with the options that change it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import click

from pipeline.cli.options import hint_options, option_group
from pipeline.errors import InputError, located, quoted
from pipeline.load.hints import Hints
from pipeline.paytable.model import Paytable


@dataclass(frozen=True)
class Chosen:
    paytable: Paytable
    bets: tuple[int, ...]  # One, unless the user asked for all.

    @property
    def coins(self) -> int:
        if len(self.bets) > 1:
            raise InputError("only `analyze` takes --coins all. Choose one bet.")
        return self.bets[0]

    @property
    def title(self) -> str:
        return f"{self.paytable.name}, {self.bets[-1]} coin{'s' * (self.bets[-1] > 1)}"


def _choose(source: str, coins: str | None, pay: tuple[str, ...], meter: tuple[str, ...], hints: Hints) -> Chosen:
    from pipeline.load.sources import load_one

    paytable = load_one(source, hints)
    for setting in pay:
        with located(f"--pay {quoted(setting)}"):
            paytable = paytable.with_pay(*_hand_and_amount(setting))
    for setting in meter:
        with located(f"--meter {quoted(setting)}"):
            paytable = paytable.with_meter(*_hand_and_amount(setting))
    if coins == "all":
        return Chosen(paytable, paytable.coins)
    if coins is not None and not (coins.isdecimal() and len(coins) < 9):
        raise InputError(f"--coins is {quoted(coins)}. Give a bet from 1 to 5.")
    return Chosen(paytable, (paytable.bet(None if coins is None else int(coins)),))


def _hand_and_amount(setting: str) -> tuple[str, str]:
    from pipeline.load.tables.numbers import plain_number

    hand, equals, amount = setting.rpartition("=")
    if not equals:
        raise InputError("write the hand, '=' and the amount, as in 'Full House=8'.")
    return hand, plain_number(amount.strip(), ".", is_jackpot=True)


_chosen = option_group(
    "chosen",
    _choose,
    click.argument("source", metavar="PAYTABLE"),
    click.option("--coins", metavar="N", help="The bet.  [default: the largest]"),
    click.option("--pay", multiple=True, metavar="HAND=PAY", help="Set a line's pay per coin, at every bet."),
    click.option("--meter", multiple=True, metavar="HAND=COINS", help="Set what a line pays at the largest bet."),
)


def paytable_options(command: Callable[..., Any]) -> Callable[..., Any]:
    return hint_options(_chosen(command))
