"""Every stored table and column, defined once. Arrow schemas and the data dictionary come from here."""

from collections.abc import Iterable

import pyarrow as pa

from pipeline.games.registry import VARIANTS
from pipeline.units.tables import StoredTable

FORMAT_VERSION = 1

_ARROW_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}

# A name means the same thing in every table.
COLUMNS: dict[str, tuple[type, str]] = {
    "run_id": (str, "The run that wrote the row."),
    "paytable_id": (str, "The paytable's id, such as `jacks-or-better/9-6`."),
    "game": (str, "The game's id, such as `jacks-or-better`."),
    "name": (str, "The paytable's name."),
    "source": (str, "Who published its return. Null if nobody is named."),
    "published_percent": (str, "The published return, as printed. Null if there is none."),
    "paytable_hash": (
        str,
        "A hash of the deck, the bets, the pays and any feature's settings. Names and line order do not count.",
    ),
    "definition": (str, "The paytable as a TOML file."),
    "money": (str, "Its money rules, as JSON. Null if it has none."),
    "feature": (str, "The feature that the largest bet plays, such as `ultimate-x`. Null for the ordinary game."),
    "top_bet_rtp": (float, "The return at the largest bet, with any feature."),
    "assumes": (str, "What the row's figures take for granted. Null if nothing, and in the runs of release 0.1.0."),
    "facts": (str, "The feature's settings and own figures, as a JSON list of labels and sentences."),
    "coins": (int, "The bet."),
    "is_max_bet": (bool, "This is the largest bet that the paytable describes."),
    "rtp": (float, "Return to player, as a fraction of 1."),
    "rtp_exact": (str, "The same as a reduced fraction. Null for most games with a memory."),
    "net_rtp": (float, "The return after taxes, tips and cash back, with play adjusted. Null with no money rules."),
    "variance": (float, "Variance of one hand's pay, per unit bet."),
    "covariance": (float, "Covariance of two hands that share a deal, per unit bet on each."),
    "hit_frequency": (float, "The chance of any pay above zero, pushes included."),
    "total_combinations": (int, "The sum of `combinations` over all hands."),
    "hand_id": (str, "The line, such as `four_aces_with_2_4`, or `nothing`."),
    "hand": (str, "The line's name."),
    "pay": (float, "Per coin bet, the stake included."),
    "combinations": (int, "Deals times draws that end in this line, on one scale. Null beyond 64 bits."),
    "probability": (
        float,
        "The chance of ending in this line; in a chart, of playing by it; of a state, of being in it.",
    ),
    "plays": (int, "Hands to a deal."),
    "rtp_error": (float, "A proven bound on the error of `rtp`. 0 if it is exact."),
    "long_run_variance": (float, "What each hand adds to the variance of a long session. Deals may be correlated."),
    "mean_coins": (float, "The coins staked on a play, on average. Free deals make it less than `coins`."),
    "top_award_coins": (float, "The most that one play can win. Null if only a mean is known, or if no pay varies."),
    "top_award_chance": (float, "The chance of that amount, for one play of one deal."),
    "hand_rtp": (float, "What this line adds to `rtp`, with any multipliers."),
    "state": (
        str,
        "The least that decides the hold: counters, a mode, a sum of multipliers, or that and the queues left.",
    ),
    "value": (float, "What the state is worth above the starting one, in five-coin bets."),
    "deal": (str, "The representative of a class of deals. `vpoker hand` gives it as `deal_class`."),
    "weight": (int, "How many deals the class has."),
    "hold": (str, "The cards to keep. Empty to discard all."),
    "ev": (float, "The hold's expected pay, per unit bet."),
    "tied": (bool, "Another hold has the same expected value."),
    "is_first": (bool, "The row is how a session's first deal is played, if nothing is rolled."),
    "takes": (str, "The optional rules that the best play takes with this deal. Null if none."),
    "optimal_rtp": (float, "The return of perfect play."),
    "lines": (int, "How many lines the chart has, the closing ones included."),
    "chart": (str, "The chart as the text that `vpoker chart --score` reads."),
    "legend": (str, "What a player must know to follow the chart exactly."),
    "number": (int, "The line's place in its chart, from 1."),
    "wilds": (int, "The line is for deals with this many wild cards."),
    "line": (str, "The kind of hold, in the chart notation."),
    "rules": (str, "The High/Low rule set: `standard` or `cardroom`."),
    "model": (str, "The approximation behind `share`: `fitted-card-removal`."),
    "players": (int, "The size of the table."),
    "kind": (str, "The kind of starting hand."),
    "share": (float, "Expected share of the pot with no betting, under `model`."),
    "side": (str, "`high` or `low`."),
    "model_error": (float, "The share with real cards, less `share`. Sampled."),
    "standard_error": (float, "Of `model_error`."),
    "best_reply_gain": (float, "The most that one player could add to their share by drawing otherwise."),
    "asset": (str, "The machine, as the floor file names it."),
    "file_line": (int, "The row's line in the floor file."),
    "denomination": (float, "The value of a coin, in money."),
    "coin_in": (float, "The money staked."),
    "coin_out": (float, "The money paid, jackpots included."),
    "games": (int, "Deals, as counted or as the coin-in implies."),
    "theoretical_hold": (
        float,
        "1 less the best return of the bets played, less any contribution, weighted by coin-in.",
    ),
    "actual_hold": (float, "`actual_win / coin_in`. Null if nothing was staked."),
    "theoretical_win": (float, "`theoretical_hold * coin_in`."),
    "actual_win": (float, "`coin_in - coin_out`."),
    "difference": (float, "`actual_win - theoretical_win`."),
    "hold_low": (float, "Perfect play of these deals holds less than this 2.5% of the time."),
    "hold_high": (float, "And more than this 2.5% of the time."),
    "chance_loose": (float, "The chance that perfect play wins at least the coin-out. Null if it is not known."),
    "chance_tight": (float, "The chance that it wins at most that."),
    "flag": (str, "`loose`, `tight` or null. An honest floor has any with a chance of at most 1%."),
    "watch": (bool, "It has no flag, but its `chance_loose` is under 1 in 1,000."),
    "detectable": (float, "How far its hold would have to fall for it to be flagged half the time."),
    "untested": (str, "Why it has no chances. Null if it has them."),
    "contribution": (float, "The share of coin-in that goes to progressive meters."),
    "stated_hold": (float, "The par that the floor file gives."),
    "stated_hold_differs": (bool, "That is not the paytable's hold."),
    "stated_hold_fits": (str, "If it differs: the same game's table in the catalogue that has it."),
    "method": (str, "How the distribution is known: `exact`, `sampled` or `unknown`."),
    "other_columns": (str, "The floor file's other columns, as a JSON object."),
    "previous_run_id": (str, "The run that this one is compared with."),
    "part": (str, "The part of the run in which the change is."),
    "change": (str, "`added`, `removed` or `changed`."),
    "rtp_before": (float, "The return in the previous run; at the largest bet, but see `measure`. Null if added."),
    "rtp_after": (float, "The same in this run. Null if removed."),
    "rtp_change": (float, "`rtp_after - rtp_before`. Null if the edit is to bets that the part does not play."),
    "unexplained": (bool, "A result changed although its paytable did not. Look into it."),
    "assumes_before": (str, "What `rtp_before` rests on, such as Split Card's rate. Null for most games."),
    "assumes_after": (str, "The same for `rtp_after`."),
    "cause": (str, "How the paytable was edited, in words, such as `Flush 6 to 5`. Null if it was not."),
    "measure": (str, "Which return moved, if not the largest bet's: a smaller bet's, or that after the money rules."),
    **{name: column for variant in VARIANTS for name, column in variant.storage.columns.items()},
}


TABLES = {
    table.name: table
    for table in (
        StoredTable(
            "paytables",
            "paytable",
            "paytable_id game name source published_percent paytable_hash definition money feature top_bet_rtp assumes",
        ),
        StoredTable(
            "returns",
            "paytable and bet",
            "paytable_id game coins is_max_bet rtp rtp_exact net_rtp variance covariance "
            "hit_frequency total_combinations assumes",
        ),
        StoredTable(
            "hit_frequencies",
            "paytable, bet and line, `nothing` included",
            "paytable_id coins hand_id hand pay combinations probability",
        ),
        StoredTable(
            "strategy", "paytable and class of deals, at the largest bet", "paytable_id coins deal weight hold ev tied"
        ),
        StoredTable(
            "feature_returns",
            "paytable with a feature, at the feature's bet",
            "paytable_id game coins is_max_bet rtp rtp_exact net_rtp variance covariance "
            "hit_frequency total_combinations feature plays rtp_error long_run_variance assumes facts mean_coins "
            "top_award_coins top_award_chance",
        ),
        StoredTable(
            "feature_hit_frequencies",
            "such paytable and line",
            "paytable_id coins hand_id hand pay combinations probability hand_rtp",
        ),
        StoredTable("feature_states", "state of such a paytable with a memory", "paytable_id state probability value"),
        StoredTable(
            "feature_strategy",
            "such paytable, state and class of deals",
            "paytable_id state deal weight hold ev tied takes is_first",
            "features",
        ),
        StoredTable(
            "charts",
            "paytable",
            "paytable_id coins lines rtp rtp_exact optimal_rtp variance chart legend assumes",
            "charts",
        ),
        StoredTable(
            "chart_lines",
            "line of a chart; `deal` and `hold` are an example",
            "paytable_id coins number wilds line probability deal hold",
            "charts",
        ),
        *(table for variant in VARIANTS for table in variant.storage.tables),
        StoredTable(
            "high_low_strategy",
            "table size and class of deals",
            "rules model players deal weight kind hold share tied",
            "high-low",
        ),
        StoredTable(
            "high_low_frequencies",
            "table size and kind of final high or low",
            "rules model players side hand_id hand combinations probability",
            "high-low",
        ),
        StoredTable(
            "high_low_starts",
            "table size and kind of starting hand",
            "rules model players kind weight share model_error standard_error best_reply_gain",
            "high-low",
        ),
        StoredTable(
            "floor_machines",
            "machine of the floor",
            "asset coin_in coin_out games theoretical_hold actual_hold theoretical_win actual_win difference "
            "hold_low hold_high chance_loose chance_tight flag method assumes other_columns watch detectable untested",
            "floor",
        ),
        StoredTable(
            "floor_games",
            "row of the floor file",
            "asset file_line paytable_id name denomination coins plays coin_in coin_out games theoretical_hold "
            "actual_hold theoretical_win actual_win difference method assumes other_columns contribution "
            "stated_hold stated_hold_differs stated_hold_fits",
            "floor",
        ),
        StoredTable(
            "sweep",
            "paytable of a grid; a column for each `hand_id` holds its pays, and [a feature adds more](sweeps.md)",
            "rtp variance hit_frequency",
            "sweep",
        ),
        StoredTable(
            "changes",
            "paytable that differs from the previous run in the same folder",
            "previous_run_id part paytable_id change rtp_before rtp_after rtp_change unexplained "
            "assumes_before assumes_after cause measure name",
            None,
        ),
    )
}


def arrow_schema(table: StoredTable, own_columns: Iterable[str] = ()) -> pa.Schema:
    """Only a sweep has `own_columns`: its pays and settings, and any `feature` and `assumes`."""
    run_id, *others = [(name, _ARROW_TYPES[COLUMNS[name][0]]) for name in table.columns]
    own = [(name, pa.string() if name in ("feature", "assumes") else pa.float64()) for name in own_columns]
    return pa.schema([run_id, *own, *others])


def parts_with(table_names: Iterable[str]) -> list[str]:
    names = set(table_names)
    return list(dict.fromkeys(table.part for table in TABLES.values() if table.part and table.name in names))
