"""What every command shares: notices on stderr, errors without tracebacks, and exit codes."""

import gc
import logging
import os
import signal
import sys
import threading
from typing import Any, NoReturn

import click

from pipeline.errors import InputError, RunError
from pipeline.runtime.blas import start_with_one_blas_thread
from pipeline.spelling import for_terminal

BAD_INPUT, FAILURE = 2, 1
_MOST_PROBLEMS_SHOWN = 500


def _debug_option() -> click.Option:
    return click.Option(["--debug"], is_flag=True, expose_value=False, help="Show tracebacks and library logs.")


class Command(click.Command):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.params.append(_debug_option())

    def invoke(self, ctx: click.Context) -> Any:
        with for_terminal():
            return super().invoke(ctx)


class CommandGroup(click.Group):
    command_class = Command

    def __init__(self, name: str, help: str) -> None:
        settings = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
        super().__init__(name, help=help, params=[_debug_option()], context_settings=settings)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def run_program(program: click.Group) -> NoReturn:
    debug = "--debug" in sys.argv[1:]
    _prepare_process(debug)
    try:
        code = program.main(standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        code = error.exit_code
    except (click.Abort, KeyboardInterrupt):
        code = _report(["interrupted. An unfinished run is not published, and the same command resumes it."], FAILURE)
    except Exception as error:
        if debug:
            logging.getLogger("pipeline").exception("Traceback:")
        code = _report(*_explain(error))
    _exit(code)


def _explain(error: Exception) -> tuple[list[str], int]:
    if isinstance(error, InputError):
        return list(error.problems), BAD_INPUT
    if isinstance(error, RunError | OSError):
        return [str(error)], FAILURE
    return [f"{type(error).__name__}: {error}. Run again with --debug to see where."], FAILURE


def _report(problems: list[str], code: int) -> int:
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
    # Imports make up to a million objects, none of them garbage.
    gc.set_threshold(200_000, 20, 20)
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


def _exit(code: int) -> NoReturn:
    gc.freeze()  # Spares collecting every module on the way out.
    if code and any(thread.name.startswith("ThreadPoolExecutor") for thread in threading.enumerate()):
        sys.stdout.flush()
        os._exit(code)  # Python would wait for the units that are still running.
    sys.exit(code)
