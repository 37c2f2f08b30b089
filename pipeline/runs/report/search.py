"""What a paytable is found by in a list on a page.

A report opens from disk, so report.js does the matching. It knows no name of its own: each row brings its terms, and
the list its vocabulary, from the data that the commands read shorthand with.
"""

from collections.abc import Iterable
from fractions import Fraction

from pipeline.paytable.amounts import format_number
from pipeline.read.games import FULL_WORDS, WORDS, known_games, plain_words
from pipeline.read.titles import PLAYS
from pipeline.results import Row

from .templating import feature_title

VOCABULARY = {"full": FULL_WORDS, "idle": WORDS["idle"], "plays": PLAYS}


def search_terms(paytable: Row, pays: Iterable[Fraction], plays: int | None) -> Row:
    """`pays` are per coin, from the highest kind of hand down. `plays` is given only if the machine fixes it."""
    feature, by_kind = paytable["feature"], list(pays)
    title = feature and feature_title(feature)
    orders = (by_kind, sorted(by_kind, reverse=True))
    described = [paytable["name"], paytable["paytable_id"], paytable["game"], feature or ""]
    return {
        "games": _game_names(paytable),
        "features": [plain_words(name) for name in (feature, title, *WORDS["features"].get(title, ())) if name],
        "words": " | ".join(map(plain_words, described)),
        "pays": " | ".join(" ".join(map(format_number, order)) for order in orders),
        "plays": plays,
    }


def _game_names(paytable: Row) -> list[str]:
    """What players call its game and, if it has a nickname, this very paytable."""
    game = known_games().get(paytable["game"])
    if not game:
        return [plain_words(paytable["game"])]
    own = [name for name, paytable_id in game.nicknames.items() if paytable_id == paytable["paytable_id"]]
    with_game = [both for name in own for alias in game.aliases for both in (f"{name} {alias}", f"{alias} {name}")]
    return list(dict.fromkeys([*game.aliases, *own, *with_game]))
