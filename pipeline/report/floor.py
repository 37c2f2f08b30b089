"""A floor's machines as blocks, from their stored rows or from a result's."""

from collections.abc import Sequence

from pipeline.report import plots
from pipeline.report.blocks import Blocks, Cell, Fact, Heading, Help, Marked, Note, Plot, Table, plural
from pipeline.report.sections import assumptions
from pipeline.results import Number, Row

MOST_IN_A_REPORT = 2_000

_SMALLEST_CHANCE = 1e-9  # They are computed to about this.


def stored_floor(machines: Sequence[Row], games: Sequence[Row]) -> Blocks:
    yield from totals(machines)
    yield from assumptions(list(dict.fromkeys(filter(None, (row["assumes"] for row in games))))[:20])
    yield from each_machine(machines, MOST_IN_A_REPORT)


def totals(machines: Sequence[Row]) -> Blocks:
    coin_in, theoretical, actual = (
        sum(row[key] for row in machines) for key in ("coin_in", "theoretical_win", "actual_win")
    )
    flags = sum(bool(row["flag"]) for row in machines)
    yield Heading(f"A floor of {plural(len(machines), 'machine')}")
    yield Fact("Coin-in", f"{coin_in:,.0f}", key="coin-in")
    if coin_in:
        yield Fact("Theoretical hold", f"{theoretical / coin_in:.4%}", f"a win of {amount(theoretical)}", "theoretical")
        yield Fact("Actual hold", f"{actual / coin_in:.4%}", f"a win of {amount(actual)}", "actual")
    yield Fact("Difference", f"{actual - theoretical:+z,.0f}", key="difference")
    yield Fact("Flags", f"{flags:,}", "an honest floor has any at most 1 time in 100", "flags")


def each_machine(machines: Sequence[Row], most: int) -> Blocks:
    """Every flag, and then the least likely results."""
    most = max(most, sum(bool(row["flag"]) for row in machines))
    ordered = sorted(machines, key=lambda row: (not row["flag"], min(_chances(row), default=1)))
    if plotted := [row for row in ordered if row["games"] and row["hold_low"] is not None]:
        yield Heading("Hold against games played")
        yield Plot(plots.funnel(plotted), "Each machine's actual less its theoretical hold, by games played", "funnel")
        yield Help("A grey line is where perfect play of that machine's own games ends 95 times in 100.")
    yield Heading("Machines, the least likely first")
    has_estimates = any(row["method"] != "exact" for row in machines)
    rows = [
        {
            "Asset": row["asset"],
            "Flag": Marked(row["flag"], "bad") if row["flag"] else None,
            **hold_cells(row),
            "This loose": _chance(row["chance_loose"]),
            "This tight": _chance(row["chance_tight"]),
            "Chances": row["method"] if has_estimates else None,
        }
        for row in ordered[:most]
    ]
    yield Table(rows, "machines", wide=("Games", "Coin-in", "Difference"))
    yield Help("The chances are those of perfect play winning at least as much, and at most as much.")
    if len(machines) > most:
        yield Note(f"These are {most:,} of the {len(machines):,} machines. The workbook and the tables have them all.")


def hold_cells(row: Row) -> dict[str, Cell]:
    return {
        "Games": f"{row['games']:,}",
        "Coin-in": amount(row["coin_in"]),
        "Theoretical": share(row["theoretical_hold"]),
        "Actual": share(row["actual_hold"]),
        "Difference": amount(row["difference"], "+"),
    }


def amount(money: Number, sign: str = "") -> str:
    """With no symbol, as a floor file need not name its currency."""
    return f"{float(money):{sign}z,.2f}"


def share(value: float | None) -> str:
    return "-" if value is None else f"{value:z.2%}"


def _chances(row: Row) -> list[float]:
    return [row[key] for key in ("chance_loose", "chance_tight") if row[key] is not None]


def _chance(value: float | None) -> str:
    if value is None or value >= 0.001:
        return share(value)
    return f"1 in {float(f'{1 / value:.2g}'):,.0f}" if value >= _SMALLEST_CHANCE else "under 1 in a billion"
