"""PAR sheets, for one paytable or a family."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline import notices
from pipeline.blocks import Blocks, Fact, Heading, Verbatim
from pipeline.engine.doubts import doubts
from pipeline.errors import InputError, quoted
from pipeline.games.registry import every_bet
from pipeline.games.variant import Bet
from pipeline.paytable.model import Paytable
from pipeline.questions.arguments import PathName, several, with_notices
from pipeline.questions.bet_results import gross_and_net
from pipeline.questions.chart.question import ChartSource, read_chart_for
from pipeline.questions.chart.text import write_chart
from pipeline.questions.choosing import ALL_BETS, HINT_KEYS, LARGEST_BET, Source, choose_bet, read_hints
from pipeline.questions.par.layout import bet_blocks, summary_blocks
from pipeline.questions.par.sheet import ParPaytable, describe_bet, describe_paytable
from pipeline.read.sources import load_all
from pipeline.results import Result, Row
from pipeline.runtime.files import refuse_to_replace, write_atomically

if TYPE_CHECKING:
    from pipeline.questions.par.sheet import ParPaytable


MAX_PAR_PAYTABLES = 200
_SUMMARY = ("coins", "rtp", "hold", "hit_frequency", "standard_deviation", "volatility_index")


@dataclass(frozen=True, repr=False)
class ParSheet(Result):
    paytables: tuple[ParPaytable, ...]
    path: str | None = None

    headline = ("paytables", "path")

    def rows(self) -> list[Row]:
        return [
            {"paytable_id": paytable.paytable_id, **{key: getattr(bet, key) for key in _SUMMARY}}
            for paytable in self.paytables
            for bet in paytable.bets
        ]

    def to_xlsx(self) -> bytes:
        from pipeline.questions.par.workbook import write_workbook

        return write_workbook(self.paytables)

    def to_html(self) -> str:
        return Result.to_html(replace(self, path=None))

    def layout(self) -> Blocks:
        """In full, unless it is in a file."""
        if self.path:
            yield from summary_blocks(self.paytables)
            yield Verbatim(f"Wrote {self.path}.")
            return
        if len(self.paytables) > 1:
            yield Heading("PAR sheets: summary", "par")
            yield from summary_blocks(self.paytables)
        for paytable in self.paytables:
            yield Heading(f"PAR self: {paytable.name}", "par new-page")
            yield from (Fact(label, text) for label, text in paytable.assumptions if label not in ("Chart", "Assumed"))
            if chart := [text for label, text in paytable.assumptions if label == "Chart"]:
                yield Verbatim("\n".join(chart))
            for bet in paytable.bets:
                yield Heading(f"{bet.title} · {paytable.name}", "par")
                yield from bet_blocks(bet)
            yield Heading("As a paytable file", "par")
            yield Verbatim(paytable.definition)


@with_notices
def make_par_sheet(
    paytables: Source | Iterable[Source],
    to: PathName | None = None,
    *,
    coins: int | str | None = None,
    chart: ChartSource | None = None,
    force: bool = False,
    **options: Any,
) -> ParSheet:
    """A test lab's account of each of the `paytables`. A file or a folder stands for all that it holds.

    to, force   an .xlsx or .html file to write, and whether it may replace one
    coins       one bet, or "all". By default, every bet whose pays are not assumed
    chart       a chart to play by, in place of perfect play

    `load_paytable` lists the other options.
    """
    path = None if to is None else Path(to)
    if path and path.suffix.casefold() not in (".xlsx", ".html", ".htm"):
        raise InputError(f"a PAR sheet is written as .xlsx or .html, and {quoted(path.name)} is neither.")
    refuse_to_replace([path] if path and not force else [])
    found, only = list(_paytables(several(paytables), options)), None if coins == ALL_BETS else coins
    if not 1 <= len(found) <= MAX_PAR_PAYTABLES:
        raise InputError(f"a PAR sheet has 1 to {MAX_PAR_PAYTABLES} paytables, not {len(found):,}.")
    settled = {key: value for key, value in options.items() if key not in HINT_KEYS or key == "plays"}
    tops = [choose_bet(paytable, LARGEST_BET if only is None else only, **settled) for paytable in found]
    bets = [[top] if only is not None else _bets(top, coins == ALL_BETS) for top in tops]
    assumes = tuple(dict.fromkeys(sentence for each in bets for bet in each for sentence in bet.assumes))
    sheet = ParSheet(tuple(_describe(each, chart) for each in bets), os.fspath(path) if path else None, assumes=assumes)
    if path:
        write_atomically(path, sheet.to_xlsx() if path.suffix.casefold() == ".xlsx" else sheet.to_html().encode())
    return sheet


def _bets(top: Bet, with_assumed: bool) -> list[Bet]:
    """The largest first. A bet whose pays are only assumed would pass for the machine's least return."""
    *smaller, _ = every_bet(top.paytable, top.plays)
    return [top, *(bet for bet in reversed(smaller) if with_assumed or bet.coins not in top.paytable.assumed_coins)]


def _paytables(sources: Iterable[Source], options: dict[str, Any]) -> Iterator[Paytable]:
    hints = read_hints(options)
    hints = hints if hints.feature else replace(hints, plays=None)
    for source in sources:
        if not isinstance(source, Paytable | str | os.PathLike):
            raise InputError(f"a paytable is text, a Path or a Paytable, not {type(source).__name__}.")
        yield from load_all([source if isinstance(source, Paytable) else os.fspath(source)], hints)


def _describe(bets: list[Bet], source: ChartSource | None) -> ParPaytable:
    chart, described = None if source is None else read_chart_for(bets[0], source), []
    for bet in notices.counted(bets, "bets"):
        gross, net = gross_and_net(bet, chart.play[1] if chart else None)
        for doubt in doubts(bet.paytable, gross, bet.is_largest and not chart):
            notices.warn(doubt)
        described.append(describe_bet(bet, chart, gross, net))
    lines = [line for line in write_chart(chart, "").splitlines() if line.strip() and line[0] != "#"] if chart else []
    return describe_paytable(bets[0], described, lines, version("video-poker-pipeline"))
