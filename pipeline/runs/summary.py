"""What a finished job tells the user: on the terminal, as JSON, and in Prefect."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pipeline.blocks import Blocks, Verbatim
from pipeline.results import NOT_A_KEY, Result, Row
from pipeline.spelling import shell_word
from pipeline.store.diff import Change
from pipeline.store.folders import DEFAULT_OUT
from pipeline.store.runs import Run

_MOST_FLAGS_NAMED = 10


@dataclass(frozen=True, repr=False)
class PublishedRun(Result):
    run_id: str
    path: str
    report: str | None
    tables: dict[str, int]  # The rows of each.
    timings: dict[str, float]
    units: dict[str, dict[str, int]]
    warnings: list[str]
    omits: list[str]  # What the run leaves out, in sentences.
    text: str = field(metadata=NOT_A_KEY)  # A summary to read.
    run: Run = field(metadata=NOT_A_KEY)
    changes: list[Change] | None = field(metadata=NOT_A_KEY)  # None if there was no run to compare with.
    new_flags: list[Row] = field(metadata=NOT_A_KEY)  # The floor's machines with a flag that they did not have before.

    headline = ("run_id", "path")

    def rows(self) -> list[Row]:
        return [{"table": table, "rows": rows} for table, rows in self.tables.items()]

    def layout(self) -> Blocks:
        yield Verbatim(self.text)


def summarize(
    run: Run, has_report: bool, changes: list[Change] | None, new_flags: list[Row], query_to_try: str
) -> PublishedRun:
    recorded = {key: run.manifest[key] for key in ("timings", "units", "warnings", "omits")}
    report = run.report.url if has_report else None
    why = "was skipped" if "report" in run.manifest["skipped"] else "could not be built"
    lines = [
        f"Run {run.id} is published, after {sum(recorded['timings'].values()):.1f} s of computing.",
        f"Files:  {run.folder}",
        f"Report: {report or f'none, as it {why}'}",
        "",
        *(f"  {table:<28}{rows:>15,} rows" for table, rows in run.row_counts.items()),
    ]
    if changes is not None:
        lines += ["", f"Since the previous run: {tally(change.change for change in changes) or 'no change'}."]
    if new_flags:
        lines += ["", flags_in_words(new_flags)]
    text = "\n".join([*lines, "", "Try:", f"  {query_to_try}"])
    return PublishedRun(
        run.id,
        run.folder.url,
        report,
        run.row_counts,
        **recorded,
        text=text,
        run=run,
        changes=changes,
        new_flags=new_flags,
    )


def tally(kinds: Iterable[str]) -> str:
    """Such as "2 added, 1 changed"."""
    return ", ".join(f"{count} {kind}" for kind, count in Counter(kinds).items())


def flags_in_words(machines: Sequence[Row]) -> str:
    named = ", ".join(f"{row['asset']!r} is {row['flag']}" for row in machines[:_MOST_FLAGS_NAMED])
    more = len(machines) - _MOST_FLAGS_NAMED
    return f"New flags on the floor: {named}" + (f", and {more:,} more." if more > 0 else ".")


def query_command(out: str, sql: str) -> str:
    option = "" if out == DEFAULT_OUT else f"--out {shell_word(out)} "
    return f'vpoker query {option}"{sql}"'
