"""What changed between two runs, in the parts that both have.

The paytables of a file that has many get their ids by position, so one row put in at the top renames all the others.
Those are therefore paired by their names, or else by their pays.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pipeline.games.registry import VARIANTS
from pipeline.games.variant import FEATURES_PART
from pipeline.store.edits import Edit, find_edit
from pipeline.store.query import QueryAnswer, View, connect
from pipeline.store.runs import Run
from pipeline.store.schema import COLUMNS, TABLES
from pipeline.units.tables import Comparison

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


class _Bet(NamedTuple):
    coins: int | None
    rtp: float | None
    net_rtp: float | None
    assumes: str | None
    digest: int  # Of the results that must be equal.
    rough: Sequence[float]  # Those that need only be close.


class _Entry(NamedTuple):
    """One paytable's results in one run."""

    id: str
    name: str | None  # None if it has none but its id.
    pays: str | None  # Its hash, and the part's own settings.
    money: str | None
    bets: list[_Bet]  # Ascending.


_Pair = tuple[_Entry | None, _Entry | None]


def changes(before: Run | None, after: Run) -> list[Change]:
    """With no earlier run, everything is added."""
    runs = [run for run in (before, after) if run]
    return [change for each in COMPARISONS if _is_comparable(each, runs) for change in _compare(each, before, after)]


def _is_comparable(comparison: Comparison, runs: list[Run]) -> bool:
    """A run that lacks an optional part was not asked for it. One that lacks any other table had no such paytable."""
    has_it = [comparison.results[0] in run.row_counts for run in runs]
    return all(has_it) or (any(has_it) and TABLES[comparison.results[0]].part in ("returns", FEATURES_PART))


def _compare(comparison: Comparison, before: Run | None, after: Run) -> list[Change]:
    runs = [run for run in (before, after) if run]
    columns = {table: _shared_columns(table, runs) for table in comparison.results}
    left_out = {key for run in runs for key in run.manifest.get("left_out", ())}
    old, new = (
        [entry for entry in _entries(comparison, run, columns) if entry.id not in left_out] if run else []
        for run in (before, after)
    )
    found, edited = [], []
    for was, now in _paired(old, new):
        if was and now:
            if (was.pays, was.money) != (now.pays, now.money) or not _agree(comparison, was.bets, now.bets):
                edited.append((was, now))
        elif only := was or now:
            found.append(_added_or_removed(comparison.part, only, is_added=only is now))
    if before and edited:
        described = edited[:MOST_EDITS_DESCRIBED]
        old_texts = _definitions(before, [was.id for was, _ in described])
        new_texts = _definitions(after, [now.id for _, now in described])
        for was, now in edited:
            edit = Edit("too many were edited to say how" if (was.pays, was.money) != (now.pays, now.money) else None)
            if was.id in old_texts and now.id in new_texts:
                edit = find_edit(old_texts[was.id], new_texts[now.id])
            found += filter(None, [_changed(comparison, was, now, edit)])
    return sorted(found, key=lambda change: change.paytable_id)


def _paired(old: list[_Entry], new: list[_Entry]) -> Iterator[_Pair]:
    files = _grouped(old, new, lambda entry: _POSITION.sub("", entry.id))
    for olds, news in files:
        if len(olds) == len(news) == 1 and olds[0].id == news[0].id:
            yield olds[0], news[0]
            continue
        for key in (_name_and_pays, _name, _pays):
            groups, olds, news = _grouped(olds, news, key), [], []
            for some_old, some_new in groups:
                count = min(len(some_old), len(some_new))
                if key is _name and not (len(some_old) == len(some_new) == 1 and some_old[0].name):
                    count = 0  # A name that several share says nothing of which became which.
                yield from zip(some_old[:count], some_new[:count], strict=True)
                olds += some_old[count:]
                news += some_new[count:]
        yield from ((entry, None) for entry in olds)
        yield from ((None, entry) for entry in news)


def _name(entry: _Entry) -> Hashable:
    return entry.name


def _pays(entry: _Entry) -> Hashable:
    return entry.pays


def _name_and_pays(entry: _Entry) -> Hashable:
    return entry.name, entry.pays, entry.money


def _grouped(
    old: list[_Entry], new: list[_Entry], key: Callable[[_Entry], Hashable]
) -> list[tuple[list[_Entry], list[_Entry]]]:
    groups: dict[Hashable, tuple[list[_Entry], list[_Entry]]] = defaultdict(lambda: ([], []))
    for side, entries in enumerate((old, new)):
        for entry in entries:
            groups[key(entry)][side].append(entry)
    return list(groups.values())


def _added_or_removed(part: str, entry: _Entry, is_added: bool) -> Change:
    top = entry.bets[-1]
    if is_added:
        return Change(part, entry.id, "added", rtp_after=top.rtp, assumes_after=top.assumes, name=entry.name)
    return Change(part, entry.id, "removed", rtp_before=top.rtp, assumes_before=top.assumes, name=entry.name)


def _changed(comparison: Comparison, was: _Entry, now: _Entry, edit: Edit) -> Change | None:
    results_agree = _agree(comparison, was.bets, now.bets)
    unexplained = (was.pays, was.money) == (now.pays, now.money)
    if edit.only_adds_bets:
        if results_agree:
            return None  # This part does not play the new bets.
        unexplained = not _agree(
            comparison, was.bets, [bet for bet in now.bets if bet.coins not in edit.only_adds_bets]
        )
    change = Change(comparison.part, now.id, "changed", unexplained=unexplained, cause=edit.in_words, name=now.name)
    change = _with_moved_return(change, was, now, comparison.tolerance)
    # The edit bears only on what the run does not compute, such as a feature game's smaller bets.
    return replace(change, rtp_change=None) if results_agree else change


def _with_moved_return(change: Change, was: _Entry, now: _Entry, tolerance: float) -> Change:
    """The return at the largest bet where it moved. If the money rules changed, that is the net return."""
    is_net = was.money != now.money

    def value(bet: _Bet) -> float | None:
        return bet.net_rtp if is_net and bet.net_rtp is not None else bet.rtp

    def step(old: _Bet, new: _Bet) -> float | None:
        first, second = value(old), value(new)
        return None if first is None or second is None else second - first

    top = was.bets[-1], now.bets[-1]
    smaller = [(old, new) for new in now.bets[-2::-1] for old in was.bets if old.coins == new.coins]
    old, new = next((pair for pair in (top, *smaller) if abs(step(*pair) or 0) > tolerance), top)
    measure = [] if new is top[1] else [f"at a bet of {new.coins}"]
    measure += ["after taxes, tips and cash back"] if is_net else []
    return replace(
        change,
        rtp_before=value(old),
        rtp_after=value(new),
        rtp_change=step(old, new),
        assumes_before=old.assumes,
        assumes_after=new.assumes,
        measure=", ".join(measure) or None,
    )


def _agree(comparison: Comparison, first: list[_Bet], second: list[_Bet]) -> bool:
    return [(bet.coins, bet.digest) for bet in first] == [(bet.coins, bet.digest) for bet in second] and all(
        math.isclose(one, other, rel_tol=comparison.tolerance, abs_tol=comparison.tolerance)
        for old, new in zip(first, second, strict=True)
        for one, other in zip(old.rough, new.rough, strict=True)
    )


def _shared_columns(table: str, runs: list[Run]) -> list[str]:
    """A later release may add columns; those are no change."""
    stored = [run.columns(table) for run in runs if table in run.row_counts]
    return sorted(set(TABLES[table].columns).intersection(*stored) - _LABELS)


def _entries(comparison: Comparison, run: Run, columns: dict[str, list[str]]) -> list[_Entry]:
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
    entries: list[_Entry] = []
    for row in _ask(run, sql):
        if not entries or entries[-1].id != row[0]:
            entries.append(_Entry._make((*row[:4], [])))
        entries[-1].bets.append(_Bet._make(row[4:]))
    return entries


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


def _definitions(run: Run, ids: list[str]) -> dict[str, str]:
    return dict(_ask(run, "SELECT paytable_id, definition FROM paytables WHERE paytable_id IN (SELECT unnest(?))", ids))


def _ask(run: Run, sql: str, *parameters: object) -> Iterator[Any]:
    with connect({table: View(table, [run]) for table in TABLES}, sql) as connection:
        yield from QueryAnswer(connection, sql, parameters).rows
