"""A large table with a paytable in each row and a column for each hand, such as a sweep writes.

    name,royal_flush,straight_flush,four_of_a_kind,full_house,flush, ...
    Bar top,800,50,25,8,5, ...

Rows that name the same game and leave the same cells empty are of one game. The first of them is read as any
paytable file is. The others stay numbers in an array until a unit needs them.
"""

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from pipeline import notices
from pipeline.errors import InputError, located, quoted
from pipeline.paytable.amounts import MOST_DECIMALS, parse_pay
from pipeline.paytable.grammar import closest_hand, find_hand, parse_hand
from pipeline.paytable.model import MAX_COINS, MAX_LINES, Line, Paytable, Published
from pipeline.paytable.pattern import NOTHING
from pipeline.paytable.section import Section
from pipeline.paytable.words import bare_words
from pipeline.runtime.arrays import Ints
from pipeline.spelling import option, passing

from .cells.arrow import alike_rows, as_columns, refuse_bad_rows
from .cells.headed import find_tables
from .cells.rows import Row
from .draft import check_label
from .features import refuse_unplayed_feature
from .files import MAX_FILE_BYTES, read_bytes
from .formats import MAX_PAYTABLES, from_document
from .games import Hints
from .tables.grid import decimal_mark_of_pays, is_number, plain_pay
from .titles import deck_in_title, mentions_short_deck

MAX_ROWS = 1_000_000
MAX_TABLE_BYTES = 300_000_000

_TICKS = 10**MOST_DECIMALS
_EMPTY = -1
_FEWEST_HANDS = 4
_LABELS = {"id": "(paytable )?id", "name": "name|title|paytable|asset|machine", "game": "game", "rtp": "rtp|return"}
_RESULTS = ("run id", "variance", "hit frequency")  # A sweep writes these too.
_SUMMARY = re.compile(r"(?i)(grand )?totals?:?|sum|average|mean")
_LINE = "\0line"  # The column that says where each row stands in a text file.


@dataclass(frozen=True, eq=False, repr=False)
class PayRows:
    """Rows that are paytables of one game."""

    first: Paytable  # It has all but the pays and the labels.
    ticks: Ints  # (rows, lines) the pays, in ten-thousandths of a coin
    numbers: Ints  # (rows,) where each stands in the table, from 1
    labels: dict[str, NDArray[np.object_]]  # `id`, and any of `name` and `rtp`
    feature: str | None  # The one asked for. A row's name may show that it is another game.

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: slice) -> "PayRows":
        labels = {key: values[rows] for key, values in self.labels.items()}
        return replace(self, ticks=self.ticks[rows], numbers=self.numbers[rows], labels=labels)

    def __repr__(self) -> str:
        labels = repr([values.tolist() for values in self.labels.values()]).encode()
        digest = hashlib.sha256(self.ticks.tobytes() + self.numbers.tobytes() + labels).hexdigest()
        return f"<PayRows {self.first!r} {self.feature} {digest}>"

    def __iter__(self) -> Iterator[Paytable]:
        first, pays = self.first, {tick: (Fraction(tick, _TICKS),) for tick in np.unique(self.ticks).tolist()}
        for row, ticks in enumerate(self.ticks.tolist()):
            label = {key: values[row] for key, values in self.labels.items()}
            paytable = replace(
                first,
                id=label["id"],
                name=label.get("name") or label["id"],
                lines=tuple(Line(line.pattern, pays[tick]) for line, tick in zip(first.lines, ticks, strict=True)),
                published=Published(label["rtp"]) if label.get("rtp") else None,
                origin=f"{first.origin}#{self.numbers[row]}",
            )
            with located(paytable.origin):
                self._check(paytable)
            yield paytable

    def _check(self, paytable: Paytable) -> None:
        check_label("id", paytable.id)
        if paytable.name == paytable.id and paytable.id.startswith(f"{self.first.id}#"):
            return  # The file's own name has been checked.
        check_label("name", paytable.name)
        refuse_unplayed_feature([paytable.name, paytable.id], self.feature)
        named = deck_in_title(paytable.name)
        is_short = mentions_short_deck(paytable.name) and not paytable.deck.without
        if is_short or (named and (named.wild_cards, named.jokers) != (paytable.deck.wild_cards, paytable.deck.jokers)):
            raise InputError(
                f"{quoted(paytable.name)} names another deck than {paytable.deck.describe()}. "
                f"Add a column `game`, or {passing('game')} or {option('without')}."
            )


def read_pay_rows(source: str, hints: Hints) -> list[PayRows] | None:
    """The games of a table, or of a folder of Parquet files. None if `source` is anything else."""
    with located(source):
        table = _parquet(Path(source)) or _text(Path(source))
        if table is None:
            return None
        if table.num_rows > MAX_ROWS:
            raise InputError(f"a table must have from 1 to {MAX_ROWS:,} rows of paytables.")
        return list(_games(table, source, hints))


def _parquet(path: Path) -> pa.Table | None:
    files = sorted(each for each in path.iterdir() if not each.name.startswith(".")) if path.is_dir() else [path]
    if not files or not all(file.suffix.casefold() == ".parquet" and file.is_file() for file in files):
        return None
    try:
        if sum(pq.read_metadata(file).num_rows for file in files) > MAX_ROWS:
            raise InputError(f"the table has more than the limit of {MAX_ROWS:,} rows. Keep fewer, or split it.")
        table = pa.concat_tables([pq.ParquetFile(file).read() for file in files], promote_options="permissive")
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"cannot be read as Parquet: {error}") from None
    if not table.num_rows:
        raise InputError("the table has no rows.")
    return table


def _text(path: Path) -> pa.Table | None:
    """A small file is left to the reader of all layouts, unless it has the columns that only a program writes."""
    if path.suffix.casefold() not in (".csv", ".tsv", ".txt") or not path.is_file():
        return None
    content = read_bytes(path, MAX_TABLE_BYTES)
    is_large = len(content) > MAX_FILE_BYTES or content.count(b"\n") > MAX_PAYTABLES
    if not (is_large or re.search(rb"(?i)\b(run_id|paytable_id|hit_frequency|id)\b", content[:2000])):
        return None

    def hands_in(row: Row) -> list[str]:
        return list(filter(find_hand, map(str.strip, row.cells)))

    if not (found := find_tables(content, hands_in, lambda hands: len(hands) >= _FEWEST_HANDS)):
        return None
    table, problems = found[0], dict[int, str]()
    headings = [cell.strip() for cell in table.header.cells]

    def fitted(row: Row) -> list[str]:
        if len(row.cells) < len(headings) and headings[-1]:
            raise InputError(f"there are {len(row.cells)} cells, and the header has {len(headings)}.")
        return table.cells(row)

    table.columns = {str(column): column for column in range(len(headings))}  # `_sort_columns` finds their roles.
    table.rows = (row for row in islice(table.rows, MAX_ROWS + 1) if not _SUMMARY.fullmatch(row.cells[0].strip()))
    columns = as_columns(table, fitted, problems)
    refuse_bad_rows(problems)
    if not columns:
        raise InputError("the table has no rows.")
    return columns.rename_columns([_LINE, *headings]).replace_schema_metadata({"title": table.above})


def _games(table: pa.Table, source: str, hints: Hints) -> Iterator[PayRows]:
    hands, labelled = _sort_columns(table, source)
    ticks = _pays(table, hands, hints)
    stem = Path(source).resolve().stem
    labels = {key: _read_column(table, index, _percent if key == "rtp" else str, "") for key, index in labelled.items()}
    ids = np.array([stem, *(f"{stem}#{number}" for number in range(2, len(ticks) + 1))], object)
    labels["id"] = np.where(labels["id"] == "", ids, labels["id"]) if "id" in labels else ids
    games = labels.pop("game", np.full(len(ticks), "", object))
    lines_paid = (ticks != _EMPTY) @ (1 << np.arange(len(hands), dtype=np.int64))  # A bit for each hand.
    title = (table.schema.metadata or {}).get(b"title", b"").decode()[:200]
    for rows in alike_rows(pa.table({"game": games, "lines": lines_paid})):
        top = rows[0]
        paid = {hand: column for column, hand in enumerate(hands) if ticks[top, column] != _EMPTY}
        if lacking := [hand for hand in hands if hand not in paid]:
            notices.warn(f"{source}: {_where(table, top)}, and any row like it, has no line for {', '.join(lacking)}.")
        document = {
            "game": games[top],
            "name": title or (labels["name"][top] if "name" in labels else ""),
            "pays": {hand: Fraction(int(ticks[top, column]), _TICKS) for hand, column in paid.items()},
        }
        with located(_where(table, top)):
            stated = Section({key: value for key, value in document.items() if value or key == "pays"})
            first = from_document(stated, stem, source, hints)
        column_of = {parse_hand(hand, first.deck): column for hand, column in paid.items()}
        own = ticks[rows][:, [column_of[line.pattern] for line in first.lines]]
        yield PayRows(first, own, rows + 1, {key: each[rows] for key, each in labels.items()}, hints.feature)


def _sort_columns(table: pa.Table, source: str) -> tuple[dict[str, int], dict[str, int]]:
    """Where the hands stand, and the labels. A column that could change the game is never passed over."""
    hands, labels = dict[str, int](), dict[str, int]()
    for index, heading in enumerate(table.column_names):
        words, top = bare_words(heading), str(table[index][0].as_py() or "").strip()
        label = next((key for key, pattern in _LABELS.items() if re.fullmatch(pattern, words)), None)
        close = closest_hand(heading)
        if heading == _LINE or words in ("", *_RESULTS) or (label == "name" and label in labels):
            continue
        if label in labels or heading in hands:
            raise InputError(f"two columns could be `{label or heading}`. Rename one.")
        if label:
            labels[label] = index
        elif find_hand(heading):
            hands[heading] = index
        elif is_number(top) or words in ("feature", "wild", "without") or close not in (None, NOTHING):
            advice = f"Did you mean {close.hand_id!r}?" if close else "Take it out, if it does not bear on the game."
            raise InputError(f"the column {quoted(heading)} is not a hand. {advice}")
        else:
            notices.tell(f"{source}: the column {quoted(heading)} is not a hand, and was passed over.")
    if not 0 < len(hands) <= MAX_LINES:
        raise InputError(f"a table needs a column for each hand, such as full_house, and at most {MAX_LINES}.")
    return hands, labels


def _pays(table: pa.Table, hands: dict[str, int], hints: Hints) -> Ints:
    """(rows, hands) in ticks, for each coin."""
    texts = {hand: table[index] for hand, index in hands.items() if table[index].type == pa.string()}
    mark = hints.decimal_mark or decimal_mark_of_pays(
        str(cell).strip() for each in texts.values() for cell in each.unique()
    )

    def read(hand: str, cell: str) -> int:
        number = plain_pay(re.sub(r"(?<=\d) (?=\d{3}\b)", "", cell), mark, is_jackpot=False) if hand in texts else cell
        return int(parse_pay(parse_pay(number, hand, coins) / coins, hand) * _TICKS)

    coins = hints.pays_for or 1
    ticks = np.empty((table.num_rows, len(hands)), np.int64)
    for column, (hand, index) in enumerate(hands.items()):
        ticks[:, column] = _read_column(table, index, partial(read, hand), _EMPTY)
    is_fivefold = (ticks <= 0) | (ticks % (MAX_COINS * _TICKS) == 0)
    doubtful = is_fivefold.all(axis=1) & (ticks > 0).any(axis=1)
    if doubtful.any() and not hints.pays_for:
        raise InputError(
            f"{_where(table, doubtful.argmax())}: these look like the coins paid for a bet of five. "
            f"If they are, {passing('pays-for', MAX_COINS)}; or {option('pays-for', 1)} if they are for each coin."
        )
    return ticks


def _read_column(table: pa.Table, index: int, read: Callable[[str], Any], empty: object) -> NDArray[Any]:
    """Each different cell is read once."""
    column = table[index].combine_chunks()
    coded = pc.dictionary_encode(column.dictionary_decode() if pa.types.is_dictionary(column.type) else column)
    codes, values = coded.indices.fill_null(len(coded.dictionary)).to_numpy(), []
    try:
        for cell in coded.dictionary.to_pylist():
            text = " ".join(str(cell).split())
            values.append(empty if text in ("", "-") or cell != cell else read(text))  # A data frame's gap is NaN.
    except InputError as error:
        raise InputError(f"{_where(table, np.argmax(codes == len(values)))}: {error}") from None
    return np.asarray(np.array([*values, empty], object if empty == "" else np.int64)[codes])


def _percent(cell: str) -> str:
    """A return from elsewhere, which ours is checked against."""
    if not (found := re.fullmatch(r"(\d{1,3}(?:[.,]\d+)?) ?(%?)", cell)):
        raise InputError(f"the return is {quoted(cell)}, which is not a number.")
    number = Decimal(found[1].replace(",", "."))
    percent = number if found[2] or number > 10 else number.scaleb(2)
    return f"{round(percent, min(8, -int(percent.as_tuple().exponent))):f}"


def _where(table: pa.Table, row: Any) -> str:
    return f"line {table[_LINE][int(row)]}" if _LINE in table.column_names else f"row {row + 1}"
