"""A casino's floor: each machine's results against the true distribution of its games. docs/floor.md has the method.

file      rows, from an export as a slot system saves it
names     the bet that a row's cells name
games     each distinct bet, solved once
assess    holds, chances and flags
question  `assess_floor` and its result, which layout and workbook show
ranking   `rank_plays`: the same file as a player sees it
"""
