"""What every command shares: notices on stderr, errors without tracebacks, and exit codes."""

import atexit
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

import click

import pipeline as vp
from pipeline.errors import InputError, RunError
from pipeline.questions.options import OPTIONS, Option, not_both
from pipeline.runtime.blas import start_with_one_blas_thread
from pipeline.spelling import flag, function_of, spelt_for

from .output import show

BAD_INPUT, FAILURE = 2, 1
_MOST_PROBLEMS_SHOWN = 500


_DEBUG = click.Option(["--debug"], is_flag=True, expose_value=False, help="Show tracebacks and library logs.")


class Command(NamedTuple):
    """A row of the table of commands."""

    name: str
    help: str
    takes: Sequence[Any]  # Arguments and options. A name stands for that row of the table of options.
    required: Sequence[str] = ()
    function: str = ""  # The API's, where `spelling` does not know it.
    act: Callable[..., None] | None = None  # In place of printing what that function returns.

    def build(self) -> click.Command:
        parameters = [self._parameter(OPTIONS[each] if isinstance(each, str) else each) for each in self.takes]
        return click.Command(self.name, help=self.help, params=[*parameters, _DEBUG], callback=self._answer)

    def _parameter(self, given: Option | click.Argument) -> click.Parameter:
        if isinstance(given, click.Argument):
            return given
        return click.Option(
            [flag(given.name), given.name],
            help=given.help,
            required=given.name in self.required,
            is_flag=not given.metavar or None,  # With False, click would take the value to be optional.
            multiple=str(given.metavar).endswith("..."),
            metavar=given.metavar and given.metavar.removesuffix("..."),
        )

    def _answer(self, json: bool = False, csv: bool = False, **options: Any) -> None:
        form = "json" if json else "csv" if csv else "text"
        given = {name: value for name, value in options.items() if value is not None}
        with spelt_for("terminal"):
            not_both(json=json, csv=csv)
            if self.act:
                self.act(form, **given)
            elif (result := getattr(vp, self.function or function_of(self.name))(**given)) is not None:
                show(result, form)


class Group(click.Group):
    """It builds only the command that is asked for."""

    def __init__(self, name: str, help: str, table: "Sequence[Command | Group]") -> None:
        settings = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
        super().__init__(name, help=help, params=[_DEBUG], context_settings=settings)
        self._table = {str(row.name): row for row in table}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._table)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        row = self._table.get(cmd_name)
        return row.build() if isinstance(row, Command) else row


def run_program(program: click.Group) -> NoReturn:
    debug = "--debug" in sys.argv[1:]
    _prepare_process(debug)
    code = FAILURE
    # The first exit handler to be registered runs last. All that is left by then is to take every module apart.
    atexit.register(lambda: _leave_at_once(code))
    try:
        code = program.main(standalone_mode=False) or 0
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        code = error.exit_code
    except (click.Abort, KeyboardInterrupt):
        code = _report(["interrupted. An unfinished run is not published, and the same command resumes it."], FAILURE)
    except Exception as error:
        if debug:
            logging.getLogger("pipeline").exception("Traceback:")
        if isinstance(error, InputError):
            code = _report(error.problems, BAD_INPUT)
        elif isinstance(error, RunError | OSError):
            code = _report([str(error)], FAILURE)
        else:
            code = _report([f"{type(error).__name__}: {error}. Run again with --debug to see where."], FAILURE)
    if code and any(thread.name.startswith("ThreadPoolExecutor") for thread in threading.enumerate()):
        _leave_at_once(code)  # Python would wait for the units that are still running.
    sys.exit(code)


def _leave_at_once(code: int) -> NoReturn:
    with suppress(OSError):  # It has been reported, or another failure has.
        sys.stdout.flush()
    os._exit(code)


def _report(problems: Sequence[str], code: int) -> int:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for problem in problems[:_MOST_PROBLEMS_SHOWN]:
        click.echo(f"Error: {problem}", err=True)
    if len(problems) > _MOST_PROBLEMS_SHOWN:
        click.echo(f"... and {len(problems) - _MOST_PROBLEMS_SHOWN:,} more.", err=True)
    return code


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(("Warning: " if record.levelno == logging.WARNING else "") + self.format(record), file=sys.stderr)


def _prepare_process(debug: bool) -> None:
    start_with_one_blas_thread()
    for stream in (sys.stdout, sys.stderr):
        # Windows would write to a pipe or a file in its code page, which lacks most characters.
        stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for name in ("pipeline", "flows"):
        logger = logging.getLogger(name)
        logger.addHandler(_Notices())
        logger.setLevel(logging.DEBUG if debug else logging.INFO)
        logger.propagate = False
    if not debug:  # Both libraries log a traceback for each failure that we report in one line.
        logging.getLogger().addHandler(logging.NullHandler())  # Finding none, Dask would add its own.
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
        for name in ("DISTRIBUTED", "TORNADO", "ASYNCIO"):
            os.environ.setdefault(f"DASK_LOGGING__{name}", "100")
