"""What changed between two runs, in the parts that both have."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa

from pipeline.store.edits import Edit, find_edit
from pipeline.store.runs import Run
from pipeline.store.schema import TABLES
from pipeline.units.tables import Comparison
from pipeline.variants.registry import VARIANTS
from pipeline.variants.variant import FEATURES_PART

COMPARISONS = (
    Comparison("returns", ("returns", "hit_frequencies")),
    # Solved in floating point, so the last digits may depend on the worker's processor.
    Comparison(FEATURES_PART, ("feature_returns", "feature_hit_frequencies"), tolerance=1e-8),
    *(comparison for variant in VARIANTS for comparison in variant.storage.comparisons),
    Comparison("charts", ("charts",)),
    Comparison("high-low", ("high_low_frequencies",), key="high-low/{rules}/{players}"),
)

_Results = dict[int | None, list[tuple[Any, ...]]]  # The rows of each bet.

# These are no results. A chart's text has the paytable's name in it.
_LABELS = {"run_id", "game", "hand", "chart", "legend", "paytable_hash"}


@dataclass(frozen=True)
class Change:
    part: str
    paytable_id: str
    change: str
    rtp_before: float | None
    rtp_after: float | None
    rtp_change: float | None
    unexplained: bool
    assumes_before: str | None
    assumes_after: str | None
    cause: str | None


@dataclass(frozen=True)
class _State:
    inputs: dict[str, Any]
    results: _Results
    rtp: float | None
    assumes: str | None
    definition: str | None


def changes(before: Run | None, after: Run) -> list[Change]:
    """With no earlier run, everything is added."""
    runs = [run for run in (before, after) if run]
    return [change for each in COMPARISONS if _is_comparable(each, runs) for change in _compare(each, before, after)]


def _is_comparable(comparison: Comparison, runs: list[Run]) -> bool:
    """A run that lacks an optional part was not asked for it. One that lacks any other table had no such paytable."""
    has_it = [comparison.results[0] in run.row_counts for run in runs]
    return all(has_it) or (any(has_it) and TABLES[comparison.results[0]].part in ("returns", FEATURES_PART))


def _compare(comparison: Comparison, before: Run | None, after: Run) -> Iterator[Change]:
    tables = [
        {table: run.read(table) for table in comparison.results if table in run.row_counts} if run else {}
        for run in (before, after)
    ]
    # A later release may add columns; those are no change.
    columns = {
        table: sorted(
            set(TABLES[table].columns).intersection(*(each[table].column_names for each in tables if table in each))
            - _LABELS
        )
        for table in comparison.results
    }
    old, new = (
        _states(comparison, run, own, columns) if run and own else {}
        for run, own in zip((before, after), tables, strict=True)
    )
    left_out = {key for run in (before, after) if run for key in run.manifest.get("left_out", ())}
    for key in sorted((old.keys() | new.keys()) - left_out):
        if change := _change(comparison, key, old.get(key), new.get(key)):
            yield change


def _change(comparison: Comparison, key: str, was: _State | None, now: _State | None) -> Change | None:
    part, agree = comparison.part, partial(_agree, comparison.tolerance)
    if was and now and was.inputs == now.inputs and agree(was.results, now.results):
        return None
    rtp_before, rtp_after = was.rtp if was else None, now.rtp if now else None
    difference = None if rtp_before is None or rtp_after is None else rtp_after - rtp_before
    assumes = was.assumes if was else None, now.assumes if now else None
    if not (was and now):
        return Change(part, key, "added" if now else "removed", rtp_before, rtp_after, None, False, *assumes, None)
    edit = find_edit(was.definition, now.definition) if was.definition and now.definition else Edit()
    unexplained = was.inputs == now.inputs
    if edit.only_adds_bets:
        if was.assumes == now.assumes and agree(was.results, now.results):
            return None  # This part does not play the new bets.
        older_bets = {bet: rows for bet, rows in now.results.items() if bet not in edit.only_adds_bets}
        unexplained = not agree(was.results, older_bets)
    return Change(part, key, "changed", rtp_before, rtp_after, difference, unexplained, *assumes, edit.in_words)


def _agree(tolerance: float, first: _Results, second: _Results) -> bool:
    def in_order(results: _Results) -> list[Any]:
        rows = [(bet, *row) for bet, own in results.items() for row in own]
        rows.sort(key=lambda row: repr([value for value in row if not isinstance(value, float)]))
        return [value for row in rows for value in row]

    def is_close(one: Any, other: Any) -> bool:
        if isinstance(one, float) and isinstance(other, float):
            return math.isclose(one, other, rel_tol=tolerance, abs_tol=tolerance)
        return bool(one == other)

    if first == second:
        return True
    ones, others = in_order(first), in_order(second)
    return len(ones) == len(others) and all(map(is_close, ones, others))


def _states(
    comparison: Comparison, run: Run, tables: dict[str, pa.Table], columns: dict[str, list[str]]
) -> dict[str, _State]:
    paytables = {row["paytable_id"]: row for row in run.rows("paytables")}
    results: dict[str, _Results] = defaultdict(lambda: defaultdict(list))
    for name, table in tables.items():
        for row in (row for batch in table.to_batches(10_000) for row in batch.to_pylist()):
            results[comparison.key.format_map(row)][row.get("coins")].append((name, *map(row.get, columns[name])))
    states = {}
    for row in tables[comparison.results[0]].to_pylist():
        if row.get("is_max_bet", True):
            key = comparison.key.format_map(row)
            paytable = paytables.get(key, {})
            inputs = {"hash": paytable.get("paytable_hash"), "money": paytable.get("money")}
            inputs |= {name: row[name] for name in comparison.inputs}
            states[key] = _State(
                inputs, results[key], row.get("rtp"), comparison.assumes(row), paytable.get("definition")
            )
    return states
