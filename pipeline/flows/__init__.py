"""The package `flows`, which lies beside this one, under a name that nothing can hide.

Many Prefect projects have a `flows` of their own, and Python finds theirs first. So we reach ours only by this name.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from flows.orchestrate import run_flow, sweep_flow
    from flows.schedule import serve
    from flows.server import launch_flow

__all__ = ["launch_flow", "run_flow", "serve", "sweep_flow"]
__path__ = [str(Path(__file__).parents[2] / "flows")]
__getattr__, __dir__, _ = lazy_loader.attach(
    __name__, submod_attrs={"server": ["launch_flow"], "orchestrate": ["run_flow", "sweep_flow"], "schedule": ["serve"]}
)

import_module(f"{__name__}.environment").prepare_environment()
