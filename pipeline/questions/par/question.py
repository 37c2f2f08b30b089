"""PAR sheets, for one paytable or a family."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from pipeline.blocks import Blocks, Fact, Heading, Note, Table, Verbatim, plural
from pipeline.errors import InputError, quoted
from pipeline.games.registry import every_bet
from pipeline.games.variant import Bet
from pipeline.paytable.amounts import format_number, format_percent
from pipeline.paytable.model import Paytable
from pipeline.questions.chart.question import ChartSource, read_chart_for
from pipeline.questions.choosing import ALL_BETS, HINT_KEYS, LARGEST_BET, Source, checked_source, choose_bet, read_hints
from pipeline.questions.options import PathName, question, several
from pipeline.questions.sections import AFTER_MONEY_RULES, return_fact, return_table, variance_unit, volatility_fact
from pipeline.read.sources import load_all
from pipeline.results import Result, Row
from pipeline.runtime.files import refuse_to_replace, write_atomically

from .sheet import ParBet, ParPaytable, describe_paytable


def summary_blocks(paytables: Sequence[ParPaytable]) -> Blocks:
    rows = [
        {
            "Paytable": paytable.name,
            "Bet": bet.title,
            "Return": format_percent(bet.rtp),
            "Hold": format_percent(bet.hold),
            "Hit frequency": format_percent(bet.hit_frequency),
            "Volatility index": "-" if bet.volatility_index is None else f"{bet.volatility_index:.4f}",
            "Top award, 1 in": f"{float(bet.top_award.frequency or 0):,.0f}" if bet.top_award else "-",
        }
        for paytable in paytables
        for bet in paytable.bets
    ]
    yield Table(rows, "summary")
    yield Note(
        "Hit frequency and odds are for one play in a paid game, with its free deals. "
        "The volatility index is at 90% confidence, per unit of a game's whole stake."
    )


def bet_blocks(bet: ParBet) -> Blocks:
    table = return_table(bet.lines, {line.hand_id: line.rtp for line in bet.lines}, stake=bet.stake)
    credits = [*(format_number(line.credits, ",") for line in bet.lines), None]  # The last row is the total.
    rows = [{"Hand": row["Hand"], "Credits": paid, **row} for row, paid in zip(table.rows, credits, strict=True)]
    yield replace(table, rows=rows)
    yield return_fact(bet.rtp, bet.rtp_error)
    if bet.net_rtp is not None:
        yield Fact("Net return", format_percent(bet.net_rtp), AFTER_MONEY_RULES)
    yield Fact("Hold", format_percent(bet.hold), "of all that is staked")
    games = "games" if bet.plays == 1 else "games, on each play"
    yield Fact("Hit frequency", format_percent(bet.hit_frequency), f"of {games}")
    if bet.deals_per_game != 1:
        yield Fact("Deals in a game", f"{float(bet.deals_per_game):,.6f}", "on average, of which the first is paid")
    if bet.standard_deviation is not None and bet.long_run_variance is not None:
        unit = f"in bets of {plural(bet.paid_coins, 'coin')}, for each hand"
        yield Fact("Standard deviation", f"{bet.standard_deviation:,.6f}", unit)
        yield Fact(
            "Long-run variance", f"{float(bet.long_run_variance):,.6f}", variance_unit(bet.paid_coins, bet.plays)
        )
    yield volatility_fact(bet.volatility_index)
    if top := bet.top_award:
        odds = f"1 in {float(top.frequency or 0):,.2f} {games}"
        yield Fact("Top award", f"{float(top.coins):,.10g} coins, {top.hand}", odds)
    yield from (Fact(label, text) for label, text in bet.feature_facts)
    if prizes := [(rule, prize) for rule in bet.rules for prize in rule.prizes]:
        yield Table(
            [
                {
                    "Rule": rule.name,
                    "Prize, coins": format_number(prize.coins, ","),
                    "Chance a deal": format_percent(prize.chance, 8),
                    "Return": format_percent(prize.coins * prize.chance / bet.coins_staked, 4),
                }
                for rule, prize in prizes
            ]
        )
    if bet.states:
        yield _states(bet)
    if bet.ranges:
        yield _ranges(bet)


def _states(bet: ParBet) -> Table:
    rows = [
        {
            "State": each.state,
            "Chance a deal": format_percent(each.probability, 8),
            "Stake, coins": f"{each.stake:,}",
            "Mean win, coins": f"{each.mean_win:,.6f}",
        }
        for each in bet.states
    ]
    return Table(rows, caption="The return is the mean win over the stake, each weighted by the states' chances")


def _ranges(bet: ParBet) -> Table:
    rows = []
    for games, group in groupby(bet.ranges, lambda each: each.games):
        ranges = list(group)
        spans = {f"{each.confidence:.0%} range of return": f"{each.low:.2%} to {each.high:.2%}" for each in ranges}
        rows.append({"Games": f"{games:,}", **spans, "Method": ranges[0].method})
    return Table(rows)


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
        from .workbook import write_workbook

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
            yield Heading(f"PAR sheet: {paytable.name}", "par new-page")
            yield from (Fact(label, text) for label, text in paytable.assumptions if label not in ("Chart", "Assumed"))
            if chart := [text for label, text in paytable.assumptions if label == "Chart"]:
                yield Verbatim("\n".join(chart))
            for bet in paytable.bets:
                yield Heading(f"{bet.title} · {paytable.name}", "par")
                yield from bet_blocks(bet)
            yield Heading("As a paytable file", "par")
            yield Verbatim(paytable.definition)


@question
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
    hints = read_hints(options)
    hints = hints if hints.feature else replace(hints, plays=None)
    found = [each for source in several(paytables) for each in load_all([checked_source(source)], hints)]
    if not 1 <= len(found) <= MAX_PAR_PAYTABLES:
        raise InputError(f"a PAR sheet has 1 to {MAX_PAR_PAYTABLES} paytables, not {len(found):,}.")
    settled = {key: value for key, value in options.items() if key not in HINT_KEYS or key == "plays"}
    family = [_bets(paytable, coins, settled) for paytable in found]
    described = (describe_paytable(bets, None if chart is None else read_chart_for(bets[0], chart)) for bets in family)
    assumes = tuple(dict.fromkeys(sentence for bets in family for bet in bets for sentence in bet.assumes))
    sheet = ParSheet(tuple(described), str(path) if path else None, assumes=assumes)
    if path:
        write_atomically(path, sheet.to_xlsx() if path.suffix.casefold() == ".xlsx" else sheet.to_html().encode())
    return sheet


def _bets(paytable: Paytable, coins: int | str | None, options: dict[str, Any]) -> list[Bet]:
    """The largest first. A bet whose pays are only assumed would pass for the machine's least return."""
    if coins not in (None, ALL_BETS):
        return [choose_bet(paytable, coins, **options)]
    top = choose_bet(paytable, LARGEST_BET, **options)
    smaller = every_bet(top.paytable, top.plays)[-2::-1]
    return [top, *(bet for bet in smaller if coins or bet.coins not in top.paytable.assumed_coins)]
