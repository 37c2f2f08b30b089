"""Stored runs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pipeline.report.blocks import Blocks, Fact, Heading, Table, Verbatim
from pipeline.report.sections import changes_table

if TYPE_CHECKING:
    from pipeline.api.history import BuiltReport, Difference, LatestRun, Runs
    from pipeline.api.running import PublishedRun
    from pipeline.batch.sweep_job import SweepEstimate


def published(run: PublishedRun) -> Blocks:
    yield Verbatim(run.text)


def latest(run: LatestRun) -> Blocks:
    yield Verbatim(run.path)


def report(built: BuiltReport) -> Blocks:
    yield Verbatim(built.report)


def history(runs: Runs) -> Blocks:
    yield Table([{column: cell for column, cell in row.items() if column != "path"} for row in runs.rows()])


def difference(found: Difference) -> Blocks:
    yield Heading(f"From {found.before} to {found.after}{'' if found.changes else ': no change'}")
    yield changes_table(found.changes, {})


def estimate(cost: SweepEstimate) -> Blocks:
    bound = "at most about" if cost.is_sampled else "about"
    yield Fact("Paytables", f"{cost.paytables:,}")
    yield Fact("Rows", f"{cost.estimated_rows:,}", "from a sample, so rough if few match" if cost.is_sampled else "")
    yield Fact("Disk", f"about {cost.estimated_bytes / 1e6:,.1f} MB")
    yield Fact("Time", f"{bound} {cost.estimated_core_seconds:,.1f} s on one core like this one")
