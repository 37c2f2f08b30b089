"""What changed between two runs, in the parts that both have.

The paytables of a file that has many get their ids by position, so one row put in at the top renames all the others.
Those are therefore paired by their names, or else by their pays.

Each paytable's stored results are boiled down to an *entry*, with a digest for each bet. If a flush went from 6 to 5,
both the pays and the digests differ, and the change has a *cause*. If only the digests differ, the same question got
two answers, and the change is *unexplained*.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from pipeline.errors import InputError
from pipeline.games.registry import VARIANTS
from pipeline.games.variant import FEATURES_PART
from pipeline.paytable.amounts import format_number
from pipeline.paytable.model import Paytable
from pipeline.paytable.section import Section
from pipeline.read.formats import from_document
from pipeline.read.games import NO_HINTS
from pipeline.units.tables import Comparison

from .query import ask_run
from .runs import Run
from .schema import COLUMNS, TABLES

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


COMPARISONS = (
    Comparison("returns", ("returns", "hit_frequencies")),
    # Solved in floating point, so the last digits may depend on the worker's processor.
    Comparison(FEATURES_PART, ("feature_returns", "feature_hit_frequencies"), tolerance=1e-8),
    *(comparison for variant in VARIANTS for comparison in variant.storage.comparisons),
    Comparison("charts", ("charts",)),
    Comparison("high-low", ("high_low_frequencies",), key="concat_ws('/', 'high-low', rules, players)"),
)
MOST_EDITS_DESCRIBED = 5_000

# These are no results. A chart's text has the paytable's name in it.
_LABELS = {"run_id", "paytable_id", "game", "hand", "chart", "legend", "paytable_hash", "assumes", "facts"}
_POSITION = re.compile(r"#\d+$")


@dataclass(frozen=True, slots=True)
class Change:
    """Its attributes are the columns of the table `changes`."""

    part: str
    paytable_id: str
    change: str
    rtp_before: float | None = None
    rtp_after: float | None = None
    rtp_change: float | None = None
    unexplained: bool = False
    assumes_before: str | None = None
    assumes_after: str | None = None
    cause: str | None = None
    measure: str | None = None
    name: str | None = None


class _StoredBet(NamedTuple):
    coins: int | None
    rtp: float | None
    net_rtp: float | None
    assumes: str | None
    digest: int  # Of the results that must be equal.
    rough: Sequence[float]  # Those that need only be close.


class _StoredEntry(NamedTuple):
    """One paytable's results in one run."""

    id: str
    name: str | None  # None if it has none but its id.
    pays: str | None  # Its hash, and the part's own settings.
    money: str | None
    bets: list[_StoredBet]  # Ascending.

    @property
    def inputs(self) -> tuple[str | None, str | None]:
        return self.pays, self.money


def changes(before: Run | None, after: Run) -> list[Change]:
    """With no earlier run, everything is added."""
    return [
        change
        for each in COMPARISONS
        for change in sorted(_compare(each, before, after), key=attrgetter("paytable_id"))
    ]


def _compare(comparison: Comparison, before: Run | None, after: Run) -> Iterator[Change]:
    runs, main_table = [run for run in (before, after) if run], comparison.results[0]
    # A run that lacks an optional part was not asked for it. One that lacks any other table had no such paytable.
    enough = any if TABLES[main_table].part in ("returns", FEATURES_PART) else all
    if not enough(main_table in run.row_counts for run in runs):
        return
    columns = {table: _shared_columns(table, runs) for table in comparison.results}
    left_out = {key for run in runs for key in run.manifest.get("left_out", ())}
    old, new = (
        [entry for entry in _entries(comparison, run, columns) if entry.id not in left_out] if run else []
        for run in (before, after)
    )
    pairs, removed, added = _paired(old, new)
    for entry in removed:
        top = entry.bets[-1]
        yield Change(
            comparison.part, entry.id, "removed", rtp_before=top.rtp, assumes_before=top.assumes, name=entry.name
        )
    for entry in added:
        top = entry.bets[-1]
        yield Change(comparison.part, entry.id, "added", rtp_after=top.rtp, assumes_after=top.assumes, name=entry.name)
    edited = [
        (was, now) for was, now in pairs if was.inputs != now.inputs or not _agree(comparison, was.bets, now.bets)
    ]
    if before and edited:
        old_texts, new_texts = map(_definitions, runs, zip(*edited[:MOST_EDITS_DESCRIBED], strict=True))
        for was, now in edited:
            edit = Edit(None if was.inputs == now.inputs else "too many were edited to say how")
            if was.id in old_texts and now.id in new_texts:
                edit = find_edit(old_texts[was.id], new_texts[now.id])
            if change := _changed(comparison, was, now, edit):
                yield change


def _paired(
    old: list[_StoredEntry], new: list[_StoredEntry]
) -> tuple[list[tuple[_StoredEntry, _StoredEntry]], list[_StoredEntry], list[_StoredEntry]]:
    """Which became which, file by file; then those that were removed, and those that were added."""
    pairs, removed, added = list[tuple[_StoredEntry, _StoredEntry]](), [], []
    for olds, news in _grouped(old, new, lambda entry: _POSITION.sub("", entry.id)):
        if len(olds) == len(news) == 1 and olds[0].id == news[0].id:
            pairs.append((olds[0], news[0]))
            continue
        for shared in ("name pays money", "name", "pays"):  # What is left unpaired goes on to a looser test.
            groups, olds, news = _grouped(olds, news, attrgetter(*shared.split())), [], []
            for some_old, some_new in groups:
                count = min(len(some_old), len(some_new))
                if shared == "name" and not (len(some_old) == len(some_new) == 1 and some_old[0].name):
                    count = 0  # A name that several share says nothing of which became which.
                pairs += zip(some_old[:count], some_new, strict=False)
                olds += some_old[count:]
                news += some_new[count:]
        removed += olds
        added += news
    return pairs, removed, added


def _grouped(
    old: list[_StoredEntry], new: list[_StoredEntry], key: Callable[[_StoredEntry], Hashable]
) -> Iterable[list[list[_StoredEntry]]]:
    """For each key, the old entries that have it and the new ones."""
    groups = defaultdict[Hashable, list[list[_StoredEntry]]](lambda: [[], []])
    for side, entries in enumerate((old, new)):
        for entry in entries:
            groups[key(entry)][side].append(entry)
    return groups.values()


def _changed(comparison: Comparison, was: _StoredEntry, now: _StoredEntry, edit: Edit) -> Change | None:
    """It has the return at the largest bet where that moved. If the money rules changed, that is the net return."""
    # They can agree after an edit that bears only on what the part does not compute, such as a feature's smaller bets.
    results_agree = _agree(comparison, was.bets, now.bets)
    unexplained, is_net = was.inputs == now.inputs, was.money != now.money
    if edit.only_adds_bets:
        if results_agree:
            return None
        unexplained = not _agree(
            comparison, was.bets, [bet for bet in now.bets if bet.coins not in edit.only_adds_bets]
        )

    def value(bet: _StoredBet) -> float | None:
        return bet.net_rtp if is_net and bet.net_rtp is not None else bet.rtp

    def step(old: _StoredBet, new: _StoredBet) -> float | None:
        first, second = value(old), value(new)
        return None if first is None or second is None else second - first

    top = was.bets[-1], now.bets[-1]
    smaller = [(old, new) for new in now.bets[-2::-1] for old in was.bets if old.coins == new.coins]
    old, new = next((pair for pair in (top, *smaller) if abs(step(*pair) or 0) > comparison.tolerance), top)
    measure = [] if new is now.bets[-1] else [f"at a bet of {new.coins}"]
    measure += ["after taxes, tips and cash back"] if is_net else []
    return Change(
        comparison.part,
        now.id,
        "changed",
        rtp_before=value(old),
        rtp_after=value(new),
        rtp_change=None if results_agree else step(old, new),
        unexplained=unexplained,
        assumes_before=old.assumes,
        assumes_after=new.assumes,
        cause=edit.in_words,
        measure=", ".join(measure) or None,
        name=now.name,
    )


def _agree(comparison: Comparison, first: list[_StoredBet], second: list[_StoredBet]) -> bool:
    return [(bet.coins, bet.digest) for bet in first] == [(bet.coins, bet.digest) for bet in second] and all(
        math.isclose(one, other, rel_tol=comparison.tolerance, abs_tol=comparison.tolerance)
        for old, new in zip(first, second, strict=True)
        for one, other in zip(old.rough, new.rough, strict=True)
    )


def _shared_columns(table: str, runs: list[Run]) -> list[str]:
    """A later release may add columns; those are no change."""
    stored = [run.columns(table) for run in runs if table in run.row_counts]
    return sorted(set(TABLES[table].columns).intersection(*stored) - _LABELS)


def _entries(comparison: Comparison, run: Run, columns: dict[str, list[str]]) -> list[_StoredEntry]:
    """DuckDB boils each bet's rows down, as a run may have ten million of them."""
    tables = " UNION ALL BY NAME ".join(_digested(comparison, table, names) for table, names in columns.items())
    rough = "flatten(list(rough ORDER BY digest))" if comparison.tolerance else "''"
    sql = f"""
        SELECT id, nullif(name, id), concat(paytable_hash, settings), money,
            coins, rtp, net_rtp, bets.assumes, digest, rough
        FROM (
            SELECT id, coins, max(settings) settings, max(rtp) rtp, max(net_rtp) net_rtp, max(assumes) assumes,
                sum(digest) digest, {rough} rough
            FROM ({tables} UNION ALL BY NAME (SELECT 0 coins, rtp, net_rtp, assumes FROM returns LIMIT 0))
            GROUP BY id, coins
        ) bets LEFT JOIN paytables ON id = paytable_id ORDER BY id, coins"""
    by_entry = groupby(ask_run(run, sql), lambda row: row[:4])  # The columns of an entry, and then those of a bet.
    return [_StoredEntry._make([*own, [_StoredBet(*row[4:]) for row in rows]]) for own, rows in by_entry]


def _digested(comparison: Comparison, table: str, columns: list[str]) -> str:
    rough = [name for name in columns if comparison.tolerance and COLUMNS[name][0] is float]
    exact = [f"{name} IS NULL" if name in rough else name for name in columns]
    selected = [
        f"{comparison.key} id",
        f"hash(hash({', '.join(exact)})) digest",
        f"[{', '.join(f'coalesce({name}, 0)' for name in rough)}]::DOUBLE[] rough",
        *(name for name in ("coins", "rtp", "net_rtp") if name in TABLES[table].columns),
    ]
    if table == comparison.results[0]:
        selected.append(f"concat_ws(' ', {', '.join(comparison.inputs) or 'NULL'}) settings")
        selected += [f"{comparison.assumes} assumes"] if "assumes" in TABLES[table].columns else []
    return f"SELECT {', '.join(selected)} FROM {table}"


def _definitions(run: Run, entries: Iterable[_StoredEntry]) -> dict[str, str]:
    sql = "SELECT paytable_id, definition FROM paytables WHERE paytable_id IN (SELECT unnest(?))"
    return dict(ask_run(run, sql, [entry.id for entry in entries]))
