"""A run's inputs, in a form that costs the driver almost nothing to hold and to send.

Many files are read by the workers. Each hands back its paytables pickled, and the driver passes them on unopened.
"""

import hashlib
import pickle
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple, cast

from pipeline import notices
from pipeline.errors import InputError, Problems
from pipeline.games.variant import NO_FEATURE
from pipeline.paytable.model import Paytable
from pipeline.read.games import Hints
from pipeline.read.pay_rows import PayRows, read_pay_rows
from pipeline.read.sources import Reader, check_ids, readers, with_hinted_feature
from pipeline.results import Row
from pipeline.units.executors import in_order, slices_for
from pipeline.units.protocols import Executor

from .settings import RunRequest

_FILES_PER_UNIT = (100, 2_000)  # The least that is worth sending out, and the most.


class _Packed(NamedTuple):
    """A pickled paytable, with all that the driver needs to know of it."""

    id: str
    origin: str
    hash: str
    game: str  # The same text for the same game.
    is_ordinary: bool
    is_special: bool  # It plays a feature, or describes one.
    digest: str  # Its `repr`, by which a later run knows a finished unit.
    pickled: bytes

    @classmethod
    def of(cls, paytable: Paytable) -> "_Packed":
        game = hashlib.sha256(repr(paytable.game).encode()).hexdigest()
        is_ordinary, is_special = not paytable.feature, bool(paytable.feature or paytable.offered)
        return cls(
            paytable.id,
            paytable.origin,
            paytable.hash,
            game,
            is_ordinary,
            is_special,
            repr(paytable),
            pickle.dumps(paytable),
        )

    def opened(self) -> Paytable:
        return cast(Paytable, pickle.loads(self.pickled))


@dataclass(frozen=True, repr=False)
class PackedPaytables:
    """Paytables of one game."""

    packed: Sequence[_Packed]

    @property
    def first(self) -> Paytable:
        return self.packed[0].opened()

    def __len__(self) -> int:
        return len(self.packed)

    def __getitem__(self, rows: slice) -> "PackedPaytables":
        return PackedPaytables(self.packed[rows])

    def __iter__(self) -> Iterator[Paytable]:
        return (each.opened() for each in self.packed)

    def __repr__(self) -> str:
        return repr([each.digest for each in self.packed])


Batch = PackedPaytables | PayRows


@dataclass(frozen=True)
class Inputs:
    ordinary: list[Batch]
    special: list[Paytable]  # Those that play a feature or describe one, by id.
    listed: list[Row]  # For the manifest: each paytable, or each game of a table.

    @classmethod
    def of(cls, paytables: Sequence[Paytable]) -> "Inputs":
        return _inputs(list(map(_Packed.of, paytables)), [])


class Unread:
    """Inputs that have been found, but not parsed. The files' bytes are here, as a worker may not see this disk."""

    def __init__(self, request: RunRequest, skip: Path | None) -> None:
        """`skip` is the folder of runs, which is not searched for paytables."""
        self.readers: list[Reader] = []
        self.tables: list[PayRows] = []  # With a paytable in each row. They stay as columns, which is far smaller.
        self.problems, hints = Problems(), request.hints
        for source in request.paths:
            with self.problems.gather():
                tables = None if isinstance(source, Paytable) else read_pay_rows(source, hints)
                if tables is None:
                    self.readers.extend(readers(source, hints, skip, self.problems))
                elif hints.feature in (None, NO_FEATURE):
                    self.tables += tables
                else:
                    self.readers += [
                        partial(_with_feature, rows[row : row + 1], hints)
                        for rows in tables
                        for row in range(len(rows))
                    ]
        self.is_long = len(self.readers) >= 2 * _FILES_PER_UNIT[0]

    def read(self, executor: Executor | None = None) -> Inputs:
        """On the executor's workers, if there is one. Reports every bad file."""
        tasks = [
            partial(_read, self.readers[some]) for some in slices_for(executor, len(self.readers), *_FILES_PER_UNIT)
        ]
        packed = []
        for some, heard, problems in in_order(executor, tasks):
            packed += some
            for text, level in heard:
                notices.tell(text, level)
            for problem in problems:
                self.problems.add(problem)
        in_tables = ((name, rows.first.origin) for rows in self.tables for name in rows.labels["id"])
        check_ids(chain(((each.id, each.origin) for each in packed), in_tables), self.problems)
        self.problems.raise_any()
        return _inputs(packed, self.tables)


def _read(some: Sequence[Reader]) -> tuple[list[_Packed], list[tuple[str, int]], list[str]]:
    packed, problems = [], list[str]()
    with notices.held_back() as heard:
        for read in some:
            try:
                packed += [_Packed.of(paytable) for paytable in read()]
            except InputError as error:
                problems += error.problems
    return packed, heard, problems


def _with_feature(rows: PayRows, hints: Hints) -> list[Paytable]:
    return [with_hinted_feature(paytable, hints) for paytable in rows]


def _inputs(packed: list[_Packed], tables: list[PayRows]) -> Inputs:
    packed.sort(key=lambda each: each.id)
    games = defaultdict(list)
    for each in packed:
        if each.is_ordinary:
            games[each.game].append(each)
    listed: list[Row] = [{"paytable_id": each.id, "from": each.origin, "paytable_hash": each.hash} for each in packed]
    for rows in tables:
        digest = hashlib.sha256(repr(rows).encode()).hexdigest()[:16]
        listed.append({"from": rows.first.origin, "paytables": len(rows), "table_hash": digest})
    special = [each.opened() for each in packed if each.is_special]
    return Inputs([*map(PackedPaytables, games.values()), *tables], special, listed)
