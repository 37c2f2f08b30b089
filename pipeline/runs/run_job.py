"""The main job: paytables in, a run of Parquet tables out."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from pipeline.blocks import plural
from pipeline.games.registry import variant_of
from pipeline.paytable.model import Paytable
from pipeline.questions.floor.file import read_floor
from pipeline.read.catalogue import catalogue
from pipeline.read.sources import check_hints
from pipeline.results import Number
from pipeline.runs.feature_part import parts_for
from pipeline.runs.floor_part import FloorPart
from pipeline.runs.job import Job
from pipeline.runs.reading import Inputs, Unread
from pipeline.runs.returns_part import ReturnsPart, paytable_row
from pipeline.runs.settings import OPTIONAL_PARTS, Output, RunRequest
from pipeline.runs.summary import Summary, query_command
from pipeline.spelling import option
from pipeline.store.location import Location
from pipeline.store.runs import Store
from pipeline.units.protocols import Executor, Part, TakeStep, Wanted, Write
from pipeline.units.rounds import IteratedPart

_QUERY = "SELECT paytable_id, top_bet_rtp, assumes FROM paytables ORDER BY top_bet_rtp DESC LIMIT 10"


@dataclass(frozen=True)
class _ReadFirst:
    """A run of so many files that the workers read them."""

    unread: Unread
    job_for: Callable[[Inputs], Job]
    name: str = "run"

    def __call__(self, executor: Executor, step: TakeStep) -> Summary:
        return self.job_for(step("read", partial(self.unread.read, executor)))(executor, step)


def run_work(request: RunRequest, output: Output) -> Job | _ReadFirst:
    """A few files are read at once, so that a mistake in one is heard of before anything starts."""
    check_hints(request.hints, bool(request.paths))
    store = Store(Location.of(output.out))
    floor = FloorPart(read_floor(request.floor), request.floor.allowance) if request.floor else None
    job_for = partial(_job, request, store, output, floor)
    if floor and not request.paths:
        return job_for(Inputs.of(floor.file.paytables))
    if not request.paths:
        asked = _asked_for(request.parts)
        return job_for(Inputs.of(asked), sorted({each.id for each in catalogue()} - {each.id for each in asked}))
    unread = Unread.of(request, skip=store.root.path)
    return _ReadFirst(unread, job_for) if unread.is_long else job_for(unread.read())


def prepare_run(request: RunRequest, output: Output) -> Job:
    """The same, with every file read now."""
    work = run_work(request, output)
    return work.job_for(work.unread.read()) if isinstance(work, _ReadFirst) else work


def _job(
    request: RunRequest,
    store: Store,
    output: Output,
    floor: FloorPart | None,
    inputs: Inputs,
    left_out: Sequence[str] = (),
) -> Job:
    parts, query = [*_parts(request, inputs), *([floor] if floor else [])], query_command(output.out, _QUERY)
    conclude, omits = partial(_list_feature_games, inputs.special), list(_omissions(request, inputs))
    return Job("run", store, output, parts, inputs.listed, query, conclude, left_out, request.skip, omits)


def _asked_for(parts: Sequence[str]) -> list[Paytable]:
    """Those of the catalogue's paytables that belong to an optional part are computed only with it."""
    return [paytable for paytable in catalogue() if variant_of(paytable).part not in {*OPTIONAL_PARTS} - {*parts}]


def _omissions(request: RunRequest, inputs: Inputs) -> Iterator[str]:
    for part, count in Counter(
        variant_of(paytable).part for paytable in (() if request.paths else catalogue())
    ).items():
        if part in {*OPTIONAL_PARTS} - {*request.parts}:
            yield f"{count} of the catalogue's paytables take long, and are left out. Add {option('with', part)}."
    if "strategy" in request.skip:
        yield "The table strategy was skipped."
        return
    if count := sum(len(batch) for batch in inputs.ordinary if batch.first.game.has_places):
        yield f"No holds are stored for {plural(count, 'paytable')} whose best hold depends on the order of the cards."
    if "feature-strategy" not in request.parts and (count := len(_lacking_holds(inputs))):
        yield f"No holds are stored for {plural(count, 'feature game')}. Add {option('with', 'feature-strategy')}."


def _lacking_holds(inputs: Inputs) -> list[Paytable]:
    """The feature games that have no tables of their own, as Split Card does."""
    return [each for each in inputs.special if each.feature and not variant_of(each).storage.tables]


def _parts(request: RunRequest, inputs: Inputs) -> Iterator[Part | IteratedPart]:
    """An optional one is imported only if it is asked for."""
    if inputs.ordinary:
        yield ReturnsPart(inputs.ordinary, "strategy" not in request.skip, request.deal_partitions)
    yield from parts_for(inputs.special, Wanted(request.parts, request.deal_partitions))
    if "feature-strategy" in request.parts and (featured := _lacking_holds(inputs)):
        from pipeline.runs.holds_part import HoldsPart

        yield HoldsPart(featured)
    if "charts" in request.parts:
        from pipeline.runs.charts_part import ChartsPart

        yield ChartsPart([*chain(*inputs.ordinary), *(each for each in inputs.special if each.feature)])
    if "high-low" in request.parts:
        from pipeline.runs.high_low_part import HighLowPart

        yield HighLowPart(request.rules)


def _list_feature_games(paytables: Sequence[Paytable], returns: Mapping[str, Number], write: Write) -> None:
    """They follow the ordinary games, whose units write their own rows."""
    if rows := [paytable_row(paytable, returns[paytable.id]) for paytable in paytables if paytable.feature]:
        write.rows("paytables", rows, 1)
