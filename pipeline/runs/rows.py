"""A bet's figures as the rows of the stored tables."""

from pipeline.engine.figures import Figures
from pipeline.games.variant import Bet, assumes_text
from pipeline.paytable.amounts import exact_or_none
from pipeline.results import Row, plain


def return_row(bet: Bet, gross: Figures, net: Figures) -> Row:
    paytable = bet.paytable
    row = {
        "paytable_id": paytable.id,
        "game": paytable.game_id,
        "coins": bet.coins,
        "is_max_bet": bet.is_largest,
        "rtp": gross.rtp,
        "rtp_exact": exact_or_none(gross.rtp),
        "net_rtp": net.rtp + paytable.cashback if paytable.money else None,
        "variance": gross.variance_at(bet.plays),
        "covariance": gross.covariance,
        "hit_frequency": gross.hit_frequency,
        "total_combinations": gross.total_combinations if _fits_64_bits(gross) else None,
        "assumes": assumes_text(bet),
    }
    return dict(plain(row))


def frequency_rows(bet: Bet, figures: Figures) -> list[Row]:
    labels = {"paytable_id": bet.paytable.id, "coins": bet.coins}
    too_large = {} if _fits_64_bits(figures) else {"combinations": None}
    return [
        labels | vars(hand) | {"pay": float(hand.pay), "probability": float(hand.probability)} | too_large
        for hand in figures.hands
    ]


def _fits_64_bits(figures: Figures) -> bool:
    return (figures.total_combinations or 0) < 2**63
