"""Where some holds fall short of perfect play, grouped so that a player can learn from it.

A chart keeps Ks Ts from Ks Ts 9h 3s 2d, where the king alone is better: the 3s and the 9h are *penalties*, cards thrown
away that the hold would have liked to draw. Every deal on which "suited KT" is played, "a K" is better and the cause is
the same belongs to one *mistake*. It is told with its cost, its costliest deal, and how often such deals call for it.
"""

import functools
from dataclasses import dataclass
from itertools import product

import numpy as np

from pipeline.cards.deck import Deck
from pipeline.cards.notation import RANKS, format_cards, format_held
from pipeline.cards.subsets import HOLD_ALL, KEEPS
from pipeline.engine.scoring import are_wild
from pipeline.runtime import cache
from pipeline.runtime.arrays import Bools, Ints

from .chart import Chart, Judge
from .choices import load_choices
from .language import Language
from .shapes import neighbour_ranks
from .vocabulary import QUICK_HOLDS, TWO_ROYAL_CARDS, made_hands, one_card, rank_list
from .wording import DISCARD_ALL, ONLY_WILDS

_MOST_HOLDS_NAMED = 6
_ROUNDING = 1e-12  # Two returns that differ by less are the same.
# A penalty is a card that both holds discard, and that the hold played would have liked to draw.
CAUSES = (
    "other",
    "flush penalty",
    "straight penalty",
    "flush and straight penalty",
    "high-card penalty",
    "no penalty to the better hold",
)


@dataclass(frozen=True)
class Mistake:
    """Deals on which one kind of hold is played and another is better."""

    wilds: int
    played: str
    better: str
    cause: str | None
    cost: float  # Return lost.
    deals: int
    share_of_similar: float  # Of the deals with both kinds of hold, these ranks and this cause.
    deal: str  # The costliest example.
    hold: str
    best_hold: str
    better_ranks: str | None  # Those that the better hold has in all these deals, as in "AA" or "no A or T".
    ranks_let_go: str | None  # The same, of the cards that only the hold played keeps.


def mistakes(judge: Judge, holds: Ints, most: int, by_cause: bool = True) -> tuple[tuple[Mistake, ...], float]:
    """The costliest groups of mistakes in playing `holds` (classes,), and the return that is lost in all other ways.

    In a feature game, the cost of a hold depends on how often each state, roll and deal comes up, and so on all the
    other holds. There the groups are mended one after another, and each costs what the return then gains. With many
    states that would take minutes for each, so all are mended together, and share the gain by their estimates.
    """
    deals, weights, choices = judge.classes.deals, judge.classes.weights, load_choices(judge.deck)
    names, name_of_shape = shape_names(judge.deck, judge.high_cards, judge.solution.has_quick_quads)
    best_holds, losses, counts = judge.best.holds, judge.losses(holds), choices.shapes.rank_counts
    played_shapes, best_shapes = choices.shapes_of(holds), choices.shapes_of(best_holds)
    played, better = name_of_shape[played_shapes], name_of_shape[best_shapes]
    wilds = choices.shapes.dealt_wilds[played_shapes].astype(int)
    play = wilds * len(names) + played  # Equal where the same kind of hold is played, among as many wild cards.

    def causes(rows: Ints, better_holds: Ints) -> Ints:
        return _causes(judge, rows, holds[rows], better_holds) * by_cause

    wrong = np.flatnonzero(losses > 0)
    cause = causes(wrong, best_holds[wrong])
    _, groups = np.unique((play[wrong] * len(names) + better[wrong]) * len(CAUSES) + cause, return_inverse=True)
    costs = np.bincount(groups, losses[wrong])

    def describe(group: int, cost: float) -> Mistake:
        members, its_cause = wrong[groups == group], cause[groups == group][0]
        row = members[(losses[members] / weights[members]).argmax()]

        # The similar deals are played alike, and offer another hold of the better kind with the same cause.
        alike = np.flatnonzero(play == play[row])
        is_offer = (name_of_shape == better[row])[choices.shape_of[alike]] & (
            choices.holds[alike] != holds[alike, None]
        )
        owners, indexes = np.nonzero(is_offer)
        similar = alike[owners]
        has_cause = causes(similar, choices.holds[similar, indexes]) == its_cause
        similar, offered = similar[has_cause], counts[choices.shape_of[similar, indexes][has_cause]]

        # Narrow them by the ranks that the better hold keeps, and then by those that it lets go.
        right, kept = counts[best_shapes[members]], counts[played_shapes[members]]
        better_ranks, fits = _deciding_ranks(right, offered, similar)
        similar = similar[fits]
        let_go = (counts[played_shapes[similar]] - offered[fits]).clip(0)
        ranks_let_go, fits = _deciding_ranks((kept - right).clip(0), let_go, similar)
        count = int(weights[members].sum())
        return Mistake(
            wilds=int(wilds[row]),
            played=names[played[row]],
            better=names[better[row]],
            cause=CAUSES[its_cause] if by_cause else None,
            cost=cost,
            deals=count,
            share_of_similar=count / int(weights[np.unique(similar[fits])].sum()),
            deal=format_cards(deals[row]),
            hold=format_held(deals[row], holds[row]),
            best_hold=format_held(deals[row], best_holds[row]),
            better_ranks=better_ranks,
            ranks_let_go=ranks_let_go,
        )

    costliest = np.argsort(-costs, kind="stable")[:most]
    listed, mended, rtp = list[Mistake](), holds, float(judge.figures_with(holds).rtp)
    for together in [costliest] if judge.solution.has_many_states else costliest[:, None]:
        trial, members = mended.copy(), wrong[np.isin(groups, together)]
        trial[members] = best_holds[members]
        estimate = float(costs[together].sum())
        gain = estimate if judge.solution.is_plain else float(judge.figures_with(trial).rtp - rtp)
        if gain > _ROUNDING:
            listed += [describe(group, gain * float(costs[group] / estimate)) for group in together]
            mended, rtp = trial, rtp + gain
    rest = float(judge.optimal_rtp - rtp)
    return tuple(sorted(listed, key=lambda mistake: -mistake.cost)), rest if rest > _ROUNDING else 0.0


def _deciding_ranks(chosen: Ints, offered: Ints, deals: Ints) -> tuple[str | None, Bools]:
    """Words for the ranks of the `chosen` cards, and which of those `offered` in some `deals` they fit.

    Cards are counts by rank, (n, 13). If every high pair is offered and only aces are chosen, the words are "AA".
    """
    options: list[tuple[str | None, Bools]] = [(None, np.ones(len(offered), np.bool_))]
    if len(distinct := np.unique(chosen, axis=0)) <= _MOST_HOLDS_NAMED and distinct.any(axis=1).all():
        held = ("".join(np.repeat(list(RANKS), counts)[::-1]) for counts in distinct)
        options.append((" or ".join(held), np.asarray((offered[:, None] == distinct).all(axis=2).any(axis=1))))
    always, never = np.flatnonzero(chosen.all(axis=0)), np.flatnonzero(offered.any(axis=0) & ~chosen.any(axis=0))
    words = [f"with {RANKS[rank]}" for rank in always] + ([f"no {rank_list(never)}"] if len(never) else [])
    options.append((", ".join(words), np.asarray(offered[:, always].all(axis=1) & ~offered[:, never].any(axis=1))))
    return min(options, key=lambda option: len(np.unique(deals[option[1]])))


@dataclass(frozen=True)
class LineUse:
    number: int  # From 1.
    wilds: int  # It is for deals with this many wild cards.
    line: str
    probability: float  # That a deal is played by the line.
    deal: str | None  # A typical one, if there is any.
    hold: str | None


def line_uses(judge: Judge, chart: Chart) -> list[LineUse]:
    """An example is a deal that the line plays perfectly, of median value among those."""
    lines, holds = chart.play
    deals, uses = judge.classes.deals, []
    evs, is_wrong = judge.evs[judge.table.outcomes_of(holds)], judge.losses(holds) > 0
    for number, line in enumerate(chart.lines):
        rows = np.flatnonzero(lines == number)
        deal = hold = None
        if len(right := rows if is_wrong[rows].all() else rows[~is_wrong[rows]]):
            row = right[np.argsort(evs[right], kind="stable")[len(right) // 2]]
            deal, hold = format_cards(deals[row]), format_held(deals[row], holds[row])
        uses.append(LineUse(number + 1, line.wilds, line.text, float(judge.chances[rows].sum()), deal, hold))
    return uses


def _causes(judge: Judge, rows: Ints, played: Ints, better: Ints) -> Ints:
    """Indexes into CAUSES, for these classes and two holds of each.

    A flush penalty counts 1 and a straight penalty 2, so both make 3. The last two causes are tried if it has neither.
    """
    deals = judge.classes.deals[rows].astype(np.int16)
    natural = ~are_wild(judge.deck, deals)

    def suits_and_ranks(holds: Ints) -> list[Ints]:
        chosen = natural & KEEPS[holds]
        return [np.bitwise_or.reduce((1 << each) * chosen, axis=1) for each in (deals & 3, deals >> 2)]

    thrown_suits, thrown_ranks = suits_and_ranks(HOLD_ALL - (played | better))

    def penalties(holds: Ints) -> Ints:
        suits, ranks = suits_and_ranks(holds)
        flush = (np.bitwise_count(suits) == 1) & (suits & thrown_suits > 0)
        return np.asarray(flush + 2 * (neighbour_ranks()[0][ranks] & thrown_ranks > 0))

    own = penalties(played)
    return np.select([own > 0, thrown_ranks & judge.high_cards > 0, penalties(better) == 0], [own, 4, 5])


@functools.lru_cache(maxsize=2)
def shape_names(deck: Deck, high_cards: int, with_quick_quads: bool) -> tuple[list[str], Ints]:
    """Lines that describe holds, and the first that fits each shape."""
    key = deck, high_cards, with_quick_quads
    return cache.cached(__name__, repr(key), lambda: _name_shapes(*key))


def _name_shapes(deck: Deck, high_cards: int, with_quick_quads: bool) -> tuple[list[str], Ints]:
    names = list(QUICK_HOLDS) if with_quick_quads else []
    names += [DISCARD_ALL, ONLY_WILDS, *map(one_card, RANKS), *made_hands(deck.wild_count)[:-1]]
    names += [*(["high pair", "low pair"] if high_cards else []), "pair", "two pair"]
    names += [f"{size} of a kind with a 2-A kicker" for size in ("four", "three")]
    names += TWO_ROYAL_CARDS
    for hand, size in product(("royal", "straight flush", "flush", "straight"), (4, 3, 2)):
        gaps = (", no gaps", ", 1 gap", ", 2 gaps", ", 3+ gaps") if "straight" in hand else ("",)
        names += [f"{size} to a {hand}{count}" for count in gaps]
    names += ["4 to a natural royal", "3 to a natural royal", "pair with a 2-A kicker"]
    language = Language(load_choices(deck).shapes, high_cards)
    fits = np.array([*map(language.line, names), np.ones(len(language.highs), np.bool_)])
    return [*names, "other cards"], fits.argmax(axis=0)
