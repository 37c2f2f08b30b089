"""The long run of a game of rules. `engine/long_run.py` has the method, and this gives it its states and its passes.

The states are those that some play can reach. A pass goes through them in blocks, which workers can share. Each block
gives back its states' worths, and the chances that the best play goes from them to each other state.

If a flush wins five free deals, four spades are worth more than their pays, by the *value* of the state "free=5". But
that value depends on how the free deals are played. So guess the values, find the best holds by them, work out the
values that those holds really give, and repeat until nothing moves. A `Strategy` is thus no list of holds: it is only
the values, from which the holds of any block are found again when they are wanted.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from pipeline import notices
from pipeline.engine import long_run
from pipeline.engine.long_run import MOST_DENSE, LongRun, Pass, Problem
from pipeline.engine.optimizer import optimize
from pipeline.engine.pricing import price
from pipeline.games.variant import Bet
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.blas import one_blas_thread
from pipeline.units.executors import Rounds

from .batches import Batch, batches
from .choices import Choice, Chooser
from .model import Model
from .modes import endless_free_play
from .shares import Shares, Shortlists
from .situations import expand

_ROWS_PER_BLOCK = 2048
_CODES_PER_ROUND = 500  # A round of the search for states costs as much as following so many codes, however few it has.


@dataclass(frozen=True)
class Space:
    codes: Ints  # Ascending, so the first state is first.
    states_per_block: int

    def index_of(self, code: int) -> int | None:
        index = int(np.searchsorted(self.codes, code))
        return index if code in self.codes[index : index + 1] else None

    def blocks(self, indexes: Ints | None = None) -> list[Ints]:
        """Indexes among the states, few enough at a time to work on together."""
        indexes = np.arange(len(self.codes)) if indexes is None else indexes
        return np.split(indexes, range(self.states_per_block, len(indexes), self.states_per_block))


def survey(model: Model) -> tuple[Space, set[int]]:
    """The states, and the numbers of the rules that fire in none of them."""
    widest = max(len(expand(model, np.zeros(1, np.int32), group).start) for group in range(len(model.hands.members)))
    size = max(_ROWS_PER_BLOCK // widest, 1)
    space = Space(_reachable(model, size) if model.state_count > 1 else np.zeros(1, np.int32), size)
    unfired = {number for number, rule in enumerate(model.rules) if rule.is_written}
    for batch in every_batch(model, space.codes, size):
        late = batch.endings.late
        unfired -= {n for n in batch.fired if n not in late or batch.endings.fires[:, :, late.index(n)].any()}
        if not unfired:
            break
    return space, unfired


def every_batch(model: Model, codes: Ints, size: int) -> Iterator[Batch]:
    """Their rows' `start` counts from the first of these codes."""
    for first in notices.counted(range(0, len(codes), size), "blocks of states"):
        for group in range(len(model.hands.members)):
            rows = expand(model, codes[first : first + size], group)
            yield from batches(model, rows._replace(start=rows.start + first))


def _reachable(model: Model, size: int) -> Ints:
    """The codes that some holds and some luck lead to from the first. Each round adds those one deal further on.

    A pot that rises by one a deal would take a round for each of its values. So once the rounds have cost as much as
    finding where every code leads, that is done, and the later rounds only look it up.
    """
    count = model.state_count

    def links_from(codes: Ints) -> Iterator[tuple[Ints, Ints]]:
        return ((batch.rows.start, way[2]) for batch in every_batch(model, codes, size) for way in batch.ways_on)

    @functools.cache
    def onward() -> list[Ints]:
        links = [np.unique(starts * count + ends) for starts, ends in links_from(np.arange(count, dtype=np.int32))]
        starts, ends = np.divmod(np.unique(np.concatenate(links)), count)
        return np.split(ends, np.flatnonzero(np.diff(starts)) + 1)

    reached, newest, rounds = np.arange(count) == 0, np.zeros(1, np.int32), 0
    while len(newest):
        rounds, found = rounds + 1, []
        is_long = rounds * _CODES_PER_ROUND > count
        for ends in (onward()[code] for code in newest) if is_long else (ends for _, ends in links_from(newest)):
            found.append(ends[~reached[ends]])
            reached[found[-1]] = True
        newest = np.unique(np.concatenate(found)).astype(np.int32)
    return np.flatnonzero(reached).astype(np.int32)


def _never_fires(model: Model, number: int) -> Exception:
    pays = model.pays(())
    if not any(model.meets_dealt(number, group, pays) for group in range(len(model.hands.members))):
        cause = "no deal meets its `dealt`"
    elif not any(model.meets_final(number, pays)):
        cause = "no hand meets its `final` with this deck and these pays"
    else:
        cause = "the counters never show what its `if` asks for when its turn comes"
    return model.error(number, f"it can never fire, as {cause}.")


T = TypeVar("T")

MOST_STATES_IN_DETAIL = 300  # Beyond so many, no chain is listed, and ties go by the paytable's own pays.

# Among many states, moves with less than these chances are left out. The bound on the return does not rest on them.
_ROUGHLY, _CLOSELY = 1e-8, 1e-14
_NEARLY = 3e-5  # After a pass with less error than this, the next is likely to be the last.
_FEWEST_TO_SORT = 10_000

_shared_shortlists = lru_cache(maxsize=2)(Shortlists)


@lru_cache(maxsize=4)
def chooser_for(bet: Bet, is_exact: bool | None = None) -> Chooser:
    """Games with no counters share their shortlists, as a sweep's do. Others would only lengthen each other's."""
    model = Model(bet, is_exact=is_exact)
    if model.state_count == 1:
        return Chooser(model, _shared_shortlists(model.hands))
    return Chooser(model, Shortlists(model.hands, model.pays(()).coins, model.state_count <= MOST_DENSE))


@lru_cache(maxsize=4)
def space_of(bet: Bet) -> Space:
    """It also refuses a rule that can never fire."""
    model = chooser_for(bet).model
    space, unfired = survey(model)
    if unfired and not bet.is_trial:
        raise _never_fires(model, min(unfired))
    return space


class Played(NamedTuple):
    block: Ints  # The indexes of the states that its situations start from.
    batch: Batch
    prices: Floats
    shares: Shares


@dataclass(frozen=True, eq=False)
class Strategy:
    """The play that is best by some values, but for a chart's holds. It is small enough to send to a worker."""

    bet: Bet
    space: Space
    values: Floats  # (states,) in coins
    chart: Ints | None = None
    charted_state: int | None = None  # The index of the only state in which the chart is played.
    is_gross: bool = False  # Its holds are the best after taxes and tips, but what it wins is counted before them.

    @property
    def model(self) -> Model:
        return chooser_for(self.bet).model

    def by_code(self, values: Floats) -> Floats:
        spread = np.zeros(self.model.state_count)
        spread[self.space.codes] = values
        return spread

    def blocks(self, indexes: Ints | None = None) -> list[Ints]:
        """A state that has a chart is a block of its own."""
        blocks, own = self.space.blocks(indexes), self.charted_state
        if own is None:
            return blocks
        parts = (np.split(block, np.flatnonzero(np.diff(block == own)) + 1) for block in blocks)
        return [part for each in parts for part in each]

    def by_likeness(self, indexes: Ints) -> Ints:
        """These states in the order that solves sooner: with the first counters changing fastest, or the last.

        A block is quick if its states play alike. Mostly, they may differ in four aces' ladder but not in the flush's.
        """
        if len(indexes) <= _FEWEST_TO_SORT:
            return indexes
        model, codes = self.model, self.space.codes
        counters = [model.rungs(codes[indexes], counter) for counter in range(len(model.sizes))]
        kinds = model.hands.table.outcomes[model.hands.table.hold_outcomes[0, 0]]  # From discarding a whole deal.

        def spread_of_wins(order: Ints) -> float:
            blocks = self.space.blocks(order)
            batch = next(batches(model, expand(model, codes[blocks[len(blocks) // 2]], 0)))
            return float(np.ptp(batch.mean_by_kind(batch.wins), axis=0) @ kinds)

        return min(indexes, indexes[np.lexsort(counters[::-1])], key=spread_of_wins)

    def play(
        self, blocks: Sequence[Ints], settles_ties: bool = True, merges: bool = False
    ) -> Iterator[tuple[Ints, list[Choice]]]:
        """Each block, with the choice of every group of deals in its states."""
        best, codes, values = chooser_for(self.bet), self.space.codes, self.by_code(self.values)
        charted = replace(best, chart=self.chart)
        is_detailed = len(codes) <= MOST_STATES_IN_DETAIL
        if len(blocks) > 1 and self.chart is None:
            best.cover(np.random.default_rng(0).choice(codes, self.space.states_per_block), values)
        for block in notices.counted(blocks, "blocks of states"):
            chooser = charted if self.chart is not None and self.charted_state in (None, block[0]) else best
            with one_blas_thread():
                yield (
                    block,
                    chooser.choose(codes[block], values, settles_ties and is_detailed, merges and not is_detailed),
                )

    def played(self, blocks: Sequence[Ints], is_exact: bool = False) -> Iterator[Played]:
        """The same, batch by batch. Among many states, like situations are merged."""
        for block, choices in self.play(blocks, merges=True):
            for batch, prices, shares in (each for choice in choices for each in choice.played(is_exact)):
                yield Played(block, *self._as_paid(batch, prices), shares)

    def _as_paid(self, batch: Batch, prices: Floats) -> tuple[Batch, Floats]:
        if not self.is_gross:
            return batch, prices
        batch = replace(batch, is_gross=True)
        return batch, batch.prices(self.by_code(self.values))

    @property
    def stakes(self) -> Ints:
        """(states,) of the whole deal."""
        return self.model.stakes(self.space.codes)

    def spread(self, work: Callable[[Sequence[Ints]], T], rounds: Rounds | None, indexes: Ints) -> list[T]:
        """`work` on the blocks of these states, several at a time."""
        blocks = self.blocks(indexes)
        if not rounds or len(blocks) == 1:
            return [work(blocks)]
        return rounds.spread([partial(work, share) for share in rounds.shares(blocks)], work)

    def make_pass(self, rounds: Rounds | None, least: float = _CLOSELY, settles_ties: bool = True) -> Pass[float]:
        """Play every state once. A state's worth is its deal's mean win plus the mean value of the next state.

        Among many states, moves with a chance below `least` are left out.
        """
        indexes = self.by_likeness(np.arange(len(self.values)))
        parts = self.spread(partial(self._pass_over, least, settles_ties), rounds, indexes)
        worths, moves = zip(*(each for part in parts for each in part), strict=True)
        back = np.argsort(indexes)
        if len(self.values) <= MOST_DENSE:
            return Pass(np.concatenate(worths)[back], np.vstack(moves)[back], least)
        from scipy import sparse

        stacked: Any = sparse.vstack(moves, "csr")
        del parts, moves  # Or there would be three copies at once.
        return Pass(np.concatenate(worths)[back], stacked[back], least)

    def one_deal(self) -> tuple[Floats, Any]:
        """From each state: the mean win of a deal, and the chance (states, states) that it leads to each other."""
        worths, moves, _ = self.make_pass(None)
        return worths - moves @ self.values, moves

    def _pass_over(self, least: float, settles_ties: bool, blocks: Sequence[Ints]) -> list[tuple[Floats, Any]]:
        """For each block: its states' worths, and its rows of the matrix of moves."""
        count, results = len(self.values), list[tuple[Floats, Any]]()
        index_of = self.by_code(np.arange(count, dtype=float)).astype(np.int32)
        least = least if count > MOST_DENSE else 0
        for block, choices in self.play(blocks, settles_ties, merges=True):
            worths, moves = np.zeros(len(block)), []
            for choice in choices:
                for batch, prices, shares in choice.played():
                    batch, prices = self._as_paid(batch, prices)
                    traits = choice.listed.traits(batch.endings)[shares.outcomes]
                    occur = np.flatnonzero(traits.any(axis=0))  # From a pat hand, few sets do.
                    means = shares.mean(traits[:, occur]).T.copy()  # (traits, rows)
                    start, given, row = batch.origins
                    worths += np.bincount(start, np.einsum("tr,tr->r", means, prices.T[occur])[row] * given, len(block))
                    sets = dict(zip((occur - len(batch.endings.pays.coins)).tolist(), means, strict=True))
                    for index, chance, codes in (way for way in batch.ways_on if way[0] in sets):
                        kept = np.flatnonzero((chances := sets[index][row] * given * chance) > least)
                        moves.append((chances[kept], start[kept], index_of[codes[row[kept]]]))
            chances, starts, ends = map(np.concatenate, zip(*moves, strict=True))
            results.append((worths, _matrix(chances, starts, ends, block, count)))
        return results


def _matrix(chances: Floats, starts: Ints, ends: Ints, block: Ints, count: int) -> Any:
    if count <= MOST_DENSE:
        return np.bincount(starts * count + ends, chances, len(block) * count).reshape(-1, count)
    from scipy import sparse

    # What was left out stays where it is, so that each state's chances add up to 1.
    chances = np.append(chances, 1 - np.bincount(starts, chances))
    indexes = np.append(starts, np.arange(len(block))).astype(np.int32), np.append(ends, block).astype(np.int32)
    return sparse.csr_array((chances, indexes), (len(block), count))


class SteadyState(NamedTuple):
    """What a strategy comes to in the long run."""

    rtp: float
    error: float  # Proven, for the best play.
    values: Floats  # (states,) in coins
    chances: Floats  # (states,)
    wins: Floats  # (states,) the mean of a deal


def solve(bet: Bet, rounds: Rounds | None, guess: Floats | None = None) -> tuple[Space, SteadyState]:
    """`guess` has a value for every code, as a like game's solution gives them."""
    model, space = chooser_for(bet).model, space_of(bet)
    if model.state_count == 1 and model.stakes(space.codes).any():
        return space, SteadyState(np.nan, 0, np.zeros(1), np.ones(1), np.full(1, np.nan))  # Its figures give the rest.
    with one_blas_thread():
        rtp, error, values, last = iterate(bet, rounds, guess)
        if last.strategy != _CLOSELY:
            last = Strategy(bet, space, values).make_pass(rounds)
        wins = last.worths - last.moves @ values
        return space, SteadyState(rtp, error, values, long_run.stationary(last.moves), wins)


def iterate(bet: Bet, rounds: Rounds | None, guess: Floats | None, only_rtp: bool = False) -> LongRun[float]:
    """The passes that find the return, and the values. Ties change neither, but the other figures need them settled."""
    model, space = chooser_for(bet).model, space_of(bet)
    stakes = model.stakes(space.codes).astype(float)
    start = Strategy(bet, space, np.zeros(len(stakes)))
    free = next((model.label(number) for number, rule in enumerate(model.rules) if rule.bet == 0), "this game")
    if not stakes.max():
        raise endless_free_play(free)

    def improve(values: Floats, error: float) -> Pass[float]:
        is_near = error < _NEARLY
        return replace(start, values=values).make_pass(
            rounds, _CLOSELY if is_near else _ROUGHLY, is_near and not only_rtp
        )

    def first_guess() -> Floats:
        """The values of playing for the pays alone are near enough to keep the shortlists short."""
        if guess is not None:
            return guess[space.codes]
        table = model.hands.table
        holds = optimize(table, price(table.categories, model.pays(()).by_line)).holds
        worths, moves, _ = replace(start, chart=holds).make_pass(rounds, _ROUGHLY, False)
        return long_run.evaluate(moves, worths, stakes, 1e-4)[1]

    problem = Problem(f"{bet.paytable.id} ({bet.paytable.hash})", improve, stakes)
    problem = problem._replace(enough=long_run.PROMISED_ERROR / 3) if only_rtp else problem
    try:
        with one_blas_thread():
            return long_run.iterate(problem, first_guess, rounds)
    except long_run.EndlessFreePlayError:
        raise endless_free_play(free) from None


def evaluate(strategy: Strategy) -> SteadyState:
    """The long run of a strategy that may not be the best."""
    wins, moves = strategy.one_deal()
    rtp, values = long_run.evaluate(moves, wins, strategy.stakes.astype(float))
    return SteadyState(rtp, 0, values, long_run.stationary(moves), wins)
