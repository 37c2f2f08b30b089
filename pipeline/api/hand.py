"""The holds of one deal."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from pipeline import notices
from pipeline.api.arguments import Cards, State, as_text, several, state_text, with_notices
from pipeline.api.choosing import Source, choose_bet
from pipeline.cards.notation import card_name
from pipeline.engine.holds import Hold, Offer, RankedHolds
from pipeline.results import NOT_A_KEY, Result, Row
from pipeline.spelling import command, option
from pipeline.variants.registry import solve
from pipeline.variants.variant import Bet

_MOST_CLASSES_CHARTED = 1_000_000


@dataclass(frozen=True)
class ChartAdvice:
    """The line of the paytable's chart that plays a deal."""

    number: int
    line: str
    cards: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class HandAnalysis(Result):
    deal_class: str  # The deal that stands for this one in the strategy table.
    holds: tuple[Hold, ...]  # Best first.
    _: KW_ONLY
    offers: tuple[Offer, ...] = ()  # The optional rules that this deal meets. The holds are for the best answers.
    showing: str = ""  # What the rules have done before the hold, in words.
    bet: Bet | None = field(default=None, compare=False, metadata=NOT_A_KEY)
    deal: tuple[int, ...] = field(default=(), compare=False, metadata=NOT_A_KEY)

    derived = ("paytable_id", "coins", "state", "chart_line")
    headline = ("deal_class", "best")

    @property
    def best(self) -> Hold:
        return self.holds[0]

    @property
    def paytable_id(self) -> str | None:
        return self.bet.paytable.id if self.bet else None

    @property
    def coins(self) -> int | None:
        return self.bet.coins if self.bet else None

    @property
    def state(self) -> str | None:
        return self.bet.variant.format_state(self.bet.showing) if self.bet and self.bet.variant.state_label else None

    @property
    def dealt(self) -> tuple[str, ...]:
        return tuple(self.bet.variant.card_names[card] for card in self.deal) if self.bet else ()

    @property
    def title(self) -> str:
        return f"{self.bet.title}: {' '.join(self.dealt)}" if self.bet else ""

    @cached_property
    def chart_line(self) -> ChartAdvice | None:
        """Only the ordinary game has it. The chart is derived the first time that it is asked for."""
        if not self.bet or self.bet.paytable.feature or self.bet.paytable.game.has_places:
            return None
        from pipeline.charts.chart import Judge
        from pipeline.charts.derive import derive

        judge = Judge(self.bet.net)
        if len(judge.classes) > _MOST_CLASSES_CHARTED:
            notices.tell(f"A chart for this deck takes a while, so its line is left out. Use {command('chart')}.")
            return None
        chart = derive(judge)
        number, held = chart.line_for(self.deal)
        return ChartAdvice(number + 1, chart.lines[number].text, tuple(map(card_name, held)))

    def rows(self) -> list[Row]:
        return [
            {
                "hold": " ".join(hold.cards),
                **{key: getattr(hold, key) for key in ("ev", "ev_exact", "variance", "tied", "draws")},
                **({} if hold.net_ev is None else {"net_ev": hold.net_ev}),
                **hold.outcomes,
                "cost": hold.cost,
            }
            for hold in self.holds
        ]


@with_notices
def analyze_hand(
    paytable: Source,
    cards: Cards,
    coins: int | None = None,
    *,
    state: State = None,
    rolled: Mapping[str, Any] | Iterable[str] | str = (),
    **options: Any,
) -> HandAnalysis:
    """Every hold of a deal, best first. With taxes or tips, they are ranked by what the player keeps.

    cards    "As Td 2c 2d 9h", or a list of such names
    coins    the bet; by default the largest
    state    in a game with a memory, what the machine shows after the deal: multipliers, queues, a mode or counters
    rolled   {"Dice": 7} gives a rule's roll that is showing. A rule with a chance that is left out did not fire

    `load_paytable` lists the other options.

    >>> analyze_hand("9/6 job", "Js Jh 9c 5d 2c").best.cards
    ('Js', 'Jh')
    """
    bet, text, times = choose_bet(paytable, coins, **options), state_text(state), None
    if text is not None and bet.left_by:
        times = bet.left_by.variant.multiplier_left(bet.left_by.in_state(text).state)
    bet = bet.in_state(text) if times is None else replace(bet, plays=(bet.left_by or bet).plays)
    bet = bet.with_rolls(_rolls(rolled))
    if state is None and bet.variant.state_label:
        first = bet.variant.format_state(bet.showing)
        notices.tell(f"The best hold depends on the machine's state. This is for {option('state', first)}.")
    deal = bet.parse_deal(as_text(cards))
    ranked = _rank(bet, deal, times)
    holds = ranked.holds
    if bet.paytable.money:
        gross = {hold.positions: hold for hold in holds}
        ranked = ranked if bet.net == bet else _rank(bet.net, deal, times)
        holds = tuple(
            replace(gross[net.positions], tied=net.tied, cost=net.cost, net_ev=net.ev) for net in ranked.holds
        )
    return HandAnalysis(
        ranked.deal_class, holds, offers=ranked.offers, showing=ranked.showing, bet=bet, deal=tuple(deal)
    )


def _rank(bet: Bet, deal: list[int], times: Fraction | None) -> RankedHolds:
    ranked = solve(bet).rank(deal)
    if times is None:
        return ranked
    showing = f"The multipliers average {float(times):.4g}x. This bet uses them up, and earns none"
    return ranked.multiplied(times)._replace(showing=showing)


def _rolls(given: Mapping[str, Any] | Iterable[str] | str) -> list[tuple[str, str]]:
    pairs = given.items() if isinstance(given, Mapping) else (str(each).partition("=")[::2] for each in several(given))
    return [(str(name).strip(), str(value).strip()) for name, value in pairs]
