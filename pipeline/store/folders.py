"""Where runs are kept, unless the user says otherwise."""

import os

DEFAULT_OUT, NIGHTLY_OUT = "outputs", "outputs/nightly"


def out_folder(out: str | os.PathLike[str] | None, default: str = DEFAULT_OUT) -> str:
    return os.environ.get("VPOKER_OUT") or default if out is None else os.fspath(out)
