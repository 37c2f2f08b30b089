"""The exact solver. docs/method.md tells the whole story; the steps, in order:

scoring    which lines each final hand qualifies for: its *category*
draws      for each hold of each deal, how many draws end in each category: its *outcome*
places     the same for each order of a deal, where a line asks for one
pricing    a paytable as the integer pay of each category
shortlist  the few holds of each deal that can win, for pays within a box
optimizer  the best hold of each deal
figures    exact totals, and the figures that follow from them
"""
