"""From a paytable as the user names it, and the options that change it, to the bet that is asked about."""

import os
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from pipeline import notices
from pipeline.errors import InputError, concerning, located, quoted
from pipeline.games.registry import FEATURES, find_feature, place_bet, variant_of
from pipeline.games.variant import MAX_PLAYS, NO_FEATURE, Bet
from pipeline.paytable.amounts import format_number
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.model import MAX_NAME_LENGTH, Paytable
from pipeline.paytable.money import MOST_DOUBLES, DoubleUp, parse_amount, read_money
from pipeline.read.catalogue import catalogue
from pipeline.read.features import with_named_feature
from pipeline.read.games import NO_HINTS, Hints
from pipeline.read.sources import load_one
from pipeline.spelling import command, option

from .options import (
    CHANGES,
    HINTS,
    Amount,
    PathName,
    allow_only,
    parsed,
    several,
    whole_or_none,
)

Source = PathName | Paytable
ALL_BETS = "all"
LARGEST_BET = "max"  # Whatever the paytable's file says is played.
HINT_KEYS = tuple(each.name for each in HINTS)

_FEATURE_OPTIONS = {each.keyword: feature for feature in FEATURES for each in feature.options}
_KEYS = tuple(each.name for each in HINTS + CHANGES)


def load_paytable(source: Source, game: str | None = None, **options: Any) -> Paytable:
    """Read a `source`: a catalogue id, a file, `FILE#2`, shorthand such as "9/6 job", or lines of pasted text.

    Every function that takes a paytable also takes these options:

    pay, meter     {"Full House": 8} sets pays per coin; {"Royal Flush": 4880} sets coins at the largest bet
    add_pay        {"Four 3s": 50} adds a line
    feature        "ultimate-x", with `plays`; or "none". A feature may have options of its own
    denomination, currency, cashback, tax, tip, hands_per_hour     money rules
    game, wild, jokers, without, pays_for, decimal_mark     settle a table that does not say

    >>> load_paytable("9/6 ddb").id
    'double-double-bonus/9-6'
    """
    allow_only(options, _KEYS)
    own = {key: options[key] for key in _FEATURE_OPTIONS if options.get(key) is not None and options[key] is not False}
    hints = read_hints({**options, "game": game, "feature": _named_feature(options.get("feature"), own)})
    if not isinstance(paytable := checked_source(source), Paytable):
        paytable = load_one(paytable, hints)
    elif replace(hints, feature=None, plays=None) != NO_HINTS:
        raise InputError(f"{paytable.id} has been read already. Options such as {option('game')} are for text.")
    paytable = replace(paytable, money=read_money(options, paytable.money))
    if hints.feature is not None:
        paytable = with_named_feature(paytable, hints.feature, hints.plays, catalogue)
    if own:
        paytable = paytable.with_feature(variant_of(paytable).with_options(own))
    return _with_changed_pays(paytable, options)


def choose_bet(source: Source, coins: int | str | None = None, plays: int | None = None, **options: Any) -> Bet:
    if coins == ALL_BETS:
        raise InputError(f"only {command('analyze')} takes {option('coins', ALL_BETS)}. Choose one bet.")
    out = options.pop("out", None)
    paytable = load_paytable(source, plays=plays, **options)
    coins = paytable.played.coins if coins is None else coins
    coins = None if coins == LARGEST_BET else whole_or_none(coins, "coins", 0)
    bet = place_bet(paytable, coins, whole_or_none(plays or paytable.played.plays, "plays", 1, MAX_PLAYS))
    if (meters := options.get("meter")) and (not bet.is_largest or (bet.left_by and not _pays_meters(bet, meters))):
        notices.warn(f"a meter is paid only at the largest bet, so it plays no part in a bet of {bet.coins}.")
    notices.assume(*bet.assumes)
    if bet.variant.is_lengthy:
        from .stored_solutions import restore_from_runs

        restore_from_runs(bet, out)
    return bet


def _pays_meters(bet: Bet, meters: Any) -> bool:
    """A feature's meter may be on a pay that the feature alone has, as in Quick Quads."""
    paytable = bet.paytable
    return all(
        paytable.line(hand).pays[-1] * bet.coins == in_coins(amount, "the meter", paytable)
        for _, hand, amount in pay_settings("meter", meters)
    )


def read_hints(options: Mapping[str, Any]) -> Hints:
    given = {key: value for key, value in parsed(options).items() if key in HINT_KEYS and value != ()}
    for key in given.keys() & {"wild", "without"}:
        given[key] = tuple(map(str, several(given[key])))
    return Hints(**given)


def in_coins(amount: Amount, what: str, paytable: Paytable) -> Fraction:
    """A number of coins, or an amount of money with its symbol."""
    number = parse_amount(amount, what)
    if not is_money(amount):
        return number
    if not (paytable.money and paytable.money.denomination):
        raise InputError(f"{what} is money, so it needs the value of a coin. Add {option('denomination', 0.25)}.")
    return number / paytable.money.denomination


def in_bets(amount: Amount | None, name: str, bet: Bet) -> Fraction | None:
    """The value of the option `name`: so many bets, or money."""
    if amount is None:
        return None
    if isinstance(amount, str) and not is_money(amount):
        amount = re.sub(r"(?i)\s*bets?\s*$", "", amount)
    with concerning(name):
        bets = in_coins(amount, f"the {name}", bet.paytable) / (bet.paid_coins if is_money(amount) else 1)
        if not bets:
            raise InputError(f"the {name} must be above zero.")
    return bets


def is_money(amount: Amount) -> bool:
    return any(symbol in str(amount) for symbol in "$€£")


def choose_doubled_bet(source: Source, options: dict[str, Any]) -> tuple[Bet, DoubleUp]:
    """For a question that also takes the options of double up."""
    times, most = options.pop("double_up", 0), options.pop("max_doubles", MOST_DOUBLES)
    limits = options.pop("double_up_to", None), options.pop("double_cap", None)
    bet = choose_bet(source, **options)
    up_to, cap = (None if limit is None else in_coins(limit, "a double-up limit", bet.paytable) for limit in limits)
    if up_to is not None and not times:
        raise InputError(f"{option('double-up-to')} limits a policy. Say how often with {option('double-up')}.")
    return bet, DoubleUp(times, up_to, most, cap)


def checked_source(source: Source) -> str | Paytable:
    if not isinstance(source, Paytable | str | os.PathLike):
        raise InputError(f"a paytable is text, a Path or a Paytable, not {type(source).__name__}.")
    return source if isinstance(source, Paytable) else os.fspath(source)


def _named_feature(name: Any, own_options: Iterable[str]) -> str | None:
    """A feature is named, or turned on by one of its own options."""
    for key in own_options:
        name = next(iter(_FEATURE_OPTIONS[key].titles)) if name is None else name
        if name == NO_FEATURE or find_feature(name)[1] is not _FEATURE_OPTIONS[key]:
            raise InputError(f"{option(key)} is for another game than {option('feature', name)}.")
    return None if name is None else str(name)


def _with_changed_pays(paytable: Paytable, options: Mapping[str, Any]) -> Paytable:
    """It keeps its id, and its name says what was changed."""
    changes = []
    for name in ("add_pay", "pay", "meter"):
        for where, hand, amount in pay_settings(name, options.get(name)):
            with located(where):
                changed, shown = _with_change(paytable, name, hand, amount)
            if changed != paytable:
                changes.append(f"{parse_hand(hand, paytable.deck).name} {shown}")
            paytable = changed
    name = textwrap.shorten(f"{paytable.name} ({', '.join(changes)})", MAX_NAME_LENGTH, placeholder=" ...")
    return replace(paytable, name=name) if changes else paytable


def _with_change(paytable: Paytable, name: str, hand: str, amount: Amount) -> tuple[Paytable, str]:
    """The changed paytable, and the amount as its name shows it."""
    if name == "meter":
        coins = in_coins(amount, "the meter", paytable)
        changed = variant_of(paytable).with_meter(paytable, hand, coins)
        for line, reset, now in zip(paytable.lines, paytable.face_pays(), changed.face_pays(), strict=True):
            if now < reset:
                notices.warn(
                    f"the meter of {format_number(coins)} coins is below the {format_number(reset * paytable.max_bet)} "
                    f"that {line.pattern.name} pays without it. A meter is the whole win at the largest bet."
                )
        return changed, f"meter {format_number(coins)}"
    if is_money(amount):
        raise InputError(f"a pay is in coins for each coin bet. For money, use {option('meter')}.")
    pay = parse_amount(amount, "the amount")
    if name == "add_pay":
        return paytable.with_added_pay(hand, pay), format_number(pay)
    return variant_of(paytable).with_pay(paytable, hand, pay), format_number(pay)


def pay_settings(name: str, given: Any) -> Iterator[tuple[str, str, Amount]]:
    """From {"Full House": 8} or "Full House=8": what a message should call each, its hand and its amount."""
    if isinstance(given, Mapping):
        yield from ((f"{option(name)} {quoted(hand)}", str(hand), amount) for hand, amount in given.items())
        return
    for setting in several(given):
        where = f"{option(name)} {quoted(setting)}"
        hand, equals, amount = str(setting).rpartition("=")
        if not equals:
            raise InputError(f"{where}: write the hand, '=' and the amount, as in 'Full House=8'.")
        yield where, hand, amount
