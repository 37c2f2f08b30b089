"""Every option, declared once. A command's flag, a function's keyword and a page's field all come from its row.

    Option("max_lines", "N", "The best chart of this length.", "Most lines", whole_from(1, 120))

is `--max-lines N` in a terminal, `max_lines=` in Python and "Most lines" on a page. Whichever front it comes through,
the `question` decorator reads its value with its parser, and a fault is an `InputError` that carries the option's name.
An option with no parser is read where it is used, as a bankroll in dollars is: that needs the value of a coin.
"""

import functools
import operator
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any, NamedTuple, ParamSpec, TypeVar

from pipeline import notices
from pipeline.cards.notation import MAX_JOKERS
from pipeline.errors import InputError, concerning, quoted, suggestion
from pipeline.games.registry import FEATURES, feature_names
from pipeline.games.variant import MAX_PLAYS
from pipeline.paytable.amounts import parse_rate, plain_digits
from pipeline.paytable.model import MAX_COINS
from pipeline.paytable.money import MOST_DOUBLES
from pipeline.results import Result
from pipeline.runtime.blas import one_blas_thread
from pipeline.spelling import option

P = ParamSpec("P")
R = TypeVar("R")
E = TypeVar("E", bound=Enum)

Amount = int | float | str | Fraction | Decimal  # Text may be a percentage or money: "0.5%", "$1,220".
PathName = str | os.PathLike[str]
Cards = str | Iterable[str]
State = str | int | Iterable[int | str | Iterable[int]] | None  # Multipliers, queues of them, or a mode.
Parser = Callable[[Any, str], Any]  # From a value, and the option's name.


def whole(value: Any, name: str, least: int = 1, most: int | None = None) -> int:
    """The value of the option `name`, which may also be written 1e6 in Python, or typed as 2,000."""
    try:
        if isinstance(value, str):
            number = int(plain_digits(value, option(name)))
        else:
            number = int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)
    except (TypeError, ValueError):
        number = least - 1
    if isinstance(value, bool) or number < least or (most is not None and number > most):
        span = f"of {least:,} or more" if most is None else f"from {least:,} to {most:,}"
        raise InputError(f"{option(name)} is {quoted(value)}. Give a whole number {span}.")
    return number


def whole_or_none(value: Any, name: str, least: int = 1, most: int | None = None) -> int | None:
    return None if value is None else whole(value, name, least, most)


def whole_from(least: int, most: int | None = None) -> Parser:
    return functools.partial(whole, least=least, most=most)


def one_of(choices: type[E], value: object, name: str) -> E:
    try:
        return choices(str(value).strip().lower())
    except ValueError:
        names = ", ".join(choice.value for choice in choices)
        raise InputError(f"{option(name)} is {quoted(value)}. Choose from {names}.") from None


def several(values: Any) -> tuple[Any, ...]:
    """Where a list is expected, one value or none will do."""
    if values is None:
        return ()
    return tuple(values) if isinstance(values, Iterable) and not isinstance(values, str) else (values,)


def as_text(cards: Cards) -> str:
    return " ".join(map(str, several(cards)))


def state_text(state: State) -> str | None:
    """[12, 1, 4] is "12,1,4", and [[2, 4], []] is "2-4,"."""
    return None if state is None else ",".join("-".join(map(str, several(item))) for item in several(state))


def not_both(**values: object) -> None:
    if all(values.values()):
        raise InputError(f"choose {' or '.join(map(option, values))}, not both.")


def allow_only(options: Mapping[str, Any], keys: tuple[str, ...]) -> None:
    for key in options.keys() - set(keys):
        raise InputError(f"there is no option {quoted(key)}.{suggestion(key, keys)}")


def _chance_of_ruin(value: Amount, name: str) -> Fraction:
    chance = parse_rate(value, "the chance of ruin")
    if not Fraction(1, 10**6) <= chance < 1:
        raise InputError(f"{option(name)} must be at least 0.0001% and below 100%.")
    return chance


def _decimal_mark(mark: str, name: str) -> str:
    if mark not in (".", ","):
        raise InputError(f"{option(name)} is {quoted(mark)}. Give '.' or ','.")
    return mark


def _word(*choices: str) -> Parser:
    def read(value: object, name: str) -> str:
        if (word := str(value).strip().lower()) not in choices:
            raise InputError(f"{option(name)} is {quoted(value)}. Choose {' or '.join(choices)}.")
        return word

    return read


def _columns(given: Any, name: str) -> tuple[tuple[str, str], ...]:
    """From {"coin_in": "Handle"} or "coin_in=Handle"."""
    pairs = given.items() if isinstance(given, Mapping) else several(given)
    chosen = [pair if isinstance(pair, tuple) else str(pair).split("=", 1) for pair in pairs]
    if any(len(pair) != 2 for pair in chosen):
        raise InputError(f"write a role, '=' and a heading, as in {option(name, 'coin_in=Handle')}.")
    return tuple((re.sub("[ -]", "_", str(role).strip().lower()), str(heading)) for role, heading in chosen)


class Option(NamedTuple):
    name: str  # Its keyword.
    metavar: str | None  # What `--help` calls its value. None for a flag, and with "..." if it may be repeated.
    help: str
    label: str = ""  # On a page, where that is not its name.
    parser: Parser | None = None


# What settles a table that does not say all that it should.
HINTS = (
    Option("game", "NAME", "The game, where a file or shorthand does not show it."),
    Option("wild", "RANK|CARD...", "For an unknown game: a wild rank or card.", "Wild cards"),
    Option("jokers", "N", "For an unknown game: its jokers.", parser=whole_from(0, MAX_JOKERS)),
    Option("without", "RANKS...", "For a short deck: the ranks removed, as 2-5.", "Ranks out"),
    Option(
        "pays_for",
        "COINS",
        "A table's pays are for this bet; 1 means per coin.",
        "Pays are for",
        whole_from(1, MAX_COINS),
    ),
    Option("decimal_mark", ".|,", "Settles numbers such as 1.250.", parser=_decimal_mark),
    Option("feature", "NAME", f"Play it with: {', '.join(feature_names())} or none."),
    Option("plays", "N", "Multi-play: hands to a deal.", parser=whole_from(1, MAX_PLAYS)),
)
# What changes a paytable. Every question about one takes these, and the hints.
CHANGES = (
    Option("pay", "HAND=PAY...", "Set a line's pay per coin, at every bet."),
    Option("add_pay", "HAND=PAY...", "Add a line that the paytable lacks."),
    Option("meter", "HAND=COINS...", "Set what a line pays at the largest bet.", "Meters"),
    *(Option(own.keyword, own.metavar, own.help) for feature in FEATURES for own in feature.options),
    Option("denomination", "AMOUNT", "The value of a coin, such as 0.25.", "Coin"),
    Option("currency", "CODE", "Such as USD."),
    Option("cashback", "RATE", "Cash back on every bet, such as 0.5%."),
    Option("tax", "FROM:RATE...", "Withhold from wins this large: 2000:25%."),
    Option("tip", "FROM:TIP...", "Tip on wins this large: 1000:20 or 4000:1%."),
    Option("hands_per_hour", "N", "Gives the cost of an hour.", "Deals an hour"),
)
_OF_PLAY = (
    Option("coins", "N", "The bet, or max.  [default: the file's, or the largest]", "Bet"),
    Option("state", "STATE", "In a game with a memory: multipliers (12,1,4), queues (2-4,,12), a mode or counters."),
    Option("rolled", "NAME=VALUE...", "A rule's roll that is showing, as in Dice=7."),
    Option("chart", "FILE", "Play this saved chart.  [default: perfect play]", "Played: By the chart"),
    Option("max_lines", "N", "The best chart of this length.", "Most lines", parser=whole_from(1, 120)),
    Option("versus", "PAYTABLE", "Where its perfect play differs, and what that costs."),
    Option("hands", "N", "Deals in a session.", "Deals in a session"),
    Option("sessions", "N", "How many sessions.  [default: 1]", parser=whole_from(1)),
    Option("until_hit", "HAND", "Play until this line hits."),
    Option("bankroll", "BETS", "In bets, or as money: $500."),
    Option("goal", "BETS", "End a session once it is this far ahead."),
    Option("ruin", "RATE", "The chance to find the bankroll for.  [default: 1%]", "Ruin allowed", _chance_of_ruin),
    Option(
        "rebate",
        "RATE",
        "The share of a session's loss that comes back, such as 10%.",
        "Loss rebate",
        lambda value, _: parse_rate(value, "the rebate"),
    ),
    Option("hand_pay", "AMOUNT", "Count the wins of this much money or more, such as 2000.", "Hand pays from"),
    Option("double_up", "N", "Double each win this many times.", parser=whole_from(0, MOST_DOUBLES)),
    Option("double_up_to", "COINS", "Double only a win of at most this."),
    Option("max_doubles", "N", "The machine's cap on doubles.", parser=whole_from(0, MOST_DOUBLES)),
    Option("double_cap", "COINS", "The machine's cap on a doubled win."),
    Option("seed", "S", "Seeds the random cards.", parser=whole_from(0)),
    Option("credits", "N", "The play money to start with.  [default: 1000]", parser=whole_from(1, 10**9)),
    Option("hard", None, "Deal hands whose two best holds are close."),
    Option("listed", "N", "How many of the costliest mistakes to list.  [default: 20]", parser=whole_from(0, 10_000)),
    Option("skip_bad_rows", None, "List the rows that cannot be read, and score the rest."),
    Option("line", "HAND", "The line with the meter."),
    Option("target", "RETURN", "The return to reach.  [default: 100%]"),
    Option("reset", "COINS...", "Where the meter starts; or money: $1,000."),
    Option("contribution", "RATE...", "The share of each bet that the meter gains."),
)
_OF_FLOORS = (
    Option("column", "ROLE=HEADING...", "Take that column for a role; `other` passes it over.", "Columns", _columns),
    Option(
        "jackpots", "included|apart", "Whether the coin-out has the jackpots in it.", parser=_word("included", "apart")
    ),
    Option(
        "rows",
        "periods|readings",
        "Whether a machine's rows are added up, or are running meters.",
        parser=_word("periods", "readings"),
    ),
    Option("meters_in", "money|coins", "The unit of a progressive meter with no sign.", parser=_word("money", "coins")),
    Option("by", "COLUMN...", "Total by a column of the file, by game or by denomination."),
    Option("player_error", "RATE", "What mistakes may cost before a machine is tight.  [default: 3%]"),
    Option(
        "skip_unknown",
        None,
        "Leave out a floor's rows whose game is not known, such as slots and keno.",
        "Unknown games: Leave out",
    ),
    Option("paytable", "PAYTABLE", "The one that --pay changes.  [default: each that has the line]"),
    Option("promotion", "HAND=2x...", "Multiply a hand's pay on every machine."),
)
_OF_HIGH_LOW = (
    Option("rules", "standard|cardroom", "The High/Low rule set.  [default: standard]"),
    Option("players", "N", "From 3 to 8.", parser=whole_from(0)),
    Option("pot", "CHIPS", "Also divide this many chips.", parser=whole_from(1, 10**12)),
    Option("dead", "CARDS", "Cards known to be out of the deck."),
    Option("samples", "N", "Sample, even if it need not.", parser=whole_from(100, 10**9)),
    Option("games", "N", "How many to play.  [default: 200000]", parser=whole_from(100, 10**8)),
    Option("policies", "NAMES", "For the players in turn, repeating.  [default: share,call,naive]"),
)
CLUSTER = (
    Option("workers", "N", "Workers here.  [default: one a core]", parser=whole_from(1, 1024)),
    Option("scheduler", "ADDRESS", "Use your Dask cluster: tcp://host:8786 or tls://..."),
    Option("local", None, "Compute in this process, without Prefect or Dask."),
    Option(
        "cluster_timeout",
        "SECONDS",
        "How long to wait for the scheduler, and for a worker.  [default: 30]",
        parser=whole_from(1),
    ),
    Option("tls_ca", "FILE", "For tls://: the certificate authority."),
    Option("tls_cert", "FILE", "For tls://: this client's certificate."),
    Option("tls_key", "FILE", "For tls://: this client's key."),
)
_OF_RUNS = (
    Option("out", "DIR", "The folder of runs, or s3://bucket/prefix. Also VPOKER_OUT.  [default: outputs]"),
    Option("to", "FILE", "The file to write."),
    Option("force", None, "Replace a file that is there."),
    Option(
        "parts",
        "PARTS...",
        "Add parts: charts, feature-strategy, bonus-streak, split-card, split-card-strategy, high-low.",
    ),
    Option("all", None, "Add every part."),
    Option("skip", "WHAT...", "Leave out strategy, report, or both."),
    Option(
        "deal_partitions", "N", "Split each game's deals N ways.  [default: where it pays]", parser=whole_from(1, 1024)
    ),
    Option("floor", "FILE", "Also assess this floor. Without a PATH, compute only its paytables."),
    Option("fresh", None, "Do not reuse the finished units of an unpublished run."),
    Option("direct_write", None, "Workers write their own files; they must reach --out."),
    Option("family", "RETURNS...", "Write the paytable nearest to each, as in 96%,97%."),
    Option("cron", "EXPR", 'When to run: "0 2 * * *" is 2:00 each night.'),
    Option("timezone", "TZ", "Such as America/Los_Angeles.  [default: UTC]"),
    Option("keep", "N", "Scheduled runs to keep.  [default: 30]", parser=whole_from(1)),
    Option("retry_delay", "SECONDS", "Before a failed night is tried again.  [default: 60]", parser=whole_from(0)),
    Option("port", "N", "Of our own server.  [default: 4200]", parser=whole_from(0, 65535)),
    Option("host", "ADDRESS", "Listen beyond this computer. There is no login."),
    Option("notify", "URL", "Post each failure or changed result here. Also VPOKER_NOTIFY."),
    Option("run", "ID", "The run.  [default: the newest]"),
    Option("all_runs", None, "Span every complete run; the run_id column tells them apart."),
    Option("sweep", "NAME", "A run of this sweep, by its file name up to the first dot."),
)
OPTIONS = {each.name: each for each in HINTS + CHANGES + _OF_PLAY + _OF_FLOORS + _OF_HIGH_LOW + CLUSTER + _OF_RUNS}


def parsed(options: Mapping[str, Any]) -> dict[str, Any]:
    """Each value as its option's parser reads it. An option that is None is left out, and so has its default."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() & OPTIONS:
        if parser := OPTIONS[name].parser:
            with concerning(name):
                given[name] = parser(given[name], name)
    return given


def question(function: Callable[P, R]) -> Callable[P, R]:
    """A public function. Its options are parsed, and its result gains every notice and assumption that came up."""

    @functools.wraps(function)
    def answer(*arguments: P.args, **options: P.kwargs) -> R:
        with notices.collected() as heard, one_blas_thread():
            result = function(*arguments, **parsed(options))
        if isinstance(result, Result):
            assumes = tuple(dict.fromkeys([*result.assumes, *heard.assumes]))
            return replace(result, notices=tuple(dict.fromkeys(heard.notices)), assumes=assumes)
        return result

    return answer
