"""A game that takes minutes to solve is taken from a run, if one has it."""

import pyarrow.compute as pc

from pipeline import notices
from pipeline.errors import RunError
from pipeline.games.memory import SlowSolution, Stored
from pipeline.games.registry import solve
from pipeline.games.variant import Bet
from pipeline.store.folders import NIGHTLY_OUT, out_folder
from pipeline.store.location import Location
from pipeline.store.runs import Run, Store

from .options import PathName


def restore_from_runs(bet: Bet, out: PathName | None) -> None:
    """The paytable is known by its hash, so the run may have had it under another id."""
    solution = solve(bet)
    if not (isinstance(solution, SlowSolution) and solution.would_take_long):
        return
    for folder in dict.fromkeys([out_folder(out), out_folder(out, NIGHTLY_OUT)]):
        for run in reversed(Store(Location.of(folder)).readable_runs()):
            try:
                if stored := _stored_by(run, bet.paytable.hash):
                    notices.tell(f"Using the solution that run {run.id} stored.")
                    solution.solve_here(stored)
                    return
            except RunError as error:
                notices.warn(str(error))


def _stored_by(run: Run, paytable_hash: str) -> Stored | None:
    """It reads only columns that every version has written."""
    ids = [each["paytable_id"] for each in run.manifest["inputs"] if each.get("paytable_hash") == paytable_hash]
    if not (ids and "feature_states" in run.row_counts):
        return None
    states, returns = (
        run.read(table).filter(pc.field("paytable_id") == ids[0]).to_pydict()
        for table in ("feature_states", "feature_returns")
    )
    values = dict(zip(states["state"], states["value"], strict=True))
    return Stored(values, returns["rtp"][0], returns["rtp_error"][0]) if values else None
