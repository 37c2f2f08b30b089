"""The main job: paytables in, a run of Parquet tables out."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from pipeline import notices
from pipeline.batch.job import Job
from pipeline.batch.settings import OPTIONAL_PARTS, Output, RunRequest
from pipeline.batch.summary import query_command
from pipeline.engine.doubts import published_mismatch
from pipeline.load.catalogue import is_from_catalogue
from pipeline.load.money import money_settings
from pipeline.load.sources import load_all
from pipeline.load.toml_writer import to_toml
from pipeline.paytable.model import Paytable
from pipeline.results import Number, Row
from pipeline.spelling import option
from pipeline.store.location import Location
from pipeline.store.runs import Store
from pipeline.units.protocols import Part, Wanted, Write, failed_check
from pipeline.units.rounds import IteratedPart
from pipeline.variants.registry import parts_for, place_bet, variant_of
from pipeline.variants.rows import assumes_text

_QUERY = "SELECT paytable_id, top_bet_rtp, assumes FROM paytables ORDER BY top_bet_rtp DESC LIMIT 10"


def prepare_run(request: RunRequest, output: Output) -> Job:
    store = Store(Location.of(output.out))
    loaded = load_all(request.paths, request.hints, skip=store.root.path)
    paytables = loaded if request.paths else _asked_for(loaded, request.parts)
    left_out = sorted({each.id for each in loaded} - {each.id for each in paytables})
    inputs = [{"paytable_id": p.id, "from": p.origin, "paytable_hash": p.hash} for p in paytables]
    parts, query = list(_parts(request, paytables)), query_command(output.out, _QUERY)
    return Job("run", store, output, parts, inputs, query, partial(_write_paytables, paytables), left_out)


def _asked_for(catalogue: Sequence[Paytable], parts: Sequence[str]) -> list[Paytable]:
    """Those of the catalogue's paytables that belong to an optional part are computed only with it."""
    unasked = Counter(
        part for paytable in catalogue if (part := variant_of(paytable).part) in {*OPTIONAL_PARTS} - {*parts}
    )
    for part, count in unasked.items():
        notices.tell(f"{count} of the catalogue's paytables take long, and are left out. Add {option('with', part)}.")
    return [paytable for paytable in catalogue if variant_of(paytable).part not in unasked]


def _parts(request: RunRequest, paytables: Sequence[Paytable]) -> Iterator[Part | IteratedPart]:
    """Each is imported only if it is asked for, and only once the input is known to be good."""
    if featureless := [paytable for paytable in paytables if not paytable.feature]:
        from pipeline.batch.returns_part import ReturnsPart

        yield ReturnsPart(featureless, request.deal_partitions)
    yield from parts_for(paytables, Wanted(request.parts, request.deal_partitions))
    ordinary = [paytable for paytable in paytables if not (paytable.feature or paytable.game.has_places)]
    if "charts" in request.parts and ordinary:
        from pipeline.batch.charts_part import ChartsPart

        yield ChartsPart(ordinary)
    if "high-low" in request.parts:
        from pipeline.batch.high_low_part import HighLowPart

        yield HighLowPart(request.rules)


def _write_paytables(paytables: Sequence[Paytable], returns: Mapping[str, Number], write: Write) -> None:
    for paytable in filter(is_from_catalogue, paytables):
        if mismatch := published_mismatch(paytable, returns[paytable.id]):
            raise failed_check(mismatch)
    write.rows("paytables", [_paytable_row(paytable, returns[paytable.id]) for paytable in paytables])


def _paytable_row(paytable: Paytable, rtp: Number) -> Row:
    return {
        "paytable_id": paytable.id,
        "game": paytable.game_id,
        "name": paytable.name,
        "source": paytable.published and paytable.published.source,
        "published_percent": paytable.published and paytable.published.percent,
        "paytable_hash": paytable.hash,
        "definition": to_toml(paytable),
        "feature": paytable.feature and paytable.feature.name,
        "top_bet_rtp": float(rtp),
        "money": paytable.money and json.dumps(money_settings(paytable.money)),
        "assumes": assumes_text(place_bet(paytable)),
    }
