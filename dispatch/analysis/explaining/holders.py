"""For one waiting workload: who holds the quota it lacks, and why each may or may not be preempted.

This would be quadratic for all workloads, so it is worked out on request. The workload's cohort tree is put together
again from the stored tables, and judged with the engine's own accounts and rules.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import polars as pl

from dispatch.analysis.reasons import Reason
from dispatch.analysis.tables import Tables, frame
from dispatch.core.admission.evidence import FlavorVerdict
from dispatch.core.admission.flavors import is_refused
from dispatch.core.admission.preemption.classical import is_open
from dispatch.core.admission.queues import ClusterQueue, Rules
from dispatch.core.admission.quota import Charges, Node, Pair, charge, refund
from dispatch.words.units import resource_order
from queues.manifests.quantities import UNLIMITED
from queues.manifests.schema.configuration import FINAL_SHARE
from queues.manifests.schema.kueue import BorrowWithinCohort, ClusterQueueSpec, Preemption

HOLDERS = {
    "cluster": str,
    "flavor": str,
    "resource": str,  # the first that the workload lacks and the holder has
    "amount": float,
    "submitted_to": str,
    "namespace": str,
    "name": str,
    "cluster_queue": str,
    "priority": int,
    "reserved_at": int,
    "preemptible": bool,
    "why": str,
}
_CONTESTING = ("Short", "Preempts", "NoRoomOnNodes")


class Holder(NamedTuple):
    """All that Kueue asks of a possible victim. Many workloads share one."""

    cluster_queue: str
    priority: int
    newer: bool
    same_local_queue: bool
    grant: int


def reason_of(table: Tables, workload: int) -> Reason | None:
    number = table("workloads")["reason"][workload]
    return None if number is None else msgspec.json.decode(table("reasons")["json"][number], type=Reason)


def holders(table: Tables, workload: int) -> pl.DataFrame:
    """By flavor, and for a MultiKueue workload by worker. Those that may be preempted come first."""
    own, reason = table("workloads").row(workload, named=True), reason_of(table, workload)
    places = {own["cluster"]: reason} | reason.workers if reason else {}
    found = [part for cluster, each in places.items() for part in _in_cluster(table, own, cluster, each)]
    return pl.concat([frame(HOLDERS, []), *found])


def _in_cluster(table: Tables, own: dict[str, Any], cluster: str, reason: Reason) -> Iterator[pl.DataFrame]:
    verdicts = [row.evidence for row in reason.flavors]
    split = any(each.chosen and _lacks_nodes(each) for each in verdicts)
    flavors = dict.fromkeys(each.flavor for each in verdicts if each.verdict in _CONTESTING or (split and each.chosen))
    local = table("local_queues").filter(cluster=cluster, namespace=own["namespace"], name=own["local_queue"])
    name = own["cluster_queue"] if cluster == own["cluster"] else local["cluster_queue"].first()
    if not flavors or name is None:
        return
    tree = _Tree(table, cluster, str(name))
    holding = _holding(table, own, cluster, list(tree.queues))
    tree.grants = tree.grants.filter(pl.col("grant").is_in(holding["grant"].implode()))
    for flavor in flavors:
        choice = _choice(verdicts, flavor)
        request = tree.request(choice)
        short = [(account, units) for account, units in request if not account.has_room(units)]
        # Where the Nodes lack room, everything that it asks for is contested.
        contested = tuple(account.pair for account, _ in (short if not any(map(_lacks_nodes, choice)) else request))
        resources = sorted((each.resource for each in contested if each.flavor == flavor), key=resource_order)
        if not resources:
            continue
        rank = {name: n for n, name in enumerate(resources)}
        amounts = tree.grants.filter(pl.col("resource").is_in(list(rank)), flavor=flavor)
        first = (
            amounts.filter(pl.col("amount") > 0)
            .sort(pl.col("resource").replace_strict(rank))
            .unique("grant", keep="first")
        )
        rows = holding.join(first, on="grant")
        kinds = rows.group_by(Holder._fields).len()
        counts = {Holder(*row[:-1]): row[-1] for row in kinds.rows()}
        refused = any(
            is_refused(tree.queue, account, units) for account, units in short if account.pair.flavor == flavor
        )
        # One pod set may preempt here though all of them together could not.
        refused = refused and all(each.verdict != "Preempts" for each in verdicts if each.flavor == flavor)
        # Kueue's search leaves `pods` out of the request.
        searched = tuple(each for each in request if each[0].pair.resource != "pods")
        judge = _Judge(tree, own["priority"], searched, contested, refused, counts)
        rulings = frame({"preemptible": bool, "why": str}, map(judge.rule, counts))
        ruled = rows.join(kinds.hstack(rulings), on=Holder._fields).select(*HOLDERS)
        yield ruled.sort("preemptible", "priority", "reserved_at", "name", descending=[True, False, True, False])


def _lacks_nodes(verdict: FlavorVerdict) -> bool:
    return verdict.nodes is not None and bool(verdict.nodes.beside or verdict.nodes.now < verdict.nodes.pods)


def _choice(verdicts: list[FlavorVerdict], flavor: str) -> list[FlavorVerdict]:
    """Kueue's own, if that has this flavor. Otherwise this flavor where it can be, and elsewhere the nearest."""
    if any(each.chosen and each.flavor == flavor for each in verdicts):
        return [each for each in verdicts if each.chosen]
    steps: dict[object, list[FlavorVerdict]] = {}
    for each in verdicts:
        steps.setdefault((each.pod_set, *each.resources), []).append(each)
    return [
        min(options, key=lambda each: (each.flavor != flavor or not each.requests, not each.chosen, each.distance))
        for options in steps.values()
    ]


def _holding(table: Tables, own: dict[str, Any], cluster: str, queues: list[str]) -> pl.DataFrame:
    held = table("admissions").filter(pl.col("until").is_null(), pl.col("cluster_queue").is_in(queues), cluster=cluster)
    others = (
        table("workloads")[held["workload"].unique()]
        .lazy()
        .select(
            "namespace",
            "name",
            "priority",
            workload="id",
            submitted_to="cluster",
            newer=pl.col("queue_time") > own["queue_time"],
            same_local_queue=(pl.col("namespace") == own["namespace"]) & (pl.col("local_queue") == own["local_queue"]),
        )
    )
    return held.lazy().join(others, on="workload").collect()


class _Tree:
    """The quota tree around one ClusterQueue, with the usage at the end of the run."""

    def __init__(self, table: Tables, cluster: str, name: str) -> None:
        row = table("queues").row(by_predicate=(pl.col("cluster") == cluster) & (pl.col("name") == name), named=True)
        within = {"cluster": cluster, "root": row["root"]}
        self.queue = _preemptor(row)
        self.grants = table("grants")
        self.pairs: dict[tuple[str, str], Pair] = {}
        self.queues: dict[str, Node] = {}
        cohorts: dict[str, Node] = {}
        # A queue without a cohort is its own root, and may share its name with one that is not.
        in_cohort = pl.col("parent").is_not_null() == bool(row["parent"])
        members = (
            (cohorts, table("cohorts").filter(bool(row["parent"]))),
            (self.queues, table("queues").filter(in_cohort)),
        )
        for nodes, stored in members:
            for each in stored.filter(**within).sort("depth").iter_rows(named=True):
                node = self.queue if nodes is self.queues and each["name"] == name else Node(each["name"])
                node.weight, node.active, node.parent = (
                    each["weight"],
                    not each.get("inactive"),
                    cohorts.get(each["parent"]),
                )
                if node.parent:
                    node.parent.children.append(node)
                nodes[node.name] = node
        usage = []
        columns = ("kind", "node", "flavor", "resource", "nominal", "borrowing_limit", "lending_limit", "used")
        for kind, node_name, flavor, resource, *amounts in table("quota").filter(**within).select(columns).rows():
            if owner := (cohorts if kind == "Cohort" else self.queues).get(node_name):
                nominal, borrowing, lending, used = (None if n is None else min(int(n), UNLIMITED) for n in amounts)
                account = owner.account(self.pair(flavor, resource))
                account.listed, account.nominal = True, nominal or 0
                account.borrowing_limit, account.lending_limit = borrowing, lending
                usage += [(account, used or 0)] if kind == "ClusterQueue" else []
        [self.queue, *self.queue.ancestors()][-1].derive_limits()
        charge(tuple(usage))
        self._granted: dict[int, list[tuple[Pair, int]]] = {}

    def pair(self, flavor: str, resource: str) -> Pair:
        return self.pairs.setdefault((flavor, resource), Pair(flavor, resource, 1 << len(self.pairs)))

    def request(self, choice: list[FlavorVerdict]) -> Charges:
        amounts: dict[Pair, int] = {}
        for best in choice:
            for resource, units in best.requests.items():
                pair = self.pair(best.flavor, resource)
                amounts[pair] = amounts.get(pair, 0) + units
        return tuple((self.queue.account(pair), units) for pair, units in amounts.items() if units)

    def charges(self, holder: Holder, count: int = 1) -> Charges:
        if holder.grant not in self._granted:
            rows = self.grants.filter(grant=holder.grant).select("flavor", "resource", "amount").rows()
            self._granted[holder.grant] = [(self.pair(flavor, name), int(units)) for flavor, name, units in rows]
        node = self.queues[holder.cluster_queue]
        return tuple((node.account(pair), units * count) for pair, units in self._granted[holder.grant])


def _preemptor(row: dict[str, Any]) -> ClusterQueue:
    borrowing = BorrowWithinCohort(row["borrow_within_cohort"], row["max_priority_threshold"])
    preemption = Preemption(row["within_cluster_queue"], row["reclaim_within_cohort"], borrowing)
    spec = ClusterQueueSpec(cohort_name=row["parent"] or "", preemption=preemption)
    queue = ClusterQueue(row["name"], spec, Rules(row["cluster"], tuple(row["fair_strategies"].split())))
    queue.preempts_for_share = row["preempts_for_share"]
    return queue


Ruling = tuple[bool, str]


@dataclass
class _Judge:
    """Whether Kueue's search would consider a holder. It takes only those it needs, and none unless they suffice."""

    tree: _Tree
    priority: int
    request: Charges
    contested: tuple[Pair, ...]
    refused: bool
    counts: dict[Holder, int]

    def __post_init__(self) -> None:
        self.queue = self.tree.queue
        self.path: list[Node] = [self.queue, *self.queue.ancestors()]
        own = [each for each in self.counts if each.cluster_queue == self.queue.name and self._own(each)[0]]
        self.own_victims = tuple(part for each in own for part in self.tree.charges(each, self.counts[each]))

    def rule(self, holder: Holder) -> Ruling:
        is_own = holder.cluster_queue == self.queue.name
        allowed, why = self._own(holder) if is_own else self._other(holder, self.tree.queues[holder.cluster_queue])
        if allowed and self.refused:
            return False, f"The request is above the nominal quota, and {self.queue.name} may not preempt to borrow."
        rival_team = is_own and holder.priority <= self.priority and not holder.same_local_queue
        if rival_team and not allowed and self.queue.preempts_for_share:
            return True, "Only while its LocalQueue is above its share, and the waiting one stays within its own."
        return allowed, why

    def _own(self, holder: Holder) -> Ruling:
        if not self.queue.preempts_own:
            return False, "Same ClusterQueue, and withinClusterQueue is Never."
        if holder.priority < self.priority:
            return True, "Same ClusterQueue, and a lower priority."
        if holder.priority > self.priority:
            return False, "It has a higher priority."
        if not self.queue.preempts_equals:
            return False, "It has the same priority, and withinClusterQueue is LowerPriority."
        return holder.newer, f"It has the same priority, and is {'newer' if holder.newer else 'not newer'}."

    def _other(self, holder: Holder, theirs: Node) -> Ruling:
        queue = self.queue
        branch = [node for node in (theirs, *theirs.ancestors()) if node not in self.path]
        if not theirs.active:
            return False, f"Its ClusterQueue {theirs.name} is inactive."
        if not theirs.is_over(self.contested):
            return False, f"{theirs.name} is within its nominal quota."
        if not queue.reclaims:
            return False, f"{theirs.name} borrows, but {queue.name} has reclaimWithinCohort: Never."
        if not queue.reclaims_any and holder.priority >= self.priority:
            return (
                False,
                f"{theirs.name} borrows, but its priority is not lower, and reclaimWithinCohort is LowerPriority.",
            )
        fair = bool(queue.rules.fair_strategies)
        for cohort in branch[1:]:
            if not (cohort.is_borrowing() if fair else cohort.is_over(self.contested)):
                return False, f"{theirs.name} borrows only inside cohort {cohort.name}, which is within its quota."
        meeting = next(level for level, node in enumerate(self.path) if node is branch[-1].parent)
        return self._by_share(holder, self.path[meeting - 1], branch[-1]) if fair else self._by_class(holder, meeting)

    def _by_class(self, holder: Holder, meeting: int) -> Ruling:
        name, theirs = self.queue.name, holder.cluster_queue
        remainder = list(self.request)
        for node in self.path[:meeting]:
            if all(account.used + units <= account.total for account, units in remainder):
                return True, f"{theirs} borrows, and the request is within the quota of {node.name}."
            remainder = [(each.parent, max(0, units - each.spare)) for each, units in remainder if each.parent]
        if self.queue.borrows_by_preempting and is_open(self.priority, self.queue, holder.priority):
            return True, f"{theirs} borrows, and borrowWithinCohort lets {name} take a lower priority."
        refund(self.own_victims)
        within_nominal = all(account.used + units <= account.total for account, units in self.request)
        charge(self.own_victims)
        if within_nominal:
            return True, f"{theirs} borrows, and {name} would be within its nominal quota after preempting its own."
        rule = "borrowWithinCohort is Never"
        if self.queue.borrows_by_preempting:
            rule = "its priority is " + (
                "not lower" if holder.priority >= self.priority else "above maxPriorityThreshold"
            )
        return False, f"{theirs} borrows, but {name} would borrow too, and {rule}."

    def _by_share(self, holder: Holder, ours: Node, theirs: Node) -> Ruling:
        """With the request added, as shares stand before anyone else is preempted."""
        charge(self.request)
        within_nominal, our_share, their_share = not self.queue.is_over(self.contested), ours.share(), theirs.share()
        refund(taken := self.tree.charges(holder))
        without = theirs.share()
        refund(self.own_victims)
        our_least = ours.share()
        charge(taken + self.own_victims)
        refund(self.request)
        if within_nominal:
            return True, f"{holder.cluster_queue} borrows, and the request is within the quota of {self.queue.name}."
        strategies = self.queue.rules.fair_strategies
        final_only = strategies == (FINAL_SHARE,)
        shares = f"{ours.name} would have a share of {share_text(our_share)}"
        shares += f", and {theirs.name} has {share_text(their_share)}"
        shares += f" ({share_text(without)} without it)" if FINAL_SHARE in strategies else ""

        def passes(share: float) -> bool:
            return (strategies[0] == FINAL_SHARE and share <= without) or (not final_only and share < their_share)

        if passes(our_share):
            return True, f"Fair sharing allows it: {shares}."
        if passes(our_least):
            return True, f"Only after {self.queue.name} has preempted its own: {shares}."
        return False, f"Fair sharing protects it: {shares}."


def share_text(value: float) -> str:
    """In thousandths, as in a ClusterQueue's status."""
    return "infinity (weight 0)" if value > UNLIMITED else f"{value:,.1f}".removesuffix(".0")


def tally(found: pl.DataFrame) -> list[dict[str, Any]]:
    """Rows of `holders` by cluster and flavor: how many there are, and how many of them may be preempted."""
    counts = found.group_by("cluster", "flavor", maintain_order=True)
    return counts.agg(pl.col("preemptible").sum(), holders=pl.len()).to_dicts()
