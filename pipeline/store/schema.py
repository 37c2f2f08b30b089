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
    "coins": (_INTEGER, "The bet."),
    "is_max_bet": (_FLAG, "This is the largest bet that the paytable describes."),
    "rtp": (_NUMBER, "Return to player, as a fraction of 1."),
    "rtp_exact": (_TEXT, "The same as a reduced fraction."),
    "variance": (_NUMBER, "Variance of one hand's pay, per unit bet."),
    "covariance": (_NUMBER, "Covariance of two hands that share a deal, per unit bet on each."),
    "hit_frequency": (_NUMBER, "The chance of any pay above zero, pushes included."),
    "total_combinations": (_INTEGER, "The sum of `combinations` over all hands."),
    "hand_id": (_TEXT, "The line, such as `four_aces_with_2_4`, or `nothing`."),
    "hand": (_TEXT, "The line's name."),
    "pay": (_NUMBER, "Per coin bet, the stake included."),
    "combinations": (_INTEGER, "Deals times draws that end in this line, with all draws on one scale."),
    "probability": (_NUMBER, "The chance of ending in this line."),
    "deal": (_TEXT, "The representative of a class of deals. `vpoker hand` gives it as `deal_class`."),
    "weight": (_INTEGER, "How many deals the class has."),
    "hold": (_TEXT, "The cards to keep. Empty to discard all."),
    "ev": (_NUMBER, "The hold's expected pay, per unit bet."),
    "tied": (_FLAG, "Another hold has the same expected value."),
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
        Table("paytables", "paytable", "paytable_id game name source published_percent paytable_hash definition"),
        Table(
            "returns",
            "paytable and bet",
            "paytable_id game coins is_max_bet rtp rtp_exact variance covariance hit_frequency total_combinations",
        ),
        Table(
            "hit_frequencies",
            "paytable, bet and line, `nothing` included",
            "paytable_id coins hand_id hand pay combinations probability",
        ),
        Table(
            "strategy", "paytable and class of deals, at the largest bet", "paytable_id coins deal weight hold ev tied"
        ),
        Table("sweep", "paytable of a grid; a column for each `hand_id` holds its pays", "rtp variance hit_frequency"),
        Table(
            "changes",
            "paytable that differs from the previous run in the same folder",
            "previous_run_id part paytable_id change rtp_before rtp_after rtp_change unexplained",
        ),
    )
}


def data_dictionary() -> str:
    """The tables as Markdown, for docs/data.md."""
    type_names = {_TEXT: "text", _INTEGER: "int64", _NUMBER: "float64", _FLAG: "bool"}
    lines = ["| Table | A row for each | Columns, after `run_id` |", "|---|---|---|"]
    for table in TABLES.values():
        lines.append(f"| `{table.name}` | {table.row} | `{', '.join(table.columns[1:])}` |")
    lines += ["", "| Column | Type | Meaning |", "|---|---|---|"]
    lines += [f"| `{name}` | {type_names[kind]} | {meaning} |" for name, (kind, meaning) in COLUMNS.items()]
    return "\n".join(lines)
