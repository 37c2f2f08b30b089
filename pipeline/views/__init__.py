"""What each result shows, said once for the terminal, the web app and a notebook.

A view is a function from a result to the blocks of `report/blocks.py`. It imports the result's class only for type
checking, so that showing one result never loads the code behind the others.
"""

from collections.abc import Callable
from typing import Any

from pipeline.report.blocks import Block, Blocks, Fact, Note, Table, in_sections
from pipeline.report.sections import assumptions
from pipeline.results import Result, brief
from pipeline.views import floor, games, high_low, meters, par, risk, runs, strategy

_ROWS_SHOWN = 40

_VIEWS: dict[str, Callable[[Any], Blocks]] = {
    "Analysis": games.analysis,
    "Catalogue": games.catalogue,
    "Imported": games.imported,
    "ParSheet": par.par_sheet,
    "HandAnalysis": strategy.holds,
    "ChartAnalysis": strategy.chart,
    "Review": strategy.review,
    "Floor": floor.floor,
    "PlayRanking": floor.ranking,
    "Risk": risk.risk,
    "Simulation": risk.simulation,
    "Breakeven": meters.breakeven,
    "Progressive": meters.progressive,
    "Showdown": high_low.showdown,
    "PotShares": high_low.equity,
    "DrawAnalysis": high_low.draws,
    "TableSimulation": high_low.tables,
    "PublishedRun": runs.published,
    "PublishedSweep": runs.published,
    "SweepEstimate": runs.estimate,
    "Runs": runs.history,
    "LatestRun": runs.latest,
    "BuiltReport": runs.report,
    "Difference": runs.difference,
}


def describe(result: Result) -> Blocks:
    """Its view. The feature's facts and the assumptions join the first figures here, so no view can forget them."""
    view = _VIEWS.get(type(result).__name__, _main_table)
    for number, (heading, blocks) in enumerate(in_sections(view(result))):
        if heading.text:
            yield heading
        yield from _with_caveats(blocks, result) if number == 0 else blocks


def to_html(result: Result, is_page: bool) -> str:
    """A page that needs no other file, or else a piece for a notebook, which has its own styles."""
    from pipeline.report.templating import standalone_html

    return standalone_html([*describe(result), *([] if is_page else map(Note, result.notices))], is_page)


def _with_caveats(blocks: list[Block], result: Result) -> list[Block]:
    feature, bet = getattr(result, "feature", None), getattr(result, "bet", None)
    described = feature or (bet.variant if bet else None)
    facts = [Fact(label, text) for label, text in described.facts()] if described else []
    at = max((at + 1 for at, block in enumerate(blocks) if isinstance(block, Fact)), default=len(blocks))
    return [*blocks[:at], *facts, *assumptions(result.assumes), *blocks[at:]]


def _main_table(result: Result) -> Blocks:
    rows = result.rows()
    yield Table([{name: brief(value) for name, value in row.items()} for row in rows[:_ROWS_SHOWN]])
    if len(rows) > _ROWS_SHOWN:
        yield Note(f"The first {_ROWS_SHOWN} of {len(rows):,} rows.")
