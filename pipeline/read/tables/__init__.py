"""Paytables in spreadsheets, web pages and pasted text. The steps, in order:

text      a sheet's rows as a grid, with each hand and each pay in a cell of its own
layout    a grid as blocks: a heading, and a row for each hand
columns   a block as paytables: which columns are bets, and what the numbers count

grid has what they share: a row, and what the text of one cell may mean.
"""
