"""The trainer's screen. It shows a Machine and presses its buttons, and knows no rules."""

from collections.abc import Callable
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Button, Static

from pipeline.cards.notation import HAND_SIZE, with_symbols
from pipeline.paytable.amounts import format_number

from .machine import Answer, Machine, Phase

# By its id, each button's key, its label, and what it does.
_BUTTONS: dict[str, tuple[str, str, Callable[[Machine], None]]] = {
    "cash": ("q", "Cash Out", Machine.cash_out),
    "coin": ("v", "Coin", Machine.change_coin_size),
    "one": ("b", "Bet One", Machine.bet_one),
    "max": ("m", "Bet Max", Machine.bet_max),
    "all": ("a", "Hold All", Machine.hold_all),
    "clear": ("c", "Clear", Machine.clear),
    "double": ("d", "Double", Machine.double_up),
    "take": ("t", "Take", Machine.take),
    "decline": ("n", "Decline", Machine.decline),
    "deal": ("space", "Deal", Machine.deal_or_draw),
}


class Trainer(App[None]):
    ENABLE_COMMAND_PALETTE = False
    CSS = """
    Screen { background: #00106b; color: white; align-horizontal: center; }
    Screen > * { max-width: 96; }
    #pays { color: #ffe14d; height: 1fr; max-height: 24; overflow-y: auto; }
    #message, #meters { text-align: center; height: 2; }
    #meters { height: 3; }
    #cards { height: 3; align-horizontal: center; }
    .card { width: 11; min-width: 11; height: 3; margin: 0 1; border: none; background: white; text-style: bold; }
    .card:hover { border: none; background: #dddddd; }
    .card.held { background: #ffe14d; }
    .card.down { background: #a01020; color: white; }
    #buttons { height: 2; }
    #buttons Button { width: 1fr; min-width: 9; height: 2; border: none; background: #d9b400; color: black; }
    #buttons Button:even { background: #f0cc20; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key, f"press('{name}')", priority=True) for name, (key, _, _) in _BUTTONS.items()),
        *(Binding(str(place + 1), f"press('card{place}')") for place in range(HAND_SIZE)),
        Binding("enter", "press('deal')", priority=True),
        Binding("ctrl+c", "quit", priority=True),
    ]

    def __init__(self, machine: Machine) -> None:
        super().__init__()
        self.machine = machine

    def compose(self) -> ComposeResult:
        yield Static(id="pays")
        yield Static(id="message")
        yield Horizontal(*(Button(id=f"card{at}", classes="card", compact=True) for at in range(HAND_SIZE)), id="cards")
        yield Static(id="meters")
        buttons = (Button(Text(f"{label}\n{key}"), id=name, compact=True) for name, (key, label, _) in _BUTTONS.items())
        yield Horizontal(*buttons, id="buttons")

    def on_mount(self) -> None:
        for button in self.query(Button):
            button.can_focus, button.active_effect_duration = False, 0
        self._show()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.action_press(str(event.button.id))

    def action_press(self, name: str) -> None:
        if name in _BUTTONS:
            _, _, press = _BUTTONS[name]
            press(self.machine)
        else:
            self.machine.press_card(int(name.removeprefix("card")))
        if self.machine.phase == Phase.CASHED_OUT:
            self.exit()
        self._show()

    def _show(self) -> None:
        machine = self.machine
        self.query_one("#pays", Static).update(_paytable(machine))
        self.query_one("#message", Static).update(_message(machine))
        self.query_one("#meters", Static).update(_meters(machine))
        for place, card in enumerate(machine.cards):
            button, is_held = self.query_one(f"#card{place}", Button), place in machine.held
            face = "" if card is None else machine.name_of(card)
            below = "PICKED" if is_held and machine.is_double_shown else "HELD" if is_held else str(place + 1)
            colour = "white" if card is None else "#c00000" if face[-1] in "dh" else "black"
            button.label = Text(f"{_pretty(face) or '░░░'}\n{below}", colour)
            button.set_class(is_held, "held").set_class(card is None, "down")
        holding, between = machine.phase == Phase.HOLDING, machine.is_between_hands
        self.query_one("#deal", Button).label = Text(f"{'Draw' if holding else 'Deal'}\nspace")
        lit = {"all": holding, "clear": holding, "double": machine.can_double, "deal": holding or machine.can_deal}
        for name in _BUTTONS:
            button, is_answer = self.query_one(f"#{name}", Button), name in ("take", "decline")
            button.display = is_answer == bool(machine.offer)  # The two answers stand in for all the rest.
            button.disabled = not (is_answer or lit.get(name, between))


def _pretty(cards: str) -> str:
    return with_symbols(cards).replace("Jk", "JOKER")


def _paytable(machine: Machine) -> Table:
    """A column for each bet, with the one in play lit, as are the lines that the last hands made."""
    table = Table(box=None, expand=True, padding=(0, 1), header_style="bold white")
    table.add_column(Text(machine.paytable.name), no_wrap=True)
    columns = []
    for coins, cabinet in machine.cabinets.items():
        table.add_column(str(coins), justify="right", style="bold white on #c00000" if coins == machine.coins else "")
        paytable, paid = cabinet.paytable, cabinet.bet.paid_coins
        columns.append(
            {line: pay * paid for line, pay in zip(paytable.game.patterns, paytable.face_pays(paid), strict=True)}
        )
    made = {hand.line for hand in machine.final_hands}
    for line in sorted(columns[-1], key=lambda line: -columns[-1][line]):
        pays = (format_number(column[line]) if line in column else "" for column in columns)
        table.add_row(line.name, *pays, style="bold reverse" if line in made else "")
    return table


def _message(machine: Machine) -> Text:
    verdict, offer = machine.verdict, machine.offer
    if offer or machine.phase == Phase.HOLDING:
        asked = f"{offer.name}: {offer.terms}. Take it?" if offer else "Hold cards with 1 to 5, then draw."
        return Text.assemble(_after_answer(machine.answer), asked)
    if machine.phase == Phase.DOUBLING:
        return Text("Pick a card, 2 to 5, to beat the house's.")
    if not verdict:
        return Text("Play money only. Press space to deal.")
    won = f"Win {format_number(machine.win)}." if machine.win else "No win." if machine.can_deal else "Too few credits."
    if not verdict.cost:
        return Text.assemble((f"Correct{' (a tie)' * verdict.held.tied}. ", "bold #70ff70"), won)
    best = _pretty(" ".join(verdict.best.cards)) or "nothing"
    advice = (
        f"From {_pretty(' '.join(verdict.deal))} hold {best}.\nThat mistake costs {float(verdict.cost):.4f} coins. "
    )
    return Text.assemble((advice, "bold #ff9090"), won)


def _after_answer(answer: Answer | None) -> tuple[str, str]:
    if not answer or not answer.cost:
        return "Correct. " if answer else "", "bold #70ff70"
    best = "decline" if answer.takes else "take"
    return f"It was best to {best} it. That mistake costs {answer.cost:.4f} coins.\n", "bold #ff9090"


def _meters(machine: Machine) -> Text:
    balance = format_number(round(machine.credits, 2), ",")
    credits = f"CREDITS {balance}   BET {machine.stake}   COIN {machine.money.show(1)}"
    return Text("\n".join([credits, score(machine), machine.showing]))


def score(machine: Machine) -> str:
    cost = machine.money.show(machine.total_cost / (machine.money.denomination or 1))
    return f"Hands: {machine.hands:,}, {machine.accuracy:.1%} correct; mistakes have cost {cost}"
