"""A paytable as the editor holds it: every cell is the text that the user typed.

It is read by writing it out as a paytable file. The reader names the line of each fault, and each line came from one
field. Whatever the editor has no field for, such as a feature's section, stays TOML in `settings`.
"""

import json
import re
import tomllib
from decimal import Decimal
from typing import Annotated, Any

import tomlkit
from pydantic import Field

import pipeline as vp
from pipeline.api.arguments import several
from pipeline.api.choosing import allow_only, choose_bet
from pipeline.errors import InputError
from pipeline.load.money import MONEY_KEYS
from pipeline.paytable.amounts import format_number, parse_pay
from pipeline.paytable.model import MAX_COINS, MAX_LINES, Paytable
from pipeline.variants.registry import variant_of
from pipeline.variants.solution import Lengthy
from pipeline.variants.variant import Bet
from pipeline.web.problems import FieldError, Problem, marking
from pipeline.web.reply import Question

_IN_FIELDS = ("id", "name", "game", "wild", "jokers", "without", "coins", "pays", "money", "published")
_PLACE = re.compile(r"(?:the pasted text: )?(?:lines? (?:\d+ and )?(\d+):? )?")

FileLine = tuple[str, str]  # Its text, and the field that it came from.


class GlassLine(Question):
    hand: str
    pays: list[str] = Field(max_length=MAX_COINS, description="The coins paid at each of the bets.")


class GlassMeter(Question):
    hand: str
    amount: str = Field(description="Coins, or money such as `$1,220`.")


class GlassMoney(Question):
    """As the commands' options. Several taxes or tips have spaces between them."""

    denomination: str = ""
    currency: str = ""
    cashback: str = ""
    tax: str = ""
    tip: str = ""
    hands_per_hour: str = ""


class Glass(Question):
    id: str = "paytable"
    name: str = ""
    game: str = ""
    wild: str = Field(default="", description="Ranks or cards, with spaces between them.")
    jokers: int = 0
    without: str = Field(default="", description="The ranks taken out of the deck.")
    coins: list[Annotated[int, Field(ge=1, le=MAX_COINS)]] = Field(
        default=[MAX_COINS], min_length=1, max_length=MAX_COINS
    )
    lines: list[GlassLine] = Field(max_length=MAX_LINES)
    meters: list[GlassMeter] = Field(default=[], max_length=MAX_LINES)
    money: GlassMoney = GlassMoney()
    settings: str = Field(default="", max_length=20_000, description="A feature's sections of a paytable file.")
    feature: str = Field(default="", description="A feature to play with its usual settings, or `none`.")
    options: dict[str, str] = Field(default={}, max_length=10, description="Those of the feature, such as a rate.")
    plays: int | None = None
    bet: int | None = Field(default=None, description="In coins. By default the largest.")

    @classmethod
    def of(cls, paytable: Paytable) -> "Glass":
        written = tomllib.loads(text := vp.write_paytable(paytable), parse_float=Decimal)
        settings = tomlkit.parse(text)
        for key in _IN_FIELDS:
            settings.pop(key, None)
        lines = [
            GlassLine(
                hand=line.pattern.name,
                pays=[format_number(pay * bet) for pay, bet in zip(line.pays, paytable.coins, strict=True)],
            )
            for line in sorted(paytable.lines, key=lambda line: -line.pays[-1])
        ]
        money = {key: " ".join(several(each)) for key, each in written.get("money", {}).items()}
        return cls(
            id=paytable.id,
            name=paytable.name,
            game=paytable.game_id,
            wild=" ".join(paytable.deck.wild_names),
            jokers=paytable.deck.jokers,
            without=" ".join(written.get("without", ())),
            coins=list(paytable.coins),
            lines=lines,
            money=GlassMoney(**money),
            settings=settings.as_string().strip(),
        )

    def arguments(self, out: str) -> dict[str, Any]:
        return arguments_for(self.place_bet(out))

    def place_bet(self, out: str) -> Bet:
        """A run in the folder `out` may have solved it already."""
        return choose_bet(self.read(), self.bet, self.plays, out=out)

    def read(self) -> Paytable:
        paytable = self._read_file()
        for key in MONEY_KEYS:
            if words := getattr(self.money, key).strip():
                with marking(f"table.money.{key}"):
                    paytable = vp.load_paytable(paytable, **{key: words.split() if key in ("tax", "tip") else words})
        for key, value in self.options.items():
            with marking(f"table.options.{key}"):
                allow_only({key: value}, own_options(paytable))
                paytable = vp.load_paytable(paytable, **{key: value.strip() or None})
        for number, meter in enumerate(self.meters):
            if meter.amount.strip():
                with marking(f"table.meters.{number}.amount"):
                    paytable = vp.load_paytable(paytable, meter={meter.hand: meter.amount})
        return paytable

    def _read_file(self) -> Paytable:
        values = {"id": self.id, "name": self.name, "game": self.game, "coins": self.coins, "jokers": self.jokers}
        values |= {"wild": _words(self.wild), "without": _words(self.without)}
        head = [(f"{key} = {_toml(value)}", f"table.{key}") for key, value in values.items() if value != ""]
        settings = [(line, "table.settings") for line in self.settings.split("\n")]
        lines = [*head, *settings, ("[pays]", "table.settings"), *self._pay_lines()]
        try:
            content = "\n".join(text for text, _ in lines)
            return vp.read_paytables(content, feature=self.feature or None, plays=self.plays).paytables[0]
        except InputError as error:
            raise FieldError(*(_placed(message, lines, bool(self.feature)) for message in error.problems)) from None

    def _pay_lines(self) -> list[FileLine]:
        """A line that is still blank is passed over."""
        written, problems = [], list[Problem]()
        for number, line in enumerate(self.lines):
            if not "".join([line.hand, *line.pays]).strip():
                continue
            if len(line.pays) != len(self.coins):
                raise InputError(f"line {number + 1} needs one pay for each of the {len(self.coins)} bets.")
            pays = []
            for column, (text, bet) in enumerate(zip(line.pays, self.coins, strict=True)):
                try:
                    pays.append(_read_pay(text, line.hand, bet))
                except InputError as error:
                    problems.append(Problem(message=str(error), field=f"table.lines.{number}.pays.{column}"))
            written.append((f"{_toml(line.hand)} = [{', '.join(pays)}]", f"table.lines.{number}.hand"))
        if problems:
            raise FieldError(*problems)
        return written


class TableQuestion(Question):
    table: Glass


def arguments_for(bet: Bet) -> dict[str, Any]:
    """For any function of the API that takes a paytable. A game that would take minutes is left to a run."""
    if isinstance(solution := bet.solve(), Lengthy) and solution.would_take_long:
        raise InputError(
            "this game takes minutes to solve, which is work for the cluster. Choose Download TOML on the Paytable "
            "page, give that file to `vpoker run FILE.toml`, with the app's `--out` if it has one, and reload."
        )
    return {"paytable": bet.paytable, "coins": bet.coins, "plays": bet.plays}


def own_options(paytable: Paytable) -> tuple[str, ...]:
    """Those of its feature that take a value."""
    return tuple(each.keyword for each in variant_of(paytable).options if each.metavar)


def _read_pay(text: str, hand: str, bet: int) -> str:
    if not text.strip():
        raise InputError(f"{hand or 'this line'} needs a pay for a bet of {bet}.")
    is_grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text.strip())
    return format_number(parse_pay(text.replace(",", "") if is_grouped else text, hand, bet))


def _placed(message: str, lines: list[FileLine], names_feature: bool) -> Problem:
    """The user never sees the file, so a field takes the place of its line's number."""
    place = _PLACE.match(message)
    assert place  # It can be empty.
    field = lines[min(int(place[1]), len(lines)) - 1][1] if place[1] else "table.feature" if names_feature else None
    cause = re.sub(r" \(at line \d+, column \d+\)", "", message[place.end() :])
    return Problem(message=f"two lines {cause}" if " and " in place[0] else cause, field=field)


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _toml(value: object) -> str:
    """JSON's strings, numbers and lists are TOML's too."""
    return json.dumps(value, ensure_ascii=False)
