"""From many futures to one answer for each waiting workload."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Literal

from msgspec import Struct

from dispatch.analysis import runtimes
from dispatch.analysis.fidelity.caveats import Caveat, caveats
from dispatch.analysis.forecast.futures import Begun, Future, Futures, Waiting
from dispatch.analysis.forecast.past import FEW_RUNS, TYPICAL_SPREAD
from dispatch.analysis.run import RunOptions
from dispatch.core.admission.workload import WAITING
from dispatch.words.units import amounts, counted, duration
from queues.manifests.decoding import Manifest
from queues.manifests.dump import Dump

# `later` is past the horizon in most futures; `never` is not even if no more work comes; `unknown` gives no time.
Outlook = Literal["starts", "later", "never", "unknown"]
NO_HISTORY = "No workload in the snapshot has finished and few state a runtime, so nothing says how long they run."
# One less than a multiple of ten, so that P10 and P90 each fall on a future.
FEW_FUTURES, MANY_FUTURES = 19, 49
_CHEAP_FUTURE = 1000  # workloads
_LOOP = "Preemption goes in a circle before it starts, so there is no time to give."


class Likely(Struct, gc=False):
    name: str
    share: float  # of the futures in which the workload started


class Awaited(Struct, rename="camel", gc=False):
    workload: str | None  # namespace/name; None for work that is not submitted yet
    share: float
    submitted_to: str | None = None
    running_for: int | None = None
    runtime_source: str | None = None


class Start(Struct, rename="camel"):
    """Times are seconds after the snapshot was taken, and None past the horizon."""

    submitted_to: str
    namespace: str
    name: str
    uid: str
    cluster_queue: str | None
    position: int | None
    size: str
    runtime_source: str
    outlook: Outlook = "starts"
    why: str = ""  # where there is no time
    p10: int | None = None
    p50: int | None = None
    p90: int | None = None
    flavor: Likely | None = None
    cluster: Likely | None = None
    waits_for: list[Awaited] = []

    @property
    def key(self) -> str:
        return f"{self.namespace}/{self.name}"


class Forecast(Struct, rename="camel", eq=False):
    taken_at: int  # seconds since 1970
    samples: int
    horizon: int | None
    fleet: bool
    needs_runtime: bool
    runtimes: dict[str, int]
    basis: list[str]
    caveats: list[Caveat]
    starts: list[Start]  # the soonest first

    def start_of(self, cluster: str, key: str) -> Start | None:
        return next((each for each in self.starts if each.key == key and each.submitted_to == cluster), None)


def forecast(
    dump: Dump,
    scenario: Sequence[Manifest],
    options: RunOptions,
    *,
    only: Collection[str] | None = None,
    samples: int | None = None,
) -> Forecast:
    """In this process. `only` names workloads as namespace/name; `samples` is the most futures to run."""
    futures = Futures(dump, scenario, options, only)
    sampled: list[Future] = []
    while numbers := still_to_run(futures, sampled, samples):
        sampled += map(futures.sample, numbers)
    return conclude(futures, sampled)


def still_to_run(futures: Futures, sampled: Sequence[Future], asked: int | None) -> range:
    """A few futures first, and more only if those were cheap."""
    if not futures.followed or not futures.varies:
        return range(len(sampled), min(1, len(futures.followed)))
    cheap = sampled and sum(each.size for each in sampled) <= _CHEAP_FUTURE * len(sampled)
    return range(len(sampled), asked or (MANY_FUTURES if cheap else FEW_FUTURES))


def conclude(futures: Futures, sampled: Sequence[Future]) -> Forecast:
    outcome = futures.outcome
    columns = {id(each): [future.begun[index] for future in sampled] for index, each in enumerate(futures.followed)}
    known = {each.key: (name, each) for name, workloads in reversed(futures.live.items()) for each in workloads}
    starts = [_start(futures, each, columns.get(id(each))) for each in futures.waiting]
    for each in (awaited for start in starts for awaited in start.waits_for):
        if each.workload in known:
            each.submitted_to, workload = known[each.workload]
            each.running_for = runtimes.elapsed(workload, outcome.start) or None
            each.runtime_source = workload.runtime_source
    starts.sort(key=lambda each: (each.p50 is None, each.p50 or 0, each.outlook, each.position or 0, each.key))
    found = [each for each in caveats(outcome) if not each.code.startswith("Runtimes") and each.code != "DispatchRace"]
    runs = sum(past.finished for past in futures.pasts.values())
    if runtimes.SIMILAR in futures.sources and runs < FEW_RUNS and sampled:
        message = f"These times rest on only {counted(runs, 'finished workload')}, so take them as a rough guide."
        found.append(Caveat("LittleHistory", message, "times"))
    if looped := sum(each.looped for each in sampled):
        message = f"{looped} of {len(sampled)} futures met a preemption loop, and count as no start for its cohort."
        found.append(Caveat("Livelock", message, "times"))
    return Forecast(
        outcome.start,
        len(sampled),
        futures.horizon,
        len(futures.clusters) > 1,
        futures.needs_runtime and any(each.why == NO_HISTORY for each in starts),
        dict(futures.sources),
        _basis(futures),
        found,
        starts,
    )


def _start(futures: Futures, waiting: Waiting, column: list[Begun | None] | None) -> Start:
    workload, outcome = waiting.workload, futures.outcome
    start = Start(
        waiting.site.name,
        workload.namespace,
        workload.name,
        workload.source.metadata.uid,
        workload.local_queue.queue_name if workload.local_queue else None,
        waiting.position,
        amounts(workload.demand.totals, 1),
        workload.runtime_source,
    )
    if waiting.undisturbed is None:
        start.outlook, start.why = "unknown", _LOOP
        if not waiting.meets_loop:
            start.outlook, start.why = "never", "It is deactivated before it starts."
            if workload.state in WAITING:
                start.why = outcome.reasons.word(outcome.reasons.causes.of(workload)).message
        return start
    if column is None and waiting.undisturbed.at > 0:
        start.outlook, start.why = "unknown", NO_HISTORY
        return start
    column = column or [waiting.undisturbed]
    begun = [each for each in column if each]
    times = sorted(each.at for each in begun)
    start.p10, start.p50, start.p90 = (percentile(times, len(column), share) for share in (0.1, 0.5, 0.9))
    if start.p50 is None:
        start.outlook = "later"
        start.why = f"It is still waiting after {duration(futures.horizon)}" if futures.horizon else "It does not start"
        start.why += f" in {len(column) - len(begun)} of {counted(len(column), 'future')}."
    if begun:
        start.flavor = _likeliest([each.flavors for each in begun])
        start.cluster = _likeliest([each.cluster for each in begun])
        awaited = Counter(key for each in begun for key in dict.fromkeys(each.after))
        start.waits_for = [Awaited(key or None, round(n / len(begun), 2)) for key, n in awaited.most_common(3)]
    return start


def percentile(times: list[int], out_of: int, share: float) -> int | None:
    """One more future falls below the kth of n with chance k/(n+1). Those missing from `times` rank last."""
    index = min(max(round(share * (out_of + 1)), 1), out_of) - 1
    return times[index] if index < len(times) else None


def _likeliest(names: list[str]) -> Likely:
    name, count = Counter(names).most_common(1)[0]
    return Likely(name, round(count / len(names), 2))


def _basis(futures: Futures) -> list[str]:
    if futures.needs_runtime or not futures.sources:
        return []
    typical = duration(next(iter(futures.pasts.values())).typical)
    details = {
        runtimes.SIMILAR: f" ({counted(sum(past.finished for past in futures.pasts.values()), 'recorded run')})",
        runtimes.DEFAULT: f" of {typical}, four in five taken to be within a factor of {TYPICAL_SPREAD}",
    }
    parts = [
        f"{n:,} {runtimes.SOURCES[source]}{details.get(source, '')}" for source, n in futures.sources.most_common()
    ]
    arrivals = "No new work is assumed, for lack of history. Later work of higher priority would delay these starts."
    if futures.arriving:
        pasts = futures.arriving.values()
        arrivals = (
            f"Work keeps arriving like the {counted(sum(len(past.recent) for past in pasts), 'workload')} "
            f"of the last {duration(max(past.span for past in pasts))}."
        )
    elif futures.scripted:
        arrivals = "Only the arrivals and timed edits that the input gives take place."
    return [f"Runtimes: {'; '.join(parts)}.", arrivals]
