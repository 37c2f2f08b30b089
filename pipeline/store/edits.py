"""How a paytable was edited between two runs, from the definitions that they stored."""

from dataclasses import replace
from typing import NamedTuple

from pipeline.errors import InputError
from pipeline.paytable.amounts import format_number
from pipeline.paytable.model import Paytable
from pipeline.paytable.section import Section
from pipeline.read.formats import from_document
from pipeline.read.games import NO_HINTS

_MOST_LINES_NAMED = 4


class Edit(NamedTuple):
    in_words: str | None = None
    only_adds_bets: tuple[int, ...] = ()  # Set if every bet that the paytable had is as it was, and the largest still.


def find_edit(before: str, after: str) -> Edit:
    try:
        old, new = (from_document(Section.parse(text), "stored", "a run", NO_HINTS) for text in (before, after))
    except InputError:  # Another release wrote it.
        return Edit()
    added, removed = (tuple(sorted({*one.coins} - {*other.coins})) for one, other in ((new, old), (old, new)))
    if added and not removed and new.max_bet == old.max_bet and _plays_alike(old, _at_bets(new, old.coins)):
        return Edit(f"only bets were added: {_listed(added)}", added)
    bets = [f"bets {verb}: {_listed(coins)}" for verb, coins in (("added", added), ("removed", removed)) if coins]
    settings = {"the deck": "deck", "the feature": "feature", "the feature offered": "offered", "the money": "money"}
    others = [f"{words} changed" for words, name in settings.items() if getattr(old, name) != getattr(new, name)]
    return Edit("; ".join([*_changed_lines(old, new), *bets, *others]) or None)


def _at_bets(paytable: Paytable, coins: tuple[int, ...]) -> Paytable:
    columns = [paytable.coins.index(bet) for bet in coins]
    lines = tuple(replace(line, pays=tuple(line.pays[column] for column in columns)) for line in paytable.lines)
    return replace(paytable, coins=coins, lines=lines)


def _plays_alike(old: Paytable, new: Paytable) -> bool:
    return (old.hash, old.offered, old.money) == (new.hash, new.offered, new.money)


def _changed_lines(old: Paytable, new: Paytable) -> list[str]:
    """At the largest bet where any differ."""
    for coins in sorted({*old.coins} & {*new.coins}, reverse=True):
        was, now = (
            {line.pattern.name: format_number(pay) for line, pay in zip(each.lines, each.face_pays(coins), strict=True)}
            for each in (old, new)
        )
        bet = "" if coins == new.max_bet else f" at a bet of {coins}"
        if changed := [
            f"{hand} {was.get(hand, 'unpaid')} to {now.get(hand, 'unpaid')}{bet}"
            for hand in now | was
            if was.get(hand) != now.get(hand)
        ]:
            return changed if len(changed) <= _MOST_LINES_NAMED else [f"{len(changed)} pays changed{bet}"]
    return []


def _listed(coins: tuple[int, ...]) -> str:
    return ", ".join(map(str, coins))
