"""Where some holds fall short of perfect play, grouped so that a player can learn from it."""

import functools
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, RANKS, format_cards, format_held
from pipeline.engine.scoring import are_wild
from pipeline.questions.chart.chart import Chart, Judge
from pipeline.questions.chart.choices import load_choices
from pipeline.questions.chart.language import Language
from pipeline.questions.chart.shapes import neighbour_ranks
from pipeline.questions.chart.vocabulary import QUICK_HOLDS, made_hands, one_card, rank_list
from pipeline.questions.chart.wording import DISCARD_ALL, ONLY_WILDS
from pipeline.runtime import cache
from pipeline.runtime.arrays import Bools, Ints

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
    deck, deals, weights = judge.paytable.deck, judge.classes.deals, judge.classes.weights
    choices, (names, name_of_shape) = (
        load_choices(deck),
        shape_names(deck, judge.high_cards, judge.solution.has_quick_quads),
    )
    played_shapes, losses = choices.shapes_of(holds), judge.losses(holds)
    wrong = np.flatnonzero(losses > 0)
    best_shapes = choices.shapes_of(judge.best.holds)
    played, better = name_of_shape[played_shapes], name_of_shape[best_shapes]
    wilds = choices.shapes.dealt_wilds[played_shapes].astype(np.int32)
    situations = wilds * len(names) + played

    def causes(rows: Ints, better_holds: Ints) -> Ints:
        return _causes(judge, rows, holds[rows], better_holds) * by_cause

    cause = causes(wrong, judge.best.holds[wrong])
    _, groups = np.unique((situations[wrong] * len(names) + better[wrong]) * len(CAUSES) + cause, return_inverse=True)
    costs = np.bincount(groups, losses[wrong])

    def describe(group: int, cost: float) -> Mistake:
        members, its_cause = wrong[groups == group], cause[groups == group][0]
        row = members[(losses[members] / weights[members]).argmax()]
        alike = np.flatnonzero(situations == situations[row])
        owners, places = np.nonzero((name_of_shape == better[row]).take(choices.shape_of[alike]))
        is_other = choices.holds[alike[owners], places] != holds[alike[owners]]
        owners, places = owners[is_other], places[is_other]
        has_cause = causes(alike[owners], choices.holds[alike[owners], places]) == its_cause
        similar, offered = alike[owners[has_cause]], choices.shape_of[alike[owners], places][has_cause]
        counts = choices.shapes.rank_counts
        right, kept = counts[best_shapes[members]], counts[played_shapes[members]]
        better_ranks, fits = _deciding_ranks(right, counts[offered], similar)
        similar, offered = similar[fits], offered[fits]
        let_go = (counts[played_shapes[similar]] - counts[offered]).clip(0)
        ranks_let_go, fits = _deciding_ranks((kept - right).clip(0), let_go, similar)
        return Mistake(
            int(wilds[row]),
            names[played[row]],
            names[better[row]],
            CAUSES[its_cause] if by_cause else None,
            cost,
            int(weights[members].sum()),
            float(weights[members].sum() / weights[np.unique(similar[fits])].sum()),
            format_cards(deals[row]),
            format_held(deals[row], holds[row]),
            format_held(deals[row], judge.best.holds[row]),
            better_ranks,
            ranks_let_go,
        )

    costliest = np.argsort(-costs, kind="stable")[:most]
    listed, mended, rtp = list[Mistake](), holds, float(judge.figures_with(holds).rtp)
    for together in [costliest] if judge.solution.has_many_states else costliest[:, None]:
        trial, members = mended.copy(), wrong[np.isin(groups, together)]
        trial[members] = judge.best.holds[members]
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
    words = [f"with {RANKS[rank]}" for rank in always] + ([f"no {rank_list(tuple(never))}"] if len(never) else [])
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
    (lines, holds), deals, uses = chart.play, judge.classes.deals, []
    evs, is_wrong = judge.evs[judge.table.outcomes_of(holds)], judge.losses(holds) > 0
    for number, line in enumerate(chart.lines):
        rows = np.flatnonzero(lines == number)
        labels = number + 1, line.wilds, line.text
        if not len(rows):
            uses.append(LineUse(*labels, 0, None, None))
            continue
        right = rows if is_wrong[rows].all() else rows[~is_wrong[rows]]
        row = right[np.argsort(evs[right], kind="stable")[len(right) // 2]]
        uses.append(
            LineUse(
                *labels, float(judge.chances[rows].sum()), format_cards(deals[row]), format_held(deals[row], holds[row])
            )
        )
    return uses


def _causes(judge: Judge, rows: Ints, played: Ints, better: Ints) -> Ints:
    deck, deals = judge.paytable.deck, judge.classes.deals[rows].astype(np.int16)
    natural = ~are_wild(deck, deals)

    def suits_and_ranks(holds: Ints) -> list[Ints]:
        chosen = natural & (holds[:, None] >> np.arange(HAND_SIZE) & 1 > 0)
        return [np.bitwise_or.reduce((1 << each) * chosen, axis=1) for each in (deals & 3, deals >> 2)]

    thrown_suits, thrown_ranks = suits_and_ranks(~(played | better))

    def penalties(holds: Ints) -> Ints:
        suits, ranks = suits_and_ranks(holds)
        flush = (np.bitwise_count(suits) == 1) & (suits & thrown_suits > 0)
        return np.asarray(flush + 2 * (neighbour_ranks()[0][ranks] & thrown_ranks > 0))

    own = penalties(played)
    return np.asarray(np.select([own > 0, thrown_ranks & judge.high_cards > 0, penalties(better) == 0], [own, 4, 5]))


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
    names += [f"{suits} {high}{low}" for suits in ("suited", "unsuited") for high, low in combinations("AKQJT", 2)]
    for hand, size in product(("royal", "straight flush", "flush", "straight"), (4, 3, 2)):
        gaps = (", no gaps", ", 1 gap", ", 2 gaps", ", 3+ gaps") if "straight" in hand else ("",)
        names += [f"{size} to a {hand}{count}" for count in gaps]
    names += ["4 to a natural royal", "3 to a natural royal", "pair with a 2-A kicker"]
    language = Language(load_choices(deck).shapes, high_cards)
    fits = np.array([*map(language.line, names), np.ones(len(language.highs), np.bool_)])
    return [*names, "other cards"], fits.argmax(axis=0)
