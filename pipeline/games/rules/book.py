"""A strategy as arrays, in which the literal player looks up each hold and the answer to each offer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pipeline.engine.shortlist import Shortlist, starts_of
from pipeline.errors import InputError
from pipeline.games.rules.choices import Choice, Dreams
from pipeline.games.rules.model import Model
from pipeline.games.rules.solver import Strategy
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import inlined

MOST_ANSWERS = 1_500_000_000


class Book(NamedTuple):
    """Each situation, and each offer, has a path."""

    paths: Ints  # Ascending.
    first_answer: Ints  # For each path: where its contests start in `answers`,
    first_class: Ints  # and where its group's classes start in the next two.
    contest_of: Ints
    first_hold: Ints
    holds: Ints
    answers: Ints  # The hold's pick, or 1 to take the offer.
    member_of_class: Ints  # Where each class stands in its group.


def write_book(strategy: Strategy, indexes: Ints | None = None) -> tuple[Book, dict[int, Dreams]]:
    """For these states, or all. Also gives the Dream Cards of each, by its code."""
    hands, dreams_by_code, states = strategy.model.hands, dict[int, Dreams](), len(strategy.values)
    entries, first_class_of = list[tuple[Ints, Ints, int]](), dict[Shortlist, int]()
    for block, choices in strategy.play(strategy.blocks(indexes)):
        dreams_by_code |= dict(zip(strategy.space.codes[block].tolist(), choices[0].dreams, strict=False))
        for choice in choices:
            classes_so_far = sum(len(each.contest_of) for each in first_class_of)
            first_class = first_class_of.setdefault(choice.listed.shortlist, classes_so_far)
            entries += [(paths, answers, first_class) for paths, answers in _answers(strategy.model, choice)]
        if indexes is None and sum(each[1].size for each in entries) * states / (block[-1] + 1) > MOST_ANSWERS:
            raise InputError(
                f"playing this game needs a list of its holds in all {states:,} states, which would pass the limit "
                f"of {MOST_ANSWERS / 1e9:g} GB."
            )
    paths, answers, first_classes = zip(*entries, strict=True)
    counts, order = list(map(len, paths)), np.argsort(np.concatenate(paths))
    member_of = np.empty(len(hands.group_of), np.int32)
    for members in hands.members:
        member_of[members] = np.arange(len(members))
    first_holds = zip(first_class_of, starts_of([len(each.holds) for each in first_class_of]), strict=False)
    book = Book(
        paths=np.concatenate(paths)[order],
        first_answer=starts_of(np.repeat([each.shape[1] for each in answers], counts))[order],
        first_class=np.repeat(first_classes, counts)[order],
        contest_of=np.concatenate([each.contest_of for each in first_class_of], dtype=np.int32),
        first_hold=np.concatenate([each.first_hold + first for each, first in first_holds], dtype=np.int32),
        holds=np.concatenate([each.holds for each in first_class_of]),
        answers=np.concatenate([each.ravel() for each in answers], dtype=np.uint8),
        member_of_class=member_of,
    )
    return book, dreams_by_code


def _answers(model: Model, choice: Choice) -> Iterator[tuple[Ints, Ints]]:
    """Paths, and an answer (paths, contests) at each."""
    rows = choice.rows
    yield rows.path, choice.picks.T
    for column, number in enumerate(model.optional):
        if choice.reached is not None and len(taken := np.flatnonzero(rows.fired[:, number])):
            firsts = np.flatnonzero(np.diff(rows.offers[taken, column], prepend=0))
            yield rows.offers[taken[firsts], column], np.logical_or.reduceat(choice.reached[:, taken], firsts, axis=1).T


@inlined
def look_up(book: Book, path: int, dealt: int) -> tuple[int, int]:
    """The answer for this deal, and where its holds start."""
    low, high = 0, len(book.paths) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if book.paths[middle] < path else (low, middle)
    if book.paths[low] != path:
        raise RuntimeError("the solver did not foresee this situation")
    own = book.first_class[low] + book.member_of_class[dealt]
    return book.answers[book.first_answer[low] + book.contest_of[own]], book.first_hold[own]
