"""A game that takes minutes to solve is taken from a run, if one has it."""

import pyarrow.compute as pc

from pipeline import notices
from pipeline.api.arguments import PathName
from pipeline.batch.settings import NIGHTLY_OUT, out_folder
from pipeline.errors import RunError
from pipeline.results import Row
from pipeline.store.location import Location
from pipeline.store.runs import Run, Store
from pipeline.variants.part import read_figures
from pipeline.variants.registry import solve
from pipeline.variants.solution import States
from pipeline.variants.variant import Bet


def restore_from_runs(bet: Bet, out: PathName | None) -> None:
    """The paytable is known by its hash, so the run may have had it under another id."""
    solution = solve(bet)
    if not solution.would_take_long:
        return
    for folder in dict.fromkeys([out_folder(out), out_folder(out, NIGHTLY_OUT)]):
        for run in reversed(Store(Location.of(folder)).readable_runs()):
            ids = [
                each["paytable_id"] for each in run.manifest["inputs"] if each.get("paytable_hash") == bet.paytable.hash
            ]
            if not (ids and "feature_states" in run.row_counts):
                continue
            try:
                states = run.read("feature_states").filter(pc.field("paytable_id") == ids[0])
                (row,), frequencies = (
                    _rows(run, table, ids[0]) for table in ("feature_returns", "feature_hit_frequencies")
                )
            except RunError as error:
                notices.warn(str(error))
                continue
            if "top_award_coins" not in row:  # An older run lacks figures that a fresh solution has.
                continue
            columns = states["state"].to_pylist(), states["probability"].to_numpy(), states["value"].to_numpy()
            solution.restore(read_figures(bet, row, frequencies), States(*columns))
            notices.tell(f"Using the solution that run {run.id} stored.")
            return


def _rows(run: Run, table: str, paytable_id: str) -> list[Row]:
    return [row for row in run.rows(table) if row["paytable_id"] == paytable_id]
