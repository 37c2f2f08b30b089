"""Accounting for what stands beside a paytable: each note is used, refused, or named as passed over.

Beside a royal of 250, the key `"max_bet_royal": 4000` is worth over 1% of the return. It names a line, the bet and one
figure, so it is used. `"jackpot": 4000` and the footnote "4000 with max coins" may be the same pay, but do not say
whose it is, so they stop the reading. `"version": 2` is passed over.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from pipeline import notices
from pipeline.errors import InputError, quoted
from pipeline.paytable.amounts import parse_pay
from pipeline.paytable.grammar import resembles_hand
from pipeline.paytable.model import MAX_COINS, Paytable

from .draft import Aside
from .tables.grid import digits_of, figures_in, hand_within, is_summary, pay_at_five, plain_pay, says
from .titles import names_a_game

_LARGE_FIGURE = re.compile(r"\b(?:\d\d?[.,])?\d{3,6}\b(?!%)")


def with_notes(paytable: Paytable, notes: Iterable[Aside]) -> Paytable:
    idle = {}
    for where, text, is_key in notes:
        hand, pays = hand_within(text) if is_key else None, paytable.pay_of
        own = [pays[hand]] if hand in pays else []
        paid = {pay * coins for pay in own or pays.values() for coins in (1, paytable.max_bet)}
        figures = figures_in(text, least=MAX_COINS + 1) if hand else _LARGE_FIGURE.findall(text)
        is_of_top_bet = says("top bet", text) and not is_summary(text.rstrip("0123456789,. "))  # Not "Max bet 100".
        may_be_a_pay = (
            (is_of_top_bet or hand or resembles_hand(text)) if is_key else is_of_top_bet and not names_a_game(text)
        )
        if paid.issuperset(map(digits_of, figures)) or not may_be_a_pay:
            idle[where] = True
        elif (
            hand
            and own
            and is_of_top_bet
            and paytable.max_bet == MAX_COINS
            and "".join(figures) == text.split()[-1]
            and (
                pay := pay_at_five(
                    own[0], parse_pay(plain_pay(figures[0], None, is_jackpot=True), hand.name, MAX_COINS)
                )
            )
        ):
            notices.tell(f"{paytable.origin}: {where} gives {hand.name} its pay at five coins.")
            paytable = replace(paytable.with_meter(hand.name, pay * MAX_COINS), published=paytable.published)
        else:
            form = "[250, 500, 750, 1000, 4000]" if is_key else "'250 (800 at 5)'"
            raise InputError(
                f"{where if is_key else f'the note {quoted(text)}'} gives a pay that the table lacks. "
                f"Write it as the hand's pay, as in {form}, or take it out."
            )
    if named := ", ".join(filter(None, idle)):
        notices.tell(f"{paytable.origin}: passed over {named}.")
    return paytable
