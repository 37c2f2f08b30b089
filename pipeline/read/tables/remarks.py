"""Words beside a hand or its pay, as in "Flush (five of a suit)" and "250 (rises to 800 at max bet)".

A remark that only describes is dropped, and one that names the hand more exactly or gives its pay at five coins is
taken in. Any other might change the return, so it is left standing, and its row is then reported as unreadable.
"""

import re
from collections.abc import Iterator
from itertools import islice

from pipeline.paytable.grammar import find_hand, is_hand
from pipeline.paytable.pattern import ALL_RANKS, GROUP_SIZES, Kind, Pattern
from pipeline.read.tables.grid import Row
from pipeline.read.tables.labels import says
from pipeline.read.tables.numbers import PAY, figures_in, is_number, match_pay
from pipeline.read.titles import find_mention, mentions_short_deck

_BREAK = r"\s*[(\[:;]|[,.]\s|\s[-–—]\s|—"
_AFTER_A_PAY = rf"(?={_BREAK}| (?:with|at|on|for|when|if|each)\b)"
_PAY_FIRST = re.compile(rf"[\s,:=–—-]*+(?:(?:pay|win)s? )?(?P<pay>{PAY.pattern}){_AFTER_A_PAY}(?P<remark>.+)", re.I)
_PAY_LAST = re.compile(
    rf"(?P<remark>(?:{_BREAK}).*?)"
    rf"(?:[():;=]|(?<!\d)[.,–—-]|[.,] |\b(?:pay(?:s|out|off)?|wins?|prize)\b)[\s:=.]*(?P<pay>{PAY.pattern})\)?",
    re.IGNORECASE,
)
_LONGEST_NAME = 60
_MOST_PER_COIN = 1000  # A larger pay "at max bet" may be for the whole bet.


def part_line(line: str) -> list[str] | None:
    """A whole line as a hand and its pay, where a remark stands between them or after them."""
    for name, rest in _openings(line, r"\b(?!\w)|(?<=\))"):
        for found in filter(None, (_PAY_FIRST.fullmatch(rest), _PAY_LAST.fullmatch(rest))):
            if taken := _taken_in(name, found["pay"], found["remark"]):
                return list(taken)
    return None


def without_remarks(row: Row) -> Row:
    """The same for a row of cells. A remark in a cell of its own counts for the row's one pay."""
    name, *rest = (cell.text for cell in row)
    if not any(is_number(text) or _PAY_FIRST.fullmatch(text) for text in rest):
        return row
    for opening, remark in [] if is_hand(name) else islice(_openings(name, _BREAK), 1):
        name = (_taken_in(opening, "", remark) or [name])[0]
    for place, text in enumerate(rest if is_hand(name) else []):
        if is_number(text) or is_hand(text):
            continue
        if found := _PAY_FIRST.fullmatch(text):
            name, rest[place] = _taken_in(name, found["pay"], found["remark"]) or (name, text)
        elif _gives_a_pay(text) and len(pays := [each for each, other in enumerate(rest) if is_number(other)]) == 1:
            name, rest[pays[0]] = _taken_in(name, rest[pays[0]], text) or (name, f"{rest[pays[0]]} ({text})")
    return [cell._replace(text=text) for cell, text in zip(row, [name, *rest], strict=True)]


def _openings(text: str, end: str) -> Iterator[tuple[str, str]]:
    """Each hand that the text starts with, the longest first, and what follows it."""
    cuts = [found.start() for found in re.finditer(end, text[:_LONGEST_NAME])]
    return ((text[:cut], text[cut:]) for cut in reversed(cuts) if is_hand(text[:cut]))


def _taken_in(name: str, pay: str, remark: str) -> tuple[str, str] | None:
    remark, written = remark.strip(" ()[]:;,.-–—"), match_pay(pay)
    if _gives_a_pay(remark):
        figures = figures_in(remark, least=6)
        is_at_five = written and not written["at_five"] and len(figures) == 1 and says("five coins", remark)
        return (name, f"{written['number']} ({figures[0]} at 5)") if written and is_at_five else None
    if says("five coins", remark) and figures_in(pay, least=_MOST_PER_COIN + 1):
        return None
    hand = find_hand(name)
    for exact in (f"{name} {remark}", remark):
        if (narrower := find_hand(exact)) and hand and (exact != remark or _is_a_case_of(narrower, hand)):
            return exact, pay
    return None if not hand or _may_narrow(hand, name, remark) else (name, pay)


def _gives_a_pay(remark: str) -> bool:
    return bool(figures_in(remark, least=6)) and (says("paying", remark) or not re.search(r"[^\W\d]{3}", remark))


def _is_a_case_of(narrower: Pattern, hand: Pattern) -> bool:
    return narrower.kind == hand.kind == Kind.ONE_PAIR and hand.ranks == ALL_RANKS


def _may_narrow(hand: Pattern, name: str, remark: str) -> bool:
    is_of_ranks = hand.kind in GROUP_SIZES and hand.ranks == ALL_RANKS and says("ranks", remark)
    is_of_wilds = says("wild cards", remark) and not says("wild cards", name) and hand.kind != Kind.FIVE_OF_A_KIND
    if (
        says("conditions", remark)
        or figures_in(remark, least=11)
        or find_mention(remark)
        or mentions_short_deck(remark)
    ):
        return True
    return is_of_wilds or (is_of_ranks and not says("examples", remark))
