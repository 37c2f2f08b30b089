"""What a finished job tells the user: on the terminal, as JSON, and in Prefect."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from pipeline.results import Row
from pipeline.spelling import shell_word
from pipeline.store.diff import Change
from pipeline.store.folders import DEFAULT_OUT
from pipeline.store.runs import Run

_MOST_FLAGS_NAMED = 10


@dataclass(frozen=True)
class Summary:
    run: Run
    has_report: bool
    changes: list[Change] | None  # None if there was no run to compare with.
    query_to_try: str
    new_flags: list[Row]  # The floor's machines that have a flag which they did not have before.

    @property
    def previous_run_id(self) -> str | None:
        """The run that `changes` are from. A schedule's first run has none, and lists everything as added."""
        return next((row["previous_run_id"] for row in self.run.rows("changes")), None)

    @property
    def warnings(self) -> list[str]:
        return list(self.run.manifest["warnings"])

    @property
    def flags_in_words(self) -> str:
        named = ", ".join(f"{row['asset']!r} is {row['flag']}" for row in self.new_flags[:_MOST_FLAGS_NAMED])
        more = len(self.new_flags) - _MOST_FLAGS_NAMED
        return f"New flags on the floor: {named}" + (f", and {more:,} more." if more > 0 else ".")

    def to_json(self) -> dict[str, Any]:
        manifest = self.run.manifest
        return {
            "run_id": self.run.id,
            "path": self.run.folder.url,
            "report": self.run.report.url if self.has_report else None,
            "tables": self.run.row_counts,
            **{key: manifest[key] for key in ("timings", "units", "warnings", "omits")},
        }

    def to_text(self) -> str:
        seconds = sum(self.run.manifest["timings"].values())
        why = "was skipped" if "report" in self.run.manifest["skipped"] else "could not be built"
        lines = [
            f"Run {self.run.id} is published, after {seconds:.1f} s of computing.",
            f"Files:  {self.run.folder}",
            f"Report: {self.run.report if self.has_report else f'none, as it {why}'}",
            "",
        ]
        lines += [f"  {table:<28}{rows:>15,} rows" for table, rows in self.run.row_counts.items()]
        if self.changes is not None:
            counts = Counter(change.change for change in self.changes)
            listed = ", ".join(f"{count} {kind}" for kind, count in counts.items())
            lines += ["", f"Since the previous run: {listed or 'no change'}."]
        if self.new_flags:
            lines += ["", self.flags_in_words]
        return "\n".join([*lines, "", "Try:", f"  {self.query_to_try}"])


def query_command(out: str, sql: str) -> str:
    option = "" if out == DEFAULT_OUT else f"--out {shell_word(out)} "
    return f'vpoker query {option}"{sql}"'
