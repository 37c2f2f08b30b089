"""What a finished job tells the user: on the terminal, as JSON, and in Prefect."""

import shlex
from collections import Counter
from dataclasses import dataclass
from typing import Any

from pipeline.batch.settings import DEFAULT_OUT
from pipeline.store.diff import Change
from pipeline.store.runs import Run


@dataclass(frozen=True)
class Summary:
    run: Run
    changes: list[Change] | None  # None if there was no run to compare with.
    query_to_try: str

    @property
    def warnings(self) -> list[str]:
        return list(self.run.manifest["warnings"])

    def to_json(self) -> dict[str, Any]:
        manifest = self.run.manifest
        return {
            "run_id": self.run.id,
            "path": self.run.folder.url,
            "report": self.run.report.url,
            "tables": self.run.row_counts,
            **{key: manifest[key] for key in ("timings", "units", "warnings")},
        }

    def to_text(self) -> str:
        seconds = sum(self.run.manifest["timings"].values())
        lines = [
            f"Run {self.run.id} is published, after {seconds:.1f} s of computing.",
            f"Files:  {self.run.folder}",
            f"Report: {self.run.report}",
            "",
        ]
        lines += [f"  {table:<28}{rows:>15,} rows" for table, rows in self.run.row_counts.items()]
        if self.changes is not None:
            counts = Counter(change.change for change in self.changes)
            listed = ", ".join(f"{count} {kind}" for kind, count in counts.items())
            lines += ["", f"Since the previous run: {listed or 'no change'}."]
        return "\n".join([*lines, "", "Try:", f"  {self.query_to_try}"])


def query_command(out: str, sql: str) -> str:
    option = "" if out == DEFAULT_OUT else f"--out {shlex.quote(out)} "
    return f'vpoker query {option}"{sql}"'
