"""A casino's floor: each machine's results against the true distribution of its games. docs/floor.md has the method.

file      an export as a slot system saves it: its columns, and the steps of reading it
rows      which rows are games, and whether the totals agree with them
names     the bet that a row's cells name
stated    a row's par, contribution and progressive meters
takings   what a row took and paid
games     each distinct bet, solved once
assess    holds, chances and flags
question  `assess_floor` and its result, which layout and workbook show
ranking   `rank_plays`: the same file as a player sees it
"""
