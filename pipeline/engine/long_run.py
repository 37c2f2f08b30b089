"""The best long-run return of a machine with a memory, by policy iteration.

In Multi-Strike any win leads to a deal that pays double. So from 6c 6d Ks Qs 2h one keeps the king and queen, which
win more often, and not the sixes, which win more: a hand is worth its pay plus the *value* of the state that it leads
to. A state's value is how much better it is to start there than in the first, and solves

    value = win - rtp * stake + the next state's expected value

A *pass* takes a guess at the values, and chooses the holds that make `win + next value` largest. Solving the equations
for those holds gives a better guess, and a few passes reach the best. The last also proves it: whatever the guess, no
strategy gains more on a deal than a pass adds to some state's value. So the equations need only be solved roughly.

That gain, over the smallest stake, bounds the error. If some deals are free, one more pass is needed: it shows that
at a slightly higher return every state would lose, so that no strategy reaches it, and free play cannot go on for ever.
"""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from pipeline import notices
from pipeline.errors import InputError
from pipeline.paytable.amounts import format_percent
from pipeline.runtime.arrays import Floats

PROMISED_ERROR = 1e-9
FEW_STATES = 20_000  # Up to so many take seconds, and are solved without a word.
MOST_DENSE = 1200  # Up to so many, moves are one square array.

_MOST_PASSES = 40
_QUICK_ROUNDS, _MOST_ROUNDS = 10, 60  # Of the Krylov method: alone, and then with a rough inverse.
_QUICK_TO_FACTOR = 200_000  # With up to so many moves, that inverse costs less than a round.
_LIKELY = 0.005  # Of a state's chance of being left.
_NOT_SINGULAR = 1e-9
_LEAST_STAKE = 1e-9  # Of the largest. A mean stake below this is taken for none.
_ROUNDING = 2.0**-43  # Allowed for in every bound, as a share of the largest worth: 500 last digits.
_RESTART = 1e-13  # A strategy may trap play in either of two sets of states. This chance of leaving ties them together.

log = logging.getLogger(__name__)

S = TypeVar("S")


class Checkpoints(Protocol):
    """Where passes are kept, so that work goes on after a kill."""

    @property
    def save(self) -> Callable[[str, Any], None]: ...

    @property
    def recall(self) -> Callable[[str], Any]: ...


class Pass(NamedTuple, Generic[S]):
    worths: Floats  # (states,) of the best play's win and next state
    moves: Any  # (states, states) its chance of going from each to each: an array, or a SciPy matrix or operator
    strategy: S  # Whatever else the game wants of it.


class LongRun(NamedTuple, Generic[S]):
    rtp: float
    error: float  # Proven.
    values: Floats  # (states,)
    last: Pass[S]


class Problem(NamedTuple, Generic[S]):
    name: str
    improve: Callable[[Floats, float], Pass[S]]  # From the values, and the error so far.
    stakes: Floats  # (states,)
    enough: float = PROMISED_ERROR / 20  # The error at which passes stop.


class EndlessFreePlayError(Exception):
    """Some strategy need never stake anything again."""


def iterate(problem: Problem[S], guess: Callable[[], Floats], checkpoints: Checkpoints | None = None) -> LongRun[S]:
    """Passes until the error is small enough, or falls no more. It raises InputError if that is above the promise."""
    saved, number = None, 0
    while checkpoints and (later := checkpoints.recall(f"{problem.name} pass {number + 1}")):
        saved, number = later, number + 1
    if saved:
        notices.tell(f"{problem.name}: going on after pass {number} of an unpublished run.")
    error, rtp, values = saved or (np.inf, 0.0, guess())
    values = values.copy()  # What is read from a file cannot be written, and kernels would compile again for that.
    stakes, errors = problem.stakes, [np.inf] * 3
    while True:
        number, last = number + 1, problem.improve(values, error)
        added = last.worths - values
        if stakes.min() == stakes.max():  # Then the middle of the bounds is the best guess.
            rtp = float((added.max() + added.min()) / 2 / stakes[0])
        gains = added - rtp * stakes
        largest_gain, rounding = np.abs(gains).max(), _rounding(last.worths)
        stake, extra_stakes = (stakes.min(), None) if stakes.min() else _mean_stake(last.moves, stakes)
        error = float((largest_gain + rounding) / stake)
        if len(values) > FEW_STATES:
            ends = (format_percent(rtp + side * error, 9) for side in (-1, 1))
            log.info("%s: pass %d puts the return between %s and %s.", problem.name, number, *ends)
        is_stuck = largest_gain <= rounding or (error >= max(errors[-3:]) and number > 8)
        if error <= problem.enough or is_stuck or number >= _MOST_PASSES:
            break
        errors.append(error)
        more_rtp, more_values = evaluate(last.moves, gains, stakes, max(min(error / 10, 1e-4), 1e-9))
        rtp, values = rtp + more_rtp, values + more_values
        del last  # The next is as large.
        if checkpoints:
            checkpoints.save(f"{problem.name} pass {number}", [error, rtp, values])
    if extra_stakes is not None:  # Some deals are free. At a slightly higher return, every state must lose.
        margin = 2.5 * error
        lowered = values - margin * extra_stakes
        worths = problem.improve(lowered, np.inf).worths
        error = margin if (worths - lowered - (rtp + margin) * stakes).max() < -_rounding(worths) else np.inf
    if not error <= PROMISED_ERROR * max(1, abs(rtp) / 100):
        raise _unsettled("the return cannot be proven")
    return LongRun(rtp, error, values, last)


def _rounding(worths: Floats) -> float:
    return _ROUNDING * (1 + float(np.abs(worths).max()))


def _mean_stake(moves: Any, stakes: Floats) -> tuple[float, Floats]:
    """Also how much more is staked in the long run from each state than from the first."""
    mean, extra = evaluate(moves, stakes, np.ones(len(stakes)), 1e-6)
    if not mean > _LEAST_STAKE * stakes.max():
        raise EndlessFreePlayError
    return mean, extra


def _unsettled(what: str) -> InputError:
    return InputError(
        f"{what} to within {PROMISED_ERROR:.0e}. Play can stay in some states for ever, or leaves them too rarely. "
        "Give them a likelier way out."
    )


def evaluate(moves: Any, wins: Floats, stakes: Floats, tolerance: float = 1e-13) -> tuple[float, Floats]:
    """The return of fixed holds, and each state's value."""
    unknowns = _solve(moves, stakes, wins, tolerance)
    return float(unknowns[0]), np.append(0, unknowns[1:])


def with_stopping(moves: Any, profits: Floats) -> Floats:
    """What each state is worth to a player who may walk away, given the mean profit of a deal there.

    The player starts by playing only where a deal gains, and adds the states that this makes worth playing.
    """
    values, playing = np.zeros(len(profits)), np.zeros(len(profits), np.bool_)
    while (added := ~playing & (profits + moves @ values > PROMISED_ERROR)).any():
        own = np.flatnonzero(playing := playing | added)
        values[own] = until_stopping(moves[own][:, own], profits[own])
    return values


def until_stopping(moves: Any, profits: Floats) -> Floats:
    """From each state, the mean sum of the profits, where play stops with the chance that `moves` leaves over.

    With a first state added, in which play has stopped, these are the usual equations with no stake.
    """
    if isinstance(moves, np.ndarray):
        padded = np.pad(moves, (1, 0))
    else:
        from scipy import sparse

        padded = sparse.block_diag([sparse.csr_array((1, 1)), moves], "csr")
    return evaluate(padded, np.append(0, profits), np.eye(1, len(profits) + 1)[0], 1e-9)[1][1:]


def stationary(moves: Any) -> Floats:
    """The share of deals that is played in each state."""
    if isinstance(moves, np.ndarray):
        return _gth_elimination(moves)
    ones = np.ones(moves.shape[0])
    chances = _solve(moves, ones, np.eye(1, len(ones))[0], 1e-13, is_backwards=True).clip(min=0)
    chances /= chances.sum()
    if not np.abs(moves.T @ chances - chances).sum() <= PROMISED_ERROR:
        raise _unsettled("the chance of each state cannot be found")
    return chances


def _gth_elimination(moves: Floats) -> Floats:
    """States are folded into the others one by one, with no subtraction, so that rare ones keep all their digits."""
    folded = moves.copy()
    folded[:, 0] += 1e-100  # The first state may be one that play never comes back to.
    for last in range(len(folded) - 1, 0, -1):
        sources = np.flatnonzero(folded[:last, last])
        folded[sources, last] /= folded[last, :last].sum()
        folded[sources, :last] += np.outer(folded[sources, last], folded[last, :last])
    shares = np.ones(len(folded))
    for state in range(1, len(folded)):
        shares[state] = shares[:state] @ folded[:state, state]
        shares[: state + 1] /= shares[: state + 1].sum()
    return np.where(shares > 1e-60, shares, 0)


def _solve(moves: Any, stakes: Floats, knowns: Floats, tolerance: float, is_backwards: bool = False) -> Floats:
    """The equations for the values, or their transpose. The first state's is 0, which leaves its column for the return.

    Most games forget their state within some thousand deals, and a Krylov method is quick. A counter that climbs
    through thousands of values or moves only on a rare hand is too slow for it alone.
    """
    if isinstance(moves, np.ndarray):
        equations = np.eye(len(stakes)) - (1 - _RESTART) * moves
        equations[:, 0] = stakes
        return np.linalg.solve(equations.T if is_backwards else equations, knowns)
    from scipy.sparse import issparse
    from scipy.sparse.linalg import LinearOperator, gcrotmk

    def forwards(unknowns: Floats) -> Floats:
        values = np.append(0, unknowns[1:])
        return np.asarray(values - moves @ values + unknowns[0] * stakes)

    def backwards(chances: Floats) -> Floats:
        return np.append(stakes @ chances, (chances - moves.T @ chances)[1:])

    operator = LinearOperator(moves.shape, backwards if is_backwards else forwards, dtype=float)
    solve = partial(gcrotmk, operator, knowns, rtol=tolerance, m=30, k=15)
    found, has_failed = solve(maxiter=1 if getattr(moves, "nnz", np.inf) <= _QUICK_TO_FACTOR else _QUICK_ROUNDS)
    if has_failed:
        inverse = _rough_inverse(moves, is_backwards) if issparse(moves) else None
        found, _ = solve(found, M=inverse, maxiter=_MOST_ROUNDS)
    return found


def _rough_inverse(moves: Any, is_backwards: bool) -> Any:
    """An incomplete LU factorisation of the equations, with only each state's likelier ways out."""
    from scipy import sparse
    from scipy.sparse.linalg import LinearOperator, spilu

    staying, likely = moves.diagonal(), sparse.csr_array(moves, copy=True)
    likely.data[likely.data < _LIKELY * np.repeat(1 - staying, np.diff(likely.indptr))] = 0
    likely.eliminate_zeros()
    diagonal = 1 + _NOT_SINGULAR - staying + likely.diagonal()
    equations: Any = sparse.csc_array(sparse.diags_array(diagonal) - likely)[1:, 1:]
    # States are in the order of their counters already, and with so many, finding another takes minutes.
    factors: Any = spilu(equations, drop_tol=1e-2, fill_factor=2, permc_spec="NATURAL", diag_pivot_thresh=0)

    def solve(knowns: Floats) -> Floats:
        return np.append(knowns[0], factors.solve(knowns[1:], "T" if is_backwards else "N"))

    return LinearOperator(moves.shape, solve, dtype=float)
