"""The main job: paytables in, a run of Parquet tables out."""

from pipeline.jobs.settings import Output, RunRequest
from pipeline.jobs.steps import Job
from pipeline.jobs.summary import query_command
from pipeline.load.sources import load_all
from pipeline.store.location import Location
from pipeline.store.runs import Store

_QUERY = "SELECT paytable_id, rtp, variance FROM returns WHERE is_max_bet ORDER BY rtp DESC LIMIT 10"


def prepare_run(request: RunRequest, output: Output) -> Job:
    store = Store(Location.of(output.out))
    paytables = load_all(request.paths, request.hints, skip=store.root.path)

    from pipeline.batch.returns import ReturnsPart

    parts = [ReturnsPart(paytables, request.deal_partitions)]
    inputs = [{"paytable_id": p.id, "from": p.origin, "paytable_hash": p.hash} for p in paytables]
    return Job("run", store, output, parts, inputs, query_command(output.out, _QUERY))
