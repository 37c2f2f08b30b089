"""A game that takes minutes to solve is taken from a run, if one has it."""

from collections.abc import Sequence

import pyarrow.compute as pc

from pipeline import notices
from pipeline.engine.figures import Award, Figures
from pipeline.errors import RunError
from pipeline.games import memory
from pipeline.games.registry import solve
from pipeline.games.solution import States
from pipeline.games.variant import Bet
from pipeline.paytable.pattern import NOTHING
from pipeline.questions.arguments import PathName
from pipeline.results import Row
from pipeline.store.folders import NIGHTLY_OUT, out_folder
from pipeline.store.location import Location
from pipeline.store.runs import Run, Store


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


_FIGURES_STORED = (
    "rtp",
    "hit_frequency",
    "variance",
    "covariance",
    "total_combinations",
    "rtp_error",
    "long_run_variance",
)


def read_figures(bet: Bet, row: Row, frequencies: Sequence[Row]) -> Figures:
    """From one paytable's stored rows, for a game whose stake is fixed."""
    stake, stored = bet.stake / bet.plays, {each["hand_id"]: each for each in frequencies}
    chances = [stored[line.hand_id]["probability"] for line in (*bet.paytable.game.patterns, NOTHING)]
    return Figures(
        memory.frequencies(bet.paytable, chances),
        **{key: row[key] for key in _FIGURES_STORED},
        stake=stake,
        top_award=row["top_award_coins"] and Award(row["top_award_coins"], row["top_award_chance"]),
        line_wins={hand_id: each["hand_rtp"] * stake for hand_id, each in stored.items()},
    )
