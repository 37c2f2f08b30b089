"""The holds of one deal."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from pipeline import notices
from pipeline.blocks import Block, Blocks, Cell, Fact, Heading, Held, Help, Marked, Note, Table
from pipeline.cards.notation import card_name
from pipeline.engine.holds import Hold, Offer, RankedHolds
from pipeline.games.registry import solve
from pipeline.games.variant import Bet
from pipeline.paytable.amounts import format_number, format_percent
from pipeline.results import NOT_A_KEY, Result, Row
from pipeline.spelling import command, option

from .choosing import Source, choose_bet
from .options import Cards, State, as_text, question, several, state_text

_MOST_CLASSES_CHARTED = 1_000_000


@dataclass(frozen=True)
class ChartAdvice:
    """The line of the paytable's chart that plays a deal."""

    number: int
    line: str
    cards: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class HandAnalysis(Result):
    paytable_id: str
    coins: int
    state: str | None
    deal_class: str  # The deal that stands for this one in the strategy table.
    holds: tuple[Hold, ...]  # Best first.
    offers: tuple[Offer, ...]  # The optional rules that this deal meets. The holds are for the best answers.
    showing: str  # What the rules have done before the hold, in words.
    bet: Bet = field(compare=False, metadata=NOT_A_KEY)
    deal: tuple[int, ...] = field(compare=False, metadata=NOT_A_KEY)

    derived = ("chart_line",)
    headline = ("deal_class", "best")

    @property
    def best(self) -> Hold:
        return self.holds[0]

    @property
    def dealt(self) -> tuple[str, ...]:
        """The holds name the cards, with any Dream Card that was added to those asked about."""
        names = {place: card for hold in self.holds for place, card in zip(hold.positions, hold.cards, strict=True)}
        return tuple(names[place] for place in sorted(names))

    @property
    def title(self) -> str:
        return f"{self.bet.title}: {' '.join(self.dealt)}"

    @cached_property
    def chart_line(self) -> ChartAdvice | None:
        """Only the ordinary game has it. The chart is derived the first time that it is asked for."""
        if self.bet.paytable.feature or self.bet.paytable.game.has_places:
            return None
        from .chart.chart import Judge
        from .chart.derive import derive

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

    def layout(self) -> Blocks:
        yield Heading(self.title)
        for offer in self.offers:
            yield Fact(
                offer.name,
                "take it" if offer.take else "decline it",
                f"{offer.terms}; taking it gains {offer.gain:+.4f} five-coin bets",
            )
        if self.showing:
            yield Fact("Showing", self.showing)
        yield Help(
            "EV is a hand's mean pay for each coin bet. Cost is what a hold gives up against the best, in bets over "
            "all plays, counting any taxes and tips and what it leaves for later deals. "
            "Open a hold to see what it can become."
        )
        yield Table(
            [_hold_row(self.dealt, hold) for hold in self.holds],
            "holds",
            text_only=("Net EV", "Exactly", "Tie", "Draws", "Winning draws"),
            opens_to=[_outcomes(hold) for hold in self.holds],
        )

    def chart_line_layout(self) -> Blocks:
        """Apart from the rest, as it derives a chart."""
        if line := self.chart_line:
            yield Note(f"Chart line {line.number}: {line.line}, holding {' '.join(line.cards) or 'nothing'}.")


@question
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
    rolled   {"Dice": 7} or "Dice: 7x" is a roll that is showing. A rule with a chance that is left out did not fire

    `load_paytable` lists the other options.

    >>> analyze_hand("9/6 job", "Js Jh 9c 5d 2c").best.cards
    ('Js', 'Jh')
    """
    bet, text, times = choose_bet(paytable, coins, **options), state_text(state), None
    if text is not None and bet.left_by:
        times = bet.left_by.variant.multiplier_left(bet.left_by.in_state(text).state)
    bet = bet.in_state(text) if times is None else replace(bet, plays=(bet.left_by or bet).plays)
    rolls = [f"{name}={value}" for name, value in rolled.items()] if isinstance(rolled, Mapping) else several(rolled)
    bet = bet.with_rolls(map(str, rolls))
    if state is None and bet.variant.memory:
        notices.tell(f"The best hold depends on the machine's state. This is for {option('state', bet.state_text)}.")
    deal = bet.parse_deal(as_text(cards))
    ranked = _rank(bet, deal, times)
    holds = ranked.holds
    if bet.paytable.money:
        gross = {hold.positions: hold for hold in holds}
        ranked = ranked if bet.net == bet else _rank(bet.net, deal, times)
        holds = tuple(
            replace(gross[net.positions], tied=net.tied, cost=net.cost, net_ev=net.ev) for net in ranked.holds
        )
    return HandAnalysis.of(
        ranked._asdict(),
        paytable_id=bet.paytable.id,
        coins=bet.coins,
        state=bet.state_text,
        holds=holds,
        bet=bet,
        deal=tuple(deal),
    )


def _rank(bet: Bet, deal: list[int], times: Fraction | None) -> RankedHolds:
    ranked = solve(bet).rank(deal)
    if times is None:
        return ranked
    showing = f"The multipliers average {float(times):.4g}x. This bet uses them up, and earns none"
    return ranked.multiplied(times)._replace(showing=showing)


def _hold_row(deal: Sequence[str], hold: Hold) -> dict[str, Cell]:
    wins = (f"{hand.hand} {hand.combinations:,}" for hand in hold.hands if hand.pay and hand.combinations)
    return {
        "Hold": Held(deal, hold.positions),
        "Cost": Marked(f"{float(hold.cost):,.6f}", "" if hold.cost else "good"),
        "Net EV": None if hold.net_ev is None else f"{float(hold.net_ev):,.6f}",
        "EV": f"{float(hold.ev):,.6f}",
        "Exactly": hold.ev_exact,
        "Tie": "tie" if hold.tied else "",
        "Draws": f"{hold.draws:,}",
        "Winning draws": ", ".join(wins),
    }


def _outcomes(hold: Hold) -> list[Block]:
    rows = [
        {
            "Becomes": hand.hand,
            "Pay": format_number(hand.pay, ","),
            f"Of {hold.draws:,}": f"{hand.combinations:,}",
            "Chance": format_percent(hand.probability, 3),
        }
        for hand in hold.hands
        if hand.combinations
    ]
    net = "" if hold.net_ev is None else f", and {float(hold.net_ev):,.6f} after taxes and tips"
    tie = " Another hold is worth the same." if hold.tied else ""
    return [Table(rows), Note(f"EV is exactly {hold.ev_exact.removesuffix('/1')}{net}.{tie}")]
