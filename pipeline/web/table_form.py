"""A paytable as the editor holds it: every field is the text that the user typed, and only this module reads it.

Each field is read under its own name, so a fault is marked where it was made. A line whose bets are in proportion has
one typed cell, and the others are null: ["15", null, null, null, null] pays 15, 30, 45, 60 and 75. A slip in that cell
therefore cannot harm the rest of its line.
"""

import re
import tomllib
from dataclasses import replace
from fractions import Fraction
from typing import Annotated, Any

import tomlkit
from pydantic import Field

import pipeline as vp
from pipeline import notices
from pipeline.cards.deck import Deck
from pipeline.cards.notation import MAX_JOKERS
from pipeline.errors import InputError, Problems, concerning
from pipeline.games.memory import SlowSolution
from pipeline.games.registry import solve, variant_of
from pipeline.games.variant import MAX_PLAYS, Bet
from pipeline.paytable.amounts import MOST_DECIMALS, as_typed, format_number, parse_pay
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.model import MAX_COINS, MAX_LINES, MAX_NAME_LENGTH, Line, Paytable, Published, UsualPlay
from pipeline.paytable.money import MONEY_KEYS, parse_amount
from pipeline.paytable.section import Entry, Section
from pipeline.questions.choosing import choose_bet
from pipeline.questions.options import allow_only, several
from pipeline.read.catalogue import catalogue
from pipeline.read.draft import Draft
from pipeline.read.features import FEATURE_KEYS, read_features
from pipeline.read.titles import find_mention, take_plays
from pipeline.runs.report.templating import game_name
from pipeline.spelling import passing

from .reply import Form, Replier, Whole
from .rule_form import CounterForm, RuleForm, Setting, read_rules, read_setting, write_rule, write_setting

Coins = Annotated[list[Annotated[int, Field(ge=1, le=MAX_COINS)]], Field(min_length=1, max_length=MAX_COINS)]

_MOST_CHANGES_NAMED = 3
_MOST_RULES = 100  # The reader of files has the real limit.


class LineForm(Form):
    hand: str
    pays: list[str | None] = Field(
        max_length=MAX_COINS,
        description="The coins paid at each bet. A null is in proportion to the first that is not.",
    )

    @classmethod
    def of(cls, line: Line, bets: tuple[int, ...]) -> "LineForm":
        written = cls(hand=line.pattern.name, pays=[as_typed(p * n) for p, n in zip(line.pays, bets, strict=True)])
        tied = cls(hand=written.hand, pays=[written.pays[0], *[None] * (len(bets) - 1)])
        return tied if tied.cells(list(bets)) == written.pays else written

    @property
    def is_blank(self) -> bool:
        return not "".join(filter(None, [self.hand, *self.pays])).strip()

    def pay(self, column: int, bets: list[int]) -> Fraction:
        if len(self.pays) != len(bets):
            raise InputError(f"{self.hand} needs one pay for each of the {len(bets)} bets.")
        typed = self.typed_column(column)
        if not (text := (self.pays[typed] or "").strip()):
            raise InputError(f"{self.hand.strip() or 'this line'} needs a pay.")
        if re.search("[$€£]", text):
            raise InputError("a pay is in coins. For a jackpot in money, add a meter below.")
        pay = parse_pay(parse_amount(text, "this pay"), self.hand, bets[typed])
        return round(pay * bets[column] / bets[typed], MOST_DECIMALS)

    def typed_column(self, column: int) -> int:
        """The one whose text gives this column's pay."""
        typed = [at for at, text in enumerate(self.pays) if text is not None]
        return column if column in typed or not typed else typed[0]

    def cells(self, bets: list[int]) -> list[str]:
        """What each cell shows. One that follows a pay that cannot be read is blank."""

        def following(column: int) -> str:
            try:
                return as_typed(self.pay(column, bets))
            except InputError:
                return ""

        return [following(column) if text is None else text for column, text in enumerate(self.pays)]


class MeterForm(Form):
    hand: str
    amount: str = Field(description="Coins, or money such as `$1,220`.")


class MoneyForm(Form):
    """As the commands' options. Several taxes or tips have spaces between them."""

    denomination: str = ""
    currency: str = ""
    cashback: str = ""
    tax: str = ""
    tip: str = ""
    hands_per_hour: str = ""


class Opened(Form):
    """The table as it was read. Once edited, it must not pass for that one."""

    name: str
    hash: str
    feature: str | None
    pays: dict[str, str] = Field(max_length=MAX_LINES, description="Per coin, at the largest bet.")
    published: str | None = Field(default=None, pattern=r"^\d{1,12}(\.\d{1,20})?$")
    source: str | None = None

    @classmethod
    def of(cls, paytable: Paytable) -> "Opened":
        published = paytable.published
        return cls(
            name=paytable.name,
            hash=paytable.hash,
            feature=paytable.feature.name if paytable.feature else None,
            pays={line.pattern.name: format_number(line.pays[-1]) for line in paytable.lines},
            published=published.percent if published else None,
            source=published.source[:MAX_NAME_LENGTH] if published and published.source else None,
        )

    def identify(self, paytable: Paytable) -> Paytable:
        """With the published return if it is still this table, or else with an id and a name of its own."""
        now = Opened.of(paytable)
        if (now.hash, now.feature) == (self.hash, self.feature):
            return replace(paytable, published=Published(self.published, self.source) if self.published else None)
        stem = re.sub(r"-edited-\w+$", "", paytable.id) if now.feature == self.feature else paytable.game_id
        name = self._edited_name(now, paytable) if now.name == self.name else now.name
        return replace(paytable, id=f"{stem[:180]}-edited-{now.hash[:6]}", name=name[:MAX_NAME_LENGTH], published=None)

    def _edited_name(self, now: "Opened", paytable: Paytable) -> str:
        name, was_edited, _ = self.name.partition(" (edited")
        named_plays, without_plays = take_plays(name)
        if named_plays and paytable.played.plays not in (None, named_plays):
            name = without_plays.strip(" ,-")
        if now.feature != self.feature and (mention := find_mention(name)) and mention.feature == self.feature:
            name = re.sub(r"[\s,]+,", ",", take_plays(mention.rest)[1]).strip(" ,-")
            name = name if re.search(r"[^\W\d]", name) else f"{name} {game_name(paytable.game_id)}".strip()
        changes = [f"{hand} {pay}" for hand, pay in now.pays.items() if self.pays.get(hand) != pay]
        changes += [f"no {hand}" for hand in self.pays if hand not in now.pays]
        is_listed = 0 < len(changes) <= _MOST_CHANGES_NAMED and not was_edited
        return f"{name[:180]} (edited: {', '.join(changes)})" if is_listed else f"{name[:180]} (edited)"


class FeatureForm(Form):
    """All that a paytable file says of its feature."""

    rules: list[RuleForm] = Field(default=[], max_length=_MOST_RULES)
    counters: list[CounterForm] = Field(default=[], max_length=_MOST_RULES)
    stake: str = Field(default="", description="The file's `bet`.")
    multipliers: str = ""
    settings: Setting = Field(default="", description="Its other keys and sections, as TOML.")

    @staticmethod
    def given_by(paytable: Paytable) -> "FeatureForm":
        document = tomlkit.parse(vp.write_paytable(paytable))
        for key in [key for key in document if key not in FEATURE_KEYS or (key == "feature" and not paytable.feature)]:
            del document[key]
        counters = document.pop("counters", {})
        return FeatureForm(
            rules=list(map(write_rule, document.pop("rules", []))),
            counters=[CounterForm(name=name, values=write_setting(values)) for name, values in counters.items()],
            stake=str(document.pop("bet", "")),
            multipliers=str(document.pop("multipliers", "")),
            settings=document.as_string().strip(),
        )

    def played_on(self, paytable: Paytable) -> Paytable:
        own: dict[str, Any] = read_rules(self.rules, self.counters) | (
            {"multipliers": self.multipliers} if self.multipliers else {}
        )
        if self.stake.strip():
            with concerning("table.stake"):
                own["bet"] = read_setting(self.stake)
                read_features(Section({"bet": own["bet"]}), paytable, catalogue)
        with concerning("table.settings"):
            others = Section.parse(self.settings)
            others.allow_only(FEATURE_KEYS)
            for key in own.keys() & others.values.keys():
                raise InputError(f"{others.where(key)}: `{key}` is also given in the fields above. Keep one.")
            return read_features(replace(others, values={**others.values, **own}), paytable, catalogue)


class TableForm(FeatureForm):
    id: str = "paytable"
    name: str = ""
    game: str = ""
    wild: str = Field(default="", description="Ranks or cards, with spaces between them.")
    jokers: Whole = Field(default=0, ge=0, le=MAX_JOKERS)
    without: str = Field(default="", description="The ranks taken out of the deck.")
    coins: Coins = Field(default=[MAX_COINS])
    lines: list[LineForm] = Field(max_length=MAX_LINES)
    meters: list[MeterForm] = Field(default=[], max_length=MAX_LINES)
    money: MoneyForm = MoneyForm()
    feature: str = Field(default="", description="A feature to play with its usual settings, or `none`.")
    options: dict[str, str] = Field(default={}, max_length=10, description="Those of the feature, such as a rate.")
    plays: Annotated[Whole, Field(ge=1, le=MAX_PLAYS)] | None = None
    bet: Whole | None = Field(default=None, description="In coins. By default the largest.")
    opened: Opened | None = None

    @classmethod
    def of(cls, paytable: Paytable) -> "TableForm":
        text = vp.write_paytable(paytable)
        money = {key: " ".join(map(str, several(each))) for key, each in tomllib.loads(text).get("money", {}).items()}
        return cls(
            id=paytable.id,
            name=paytable.name,
            game=paytable.game_id,
            wild=" ".join(paytable.deck.wild_names),
            jokers=paytable.deck.jokers,
            without=" ".join(paytable.deck.without_names),
            coins=list(paytable.coins),
            lines=[LineForm.of(line, paytable.coins) for line in sorted(paytable.lines, key=lambda n: -n.pays[-1])],
            money=MoneyForm(**money),
            plays=paytable.played.plays,
            bet=paytable.played.coins,
            opened=Opened.of(paytable),
            **vars(FeatureForm.given_by(paytable)),
        )

    def place_bet(self, out: str) -> Bet:
        """A run in the folder `out` may have solved it already."""
        bet = choose_bet(self.read(), out=out)
        if full := bet.left_by:
            notices.tell(
                f"{full.variant.title} takes {full.coins} coins, so these figures are the ordinary game's. "
                f"To play it, {passing('coins', 'Largest')}."
            )
        return bet

    def read(self) -> Paytable:
        paytable = self._with_feature(self._ordinary())
        name = " ".join("".join(each if each.isprintable() else " " for each in self.name).split())
        paytable = replace(paytable, name=name or self.id, played=UsualPlay(self.bet, self.plays))
        if self.opened:
            paytable = self.opened.identify(paytable)
        for key in MONEY_KEYS:
            if words := getattr(self.money, key).strip():
                with concerning(f"table.money.{key}"):
                    paytable = vp.load_paytable(paytable, **{key: words.split() if key in ("tax", "tip") else words})
        for number, meter in enumerate(self.meters):
            if meter.amount.strip():
                with concerning(f"table.meters.{number}.amount"):
                    paytable = vp.load_paytable(paytable, meter={meter.hand: meter.amount})
        return paytable

    def _ordinary(self) -> Paytable:
        """The form states the deck and the feature, so neither is guessed from a name."""
        with concerning("table.coins"):
            if self.coins != sorted(set(self.coins)):
                raise InputError("the bets must be in rising order.")
        wild, without = (text.replace(",", " ").split() for text in (self.wild, self.without))
        with concerning("table.wild"):
            Deck.from_names(wild)
        with concerning("table.without"):
            deck = Deck.from_names(wild, self.jokers, without)
        draft = Draft(self.id, self.name or self.id, self._entries(deck), coins=tuple(self.coins), without=without)
        return draft.finish(self.game or "custom", deck)

    def _entries(self, deck: Deck) -> list[Entry]:
        entries, problems = {}, Problems()
        for number, line in enumerate(self.lines):
            if line.is_blank:
                continue
            pays = []
            for column in range(len(self.coins)):
                with problems.gather(f"table.lines.{number}.pays.{line.typed_column(column)}"):
                    pays.append(line.pay(column, self.coins))
            with problems.gather(f"table.lines.{number}.hand"):
                if not line.hand.strip():
                    raise InputError("say which hand this line pays for.")
                if (pattern := parse_hand(line.hand, deck)) in entries:
                    raise InputError(f"two lines pay for {pattern.name}. Keep one.")
                entries[pattern] = Entry(None, line.hand, pays)
        problems.raise_any()
        return list(entries.values())

    def _with_feature(self, paytable: Paytable) -> Paytable:
        try:
            paytable = self.played_on(paytable)
        except InputError:
            if not self.feature:  # One that is chosen by name replaces whatever could not be read.
                raise
        with concerning("table.feature"):
            if self.feature:
                paytable = vp.load_paytable(paytable.with_feature(None), feature=self.feature, plays=self.plays)
        for key, value in self.options.items():
            with concerning(f"table.options.{key}"):
                allow_only({key: value}, own_options(paytable))
                paytable = vp.load_paytable(paytable, **{key: value.strip() or None})
        # An optional feature cannot be played beside another. Its settings stay in the form, but not in a download.
        return replace(paytable, offered=None) if paytable.feature and not paytable.feature.is_optional else paytable


class TableQuestion(Form):
    table: TableForm = Field(exclude=True)

    def arguments(self, reply: Replier, **own: Any) -> dict[str, Any]:
        """Its table's bet and its other fields, for the API's function."""
        return arguments_for(self.table.place_bet(reply.out)) | self.model_dump() | own


def takes_minutes(bet: Bet) -> bool:
    return isinstance(solution := solve(bet), SlowSolution) and solution.would_take_long


def arguments_for(bet: Bet) -> dict[str, Any]:
    """For any function of the API that takes a paytable. A game that would take minutes is left to a run."""
    if takes_minutes(bet):
        raise InputError(
            "this game takes minutes to solve, which is work for the cluster. Choose Download TOML on the Paytable "
            "page, give that file to `vpoker run FILE.toml`, with the app's `--out` if it has one, and reload."
        )
    return {"paytable": bet.paytable, "coins": bet.coins, "plays": bet.plays}


def own_options(paytable: Paytable) -> tuple[str, ...]:
    """Those of its feature that take a value."""
    return tuple(each.keyword for each in variant_of(paytable).options if each.metavar)
