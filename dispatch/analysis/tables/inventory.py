"""How things stand at the end of a run, as one table for each kind of object. Amounts are of one resource."""

import polars as pl

from dispatch.analysis.tables import Tables, frame
from dispatch.core.admission.workload import FINISHED, INACTIVE, PENDING, RESERVED, RUNNING, WAITING
from dispatch.words.units import resource_order

# The reasons for waiting, in the few groups that an operator tells apart.
BLOCKED = "blocked, would fit"
BEHIND = "behind the head"
QUOTA = "short of quota"
NODES = "no room on Nodes"
WORKER = "waiting for a worker"
CHECK = "waiting for a check"
PASSED_OVER = "passed over"
HELD = "held back"
NEVER = "can never be admitted"
_GROUPS = {
    "BlockedByHead": BEHIND,
    "InsufficientQuota": QUOTA,
    "LocalQueueMaximum": QUOTA,
    "NoRoomInTopology": NODES,
    "NodesUnknown": NODES,
    "AwaitingWorker": WORKER,
    "AwaitingCheck": CHECK,
    **dict.fromkeys(("Parked", "Skipped", "TooFewVictims", "NoCombination", "Livelock"), PASSED_OVER),
}
_STATES = pl.Enum([PENDING, RESERVED, RUNNING, INACTIVE, FINISHED])
IS_QUEUE = pl.col("kind") == "ClusterQueue"
IS_WAITING = pl.col("state").is_in(WAITING)
AMOUNTS = ("nominal", "used", "own", "borrowed", "lent", "idle", "waiting")


def resources(table: Tables) -> list[str]:
    return sorted(table("quota")["resource"].unique(), key=resource_order)


def reasons(table: Tables) -> pl.DataFrame:
    why = (
        pl.when("never")
        .then(pl.lit(NEVER))
        .when("would_fit", pl.col("blocked_by").is_not_null())
        .then(pl.lit(BLOCKED))
        .otherwise(pl.col("code").replace_strict(_GROUPS, default=HELD, return_dtype=pl.String))
    )
    return table("reasons").with_columns(why=why)


def workloads(table: Tables, resource: str, where: pl.Expr | None = None) -> pl.DataFrame:
    """`flavors` are those it holds or held, or could use if it is pending. `where` reads the stored table."""
    stored = table("workloads") if where is None else table("workloads").filter(where)
    amounts = table("demands").filter(resource=resource)
    flavors = pl.when(state=PENDING).then("eligible").otherwise("flavors")
    # No join, which would copy every column.
    why = reasons(table).drop("reason", "json").select(pl.all().gather(stored["reason"]))
    return (
        stored.hstack(why)
        .with_columns(
            pl.col("state").cast(_STATES),
            flavors=flavors.replace("", None).str.split(" ").fill_null([]),
            amount=pl.col("demand").replace_strict(amounts["demand"], amounts["amount"], default=0.0),
        )
        .drop("eligible", "demand", "reason")
    )


def queue_workloads(table: Tables, resource: str, cluster: str, name: str) -> pl.DataFrame:
    """Those of one ClusterQueue. A worker's also has the manager's workloads that run or wait there."""
    own = (pl.col("cluster") == cluster) & (pl.col("cluster_queue") == name)
    placed_here = table("admissions").filter(own, "is_copy", pl.col("until").is_null())["workload"]
    stored = table("workloads").update(table("copies").filter(own), on="id")
    stored = stored.filter(own | pl.col("id").is_in(placed_here.implode()))
    return workloads(lambda wanted: stored if wanted == "workloads" else table(wanted), resource)


def totals(quota: pl.DataFrame, *by: str) -> pl.DataFrame:
    """Rows of `quota` added up. A cohort's row repeats what its queues use, so only its own quota counts."""
    of_queues = ("used", "borrowed")
    sums = [(pl.col(name).filter(IS_QUEUE) if name in of_queues else pl.col(name)).sum() for name in AMOUNTS]
    return quota.group_by(*by).agg(sums).sort(*by)


def _with_amounts(rows: pl.DataFrame, sums: pl.DataFrame, *on: str) -> pl.DataFrame:
    joined = rows.join(sums, on=on, how="left", maintain_order="left").with_columns(pl.col(AMOUNTS).fill_null(0))
    return joined.with_columns(utilisation=pl.when(pl.col("nominal") > 0).then(pl.col("used") / pl.col("nominal")))


def cluster_queues(table: Tables, resource: str) -> pl.DataFrame:
    quota = table("quota").filter(IS_QUEUE).rename({"node": "name"})
    flavors = quota.group_by("cluster", "name").agg(flavors=pl.col("flavor").unique(maintain_order=True))
    queues = table("queues").rename({"parent": "cohort"}).join(flavors, on=["cluster", "name"], how="left")
    sums = totals(quota.filter(resource=resource), "cluster", "name")
    return _with_amounts(queues.with_columns(pl.col("flavors").fill_null([])), sums, "cluster", "name")


def local_queues(table: Tables, resource: str) -> pl.DataFrame:
    keys = ["cluster", "namespace", "name"]
    live = table("workloads").filter(pl.col("state").is_in([PENDING, RESERVED, RUNNING]))
    asked = live.join(table("demands").filter(resource=resource), on="demand", how="left")
    sums = asked.group_by("cluster", "namespace", name="local_queue").agg(
        running=pl.col("amount").filter(~IS_WAITING).sum(),
        waiting=pl.col("amount").filter(IS_WAITING).sum(),
        longest_wait=pl.col("wait").filter(IS_WAITING).max(),
    )
    joined = table("local_queues").join(sums, on=keys, how="left")
    return joined.with_columns(pl.col("running", "waiting").fill_null(0))


def flavors(table: Tables, resource: str) -> pl.DataFrame:
    """With those that a queue names and the input lacks, whose `node_labels` is null."""
    quota = table("quota").rename({"flavor": "name"})
    users = quota.group_by("cluster", "name").agg(queues=pl.col("node").filter(IS_QUEUE).n_unique())
    rows = table("flavors").join(users, on=["cluster", "name"], how="full", coalesce=True)
    sums = totals(quota.filter(resource=resource), "cluster", "name")
    return _with_amounts(rows.with_columns(pl.col("queues").fill_null(0)), sums, "cluster", "name")


def clusters(table: Tables, resource: str, names: list[str]) -> pl.DataFrame:
    counts = (
        table("queues")
        .group_by("cluster")
        .agg(pl.col("pending", "reserving").sum(), pl.col("dispatches").any(), queues=pl.len())
    )
    rows = frame({"cluster": str}, [(name,) for name in names]).join(counts, on="cluster", how="left")
    rows = rows.with_columns(pl.col("queues", "pending", "reserving").fill_null(0))
    return _with_amounts(rows, totals(table("quota").filter(resource=resource), "cluster"), "cluster").rename(
        {"cluster": "name"}
    )


def tree(table: Tables, resource: str) -> pl.DataFrame:
    """Each cohort followed by what is under it, with the sums of its subtree. `path` leads from the root to the row."""
    shared = ("cluster", "name", "parent", "root", "depth", "weight", "share")
    cohorts = table("cohorts").select(*shared, kind=pl.lit("Cohort"), pending=0, reserving=0)
    queues = (
        table("queues")
        .drop_nulls("parent")
        .select(*shared, pl.lit("ClusterQueue").alias("kind"), "pending", "reserving")
    )
    nodes = pl.concat([cohorts, queues], how="vertical_relaxed")
    parents = {(cluster, name): parent for cluster, name, parent in cohorts.select(shared[:3]).rows()}

    def path(cluster: str, name: str, parent: str | None) -> list[str]:
        names = [name]
        while parent:
            names.append(parent)
            parent = parents[cluster, parent]
        return names[::-1]

    nodes = nodes.with_columns(
        path=pl.Series([path(*row) for row in nodes.select(shared[:3]).rows()], dtype=pl.List(str))
    )
    keys = ["cluster", "kind", "name"]
    quota = table("quota").filter(resource=resource).rename({"node": "name"})
    own = nodes.join(totals(quota, *keys), on=keys, how="left")
    # A node counts toward itself, and toward each cohort on its path.
    above = own.with_columns(name=pl.col("path").list.slice(0, pl.col("depth")), is_queue=IS_QUEUE)
    above = above.filter(pl.col("depth") > 0).explode("name").with_columns(kind=pl.lit("Cohort"))
    counted = pl.concat([own.with_columns(is_queue=pl.lit(False)), above])
    sums = counted.group_by(keys).agg(pl.col(*AMOUNTS, "pending", "reserving").sum(), queues=pl.col("is_queue").sum())
    rows = _with_amounts(nodes.drop("pending", "reserving"), sums, *keys)
    # What a cohort borrows comes from outside it; loans among its own members cancel out.
    inward = pl.col("borrowed") - pl.col("lent")
    rows = rows.with_columns(
        borrowed=pl.when(IS_QUEUE).then("borrowed").otherwise(inward.clip(0).round(3)),
        lent=pl.when(IS_QUEUE).then("lent").otherwise((-inward).clip(0).round(3)),
    )
    return rows.sort("cluster", pl.col("path").list.join("\0"), "kind")


def ledger(table: Tables, resource: str) -> pl.DataFrame:
    """Who lends and who borrows, by cohort tree and flavor.

    Kueue does not say whose quota a borrower has, so every lender is taken to give the same part of what it could lend.
    """
    quota = table("quota").filter(
        ~IS_QUEUE | (pl.col("node") != pl.col("root")) | (pl.col("lent") > 0), resource=resource
    )
    loans = quota.with_columns(borrowed=pl.when(IS_QUEUE).then("borrowed").otherwise(0))
    return (
        loans.filter(pl.col("borrowed") + pl.col("lent") > 1e-6)
        .select("cluster", "root", "flavor", "resource", "kind", pl.col("node").alias("name"), "lent", "borrowed")
        .sort("cluster", "root", "flavor", "borrowed", "lent", "name", descending=[False] * 3 + [True] * 2 + [False])
    )


def domains(table: Tables, resource: str) -> pl.DataFrame:
    return table("domains").filter(resource=resource).sort("cluster", "flavor", "domain")
