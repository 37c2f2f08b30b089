"""What a schedule recomputes each time it fires, and what it tells a webhook."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from pipeline.errors import InputError
from pipeline.questions.sweep.spec import load_sweep
from pipeline.results import Row, plain
from pipeline.spelling import option
from pipeline.store.diff import Change

from .job import Job
from .run_job import prepare_run
from .settings import Cluster, Output, RunRequest
from .summary import PublishedRun, flags_in_words, tally
from .sweep_job import prepare_sweep

MOST_CHANGES_SENT = 100
_TIMEOUT_SECONDS = 30
_DISCORD_CHARACTERS = 2000  # It refuses a longer message.


@dataclass(frozen=True)
class Nightly:
    request: RunRequest
    output: Output
    cluster: Cluster
    keep: int
    retry_seconds: int
    sweeps: tuple[str, ...]
    front: str = "terminal"  # The one that started the schedule. Each night has a new process, which must be told.

    def prepare(self) -> list[Job]:
        """Read every input again. One bad file stops all of the night's jobs."""
        sweeps = [load_sweep(spec) for spec in self.sweeps]
        if len({sweep.name.casefold() for sweep in sweeps}) < len(sweeps):
            raise InputError("two sweeps have the same name, and would share a folder. Rename one file.")
        return [prepare_run(self.request, self.output), *(prepare_sweep(sweep, self.output) for sweep in sweeps)]


def check_webhook(url: str) -> None:
    """A webhook's address is often its password, so no message repeats it."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise InputError(f"{option('notify')} takes a webhook's address, such as https://example.com/hook.")


def failure_message(out: str, error: str) -> Row:
    return _message("failed", out, f"The nightly run into {out} failed: {error}", error=error)


def change_message(out: str, published: PublishedRun) -> Row | None:
    """None if there is no news. A first run has nothing to differ from, but its floor's flags are new."""
    changes, flags, sentences = published.changes or [], published.new_flags, []
    if changes:
        listed = tally("unexplained" if change.unexplained else change.change for change in changes)
        sentences.append(f"The nightly run into {out} differs from the one before: {listed}.")
    if flags:
        sentences.append(flags_in_words(flags))
    if not sentences:
        return None
    first = sorted(changes, key=lambda change: not change.unexplained)[:MOST_CHANGES_SENT]
    message = _message("flagged" if flags else "changed", out, " ".join(sentences), published.run_id, first)
    return message | {"flags": flags[:MOST_CHANGES_SENT]}


def send(url: str, message: Row) -> None:
    """A webhook that is down must not fail the night, or hide why it failed."""
    import httpx

    try:
        response = httpx.post(url, json=message, timeout=_TIMEOUT_SECONDS)
    except Exception as error:  # A proxy setting that httpx cannot use raises errors of several kinds.
        problem = type(error).__name__
    else:
        if response.is_success:
            return
        problem = f"it answered {response.status_code}"
    print(f"Warning: the webhook at {urlsplit(url).hostname} was not told ({problem}).", file=sys.stderr, flush=True)


def _message(
    event: str, out: str, text: str, run_id: str | None = None, changes: Sequence[Change] = (), error: str | None = None
) -> Row:
    """Slack shows `text` and Discord `content`. Both read links and mentions there: a user's words must stay words."""
    inert = text.replace("<", "‹").replace(">", "›")
    return {
        "event": event,
        "text": inert,
        "content": inert[:_DISCORD_CHARACTERS],
        "allowed_mentions": {"parse": []},
        "out": out,
        "run_id": run_id,
        "error": error,
        "changes": plain(changes),
    }
