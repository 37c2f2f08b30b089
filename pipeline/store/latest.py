"""The `latest` link, for other tools. It leads to the newest complete run, or it is not there."""

import logging
import secrets
from contextlib import suppress
from pathlib import Path

from pipeline import notices
from pipeline.spelling import command
from pipeline.store.runs import Store

log = logging.getLogger(__name__)


def link_latest(store: Store) -> None:
    """Looking again afterwards settles a race of two runs."""
    root, linked = store.root.path, None
    while root and (newest := next(store.published()).name) != linked:
        try:
            _link(root / "latest", Path("runs") / newest)
        except OSError as error:
            _do_without(root / "latest", error)
            return
        linked = newest


def _link(link: Path, target: Path) -> None:
    draft = link.with_name(f".latest-{secrets.token_hex(4)}")
    draft.symlink_to(target, target_is_directory=True)
    try:
        draft.replace(link)
    except PermissionError:  # Windows does not rename over a link to a folder.
        link.unlink()
        draft.replace(link)
    finally:
        draft.unlink(missing_ok=True)


def _do_without(link: Path, error: OSError) -> None:
    with suppress(OSError):
        if link.is_symlink():
            link.unlink()
    advice = f"{command('latest')} gives the newest run's folder on every system."
    if link.exists():  # Such as a folder, which a copy made of the link. It is not ours to remove.
        notices.warn(f"{link} is not the newest run, and cannot be replaced ({error.strerror}). Remove it. {advice}")
    else:
        log.info("There is no link %s here (%s). %s", link, error.strerror, advice)
