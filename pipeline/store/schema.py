"""Every stored table and column, defined once. Arrow schemas and the data dictionary come from here."""

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

FORMAT_VERSION = 1

_TEXT, _INTEGER, _NUMBER, _FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()

# A name means the same thing in every table.
COLUMNS: dict[str, tuple[pa.DataType, str]] = {
    "run_id": (_TEXT, "The run that wrote the row."),
    "paytable_id": (_TEXT, "The paytable's id, such as `jacks-or-better/9-6`."),
    "game": (_TEXT, "The game's id, such as `jacks-or-better`."),
    "name": (_TEXT, "The paytable's name."),
    "source": (_TEXT, "Who published its return. Null if nobody is named."),
    "published_percent": (_TEXT, "The published return, as printed. Null if there is none."),
    "paytable_hash": (_TEXT, "A hash of the deck, the bets and the pays. Names and line order do not count."),
    "definition": (_TEXT, "The paytable as a TOML file."),
    "money": (_TEXT, "Its money rules, as JSON. Null if it has none."),
    "coins": (_INTEGER, "The bet."),
    "is_max_bet": (_FLAG, "This is the largest bet that the paytable describes."),
    "rtp": (_NUMBER, "Return to player, as a fraction of 1."),
    "rtp_exact": (_TEXT, "The same as a reduced fraction."),
    "net_rtp": (_NUMBER, "The return after taxes, tips and cash back, with play adjusted. Null with no money rules."),
    "variance": (_NUMBER, "Variance of one hand's pay, per unit bet."),
    "covariance": (_NUMBER, "Covariance of two hands that share a deal, per unit bet on each."),
    "hit_frequency": (_NUMBER, "The chance of any pay above zero, pushes included."),
    "total_combinations": (_INTEGER, "The sum of `combinations` over all hands."),
    "hand_id": (_TEXT, "The line, such as `four_aces_with_2_4`, or `nothing`."),
    "hand": (_TEXT, "The line's name."),
    "pay": (_NUMBER, "Per coin bet, the stake included."),
    "combinations": (_INTEGER, "Deals times draws that end in this line, on one scale. Null beyond 64 bits."),
    "probability": (_NUMBER, "The chance of ending in this line; in a chart, of playing by it."),
    "deal": (_TEXT, "The representative of a class of deals. `vpoker hand` gives it as `deal_class`."),
    "weight": (_INTEGER, "How many deals the class has; in Split Card, times the cases that each could be."),
    "hold": (_TEXT, "The cards to keep. Empty to discard all."),
    "ev": (_NUMBER, "The hold's expected pay, per unit bet."),
    "tied": (_FLAG, "Another hold has the same expected value."),
    "optimal_rtp": (_NUMBER, "The return of perfect play."),
    "lines": (_INTEGER, "How many lines the chart has, the closing ones included."),
    "chart": (_TEXT, "The chart as the text that `vpoker chart --score` reads."),
    "number": (_INTEGER, "The line's place in its chart, from 1."),
    "wilds": (_INTEGER, "The line is for deals with this many wild cards."),
    "line": (_TEXT, "The kind of hold, in the chart notation."),
    "rate": (_NUMBER, "The chance that the split card is in the deal, which the row's figures assume."),
    "rate_is_assumed": (_FLAG, "The paytable states no rate, so 25% stands in. That is not the machine's rate."),
    "win_dealt": (_NUMBER, "Expected pay per five-coin bet with the split card in the deal."),
    "win_not_dealt": (_NUMBER, "The same without it."),
    "parity_rate": (_NUMBER, "The rate at which the feature returns `ordinary_rtp`. Null if none does."),
    "ordinary_rtp": (_NUMBER, "The return at five coins, with the feature off."),
    "ordinary_holds_cost": (_NUMBER, "The return lost by playing ordinary holds on deals without the split card."),
    "probability_dealt": (_NUMBER, "`probability` with the split card in the deal."),
    "probability_not_dealt": (_NUMBER, "The same without it."),
    "split_card_dealt": (_FLAG, "The deal shows the split card."),
    "ordinary_hold": (_TEXT, "The best hold with the feature off. Null if the split card is dealt."),
    "ordinary_ev": (_NUMBER, "That hold's expected pay with the feature on."),
    "rules": (_TEXT, "The High/Low rule set: `standard` or `cardroom`."),
    "model": (_TEXT, "The approximation behind `share`: `independent-opponents`."),
    "players": (_INTEGER, "The size of the table."),
    "kind": (_TEXT, "The kind of starting hand."),
    "share": (_NUMBER, "Expected share of the pot with no betting, under `model`."),
    "side": (_TEXT, "`high` or `low`."),
    "model_error": (_NUMBER, "The share with real cards, less `share`. Sampled."),
    "standard_error": (_NUMBER, "Of `model_error`."),
    "best_reply_gain": (_NUMBER, "The most that one player could add to their share by drawing otherwise."),
    "previous_run_id": (_TEXT, "The run that this one is compared with."),
    "part": (_TEXT, "The part of the run in which the change is."),
    "change": (_TEXT, "`added`, `removed` or `changed`."),
    "rtp_before": (_NUMBER, "The return at the largest bet in the previous run. Null if added."),
    "rtp_after": (_NUMBER, "The same in this run. Null if removed."),
    "rtp_change": (_NUMBER, "`rtp_after - rtp_before`."),
    "unexplained": (_FLAG, "A result changed although its paytable did not. Look into it."),
}


@dataclass(frozen=True)
class Table:
    name: str
    row: str  # What one row stands for.
    column_names: str
    part: str | None = "returns"  # As `--with` names it.

    @property
    def columns(self) -> list[str]:
        return ["run_id", *self.column_names.split()]

    def schema(self, pay_columns: Iterable[str] = ()) -> pa.Schema:
        """Only a sweep has `pay_columns`: one for each line of its game."""
        run_id, *others = [(name, COLUMNS[name][0]) for name in self.columns]
        return pa.schema([run_id, *((name, _NUMBER) for name in pay_columns), *others])


TABLES = {
    table.name: table
    for table in (
        Table("paytables", "paytable", "paytable_id game name source published_percent paytable_hash definition money"),
        Table(
            "returns",
            "paytable and bet",
            "paytable_id game coins is_max_bet rtp rtp_exact net_rtp variance covariance "
            "hit_frequency total_combinations",
        ),
        Table(
            "hit_frequencies",
            "paytable, bet and line, `nothing` included",
            "paytable_id coins hand_id hand pay combinations probability",
        ),
        Table(
            "strategy", "paytable and class of deals, at the largest bet", "paytable_id coins deal weight hold ev tied"
        ),
        Table("charts", "paytable", "paytable_id coins lines rtp rtp_exact optimal_rtp variance chart", "charts"),
        Table(
            "chart_lines",
            "line of a chart; `deal` and `hold` are an example",
            "paytable_id coins number wilds line probability deal hold",
            "charts",
        ),
        Table(
            "split_card_returns",
            "paytable with a `[split_card]` section",
            "paytable_id game paytable_hash coins rate rate_is_assumed rtp rtp_exact net_rtp variance covariance "
            "hit_frequency win_dealt win_not_dealt parity_rate ordinary_rtp ordinary_holds_cost",
            "split-card",
        ),
        Table(
            "split_card_hit_frequencies",
            "such paytable and line",
            "paytable_id coins rate hand_id hand pay combinations probability probability_dealt probability_not_dealt",
            "split-card",
        ),
        Table(
            "split_card_strategy",
            "such paytable and class of deals, with or without the split card",
            "paytable_id coins split_card_dealt deal weight hold ev tied ordinary_hold ordinary_ev",
            "split-card-strategy",
        ),
        Table(
            "high_low_strategy",
            "table size and class of deals",
            "rules model players deal weight kind hold share tied",
            "high-low",
        ),
        Table(
            "high_low_frequencies",
            "table size and kind of final high or low",
            "rules model players side hand_id hand combinations probability",
            "high-low",
        ),
        Table(
            "high_low_starts",
            "table size and kind of starting hand",
            "rules model players kind weight share model_error standard_error best_reply_gain",
            "high-low",
        ),
        Table(
            "sweep",
            "paytable of a grid; a column for each `hand_id` holds its pays",
            "rtp variance hit_frequency",
            "sweep",
        ),
        Table(
            "changes",
            "paytable that differs from the previous run in the same folder",
            "previous_run_id part paytable_id change rtp_before rtp_after rtp_change unexplained",
            None,
        ),
    )
}


def parts_with(table_names: Iterable[str]) -> list[str]:
    names = set(table_names)
    return list(dict.fromkeys(table.part for table in TABLES.values() if table.part and table.name in names))


def data_dictionary() -> str:
    """The tables as Markdown, for docs/data.md."""
    type_names = {_TEXT: "text", _INTEGER: "int64", _NUMBER: "float64", _FLAG: "bool"}
    lines = ["| Table | Part | A row for each | Columns, after `run_id` |", "|---|---|---|---|"]
    for table in TABLES.values():
        lines.append(f"| `{table.name}` | {table.part or ''} | {table.row} | `{', '.join(table.columns[1:])}` |")
    lines += ["", "| Column | Type | Meaning |", "|---|---|---|"]
    lines += [f"| `{name}` | {type_names[kind]} | {meaning} |" for name, (kind, meaning) in COLUMNS.items()]
    return "\n".join(lines)
