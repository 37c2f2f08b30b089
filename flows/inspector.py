"""Checks that a process of the cluster runs the same Python and the same code as the driver.

This file travels as text, and not as pickled functions: those cannot be loaded by another version of Python,
and could then not say what is wrong. So it imports nothing of ours until it has looked.
"""

import platform
import socket
from importlib.metadata import version
from typing import Any

PACKAGE = "video-poker-pipeline"


def describe() -> dict[str, str]:
    from pipeline.runtime.cache import source_hash

    return {"python": _python(), "release": version(PACKAGE), "code": source_hash()}


def run_if_alike(driver: dict[str, str], pickled: bytes | None, kept: dict[int, bytes]) -> tuple[str, Any]:
    """How this process differs from the driver; or, if it does not, what the pickled function returns."""
    if difference := _difference(driver):
        return f"on {socket.gethostname()} {difference}", None
    from pipeline.units.shipping import unpack

    return "", unpack(pickled, kept)() if pickled else None


def _difference(driver: dict[str, str]) -> str:
    if _python() != driver["python"]:
        return f"runs Python {_python()}, and this program runs {driver['python']}"
    try:
        own = describe()
    except ImportError as error:
        return f"cannot import {PACKAGE} ({error})"
    if own["release"] != driver["release"]:
        return f"has {PACKAGE} {own['release']}, and this program is {driver['release']}"
    if own["code"] != driver["code"]:
        return f"has other kernel code ({own['code']}, not {driver['code']})"
    return ""


def _python() -> str:
    return ".".join(platform.python_version_tuple()[:2])
