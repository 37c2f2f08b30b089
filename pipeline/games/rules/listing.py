"""The best play of a game of rules as a table: a hold for each class of deals, in each state.

A state is named by the counters that the player sees after the deal. Its holds are those for when no rule fired by
chance. Where a roll changes some hold, as a Free Ride does, that is a further state, with the roll in its name.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from pipeline.cards.symmetry import DealClasses
from pipeline.games.rules.advice import in_words, lucky_rules
from pipeline.games.rules.choices import Choice
from pipeline.games.rules.model import Model
from pipeline.games.rules.situations import optional_rules
from pipeline.games.rules.solver import Strategy, chooser_for
from pipeline.games.solution import StateHolds
from pipeline.paytable.model import MAX_COINS


def holds_by_state(strategy: Strategy) -> Iterator[StateHolds]:
    """One group of deals at a time."""
    model, listed = strategy.model, set[tuple[int, int]]()
    every = model.hands.table.classes
    groups = [DealClasses(every.deals[members], every.weights[members]) for members in model.hands.members]
    for _, choices, _ in strategy.play(strategy.blocks()):
        for choice in choices:
            for shown, rolls in _situations(model, choice).items():
                if (shown, choice.group) not in listed:
                    listed.add((shown, choice.group))
                    yield from _in_state(strategy, choice, groups[choice.group], shown, rolls)


def _situations(model: Model, choice: Choice) -> dict[int, dict[str, list[int]]]:
    """By the counters shown and then by the rolls, the plainest first: the rows, which differ in the offers taken."""
    rows, found = choice.rows, defaultdict[int, dict[str, list[int]]](lambda: defaultdict(list))
    declined = rows._replace(fired=rows.fired & np.array([not rule.optional for rule in model.rules], np.bool_))
    plainest = sorted(range(len(rows.start)), key=lambda row: (lucky_rules(model, rows, row), -rows.chance[row]))
    for row in plainest:
        offered = [
            model.rules[number].name
            for number, path in zip(optional_rules(model), rows.offers[row], strict=True)
            if path
        ]
        words = [in_words(model, declined, row), *(f"{name} offered" for name in offered)]
        found[int(rows.shown[row])]["; ".join(filter(None, words))].append(row)
    return found


def _in_state(
    strategy: Strategy, choice: Choice, classes: DealClasses, shown: int, rolls: dict[str, list[int]]
) -> Iterator[StateHolds]:
    settings, plain = strategy.model.settings, None
    state = settings.format_state(shown) if settings.state_label else ""
    for words, rows in rolls.items():
        holds = _played(strategy, choice, classes, rows)
        if plain is None:
            yield (plain := holds._replace(name=state))
        elif not np.array_equal(holds.holds, plain.holds) or np.any(holds.takes != plain.takes):
            yield holds._replace(name="; ".join(filter(None, (state, words))))


def _played(strategy: Strategy, choice: Choice, classes: DealClasses, rows: list[int]) -> StateHolds:
    """Each deal is played in the first of these rows that its best answers to the offers lead to."""
    model, shortlist, chooser = strategy.model, choice.listed.shortlist, chooser_for(strategy.bet)
    contests = shortlist.contests
    chosen = np.zeros(len(contests.weights), int) if choice.reached is None else choice.reached[:, rows].argmax(axis=1)
    places, evs, tied = np.zeros(len(chosen), np.uint8), np.zeros(len(chosen)), np.zeros(len(chosen), np.bool_)
    for which in np.unique(chosen).tolist():
        batch, prices = next(
            pair for pair in zip(choice.batches, choice.prices, strict=True) if rows[which] in pair[0].places
        )
        own, row, traits = chosen == which, list(batch.places).index(rows[which]), choice.listed.traits(batch.endings)
        wins = traits @ chooser.prices(batch, np.zeros(model.state_count))[row] / (MAX_COINS * model.bet.plays)
        places[own] = choice.places[own, rows[which]]
        evs[own] = wins[contests.winners(choice.places[:, [rows[which]]])[own, 0]]
        tied[own] = contests.are_tied(traits @ prices[row])[own]
    taken = [", ".join(model.rules[n].name for n in optional_rules(model) if choice.rows.fired[row, n]) for row in rows]
    takes = np.array([names or None for names in taken], object)[chosen[shortlist.contest_of]] if any(taken) else None
    return StateHolds(
        "", classes, shortlist.holds_in(places), evs[shortlist.contest_of], tied[shortlist.contest_of], takes
    )
