"""Re-exports, until every question imports from `options`."""

from pipeline.questions.options import (
    Amount,
    Cards,
    PathName,
    State,
    as_text,
    not_both,
    one_of,
    several,
    state_text,
    whole,
    whole_or_none,
    with_notices,
)

__all__ = [
    "Amount",
    "Cards",
    "PathName",
    "State",
    "as_text",
    "not_both",
    "one_of",
    "several",
    "state_text",
    "whole",
    "whole_or_none",
    "with_notices",
]
