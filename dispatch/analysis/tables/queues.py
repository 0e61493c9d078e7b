"""The tables of how things stand at the end of a run: quota, queues, cohorts and LocalQueues."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from dispatch.analysis.metrics.quota import standings
from dispatch.analysis.metrics.summary import prices
from dispatch.analysis.reasons import obstacle_text
from dispatch.analysis.run import Outcome
from dispatch.analysis.tables import frame
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.quota import Node
from dispatch.core.site import Site

QUOTA = {
    "cluster": str,
    "kind": str,  # ClusterQueue or Cohort
    "node": str,
    "root": str,  # the top cohort, or the queue itself
    "dispatches": bool,  # a MultiKueue manager's queue, whose quota stands for no hardware
    "flavor": str,
    "resource": str,
    "nominal": float,
    "borrowing_limit": float,
    "lending_limit": float,
    "total": float,  # with what is lent from below
    "ceiling": float,
    "used": float,
    "free": float,
    "own": float,
    "borrowed": float,
    "lent": float,
    "idle": float,
    "waiting": float,
    "waiting_workloads": int,
    "price": float,  # per hour and unit
}
COHORTS = {"cluster": str, "name": str, "parent": str, "root": str, "depth": int, "weight": float, "share": float}
QUEUES = COHORTS | {
    "strategy": str,
    "admission_mode": str,
    "within_cluster_queue": str,
    "reclaim_within_cohort": str,
    "borrow_within_cohort": str,
    "max_priority_threshold": int,
    "fair_sharing": bool,
    "fair_strategies": str,  # separated by spaces
    "preempts_for_share": bool,
    "dispatches": bool,
    "inactive": str,  # why; null if it is active
    "pending": int,
    "reserving": int,
    "head": str,  # the workload that is tried over and over, if any
}
LOCAL_QUEUES = {
    "cluster": str,
    "namespace": str,
    "name": str,
    "cluster_queue": str,
    "weight": float,
    "stop_policy": str,
    "standing": float,  # usage or share over weight, where LocalQueues share: the lowest goes first
    "pending": int,
    "reserving": int,
}


def tables(outcome: Outcome) -> dict[str, pl.DataFrame]:
    sites = outcome.simulation.sites.values()
    return {
        "quota": frame(QUOTA, (row for site in sites for row in _quota(site, outcome))),
        "cohorts": frame(COHORTS, (_node(site, each) for site in sites for each in site.cluster.cohorts.values())),
        "queues": frame(
            QUEUES, (_queue(site, each, outcome) for site in sites for each in site.cluster.queues.values())
        ),
        "local_queues": frame(LOCAL_QUEUES, (row for site in sites for row in _local_queues(site))),
    }


def _quota(site: Site, outcome: Outcome) -> Iterator[tuple[object, ...]]:
    price_list = prices(site)
    for each in standings(site, outcome.reasons.causes):
        account, pair, node = each.account, each.account.pair, each.account.node
        is_queue = isinstance(node, ClusterQueue)
        limits = (account.nominal, account.borrowing_limit, account.lending_limit, account.total, account.ceiling)
        usage = (account.used, max(0, account.free()), each.own, each.borrowed, each.lent, each.idle, each.waiting)
        yield (
            site.name,
            "ClusterQueue" if is_queue else "Cohort",
            node.name,
            account.root.node.name,
            isinstance(node, ClusterQueue) and node.dispatches,
            pair.flavor,
            pair.resource,
            *(None if units is None else float(units) for units in (*limits, *usage)),
            each.waiting_workloads,
            price_list.get((pair.flavor, pair.resource)),
        )


def _node(site: Site, node: Node) -> tuple[object, ...]:
    path = [node, *node.ancestors()]
    return (
        site.name,
        node.name,
        node.parent and node.parent.name,
        path[-1].name,
        len(path) - 1,
        node.weight,
        node.share(),
    )


def _queue(site: Site, queue: ClusterQueue, outcome: Outcome) -> tuple[object, ...]:
    preemption, head = queue.spec.preemption, outcome.reasons.causes.head(queue)
    return (
        *_node(site, queue),
        queue.spec.queueing_strategy,
        queue.spec.admission_mode if queue.sharing else None,
        preemption.within_cluster_queue,
        preemption.reclaim_within_cohort,
        preemption.borrow_within_cohort.policy,
        preemption.borrow_within_cohort.max_priority_threshold,
        bool(queue.rules.fair_strategies),
        " ".join(queue.rules.fair_strategies),
        queue.preempts_for_share,
        queue.dispatches,
        queue.inactive and obstacle_text(queue.inactive, queue.name),
        queue.pending + len(queue.resting),
        len(queue.running),
        head and head.key,
    )


def _local_queues(site: Site) -> Iterator[tuple[object, ...]]:
    queues = site.cluster.queues.values()
    pending = Counter(workload.local_queue for queue in queues for workload in queue.line)
    reserving = Counter(admission.workload.local_queue for queue in queues for admission in queue.running)
    for each in site.cluster.local_queues.values():
        standing = each.standing[1] if each.queue and each.queue.sharing else None
        yield (
            site.name,
            each.namespace,
            each.name,
            each.queue_name,
            each.weight,
            each.stop_policy,
            standing,
            pending[each],
            reserving[each],
        )
