"""The main job: paytables in, a run of Parquet tables out."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from pipeline.blocks import plural
from pipeline.games.registry import variant_of
from pipeline.paytable.model import Paytable
from pipeline.read.catalogue import catalogue
from pipeline.read.sources import check_hints
from pipeline.spelling import option
from pipeline.store.location import Location
from pipeline.store.runs import Store
from pipeline.units.executors import IteratedPart
from pipeline.units.protocols import Executor, Part, TakeStep

from .each_paytable import EachPaytable
from .feature_holds import store_other_holds
from .feature_part import feature_parts
from .job import Job
from .reading import Inputs, Unread
from .returns_part import ReturnsPart
from .settings import OPTIONAL_PARTS, Output, RunRequest
from .split_card_part import split_card_parts
from .summary import PublishedRun, query_command

_QUERY = "SELECT paytable_id, top_bet_rtp, assumes FROM paytables ORDER BY top_bet_rtp DESC LIMIT 10"


@dataclass(frozen=True)
class _ReadFirst:
    """A run of so many files that the workers read them."""

    unread: Unread
    job_for: Callable[[Inputs], Job]
    name: str = "run"

    def __call__(self, executor: Executor, step: TakeStep) -> PublishedRun:
        return self.job_for(step("read", partial(self.unread.read, executor)))(executor, step)


def run_work(request: RunRequest, output: Output) -> Job | _ReadFirst:
    """A few files are read at once, so that a mistake in one is heard of before anything starts."""
    check_hints(request.hints, bool(request.paths))
    store = Store(Location.of(output.out))
    floor = []
    if request.floor:  # Its mathematics is slow to import.
        from pipeline.questions.floor.file import read_floor

        from .optional_parts import FloorPart

        floor = [FloorPart(read_floor(request.floor), request.floor.allowance)]
    not_asked = {*OPTIONAL_PARTS} - {*request.parts}
    # With no paths it is the catalogue, less the slow games whose part was not asked for.
    slow = [] if request.paths else [each for each in catalogue() if variant_of(each).has_many_states]
    left_out = [each for each in slow if variant_of(each).part in not_asked]

    def job_for(inputs: Inputs, left_out_ids: Sequence[str] = ()) -> Job:
        parts, omits = [*_parts(request, inputs), *floor], list(_omissions(request, inputs, left_out))
        return Job(
            "run",
            store,
            output,
            parts,
            inputs.listed,
            query_command(output.out, _QUERY),
            left_out_ids,
            request.skip,
            omits,
        )

    if request.paths:
        unread = Unread(request, skip=store.root.path)
        return _ReadFirst(unread, job_for) if unread.is_long else job_for(unread.read())
    if floor:
        return job_for(Inputs.of(floor[0].file.paytables))
    ids = sorted(each.id for each in left_out)
    return job_for(Inputs.of([each for each in catalogue() if each.id not in ids]), ids)


def prepare_run(request: RunRequest, output: Output) -> Job:
    """The same, with every file read now."""
    work = run_work(request, output)
    return work.job_for(work.unread.read()) if isinstance(work, _ReadFirst) else work


def _omissions(request: RunRequest, inputs: Inputs, left_out: list[Paytable]) -> Iterator[str]:
    """What the run is known to leave out before it starts, in sentences."""
    for part, count in Counter(variant_of(paytable).part for paytable in left_out).items():
        yield f"Left out, as it takes long: {plural(count, 'paytable')} of the catalogue. Add {option('with', part)}."
    if "strategy" in request.skip:
        yield "The table strategy was skipped."
        return
    if count := sum(len(batch) for batch in inputs.ordinary if batch.first.game.has_places):
        yield f"No holds are stored for {plural(count, 'paytable')} whose best hold depends on the order of the cards."
    if "feature-strategy" not in request.parts and (count := len(_with_a_memory(inputs))):
        yield (
            f"Only the first state's holds are stored for {plural(count, 'game')} with a memory. "
            f"Add {option('with', 'feature-strategy')}."
        )


def _with_a_memory(inputs: Inputs) -> list[Paytable]:
    return [each for each in inputs.special if variant_of(each).memory]


def _parts(request: RunRequest, inputs: Inputs) -> Iterator[Part | IteratedPart]:
    """An optional one is imported only if it is asked for."""
    if inputs.ordinary:
        yield ReturnsPart(inputs.ordinary, "strategy" not in request.skip, request.deal_partitions)
    # The table `paytables` has the ordinary games at position 0, then Split Card, then the other features.
    yield from split_card_parts(inputs.special, request.parts, position=1)
    yield from feature_parts(inputs.special, first_position=2, with_holds="strategy" not in request.skip)
    if "feature-strategy" in request.parts and (featured := _with_a_memory(inputs)):
        yield EachPaytable("feature-strategy", store_other_holds, featured, 4)
    if "charts" in request.parts:
        from .optional_parts import store_chart

        every = [*chain(*inputs.ordinary), *(each for each in inputs.special if each.feature)]
        yield EachPaytable("charts", store_chart, every, 8)
    if "high-low" in request.parts:
        from .high_low_part import HighLowPart

        yield HighLowPart(request.rules)
