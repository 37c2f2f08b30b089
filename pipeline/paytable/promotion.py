"""A promotion that multiplies a hand's pay, whichever lines a paytable has for it."""

import re
from fractions import Fraction
from itertools import product

from pipeline.errors import InputError, quoted
from pipeline.paytable.amounts import parse_number
from pipeline.paytable.model import Paytable
from pipeline.paytable.pattern import Pattern

_WORDS = {"double": 2, "triple": 3, "quadruple": 4}
_FORMS = re.compile(
    r"(?i)(?P<hand>.+?)(?:\s*=\s*|\s+pays?\s+|\s+)"
    rf"(?:(?P<word>{'|'.join(_WORDS)})|[x×] ?(?P<after>[\d.]+)|(?P<before>[\d.]+) ?(?:[x×]|times))"
)


def read_promotion(text: str) -> tuple[str, Fraction]:
    """The hand and the factor, from "four 3s pay double" or "Four 3s=2x"."""
    if not (found := _FORMS.fullmatch(text.strip()[:200])):
        raise InputError(f"{quoted(text)} needs a hand and a factor, as in 'Four 3s=2x' or 'four 3s pay double'.")
    factor = parse_number(
        _WORDS[found["word"].lower()] if found["word"] else found["after"] or found["before"], "the factor"
    )
    if factor < 1:
        raise InputError(f"{quoted(text)} would lower a pay. The factor must be at least 1.")
    return found["hand"], factor


def with_promotion(paytable: Paytable, hand: str, factor: Fraction) -> Paytable:
    """Each line of that kind gains a narrower twin for the promoted cards, which wins by paying more.

    In Double Double Bonus, four 3s at double add "Four 3s" at 160 and "Four 3s with A-4" at 320.
    """
    pays = {line.pattern: line.pays for line in paytable.lines}
    for line, promoted in product(paytable.lines, paytable.hands_named(hand)):
        if both := _both(line.pattern, promoted):
            raised = [pay * factor for pay in line.pays]
            pays[both] = tuple(map(max, raised, pays.get(both, raised)))
    return paytable.with_lines_paying(pays)


def _both(line: Pattern, promoted: Pattern) -> Pattern | None:
    """The hands that are of both, if there are any."""
    shared = {}
    for part in ("ranks", "kickers", "suits"):
        own, wanted = getattr(line, part), getattr(promoted, part)
        shared[part] = tuple(each for each in own if each in wanted) if own and wanted else own or wanted
        if (own or wanted) and not shared[part]:
            return None
    if line.kind != promoted.kind or {line.natural, promoted.natural} == {True, False}:
        return None
    natural = promoted.natural if line.natural is None else line.natural
    return Pattern(
        line.kind, **shared, natural=natural, dealt=line.dealt or promoted.dealt, order=max(line.order, promoted.order)
    )
