"""Work that keeps arriving in a forecast, modelled on the snapshot's own.

Each workload of the snapshot comes again as a Poisson stream. Its rate is the one observed, or the one that replaces
it as it finishes, where it runs and that is higher. A dump may show minutes of history, so rates are then cut until
no quota is offered more than it can serve.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import accumulate
from random import Random

from dispatch.core.admission.demand import PodSetDemand
from dispatch.core.admission.eligibility import unsuited
from dispatch.core.admission.evidence import Examiner
from dispatch.core.admission.queues import ClusterQueue, Flavor, ResourceGroup
from dispatch.core.admission.quota import Account
from dispatch.core.admission.workload import Workload
from dispatch.core.site import Site
from dispatch.scenarios.clusters import altered
from queues.manifests.decoding import Manifest

# Of the quota. A queue that is offered all it can serve grows without end, whatever its strategy.
MOST_LOAD = 0.9
# How many may arrive: more for a larger snapshot and a longer time, and never fewer than the snapshot has.
PER_WORKLOAD, PER_HOUR, MOST_ARRIVALS = 10, 25, 2000

# What is drawn on, how much of it there is, and how much one workload takes.
Claim = tuple[Hashable, int, float]
# On its ClusterQueue, on its cohort tree, and on the workers.
Claims = tuple[list[Claim], list[Claim], list[Claim]]


@dataclass
class Arrivals:
    workloads: dict[str, list[Manifest]] = field(default_factory=dict)  # by cluster
    # By namespace and name: that of the workload it is modelled on, and where that figure is from.
    runtimes: dict[tuple[str, str], tuple[int, str]] = field(default_factory=dict)
    seconds: int = 0  # less than was asked for where they would be too many
    models: int = 0
    bounded: bool = False


@dataclass(slots=True, eq=False)
class _Stream:
    site: Site
    model: Workload
    runtime: int
    rate: float  # a second
    claims: Claims


def usable_flavors(
    queue: ClusterQueue, group: ResourceGroup, pod_set: PodSetDemand
) -> list[tuple[Flavor, dict[str, Account]]] | None:
    """None where the pods ask for nothing of the group."""
    if not any(pod_set.per_pod.get(resource) or resource == "pods" for resource in group.resources):
        return None
    return [each for each in group.flavors if not unsuited(queue, each[0], pod_set, group.resources)]


def assume_arrivals(sites: Sequence[Site], seconds: int, seed: int) -> Arrivals:
    """`sites` are the unedited snapshot's, before its run and with runtimes assigned."""
    quota: Counter[Hashable] = Counter()  # of each cohort tree, by its root account; of all workers, by resource
    for site in sites:
        for node in [*site.cluster.queues.values(), *site.cluster.cohorts.values()]:
            for account in node.accounts.values():
                quota[account.root] += account.nominal
                quota[account.pair.resource] += 0 if site is sites[0] else account.nominal
    streams = [stream for site in sites for stream in _streams(site, sites, quota)]
    if not streams:
        return Arrivals()
    bounded = [_bound(streams, level) for level in range(3)]
    weights = list(accumulate(stream.rate for stream in streams))
    known = sum(len(site.workloads) for site in sites)
    most = max(known, min(MOST_ARRIVALS, PER_WORKLOAD * known + PER_HOUR * seconds / 3600))
    arrivals = Arrivals(
        seconds=max(1, min(seconds, int(most / weights[-1]))), models=len(streams), bounded=any(bounded)
    )
    random, time = Random(seed), 1.0
    while (time := time + random.expovariate(weights[-1])) <= arrivals.seconds:
        (stream,) = random.choices(streams, cum_weights=weights)
        site, model = stream.site, stream.model
        name = f"{model.name[:200]}-assumed-{len(arrivals.runtimes) + 1}"
        created = datetime.fromtimestamp(site.settings.start + int(time), UTC)
        metadata = {"name": name, "uid": "", "creation_timestamp": created, "owner_references": (), "labels": {}}
        original = site.objects.by_kind["Workload"][model.namespace, model.name]
        arrivals.workloads.setdefault(site.name, []).append(altered(original, metadata, status=None))
        arrivals.runtimes[model.namespace, name] = (stream.runtime, model.runtime_source)
    return arrivals


def comes_again(workload: Workload) -> bool:
    """Whether future work may be modelled on it: not on a service, nor on one that never gets in line for quota."""
    in_line = workload.shape and workload.source.spec.active and not (workload.held_back or workload.flaw)
    return bool(in_line and workload.runtime and workload.created <= 0)


def _streams(site: Site, sites: Sequence[Site], quota: Counter[Hashable]) -> Iterator[_Stream]:
    """Nor does a workload that could never fit come again."""
    past = [workload for workload in site.workloads if workload.created <= 0]
    history = max(1, -min((workload.created for workload in past), default=0))
    claims: dict[Hashable, Claims | None] = {}
    examiner, workers = Examiner(), sites[1:]
    for model in past:
        shape, status = model.shape, model.source.status
        if not (shape and model.runtime and comes_again(model)):
            continue
        if shape not in claims:
            found = _claims(model, shape.queue, quota, on_workers=shape.queue.dispatches or site in workers)
            claims[shape] = None if found is None or examiner.examine(model, shape).never else found
        if (found := claims[shape]) and not (shape.queue.dispatches and _no_worker_holds(model, workers, quota)):
            runs = status and status.admission and not status.holds("Finished")
            yield _Stream(site, model, model.runtime, 1 / (min(history, model.runtime) if runs else history), found)


def _no_worker_holds(model: Workload, workers: Sequence[Site], quota: Counter[Hashable]) -> bool:
    """Its copies would pile up on the manager's quota until nothing else could be dispatched."""
    key = (model.namespace, model.source.spec.queue_name)
    queues = (found.queue for worker in workers if (found := worker.cluster.local_queues.get(key)))
    return bool(workers) and not any(queue and _claims(model, queue, quota, on_workers=False) for queue in queues)


def _claims(model: Workload, queue: ClusterQueue, quota: Counter[Hashable], *, on_workers: bool) -> Claims | None:
    """Pods that can use several flavors are spread over them by size. None where they fit in none."""
    covered = {resource for group in queue.groups for resource in group.resources}
    needed = {resource for resource, amount in model.demand.totals.items() if amount}
    if not queue.active or not (needed - {"pods"} <= covered or queue.rules.ignore_undeclared):
        return None
    taken: list[tuple[Account, float]] = []
    for pod_set in model.demand.pod_sets:
        for group in queue.groups:
            if (usable := usable_flavors(queue, group, pod_set)) is None:
                continue
            asked = {name: (pod_set.per_pod | {"pods": 1}).get(name, 0) for name in group.resources}
            fewest = pod_set.min_count or pod_set.count
            roomy = [each for _, each in usable if all(each[name].ceiling >= n * fewest for name, n in asked.items())]
            if not roomy:
                return None
            for name, amount in asked.items():
                if amount and (room := sum(each[name].ceiling for each in roomy)):
                    taken += [(each[name], amount * pod_set.count * each[name].ceiling / room) for each in roomy]
    return (
        [(account, account.ceiling, amount) for account, amount in taken],
        [(account.root, quota[account.root], amount) for account, amount in taken],
        [(name, quota[name], model.demand.totals[name]) for name in sorted(needed) if on_workers and quota[name]],
    )


def _bound(streams: list[_Stream], level: int) -> bool:
    """Slow each stream by the most overloaded thing that it draws on. Returns whether any was slowed."""
    offered: dict[Hashable, float] = {}
    for stream in streams:
        for key, _, amount in stream.claims[level]:
            offered[key] = offered.get(key, 0) + stream.rate * stream.runtime * amount
    slowed = False
    for stream in streams:
        share = min(
            (MOST_LOAD * size / offered[key] for key, size, amount in stream.claims[level] if amount), default=1
        )
        if share < 1:
            stream.rate, slowed = stream.rate * share, True
    return slowed
