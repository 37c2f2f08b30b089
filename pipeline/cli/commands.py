"""Every command, with its help and the options that it takes.

A command hands its options to the API's function for it, and prints the result. The few that do more have an `act` of
their own. Nothing here imports a question, so a command loads only the one that is asked.
"""

import logging
import sys
from itertools import islice
from typing import Any

import click

import pipeline as vp
from pipeline import notices
from pipeline.errors import InputError
from pipeline.questions.options import CHANGES, CLUSTER, HINTS, OPTIONS, Option

from .output import print_blocks, print_csv, print_table, show, to_json
from .program import Command, Group

MOST_ROWS_SHOWN = 2_000
CHANGED = 3  # The exit code of `diff --exit-code`; 1 and 2 are failures.


def _hand(form: str, chart_line: bool, **options: Any) -> None:
    found = vp.analyze_hand(**options)
    show(found, form)
    if chart_line and form == "text":
        print_blocks(found.chart_line_layout())


def _chart(form: str, score: str = "", **options: Any) -> None:
    if score and "max_lines" in options:
        raise InputError("--score takes the chart as it is. Leave out --max-lines.")
    show(vp.score_chart(chart=score, **options) if score else vp.make_chart(**options), form)


def _train(form: str, **options: Any) -> None:
    machine = vp.train(**options)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("the trainer needs a terminal for its keys and screen, so its paytable cannot be piped in.")

    from pipeline.questions.play.screen import Trainer, score

    Trainer(machine).run()
    print(f"Cashed out {machine.money.show(machine.credits + machine.win)} of play money. {score(machine)}.")


def _serve(form: str, no_browser: bool, **options: Any) -> None:
    logging.getLogger("pipeline.notices").disabled = True  # The pages show them.
    vp.serve(browser=not no_browser, **options)


def _sweep(form: str, spec: str, dry_run: bool, **options: Any) -> None:
    show(vp.estimate_sweep(spec) if dry_run else vp.run_sweep(spec, **options), form)


def _diff(form: str, run_ids: tuple[str, ...], exit_code: bool, **options: Any) -> None:
    found = vp.diff(*run_ids, **options)
    show(found, form)
    if exit_code and found.changes:
        click.get_current_context().exit(CHANGED)


def _query(form: str, **options: Any) -> None:
    """Rows are printed as they come, as there may be millions."""
    with vp.query_rows(**options) as answer:
        names = answer.columns
        if form == "json":
            keys = [f"{name}_{names[:at].count(name)}" if name in names[:at] else name for at, name in enumerate(names)]
            print("[", end="")
            for number, row in enumerate(answer.rows):
                print("," if number else "", to_json(dict(zip(keys, row, strict=True))), sep="\n", end="")
            print("\n]")
        elif form == "csv":
            print_csv(names, answer.rows)
        else:
            print_table(names, islice(answer.rows, MOST_ROWS_SHOWN))
            if next(answer.rows, None):
                notices.warn(f"Only the first {MOST_ROWS_SHOWN} rows are shown. --csv and --json give them all.")


def _argument(name: str) -> click.Argument:
    return click.Argument([name])


def _arguments(name: str, metavar: str) -> click.Argument:
    """Any number of them, of which there must be one unless the `metavar` is in brackets."""
    return click.Argument([name], nargs=-1, required=not metavar.startswith("["), metavar=metavar)


def _here(name: str, help: str) -> Option:
    """An option that means something else in this command."""
    return OPTIONS[name]._replace(help=help)


_JSON = Option("json", None, "Print one JSON document.")
_FORMS = _JSON, Option("csv", None, "Print CSV.")
_BET = "coins", *CHANGES, *HINTS
_PAYTABLE = _argument("paytable"), *_BET
_STORED = _here("out", "The runs to take a slow game's solution from, if one has it.")
_ANSWERED = _STORED, *_FORMS
_DOUBLE_UP = "double_up", "double_up_to", "max_doubles", "double_cap"
_FLOOR_FILE = "column", "meters_in", "skip_unknown"
_FLOOR = _here("denomination", "For a floor's rows that have none."), "player_error", "jackpots", "rows", *_FLOOR_FILE
_REQUEST = (
    _arguments("paths", "[PATH]..."),
    "parts",
    "all",
    "skip",
    "rules",
    "deal_partitions",
    "floor",
    *_FLOOR,
    *HINTS,
)
_COMPUTED = "fresh", "direct_write", *CLUSTER

_HIGH_LOW = (
    Command(
        "showdown",
        """Name each player's high and low, and divide the pot.

        Give each HAND in quotes, in seat order from the dealer's left. Jk is the bug.
        """,
        (_arguments("hands", "HAND HAND..."), "pot", "rules", *_FORMS),
    ),
    Command(
        "equity",
        """Pot shares of known holds that draw to five cards.

        Exact up to 100 million ways to draw, and sampled beyond.
        """,
        (_arguments("holds", "HOLD HOLD..."), "dead", "samples", "seed", "rules", *_FORMS),
    ),
    Command(
        "hand",
        "The legal draws of a deal, by pot share against unknown hands.",
        (_arguments("cards", "CARDS..."), "players", "rules", *_FORMS),
        required=("players",),
        function="analyze_high_low_hand",
    ),
    Command(
        "simulate",
        """Play whole tables from one real deck. Betting is not solved.

        \b
        share  the computed draw; bets, raises and folds by pot share
        call   the computed draw; always calls
        naive  draws for high alone; always calls
        """,
        ("players", "games", "policies", "seed", "rules", *_FORMS),
        required=("players",),
        function="simulate_high_low",
    ),
)

_COMMANDS = (
    Command(
        "list",
        "The catalogue, or the paytables that match TEXT.",
        (_arguments("text", "[TEXT]..."), _here("feature", "Only those with this feature, or with none."), *_FORMS),
    ),
    Command(
        "import",
        """Write each paytable in a CSV, workbook or pasted text as TOML.

        FILE may be - for standard input.
        """,
        (_argument("file"), Option("to", "DIR", "The folder."), "force", *HINTS, _JSON),
        required=("to",),
    ),
    Command(
        "analyze",
        """One paytable's exact return, variance and hit frequencies.

        PAYTABLE is a catalogue id, a file, FILE#2, - for standard input, or shorthand such as "9/6 job".
        --coins also takes "all".
        """,
        (*_PAYTABLE, "state", *_ANSWERED),
    ),
    Command(
        "par",
        "A PAR sheet of every bet. Several paytables also get a summary.",
        (
            _arguments("paytables", "PAYTABLES..."),
            _here("to", "A workbook (.xlsx), or a page to print (.html)."),
            "force",
            "chart",
            *_BET,
            *_ANSWERED,
        ),
        required=("to",),
    ),
    Command(
        "breakeven",
        """The smallest meter that reaches a return, with play adjusted.

        Give other meters with --meter. Cash back, taxes and tips count towards the target.
        """,
        (*_PAYTABLE, "line", "target", *_FORMS),
        required=("line",),
    ),
    Command(
        "progressive",
        "A meter's jackpot, cycle, return and break-even level. Repeat the three options for several meters.",
        (*_PAYTABLE, Option("line", "HAND...", "The line that pays the meter."), "reset", "contribution", *_FORMS),
        required=("line", "reset", "contribution"),
    ),
    Command(
        "serve",
        "The web app: edit a paytable, look up hands, print charts, weigh risk and practise. Ctrl-C stops it.",
        (
            _here("port", "0 is any free one.  [default: 8750]"),
            "host",
            Option("no_browser", None, "Only print the address."),
            "out",
        ),
        act=_serve,
    ),
    Command(
        "hand",
        """All 32 holds of a deal, best first.

        CARDS are written as in "As Td 2c 2d 9h", with Jk for a joker and Jc/Qc for a card with two faces.
        With taxes or tips, holds are ranked by what the player keeps.
        """,
        (
            *_PAYTABLE,
            _arguments("cards", "CARDS..."),
            "state",
            "rolled",
            Option("chart_line", None, "Also derive the chart, and name its line. --json always does."),
            *_ANSWERED,
        ),
        act=_hand,
    ),
    Command(
        "chart",
        """A ranked list of holds, with exactly what following it returns.

        With taxes or tips, the chart is for what the player keeps.
        """,
        (
            *_PAYTABLE,
            "state",
            "max_lines",
            Option("save", "FILE", "Write the chart as text to edit, or FILE.html to print."),
            "force",
            Option("score", "FILE", "Score this chart instead of deriving one."),
            "versus",
            *_FORMS,
        ),
        act=_chart,
    ),
    Command(
        "risk",
        """Variance, results, ruin and bankroll: of a session, until a line hits, or else for life.

        A bet is the coins that one hand's win is paid on. Ruin is being unable to cover the next deal.
        """,
        (
            *_PAYTABLE,
            "hands",
            "until_hit",
            "state",
            "bankroll",
            "ruin",
            "chart",
            "rebate",
            "hand_pay",
            *_DOUBLE_UP,
            *_ANSWERED,
        ),
    ),
    Command(
        "simulate",
        """Play with random cards, and compare with the exact figures.

        Runs in this process unless --workers or --scheduler asks for a cluster. The seed is 0 unless you give one.
        """,
        (*_PAYTABLE, "hands", "sessions", "bankroll", "goal", "chart", *_DOUBLE_UP, "seed", *CLUSTER, *_ANSWERED),
        required=("hands",),
    ),
    Command(
        "train",
        "A machine to play in the terminal, which corrects your holds. Play money only.",
        (*_PAYTABLE, "credits", "hard", "max_doubles", "double_cap", "seed"),
        act=_train,
    ),
    Command(
        "review",
        """Your mistakes, their cost and your true return.

        FILE is a table with the columns deal and hold. An empty hold discards all. A row may have its own game, coins,
        plays, denomination and player; PAYTABLE is for those that name no game.
        """,
        (
            *_PAYTABLE,
            _argument("file"),
            "listed",
            _here("to", "Write every hand's cost to a .csv or .parquet file."),
            "force",
            "column",
            "skip_bad_rows",
            *_ANSWERED,
        ),
    ),
    Command(
        "floor",
        """Each machine's theoretical and actual hold, and how unlikely its result is.

        FILE is a CSV or workbook with the columns asset, paytable, denomination, coin-in, coin-out or win, and games.
        """,
        (
            _argument("file"),
            "by",
            *_FLOOR,
            _here("pay", "What this pay would earn on the same coin-in."),
            "paytable",
            _here("to", "Write a workbook (.xlsx)."),
            "force",
            *_ANSWERED,
        ),
    ),
    Command(
        "rank",
        """A floor's machines, or some paytables, by what perfect play makes in an hour.

        In a FILE, the columns cashback and hands per hour override the options, and a hand's column is its meter.
        """,
        (
            _arguments("sources", "FILE|PAYTABLE..."),
            "promotion",
            _here("hand_pay", "Wins this large are paid by hand.  [default: the tax's, or 2000 (US, since 2026)]"),
            *_FLOOR_FILE,
            *_BET,
            *_ANSWERED,
        ),
    ),
    Command(
        "run",
        """Compute paytables into Parquet, with Prefect on Dask.

        Each PATH is a file, a folder, a catalogue id or shorthand. With none, the whole catalogue is computed.
        A CSV or Parquet table may have up to 1,000,000 rows, each a paytable, with a column for each hand.
        """,
        (*_REQUEST, "out", *_COMPUTED, _JSON),
    ),
    Command(
        "schedule",
        """Recompute on a schedule, until stopped.

        Uses the Prefect server at PREFECT_API_URL, or else starts its own on loopback.
        """,
        (
            *_REQUEST,
            "cron",
            "timezone",
            "keep",
            Option("sweep", "SPEC...", "Also recompute this sweep."),
            "retry_delay",
            "port",
            "notify",
            _here("out", "The folder of runs, or s3://bucket/prefix. Also VPOKER_OUT.  [default: outputs/nightly]"),
            *_COMPUTED,
        ),
        required=("cron",),
    ),
    Command(
        "sweep",
        """Every paytable of a grid, of any game, into Parquet.

        SPEC is a paytable file in which a pay, or a number of a feature, may be
        { from = 6, to = 10 } or { values = [6, 9] }.
        """,
        (
            _argument("spec"),
            Option("dry_run", None, "Only count the paytables, and estimate time and disk."),
            "family",
            Option("to", "DIR", "The folder for a family.  [default: NAME-family]"),
            "force",
            "out",
            *_COMPUTED,
            _JSON,
        ),
        act=_sweep,
    ),
    Command(
        "query",
        "DuckDB SQL over a run, with each table as a view.",
        (_argument("sql"), "run", "all_runs", "out", *_FORMS),
        act=_query,
    ),
    Command("runs", "The complete runs in a folder, oldest first.", ("out", *_FORMS)),
    Command("latest", "The folder of the newest complete run, on any system and on S3.", ("sweep", "out", *_FORMS)),
    Command(
        "diff",
        """Paytables added, removed and changed between two runs.

        By default the newest two. With one RUN, that run and the newest.
        """,
        (
            _arguments("run_ids", "[RUN RUN]"),
            Option("exit_code", None, f"Exit with {CHANGED} if anything changed."),
            "out",
            *_FORMS,
        ),
        act=_diff,
    ),
    Command("report", "Build a run's HTML report again, from its Parquet.", ("run", "sweep", "out", _JSON)),
    Group("hilo", "California High/Low Split: showdowns, equity and the best draw.", _HIGH_LOW),
)

vpoker = Group("vpoker", "Exact video poker mathematics: returns, hit frequencies and strategy.", _COMMANDS)
click.version_option(package_name="video-poker-pipeline")(vpoker)
