"""Split Card's tables in a run."""

from pipeline.units.tables import Comparison, Storage, StoredTable

RETURNS_PART, STRATEGY_PART = "split-card", "split-card-strategy"


STORAGE = Storage(
    optional_parts=(RETURNS_PART, STRATEGY_PART),
    tables=(
        StoredTable(
            "split_card_returns",
            "paytable with a `[split_card]` section",
            "paytable_id game paytable_hash coins rate rate_is_assumed rtp rtp_exact net_rtp variance covariance "
            "hit_frequency win_dealt win_not_dealt parity_rate ordinary_rtp ordinary_holds_cost assumes",
            RETURNS_PART,
        ),
        StoredTable(
            "split_card_hit_frequencies",
            "such paytable and line",
            "paytable_id coins rate hand_id hand pay combinations probability probability_dealt probability_not_dealt",
            RETURNS_PART,
        ),
        StoredTable(
            "split_card_strategy",
            "such paytable and class of deals, with or without the split card; `weight` counts each case of a deal",
            "paytable_id coins split_card_dealt deal weight hold ev tied ordinary_hold ordinary_ev",
            STRATEGY_PART,
        ),
    ),
    columns={
        "rate": (float, "The chance that the split card is in the deal, which the row's figures assume."),
        "rate_is_assumed": (bool, "The paytable states no rate, so 25% stands in. That is not the machine's rate."),
        "win_dealt": (float, "Expected pay per five-coin bet with the split card in the deal."),
        "win_not_dealt": (float, "The same without it."),
        "parity_rate": (float, "The rate at which the feature returns `ordinary_rtp`. Null if none does."),
        "ordinary_rtp": (float, "The return at five coins, with the feature off."),
        "ordinary_holds_cost": (float, "The return lost by playing ordinary holds on deals without the split card."),
        "probability_dealt": (float, "`probability` with the split card in the deal."),
        "probability_not_dealt": (float, "The same without it."),
        "split_card_dealt": (bool, "The deal shows the split card."),
        "ordinary_hold": (str, "The best hold with the feature off. Null if the split card is dealt."),
        "ordinary_ev": (float, "That hold's expected pay with the feature on."),
    },
    comparisons=(
        Comparison(
            RETURNS_PART,
            ("split_card_returns", "split_card_hit_frequencies"),
            inputs=("paytable_hash", "rate", "rate_is_assumed"),
            assumes="printf('at %s rate of %g%%', if(rate_is_assumed, 'an assumed', 'a'), 100 * rate)",
        ),
    ),
)
