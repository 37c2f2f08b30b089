"""Strategy charts: deriving one, scoring one, and comparing two paytables' perfect play."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pipeline import notices
from pipeline.blocks import Blocks, Cell, Fact, Heading, Held, Note, Table, plural
from pipeline.errors import InputError
from pipeline.games.registry import place_bet
from pipeline.games.variant import Bet
from pipeline.games.wins import net_figures
from pipeline.paytable.amounts import exact_or_none, format_percent
from pipeline.paytable.money import describe_money
from pipeline.questions.bet_results import BetResult
from pipeline.questions.choosing import Source, choose_bet, load_paytable
from pipeline.questions.options import PathName, State, question, state_text
from pipeline.questions.sections import AFTER_MONEY_RULES, against_perfect, chart_lines, variance_unit
from pipeline.results import NOT_A_KEY, WITH_MONEY, Number, Row, plain
from pipeline.runtime.files import refuse_to_replace, write_atomically
from pipeline.spelling import option

from .chart import Chart, Judge, high_cards
from .derive import derive
from .mistakes import LineUse, Mistake, line_uses, mistakes
from .text import legend, load_chart, read_chart, write_chart

_MISTAKES_LISTED = 10
_SHARED_COSTS = "The exceptions' total cost is computed. With so many states, each one's share of it is estimated."


@dataclass(frozen=True)
class Versus:
    """This paytable played with another's perfect holds, and the reverse."""

    paytable_id: str
    name: str
    rtp: Number
    loss: Number
    reverse_rtp: Number
    reverse_loss: Number
    exceptions: tuple[Mistake, ...]
    cost_of_the_rest: float


@dataclass(frozen=True, repr=False)
class ChartAnalysis(BetResult):
    paytable_id: str
    name: str
    coins: int
    paid_coins: int  # The variance is in squared bets of so many.
    rtp: Number
    rtp_exact: str | None
    optimal_rtp: Number
    variance: Number | None
    lines: tuple[LineUse, ...]
    rules: tuple[str, ...]  # What a player must know to follow it exactly.
    exceptions: tuple[Mistake, ...]  # The costliest ways in which it falls short of perfect play.
    cost_of_the_rest: float
    versus: Versus | None
    chart: Chart = field(metadata=NOT_A_KEY)
    net_rtp: Number | None = field(default=None, metadata=WITH_MONEY)
    optimal_net_rtp: Number | None = field(default=None, metadata=WITH_MONEY)
    money_note: str = field(default="", metadata=NOT_A_KEY)  # The money rules, which a saved chart states.

    headline = ("paytable_id", "lines", "rtp", "optimal_rtp")
    empty_columns = ("cost",)

    @property
    def text(self) -> str:
        """The chart as a file to edit, which `score_chart` reads."""
        return write_chart(self.chart, f"{self.title}: returns {format_percent(self.rtp)}.{self.money_note}")

    @property
    def html(self) -> str:
        """The chart as a page that prints on one sheet."""
        return self.to_html()

    def rows(self) -> list[Row]:
        return list(plain(self.versus.exceptions if self.versus else self.lines))

    def layout(self) -> Blocks:
        if self.versus:
            yield from _comparison(self, self.versus)
            return
        yield Heading(f"{self.title}: {plural(len(self.lines), 'line')}", "sheet")
        yield against_perfect("Return", self.rtp, self.optimal_rtp, "rtp")
        if self.net_rtp is not None and self.optimal_net_rtp is not None and self.net_rtp != self.rtp:
            yield against_perfect(f"Return {AFTER_MONEY_RULES}", self.net_rtp, self.optimal_net_rtp, "net_rtp")
        if self.variance is not None:
            yield Fact("Variance", f"{float(self.variance):,.6f}", variance_unit(self.paid_coins), "variance")
        yield from chart_lines(self.lines, self.rules)
        if self.exceptions:
            yield Heading("Exceptions: what is left to perfect play")
            yield from _mistakes("The chart holds", self.exceptions, self.cost_of_the_rest)
        if self.feature:
            yield Note("The loss includes the holds that change with a state or a roll, which no one chart can follow.")


ChartSource = PathName | ChartAnalysis  # A file, several lines of text, or what `make_chart` gave.


@question
def make_chart(
    paytable: Source,
    *,
    max_lines: int | None = None,
    state: State = None,
    versus: Source | None = None,
    save: PathName | None = None,
    force: bool = False,
    **options: Any,
) -> ChartAnalysis:
    """A ranked list of holds, with exactly what following it returns. With taxes or tips, it is for what one keeps.

    max_lines     the best chart of at most this length
    state         a chart for this state alone, with perfect play in the others. By default one serves all states
    versus        another paytable, to list where its perfect play differs
    save, force   a text or .html file to write, and whether it may replace one

    `load_paytable` lists the other options.

    >>> chart = make_chart("9/6 job", max_lines=16)
    >>> len(chart.lines), chart.optimal_rtp - chart.rtp < 0.001
    (16, True)
    """
    return _assess(choose_bet(paytable, **options).in_state(state_text(state)), None, max_lines, versus, save, force)


@question
def score_chart(
    paytable: Source,
    chart: ChartSource,
    *,
    state: State = None,
    versus: Source | None = None,
    save: PathName | None = None,
    force: bool = False,
    **options: Any,
) -> ChartAnalysis:
    """Exactly what following a `chart` returns: a file, its text, or one from `make_chart`.

    `state`, `versus`, `save`, `force` and the other options are as they are there.
    """
    return _assess(choose_bet(paytable, **options).in_state(state_text(state)), chart, None, versus, save, force)


def read_chart_for(bet: Bet, source: ChartSource) -> Chart:
    text = source.text if isinstance(source, ChartAnalysis) else os.fspath(source)
    return (read_chart if "\n" in text else load_chart)(text, bet.paytable.deck, high_cards(bet.net))


def _assess(
    bet: Bet,
    given: ChartSource | None,
    max_lines: int | None,
    versus: Source | None,
    save: PathName | None,
    force: bool,
) -> ChartAnalysis:
    if save and not force:
        refuse_to_replace([Path(save)])
    bet = replace(bet, charts_its_state=bet.state is not None)
    judge = Judge(bet)
    player = judge if bet.net == bet else Judge(bet.net)
    comparison = _compare(judge, versus) if versus else None
    if versus and bet.paytable.money:
        notices.assume("The comparison is before any taxes, tips and cash back.")
    chart = derive(player, max_lines) if given is None else read_chart_for(bet, given)
    holds, money = chart.play[1], bet.paytable.money
    played = judge.figures_with(holds)
    exceptions, cost_of_the_rest = mistakes(player, holds, _MISTAKES_LISTED)
    result = ChartAnalysis(
        paytable_id=bet.paytable.id,
        name=bet.paytable.name,
        coins=bet.coins,
        paid_coins=bet.paid_coins,
        rtp=played.rtp,
        rtp_exact=exact_or_none(played.rtp),
        optimal_rtp=judge.optimal_rtp,
        variance=played.variance_at(bet.plays),
        lines=tuple(line_uses(judge, chart)),
        rules=tuple(legend(chart)),
        exceptions=exceptions,
        cost_of_the_rest=cost_of_the_rest,
        versus=comparison,
        chart=chart,
        net_rtp=net_figures(bet, holds).rtp + money.cashback if money else None,
        optimal_net_rtp=net_figures(bet).rtp + money.cashback if money else None,
        money_note=f" That is before the money rules that it is for: {describe_money(money)}." if money else "",
        title=bet.title,
        feature=played.details,
        assumes=(*bet.assumes, _SHARED_COSTS) if judge.solution.has_many_states else bet.assumes,
    )
    if save:
        is_card = Path(save).suffix.casefold() in (".html", ".htm")
        write_atomically(Path(save), (result.html if is_card else result.text).encode())
        notices.tell(f"Saved the chart as {save}.")
    return result


def _compare(judge: Judge, source: Source) -> Versus:
    paytable, deck = load_paytable(source), judge.deck
    if paytable.deck != deck and paytable.deck.plain == deck.plain:
        raise InputError(f"{option('versus')} needs two paytables whose lines name the same suits.")
    if paytable.deck != deck:
        raise InputError(
            f"{option('versus')} needs the same deck: "
            f"{paytable.id} has {paytable.deck.describe()}, not {deck.describe()}."
        )
    is_same_bet = judge.bet.coins in paytable.coins and not paytable.feature
    other = Judge(place_bet(paytable, judge.bet.coins if is_same_bet else None))
    here, there = judge.figures_with(other.best.holds).rtp, other.figures_with(judge.best.holds).rtp
    exceptions, cost_of_the_rest = mistakes(judge, other.best.holds, _MISTAKES_LISTED, by_cause=False)
    loss, reverse_loss = judge.optimal_rtp - here, other.optimal_rtp - there
    return Versus(paytable.id, paytable.name, here, loss, there, reverse_loss, exceptions, cost_of_the_rest)


def _comparison(found: ChartAnalysis, other: Versus) -> Blocks:
    there = other.reverse_rtp
    yield Heading(f"{found.title} versus {other.name}")
    yield against_perfect(f"{found.name} with the other's perfect holds", other.rtp, found.optimal_rtp)
    yield against_perfect(f"{other.name} with the other's perfect holds", there, there + other.reverse_loss)
    if other.exceptions:
        yield Heading(f"What to change for {found.name}")
        yield from _mistakes("The other holds", other.exceptions, other.cost_of_the_rest)


def _deciding_ranks(mistake: Mistake) -> str | None:
    parts = (("keeping", mistake.better_ranks), ("letting go", mistake.ranks_let_go))
    return "; ".join(f"{verb} {ranks.replace('with ', '')}" for verb, ranks in parts if ranks) or None


def _mistakes(whose: str, mistakes: Sequence[Mistake], cost_of_the_rest: float) -> Blocks:
    rows: list[dict[str, Cell]] = [
        {
            "Points": f"{100 * each.cost:.5f}",
            whose: f"{each.played} ({each.wilds} wild)" if each.wilds else each.played,
            "Better": each.better,
            "When": _deciding_ranks(each),
            "Cause": each.cause or None,
            "Holds in": f"{each.share_of_similar:.0%}",
            "Example": each.deal,
            "Best hold": Held.of(each.deal, each.best_hold),
        }
        for each in mistakes
    ]
    yield Table(rows, wide=("Cause", "Best hold"), text_only=("Example",))
    yield Note(
        '"Holds in" is the share of such deals in which the change is right. '
        f"All other differences cost {100 * cost_of_the_rest:.5f} points."
    )
