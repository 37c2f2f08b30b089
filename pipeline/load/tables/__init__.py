"""Paytables in spreadsheets, web pages and pasted text. The steps, in order:

text, page, workbook  the file as grids of cells
layout                a grid as blocks: a heading, and a row for each hand
columns               a block as paytables: which columns are bets, and what the numbers count
"""
