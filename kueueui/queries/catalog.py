"""A run's objects as lists and details, narrowed by a request's query. Pages and the API both read them here."""

from collections.abc import Callable, Hashable
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any, cast

import polars as pl
from django.http import QueryDict

from dispatch.analysis.explaining.holders import holders
from dispatch.analysis.explaining.situation import Conclusion, conclusion
from dispatch.analysis.tables import Tables, inventory
from dispatch.models import Mode, Run
from dispatch.snapshots import baseline
from dispatch.words.units import resource_order
from kueueui.links import Links
from kueueui.queries.listing import Listing
from queues import store
from queues.models import Snapshot

Row = dict[str, Any]
_IN_QUEUE_ORDER = "state,cluster,cluster_queue,position,-created"
EVERY = pl.lit(True)
# Up to this many ClusterQueues, the tree of cohorts lists them too.
MOST_LEAVES = 60
_CLUSTER = {"cluster": "Cluster"}


# A ready run never changes. The finishing time is in the key because a restored database may reuse its id.
@lru_cache(maxsize=16)
def _derived(run: Run, finished_at: datetime | None, work_out: Callable[..., Any], *arguments: Hashable) -> Any:
    return work_out(run.table, *arguments)


def _conclusion(table: Tables, run: Run, forecast: Run | None) -> Conclusion:
    coming_loop = forecast.document("about")["livelock"] if forecast else None
    return conclusion(table, run.summary or {}, run.document("about"), coming_loop)


class Catalog:
    """Amounts are of the resource in `?resource=`; by default the run's scarce one."""

    def __init__(self, snapshot: Snapshot, query: QueryDict, run: Run | None = None) -> None:
        self.snapshot, self.query, self.links = snapshot, query, Links(snapshot)
        self.run = run or baseline(snapshot, Mode.NOW)
        self.table = self.run.table
        self.resources = inventory.resources(self.table)
        asked = query.get("resource", "")
        self.summary: Row = self.run.summary or {}
        self.resource: str = asked if asked in self.resources else self.summary["resource"] or ""

    @cached_property
    def about(self) -> Row:
        about: Row = self.run.document("about")
        return about

    @property
    def is_fleet(self) -> bool:
        return len(self.about["clusters"]) > 1

    @property
    def lines_by(self) -> str:
        """What use over time is split by."""
        return "cluster" if self.is_fleet else "flavor"

    @cached_property
    def forecast(self) -> Run:
        return baseline(self.snapshot, Mode.FORECAST)

    def derived[T](self, work_out: Callable[..., T], *arguments: Hashable) -> T:
        """`work_out(table, *arguments)`, kept so that paging and sorting do not go through all workloads again."""
        return cast(T, _derived(self.run, self.run.finished_at, work_out, *arguments))

    def conclusion(self) -> Conclusion:
        return self.derived(_conclusion, self.run, self.forecast if self.forecast.summary else None)

    def quota(self, where: pl.Expr = EVERY) -> pl.DataFrame:
        return self.table("quota").filter(where, resource=self.resource)

    def quota_of(self, kind: str, row: Row) -> list[Row]:
        """A queue's or cohort's flavors in the order that Kueue tries them, each with its resources."""
        quota = self.table("quota").filter(cluster=row["cluster"], kind=kind, node=row["name"])
        flavors = quota["flavor"].to_list()
        return sorted(
            quota.to_dicts(), key=lambda each: (flavors.index(each["flavor"]), resource_order(each["resource"]))
        )

    def _list(self, rows: pl.DataFrame, search: str, sort: str, **filters: str) -> Listing:
        return Listing(rows, self.query, search=search.split(), filters=_CLUSTER | filters, sort=sort)

    def workloads(self, where: pl.Expr | None = None, sort: str = _IN_QUEUE_ORDER) -> Listing:
        """By `state`, `why`, `cluster_queue`, `namespace`, `flavors` or `cluster`. `q` also finds jobs and pods."""
        if where is None:
            return self._workload_list(self.derived(inventory.workloads, self.resource), sort)
        return self._workload_list(inventory.workloads(self.table, self.resource, where), sort)

    def workloads_of_queue(self, cluster: str, name: str) -> Listing:
        return self._workload_list(self.derived(inventory.queue_workloads, self.resource, cluster, name))

    def _workload_list(self, rows: pl.DataFrame, sort: str = _IN_QUEUE_ORDER) -> Listing:
        search = "name namespace job pod_names local_queue cluster_queue"
        filters = {"state": "State", "why": "Reason", "cluster_queue": "ClusterQueue", "namespace": "Namespace"}
        return self._list(rows, search, sort, **filters, flavors="Flavor")

    def cluster_queues(self, where: pl.Expr = EVERY) -> Listing:
        """By `cohort`, `strategy`, `flavors` or `cluster`."""
        rows = inventory.cluster_queues(self.table, self.resource).filter(where)
        filters = {"cohort": "Cohort", "strategy": "Strategy", "flavors": "Flavor"}
        return self._list(rows, "name cohort", "-pending,name,cluster", **filters)

    def local_queues(self, where: pl.Expr = EVERY) -> Listing:
        """By `namespace`, `cluster_queue` or `cluster`."""
        rows = inventory.local_queues(self.table, self.resource).filter(where)
        filters = {"namespace": "Namespace", "cluster_queue": "ClusterQueue"}
        return self._list(rows, "name namespace cluster_queue", "-pending,namespace,name,cluster", **filters)

    @cached_property
    def _tree(self) -> pl.DataFrame:
        return inventory.tree(self.table, self.resource)

    def tree(self, where: pl.Expr = EVERY) -> Listing:
        """Each cohort, followed by all that is under it. By `kind`, `root` or `cluster`."""
        return self._list(self._tree.filter(where), "name", "", kind="Kind", root="Root")

    def cohorts(self, where: pl.Expr = EVERY) -> Listing:
        """With the sums of all that is under each. By `root` or `cluster`."""
        return self.tree(where & ~inventory.IS_QUEUE)

    def flavors(self, where: pl.Expr = EVERY) -> Listing:
        """By `topology` or `cluster`."""
        rows = inventory.flavors(self.table, self.resource).filter(where)
        return self._list(rows, "name node_labels", "name,cluster", topology="Topology")

    def clusters(self, where: pl.Expr = EVERY) -> Listing:
        """Those of which there is a dump."""
        rows = inventory.clusters(self.table, self.resource, self.about["clusters"]).filter(where)
        return Listing(rows, self.query, search=["name"])

    def quotas(self, where: pl.Expr = EVERY) -> Listing:
        """Quota and use of every resource. By `kind`, `node`, `flavor`, `resource` or `cluster`."""
        filters = {"kind": "Kind", "node": "Owner", "flavor": "Flavor", "resource": "Resource"}
        return self._list(self.table("quota").filter(where), "node flavor", "", **filters)

    def ledger(self, where: pl.Expr = EVERY) -> Listing:
        """Who lends and who borrows. By `root`, `flavor` or `cluster`."""
        rows = inventory.ledger(self.table, self.resource).filter(where)
        return self._list(rows, "name", "", root="Cohort", flavor="Flavor")

    def domains(self, where: pl.Expr = EVERY) -> Listing:
        """Free capacity in each topology domain. By `flavor`, `level` or `cluster`."""
        rows = inventory.domains(self.table, self.resource).filter(where)
        return self._list(rows, "domain", "", flavor="Flavor", level="Level")

    def holders(self, workload: Row) -> Listing:
        filters = {"flavor": "Flavor", "cluster_queue": "ClusterQueue", "preemptible": "May be preempted"}
        return self._list(holders(self.table, workload["id"]), "name namespace", "", **filters)

    def admissions(self, workload: Row) -> list[Row]:
        """Its reservations on every cluster, oldest first."""
        own = self.table("admissions").filter(workload=workload["id"])
        grants = self.table("grants").filter(pl.col("grant").is_in(own["grant"].implode()))
        flavors = grants.group_by("grant").agg(flavors=pl.col("flavor").unique(maintain_order=True))
        own = own.join(flavors, on="grant", how="left")
        keys = self.table("workloads").select("namespace", "name").select(pl.all().gather(own["preempted_by"]))
        own = own.with_columns(keys.select(preempted_by=pl.concat_str(pl.all(), separator="/")))
        return own.drop("workload", "grant").sort("reserved_at", "is_copy", "cluster").to_dicts()

    def find(self, kind: str, cluster: str, key: str) -> Row | None:
        """The row of one object; `key` is `name` or `namespace/name`."""
        namespace, _, name = key.rpartition("/")
        named = (pl.col("cluster") == cluster) & (pl.col("name") == name)
        if kind in ("Workload", "LocalQueue"):
            named &= pl.col("namespace") == namespace
        elif namespace:
            return None
        lists = {
            "Workload": self.workloads,
            "LocalQueue": self.local_queues,
            "ClusterQueue": self.cluster_queues,
            "Cohort": self.cohorts,
            "ResourceFlavor": self.flavors,
        }
        return next(lists[kind](named).table.iter_rows(named=True), None)

    def find_cluster(self, name: str) -> Row | None:
        return next(self.clusters(pl.col("name") == name).table.iter_rows(named=True), None)

    def workloads_known_as(self, key: str) -> pl.DataFrame:
        """By their own name on any cluster, their job's, or a pod's."""
        namespace, _, name = key.rpartition("/")
        known = (
            (pl.col("name") == name) | (pl.col("job") == name) | pl.col("pod_names").str.split(" ").list.contains(name)
        )
        return self.table("workloads").filter(namespace=namespace).filter(known)

    def manifest(self, kind: str, row: Row) -> Row | None:
        """The object as the import kept it. For a workload that was made from a job, the job."""
        key = store.Key(row["cluster"], kind, row.get("namespace", ""), row["name"])
        found = store.find(self.snapshot, key)
        if found is None and row.get("job"):
            return store.find(self.snapshot, key._replace(kind=row["job_kind"], name=row["job"]))
        return found

    def cluster_manifest(self, name: str) -> Row | None:
        """What the manager, or Karmada, knows of a cluster."""
        home = self.links.home
        kinds = (kind for kind in ("MultiKueueCluster", "Cluster") if kind in self.snapshot.kept.get(home, ()))
        return next(filter(None, (self.manifest(kind, {"cluster": home, "name": name}) for kind in kinds)), None)
