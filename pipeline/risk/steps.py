"""The ruin recursion, for a deal with few pays."""

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.jit import kernel

_TILE = 1024


@kernel
def step_back(pays: Ints, chances: Floats, shifts: Ints, widths: Ints) -> Floats:
    """The chance of ruin by how far a player stands above what is needed, from the last deal back to the first.

    At each step what is needed falls by its shift, and chances past its width count as 0.
    """
    most_shift, width = (shifts.max(), widths.max()) if len(shifts) else (0, 0)
    later, earlier = np.ones(most_shift + width), np.ones(most_shift + width)
    known = 0
    for step in range(len(shifts)):
        source = later[most_shift - shifts[step] : most_shift + known]
        for start in range(0, widths[step], _TILE):
            target = earlier[most_shift + start : most_shift + min(start + _TILE, widths[step])]
            for index in range(len(target)):
                target[index] = 0
            for pay in range(len(pays)):
                after, chance = source[start + pays[pay] :], chances[pay]
                for index in range(min(len(target), len(after))):
                    target[index] += chance * after[index]
        later, earlier, known = earlier, later, widths[step]
    return later[most_shift : most_shift + known]
