"""Exact video poker mathematics. Whatever a `vpoker` command can do, a function here can.

>>> round(float(analyze("9/6 job").rtp), 6)
0.995439

A name's module is imported when the name is first used, so that `vpoker --help` never loads Numba.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
