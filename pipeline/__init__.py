"""Exact video poker mathematics.

>>> paytable = load_paytable("jacks-or-better/9-6")
>>> round(float(analyze(paytable).rtp), 6)
0.995439
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipeline.engine.figures import Analysis, HandFrequency, analyze
    from pipeline.engine.holds import HandAnalysis, Hold, analyze_hand
    from pipeline.errors import InputError, RunError
    from pipeline.load.sources import load_paytable
    from pipeline.paytable.model import Paytable

__all__ = [
    "Analysis",
    "HandAnalysis",
    "HandFrequency",
    "Hold",
    "InputError",
    "Paytable",
    "RunError",
    "analyze",
    "analyze_hand",
    "load_paytable",
]

# Lightest first: a name is looked up only when it is used, so that `vpoker --help` never loads Numba.
_MODULES = ("errors", "paytable.model", "load.sources", "engine.figures", "engine.holds")


def __getattr__(name: str) -> Any:
    if name in __all__:
        for module in _MODULES:
            if found := getattr(importlib.import_module(f"{__name__}.{module}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
