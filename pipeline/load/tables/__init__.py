"""Paytables in spreadsheets and pasted text. The steps, in order:

text, workbook  the file as a grid of cells
layout          the grid as blocks: a title, a header, and a row for each hand
columns         a block as paytables: which columns are bets, and what the numbers count
"""
