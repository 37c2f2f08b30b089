"""A player's own hands, against perfect play.

Dealt Ac Qd Td 3s 5d, holding Qd Td where Ac Qd is best *costs* the difference in their expected values, whatever was
then drawn. The mean cost over many hands is what the player gives up, so the best return less that is the player's
return, with no luck in it.
"""

import io
import math
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from pipeline import notices
from pipeline.blocks import EXCERPT_ROWS, Blocks, Cell, Fact, Heading, Held, Help, Table, plural
from pipeline.errors import InputError
from pipeline.games.registry import solve
from pipeline.games.variant import Bet
from pipeline.paytable.amounts import format_number, format_percent, read_denomination
from pipeline.paytable.model import Paytable
from pipeline.paytable.money import MONEY_KEYS
from pipeline.questions.bet_results import BetResult
from pipeline.questions.choosing import Source, choose_bet, in_coins, load_paytable
from pipeline.questions.options import PathName, question
from pipeline.questions.sections import HELD_CARDS
from pipeline.read.cells.arrow import alike_rows, refuse_bad_rows
from pipeline.read.files import check_target, opened
from pipeline.read.games import Hints, find_game
from pipeline.read.sources import load_content
from pipeline.results import HeadedResult, Number, Row, plain
from pipeline.runtime.arrays import Ints
from pipeline.runtime.files import write_atomically

from .log import BET_COLUMNS, MAX_LOG_BYTES, HandLog, read_log
from .scoring import judge_hands, lacks_rolls

MAX_BETS = 500  # Different ones, in a log.
FEWEST_DEALS = 200  # Different ones, for a return.

_WIDEST_ERROR = 0.01  # Or a tenth of what the mistakes cost, if that is more.


@dataclass(frozen=True)
class Misplay:
    line: int  # Of the file.
    deal: str
    hold: str
    best_hold: str
    cost: float
    paytable_id: str
    coins: int
    player: str | None = None


@dataclass(frozen=True)
class Skipped:
    line: int
    problem: str


@dataclass(frozen=True, repr=False)
class Score:
    """Of some hands. A cost is in its own hand's bets, over all plays. With money rules, everything is after them."""

    hands: int
    mistakes: int  # A hold that ties with the best is none.
    cost: float
    cost_amount: float | None
    accuracy: float
    optimal_rtp: Number
    rtp: float | None  # Of erring like this in the long run, with no luck in it. None if the hands cannot tell.
    standard_error: float | None  # Of that, as these hands are a sample of the player's.


@dataclass(frozen=True)
class GameScore(Score):
    paytable_id: str
    name: str
    coins: int
    plays: int
    denomination: Fraction | None


@dataclass(frozen=True)
class PlayerScore(Score):
    player: str


@dataclass(frozen=True, repr=False)
class Review(BetResult, HeadedResult, Score):
    paytable_id: str | None  # None if the hands are of several.
    games: tuple[GameScore, ...]  # One for each paytable and bet.
    players: tuple[PlayerScore, ...]  # None at all without a column `player`.
    costliest: tuple[Misplay, ...]
    skipped: tuple[Skipped, ...]

    headline = ("hands", "mistakes", "cost", "rtp")
    empty_columns = tuple(each.name for each in fields(Misplay))

    def rows(self) -> list[Row]:
        return list(plain(self.costliest))

    def layout(self) -> Blocks:
        yield Heading(f"{self.title}: {plural(self.hands, 'hand')}")
        if self.skipped:
            yield Fact("Rows skipped", f"{len(self.skipped):,}", "which no figure counts", "skipped")
        yield Fact("Mistakes", f"{self.mistakes:,}", f"{self.accuracy:.2%} correct", "mistakes")
        in_money = "" if self.cost_amount is None else f"{self.cost_amount:,.2f} in money"
        yield Fact("Their cost", f"{self.cost:,.4f} bets", in_money, "cost")
        if self.standard_error is None:
            yield Fact("Your return", "not known", "it takes more hands, as they were dealt", "rtp")
        else:
            error = f"with a standard error of {100 * self.standard_error:.4f} points"
            yield Fact("Your return", f"{self.rtp:.4%}", error, "rtp")
        yield Fact("Perfect play", format_percent(self.optimal_rtp, 4), key="optimal")
        yield Help(
            "Your return is what playing like this gives in the long run, with no luck in it, and after any taxes, "
            "tips and cash back. A hold that ties with the best is no mistake."
        )
        if len(self.games) > 1:
            yield Heading("By game")
            yield Table([_game_cells(each) | _score_cells(each) for each in self.games], "games")
        if self.players:
            yield Heading("By player")
            yield Table([{"Player": each.player} | _score_cells(each) for each in self.players], "players")
        if self.skipped:
            yield Heading("Rows that cannot be read")
            skipped: list[dict[str, Cell]] = [{"Line": each.line, "Problem": each.problem} for each in self.skipped]
            yield Table(skipped, "skipped", excerpt=skipped[:EXCERPT_ROWS])
        if self.costliest:
            is_cut = len(self.costliest) < self.mistakes
            yield Heading(f"The {len(self.costliest):,} costliest" if is_cut else "Every mistake, the costliest first")
            rows: list[dict[str, Cell]] = [
                {
                    "Line": each.line,
                    "Player": each.player,
                    "Game": None if self.paytable_id else each.paytable_id,
                    "Deal": each.deal,
                    "Held": Held.of(each.deal, each.hold),
                    "Best": Held.of(each.deal, each.best_hold),
                    "Cost": f"{each.cost:,.4f}",
                }
                for each in self.costliest
            ]
            yield Table(rows, "misplays", text_only=("Deal",))
            yield HELD_CARDS
        yield from self.columns_taken()


@question
def review_hands(
    paytable: Source,
    file: PathName | bytes,
    *,
    listed: int = 20,
    to: PathName | None = None,
    force: bool = False,
    skip_bad_rows: bool = False,
    column: Any = (),
    **options: Any,
) -> Review:
    """Score a table, or its bytes, with the columns `deal` and `hold`. A game with a memory also needs `state`.

    paytable         for the rows that have no `game`. A row may also have `coins`, `plays`, `denomination` and `player`
    listed           how many of the costliest mistakes to describe
    to, force        a .csv or .parquet file for every hand's cost, and whether it may replace one
    skip_bad_rows    list the rows that cannot be read in `skipped`, and score the rest
    column           the heading to take for a role, as {"hold": "Kept"}

    `load_paytable` lists the other options.

    >>> review_hands("9/6 job", b"deal,hold\\nKh Kd 4s 9c 2h,HH---\\nAc Qd Td 3s 5d,Qd Td").costliest[0].best_hold
    'Ac Qd'
    """
    if not isinstance(file, bytes | str | os.PathLike):
        raise InputError(f"the hands are a file's name or its bytes, not {type(file).__name__}.")
    check_target(to, [".csv", ".parquet"], force, file, "the log")
    given = load_paytable(paytable, **{key: options[key] for key in options.keys() - {"coins", "out"}})
    with opened(file, "the hands", MAX_LOG_BYTES) as (content, folder):
        log = read_log(content, column)
        hands = _ScoredHands(log, _rows_by_bet(log, partial(_bet_named, given, folder, options)), skip_bad_rows)
    if to:
        write_atomically(Path(to), _as_file(hands.table, Path(to).suffix.casefold()))
        notices.tell(f"Saved every hand's cost as {to}.")
    wrong = hands.table.filter(hands.costs > 0)
    costliest = wrong.take(np.argsort(-wrong["cost"].to_numpy(), kind="stable")[:listed]).to_pylist()
    first, *others = hands.bets
    return Review(
        **vars(hands.score(np.arange(len(hands.table)))),
        paytable_id=None if any(bet.paytable.id != first.paytable.id for bet in others) else first.paytable.id,
        columns=log.columns,
        unused_columns=log.unused_columns,
        games=tuple(hands.by_game()),
        players=tuple(hands.by_player()),
        costliest=tuple(Misplay(**row) for row in costliest),
        skipped=tuple(Skipped(*problem) for problem in sorted(log.problems.items())),
        title=f"{len(hands.bets)} games or bets" if others else first.title,
        feature=None if others else solve(first).figures.details,
    )


def _rows_by_bet(log: HandLog, bet_named: Callable[[dict[str, str]], Bet]) -> dict[Bet, Ints]:
    """The rows of each bet that the log's cells name. Those that name none go into its problems."""
    columns = log.rows.select([name for name in BET_COLUMNS if name in log.rows.column_names])
    groups, found = alike_rows(columns) if columns.num_columns else [np.arange(len(log.rows))], dict[Bet, Ints]()
    if len(groups) > MAX_BETS:
        raise InputError(f"there are {len(groups):,} different games or bets, and the limit is {MAX_BETS}.")
    for rows in groups:
        cells = {name: text for name in columns.column_names if (text := columns[name][rows[0]].as_py())}
        try:
            bet = bet_named(cells)
            found[bet] = np.concatenate([found.get(bet, rows[:0]), rows])
        except InputError as error:
            if not cells:  # The fault is in the options.
                raise
            log.problems.update(dict.fromkeys(log.rows["line"].take(rows).to_pylist(), " ".join(error.problems)))
    return found


def _bet_named(given: Paytable, folder: Path | None, options: dict[str, Any], cells: dict[str, str]) -> Bet:
    """Options that change a paytable are for the given one. Money rules are for all."""
    paytable, name = given, cells.get("game", "")
    game = find_game(name)
    if name not in ("", given.id, given.name) and not (game and game.id == given.game_id):
        if folder and os.path.isfile(folder / name):  # noqa: PTH113 - unlike Path, it takes any text.
            named = load_paytable(folder / name)
        else:
            named = load_content(" ".join(name.split()), hints=Hints(plays=options.get("plays")))[0]
        paytable = given if named.id == given.id and named.feature in (None, given.feature) else named
    money = {key: options.get(key) for key in MONEY_KEYS}
    if stated := cells.get("denomination"):
        money["denomination"] = read_denomination(stated)
    paytable = load_paytable(paytable, **money)
    coins, plays = (options.get(key) if paytable.id == given.id else None for key in ("coins", "plays"))
    if stated := re.sub(r" ?(?:coin|credit)s?$|\.0$|\.0+e\+0+$", "", cells.get("coins", "").casefold()):
        is_coins = stated.isdecimal() or stated == "max"
        coins = stated if is_coins else str(in_coins(f"${stated.lstrip('$€£')}", "the bet", paytable))
    if stated := cells.get("plays"):
        plays = int(stated) if re.fullmatch("[0-9]{1,9}", stated) else stated
    return choose_bet(paytable, coins, plays, out=options.get("out")).net


class _ScoredHands:
    """Every hand's cost, in the order of the file, and the scores of any of them."""

    def __init__(self, log: HandLog, rows_by_bet: dict[Bet, Ints], skip_bad_rows: bool) -> None:
        judged = {bet: judge_hands(bet, log.rows.take(rows), log.problems) for bet, rows in rows_by_bet.items()}
        judged = {bet: table for bet, table in judged.items() if len(table)}
        refuse_bad_rows({} if skip_bad_rows and judged else log.problems)
        if not judged:
            raise InputError("there are no hands under the header.")
        self.bets, table = list(judged), pa.concat_tables(judged.values())
        order = table["line"].to_numpy().argsort(kind="stable")
        self.bet_of = np.repeat(np.arange(len(judged)), list(map(len, judged.values())))[order]
        table = table.take(order)
        table = table.append_column("paytable_id", pa.array(bet.paytable.id for bet in self.bets).take(self.bet_of))
        table = table.append_column("coins", pa.array(bet.coins for bet in self.bets).take(self.bet_of))
        if "player" in log.rows.column_names:
            table = table.append_column("player", log.rows["player"].take(pc.index_in(table["line"], log.rows["line"])))
        self.table, self.costs = table, table["cost"].to_numpy()

        self.lack_rolls = np.array([lacks_rolls(bet, log.rows) for bet in self.bets])
        self.returns = [solve(bet).figures.rtp + bet.paytable.cashback for bet in self.bets]
        coin_values = list(map(_coin_value, self.bets))
        self.is_money = all(coin_values)
        # Hands count by what they stake: in money if every coin's value is known, and otherwise in coins.
        self.bet_sizes = np.array([bet.paid_coins for bet in self.bets]) * np.array(
            coin_values if self.is_money else 1, float
        )
        self.stakes = self.bet_sizes * [float(solve(bet).figures.stake) * bet.plays for bet in self.bets]

    def score(self, rows: Ints) -> Score:
        bets, costs = self.bet_of[rows], self.costs[rows]
        losses, stakes, mistakes = costs * self.bet_sizes[bets], self.stakes[bets], int(np.count_nonzero(costs))
        optimal = self.returns[bets[0]]
        if (bets != bets[0]).any():
            optimal = float(np.average(np.array(self.returns, float)[bets], weights=stakes))
        loss = float(losses.sum() / stakes.sum())
        # A log with no mistakes still cannot rule out one more, of a whole stake.
        error = max(float(losses.std() * math.sqrt(len(rows)) / stakes.sum()), 1 / len(rows))
        is_a_sample = len(self.table["deal"].take(rows[: 100 * FEWEST_DEALS]).unique()) >= FEWEST_DEALS
        # A return is given only where the hands can tell it: to a point or so, and clearly above nothing.
        is_told = is_a_sample and not self.lack_rolls[bets].any()
        is_told &= error <= max(_WIDEST_ERROR, loss / 10) and loss + 3 * error < optimal
        return Score(
            hands=len(rows),
            mistakes=mistakes,
            cost=float(costs.sum()),
            cost_amount=float(losses.sum()) if self.is_money else None,
            accuracy=1 - mistakes / len(rows),
            optimal_rtp=optimal,
            rtp=float(optimal) - loss if is_told else None,
            standard_error=error if is_told else None,
        )

    def by_game(self) -> Iterator[GameScore]:
        for number, bet in enumerate(self.bets):
            yield GameScore(
                **vars(self.score(np.flatnonzero(self.bet_of == number))),
                paytable_id=bet.paytable.id,
                name=bet.title,
                coins=bet.coins,
                plays=bet.plays,
                denomination=_coin_value(bet),
            )

    def by_player(self) -> Iterator[PlayerScore]:
        if "player" not in self.table.column_names:
            return
        for rows in alike_rows(pa.table({"player": pc.utf8_lower(self.table["player"])})):
            yield PlayerScore(**vars(self.score(rows)), player=self.table["player"][rows[0]].as_py())


def _coin_value(bet: Bet) -> Fraction | None:
    return bet.paytable.money.denomination if bet.paytable.money else None


def _as_file(table: pa.Table, suffix: str) -> bytes:
    content = io.BytesIO()
    if suffix == ".parquet":
        pa.parquet.write_table(table, content, compression="zstd")
        return content.getvalue()
    for name in {"player", "paytable_id"} & set(table.column_names):  # A spreadsheet would run these as formulas.
        as_text = pc.replace_substring_regex(table[name], r"^([-=+@])", r"'\1")
        table = table.set_column(table.column_names.index(name), name, as_text)
    pa.csv.write_csv(table, content)
    return content.getvalue()


def _game_cells(game: GameScore) -> dict[str, Cell]:
    coin = format_number(game.denomination) if game.denomination else None
    return {"Game": game.name, "Plays": game.plays if game.plays > 1 else None, "Coin": coin}


def _score_cells(score: Score) -> dict[str, Cell]:
    error = score.standard_error
    return {
        "Hands": f"{score.hands:,}",
        "Mistakes": f"{score.mistakes:,}",
        "Cost": f"{score.cost:,.4f}",
        "Return": "not known" if error is None else f"{score.rtp:.2%} ± {100 * error:.2f}",
        "Perfect": format_percent(score.optimal_rtp, 2),
    }
