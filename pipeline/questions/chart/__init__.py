"""Strategy charts: a short ranked list of kinds of hold. docs/charts.md has the notation and the method.

To follow a chart:  `text` reads the file, `wording` and `language` read each line against `shapes`, `choices` has each
                    deal's shapes, and `chart` plays them. `mistakes` says where that falls short.
To derive one:      `vocabulary` lists candidate lines, `situations` groups the deals, `moves` weighs each change to a
                    chart, `search` takes the best, and `derive` shares the lines among the numbers of wild cards.
"""
