"""What changed between two runs, in the parts that both have."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pipeline.store.runs import Run
from pipeline.store.schema import TABLES
from pipeline.units.tables import Comparison
from pipeline.variants.registry import VARIANTS

COMPARISONS = (
    Comparison("returns", ("returns", "hit_frequencies")),
    *(comparison for variant in VARIANTS for comparison in variant.storage.comparisons),
    Comparison("charts", ("charts",)),
    Comparison("high-low", ("high_low_frequencies",), key="high-low/{rules}/{players}"),
)

_LABELS = {"run_id", "game", "hand", "chart", "legend"}  # A chart's text has the paytable's name in it.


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


@dataclass(frozen=True)
class _State:
    inputs: object
    results: object
    rtp: float | None
    assumes: str | None


def changes(before: Run | None, after: Run) -> list[Change]:
    """With no earlier run, everything is added."""
    shared = [c for c in COMPARISONS if all(c.results[0] in run.row_counts for run in (before or after, after))]
    return [change for comparison in shared for change in _compare(comparison, before, after)]


def _compare(comparison: Comparison, before: Run | None, after: Run) -> Iterator[Change]:
    # A later release may add columns; those are no change.
    columns = {
        table: sorted(set(TABLES[table].columns) & set((before or after).read(table).column_names) - _LABELS)
        for table in comparison.results
    }
    old, new = (_states(comparison, run, columns) if run else {} for run in (before, after))
    for key in sorted(old.keys() | new.keys()):
        was, now = old.get(key), new.get(key)
        if was != now:
            rtp_before, rtp_after = was.rtp if was else None, now.rtp if now else None
            difference = None if rtp_before is None or rtp_after is None else rtp_after - rtp_before
            kind = "changed" if was and now else "added" if now else "removed"
            unexplained = bool(was and now and was.inputs == now.inputs)
            assumes = was.assumes if was else None, now.assumes if now else None
            yield Change(comparison.part, key, kind, rtp_before, rtp_after, difference, unexplained, *assumes)


def _states(comparison: Comparison, run: Run, columns: dict[str, list[str]]) -> dict[str, _State]:
    hashes = {row["paytable_id"]: (row["paytable_hash"], row["money"]) for row in run.rows("paytables")}
    results: dict[str, set[tuple[Any, ...]]] = defaultdict(set)
    for table in comparison.results:
        for row in run.rows(table):
            results[comparison.key.format_map(row)].add((table, *(row.get(name) for name in columns[table])))
    return {
        comparison.key.format_map(row): _State(
            (hashes.get(comparison.key.format_map(row)), *(row[name] for name in comparison.inputs)),
            results[comparison.key.format_map(row)],
            row.get("rtp"),
            comparison.assumes(row),
        )
        for row in run.rows(comparison.results[0])
        if row.get("is_max_bet", True)
    }
