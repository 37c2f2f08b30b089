"""Money rules from a `[money]` section or from options, which have the same names."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from pipeline.paytable.amounts import as_typed, format_rate, parse_share_of_bet
from pipeline.paytable.money import Deduction, Money, parse_amount, parse_tax, parse_tip


def _each(parse: Callable[[object], Deduction]) -> Callable[[Any], tuple[Deduction, ...]]:
    return lambda rules: tuple(sorted(map(parse, rules if isinstance(rules, list | tuple) else [rules])))


_SETTINGS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "denomination": ("denomination", lambda value: parse_amount(value, "the denomination")),
    "currency": ("currency", lambda value: str(value).upper()),
    "cashback": ("cashback", lambda value: parse_share_of_bet(value, "the cash back")),
    "tax": ("taxes", _each(parse_tax)),
    "tip": ("tips", _each(parse_tip)),
    "hands_per_hour": ("hands_per_hour", lambda value: parse_amount(value, "the hands an hour")),
}
MONEY_KEYS = tuple(_SETTINGS)


def read_money(settings: Mapping[str, Any], base: Money | None = None) -> Money | None:
    """`base` with each setting that is given instead of its own."""
    given = {
        field: parse(settings[key]) for key, (field, parse) in _SETTINGS.items() if settings.get(key) not in (None, ())
    }
    return replace(base or Money(), **given) if given else base


def money_settings(money: Money) -> dict[str, str | list[str]]:
    """Settings that read back as these rules."""
    settings: dict[str, Any] = {
        "denomination": money.denomination and as_typed(money.denomination),
        "currency": money.currency,
        "cashback": format_rate(money.cashback),
        "tax": list(map(str, money.taxes)),
        "tip": list(map(str, money.tips)),
        "hands_per_hour": money.hands_per_hour and as_typed(money.hands_per_hour),
    }
    return {key: value for key, value in settings.items() if value}


def describe_money(money: Money) -> str:
    """As in "denomination 5, tax 2000:25%"."""
    settings = money_settings(money)
    shown = {key: " and ".join(value) if isinstance(value, list) else value for key, value in settings.items()}
    return ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in shown.items() if value != "0%")
