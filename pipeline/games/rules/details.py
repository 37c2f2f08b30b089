"""What a game of rules adds to the figures that all games have."""

from dataclasses import dataclass
from fractions import Fraction

from pipeline.engine.figures import Details, RuleShare
from pipeline.paytable.amounts import format_percent
from pipeline.results import Number


@dataclass(frozen=True)
class ModeShare:
    mode: str
    bet: int
    share_of_deals: Number
    share_of_return: Number
    value: float  # Of entering it, in five-coin bets above the first mode.


@dataclass(frozen=True, repr=False)
class RulesDetails(Details):
    rules: tuple[RuleShare, ...]
    modes: tuple[ModeShare, ...]
    states: int
    mean_bet: Number  # In coins a deal, on each play.
    paytable_rtp: (
        Number  # What the lines' own pays add to the return. With the rules' and the modes', it makes the whole.
    )
    ordinary_rtp: Number | None  # Without the feature. Only for Dream Card, as are the next two.
    rate: Fraction | None
    win_with_card: Number | None  # The mean of a play that has one, in five-coin bets.
    # These three are for the state asked about. Amounts are in five-coin bets.
    state_value: float | None = None  # To one who plays on for ever, against the first state.
    state_profit: float | None = None  # To one who stops at the best time. None if the game is always worth playing.
    worth_playing: bool | None = None

    headline = ("name", "states", "mean_bet")

    def facts(self) -> list[tuple[str, str]]:
        facts = [*super().facts(), *((rule.name, f"{rule.settings}{_firing(rule)}") for rule in self.rules)]
        for mode in self.modes:
            deals, share = (format_percent(each, 4) for each in (mode.share_of_deals, mode.share_of_return))
            facts.append((f"Mode {mode.mode}", f"{deals:>9} of deals, {share:>9} of the return"))
        if self.states > 1:
            facts += [("States", f"{self.states:,}"), ("Mean bet", f"{float(self.mean_bet):.6g} coins a deal")]
        if self.win_with_card is not None and self.ordinary_rtp is not None:
            facts.append(("With a Dream Card", f"a play wins {float(self.win_with_card):.6f} five-coin bets"))
            facts.append(("Without the feature", format_percent(self.ordinary_rtp)))
        if self.state_value is not None:
            facts.append(("This state", f"{self.state_value:+.4f} five-coin bets against the first"))
            facts.append(("Worth playing", self._advice()))
        return facts

    def _advice(self) -> str:
        if self.state_profit is None:
            return "yes, as the game returns at least 100%"
        if not self.worth_playing:
            return "no: with the best time to stop, playing on still loses"
        return f"yes, for a profit of {self.state_profit:.4f} five-coin bets, stopping at a state that is not"


def _firing(rule: RuleShare) -> str:
    fires = "" if rule.chance is None else f"fires in {format_percent(rule.chance, 4)} of deals"
    adds = f"adds {format_percent(rule.rtp, 4)} to the return" if rule.rtp else ""
    return f". It {', and '.join(filter(None, [fires, adds]))}" if fires or adds else ""
