"""Exact video poker mathematics. Whatever a `vpoker` command can do, a function here can.

>>> round(float(analyze("9/6 job").rtp), 6)
0.995439

A name's module is imported when the name is first used, so that `vpoker --help` never loads Numba.
"""

import lazy_loader

from pipeline.results import Result

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def _render(result: Result, is_page: bool) -> str:
    from pipeline.views import to_html

    return to_html(result, is_page)


Result.render = _render
