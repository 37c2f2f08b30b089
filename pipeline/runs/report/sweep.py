"""What the report shows of a sweep. Its rows may not fit in memory, so DuckDB reads them."""

import re
from typing import Any

from pipeline.paytable.grammar import find_hand
from pipeline.results import Row
from pipeline.store.query import QueryAnswer, View, connect
from pipeline.store.runs import Run
from pipeline.store.schema import TABLES

from . import plots

MOST_ROWS_MAPPED = 100_000_000
ROWS_SHOWN = 200
_MOST_CELLS_ACROSS = 120


def describe_sweep(run: Run) -> Row:
    """Its best rows, the pays and settings that vary, and a heat map over the two that have the most values."""
    with connect({"sweep": View("sweep", [run])}, "sweep", verify=False) as connection:
        return _describe(connection, run.row_counts["sweep"])


def _describe(connection: Any, rows: int) -> Row:
    def ask(sql: str) -> list[Row]:
        answer = QueryAnswer(connection, sql)
        return [dict(zip(answer.columns, row, strict=True)) for row in answer.rows]

    best = ask(f"FROM sweep ORDER BY rtp DESC, variance LIMIT {ROWS_SHOWN}")
    heat_map = None
    if not best:
        return {"best": best, "heat_map": heat_map}
    others = (*TABLES["sweep"].columns, "feature", "assumes")
    names = {name: _title(name) for name in best[0] if name not in others and re.fullmatch(r"\w+", name)}

    def of_each(aggregate: str) -> Row:
        """`aggregate` is SQL in which {0} stands for a column."""
        selected = (f"{aggregate} {{0}}".format(f'"{name}"') for name in names)
        return ask(f"SELECT {', '.join(selected)} FROM sweep")[0]

    differ = of_each("min({0}) < max({0})")
    varied = [name for name in names if differ[name]]
    if varied and len(names) > 1 and rows <= MOST_ROWS_MAPPED:
        values = of_each("list(DISTINCT {0})")
        across, down = sorted(names, key=lambda name: -len(values[name]))[:2]
        cells = ", ".join(_cell(name, values[name]) for name in (across, down))
        means = ask(f"SELECT {cells}, avg(rtp) FROM sweep GROUP BY ALL ORDER BY ALL")
        heat_map = plots.heat_map([tuple(cell.values()) for cell in means], names[across], names[down])
    return {"best": best, "heat_map": heat_map, "names": names, "varied": varied}


def _title(column: str) -> str:
    line = find_hand(column)
    return line.name if line and line.hand_id == column else column.replace("_", " ").capitalize()


def _cell(name: str, values: list[float]) -> str:
    """SQL for where a row falls along one side of the heat map. Many values are rounded to fewer."""
    if len(values) <= _MOST_CELLS_ACROSS:
        return f'"{name}"'
    low, width = min(values), (max(values) - min(values)) / (_MOST_CELLS_ACROSS - 1)
    return f'round({low} + round(("{name}" - {low}) / {width}) * {width}, 4) "{name}"'
