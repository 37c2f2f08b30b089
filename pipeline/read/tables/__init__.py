"""Paytables in spreadsheets, web pages and pasted text. The steps, in order:

text, remarks   a sheet's rows as a grid, with each hand and each pay in a cell of its own
layout          a grid as blocks: a heading, and a row for each hand
columns         a block as paytables: which columns are bets, and what the numbers count
"""
