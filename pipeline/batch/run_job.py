"""The main job: paytables in, a run of Parquet tables out."""

import logging
from collections.abc import Iterator, Sequence

from pipeline.batch.job import Job
from pipeline.batch.settings import Output, RunRequest
from pipeline.batch.summary import query_command
from pipeline.errors import Problems
from pipeline.load.sources import load_all
from pipeline.paytable.model import Paytable
from pipeline.store.location import Location
from pipeline.store.runs import Store
from pipeline.units.protocols import Part
from pipeline.variants.split_card.rules import feature_paytable

_QUERY = "SELECT paytable_id, rtp, variance FROM returns WHERE is_max_bet ORDER BY rtp DESC LIMIT 10"

log = logging.getLogger(__name__)


def prepare_run(request: RunRequest, output: Output) -> Job:
    store = Store(Location.of(output.out))
    paytables = load_all(request.paths, request.hints, skip=store.root.path)
    inputs = [{"paytable_id": p.id, "from": p.origin, "paytable_hash": p.hash} for p in paytables]
    return Job("run", store, output, list(_parts(request, paytables)), inputs, query_command(output.out, _QUERY))


def _parts(request: RunRequest, paytables: Sequence[Paytable]) -> Iterator[Part]:
    """Each is imported only if it is asked for, and only once the input is known to be good."""
    from pipeline.variants.ordinary.part import ReturnsPart

    yield ReturnsPart(paytables, request.deal_partitions)
    if "charts" in request.parts:
        from pipeline.batch.charts_part import ChartsPart

        yield ChartsPart(paytables)
    if {"split-card", "split-card-strategy"} & set(request.parts) and (featured := _with_split_card(paytables)):
        from pipeline.variants.split_card.part import SplitCardPart

        yield SplitCardPart(featured, with_strategy="split-card-strategy" in request.parts)
    if "high-low" in request.parts:
        from pipeline.batch.high_low_part import HighLowPart

        yield HighLowPart(request.rules)


def _with_split_card(paytables: Sequence[Paytable]) -> list[Paytable]:
    featured, problems = [paytable for paytable in paytables if paytable.split_card], Problems()
    for paytable in featured:
        with problems.gather():
            feature_paytable(paytable)
    problems.raise_any()
    if not featured:
        log.warning("No paytable has a [split_card] section, so the run has no Split Card part.")
    return featured
