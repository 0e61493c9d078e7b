"""The tables of a Karmada fleet: its bindings, and the Clusters that they were scheduled against."""

from collections.abc import Iterator, Sequence

import msgspec
import polars as pl

from dispatch.analysis.fleets.division import STRATEGIES, Stages, disturbed, outcome_split, split
from dispatch.analysis.fleets.working import Working, working
from dispatch.analysis.metrics.karmada import running
from dispatch.analysis.run import Outcome
from dispatch.analysis.tables import Tables, frame
from dispatch.core.fleet.karmada.bindings import demands
from queues.manifests.dump import SINGLE, Dump

BINDINGS = {
    "binding": str,  # namespace/name, or the name of a ClusterResourceBinding
    "namespace": str,
    "policy": str,
    "strategy": str,
    "replicas": int,
    "status": str,
    "clusters": pl.List(pl.String),  # that it uses in the snapshot, on apply or after a rebalance
    "recorded": str,  # as `a=2 b=4`, like the next two
    "on_apply": str,
    "rebalanced": str,
    "disturbed": int,  # replicas that move, start or stop on apply
    "disturbed_by_rebalance": int,
    "error": str,
    "rebalance_error": str,
    "demand": str,  # JSON, for `binding_working`
}


def tables(outcome: Outcome, both: Stages) -> dict[str, pl.DataFrame]:
    clusters = [(bytes(each.raw),) for each in outcome.home.manifests("Cluster")]
    return {
        "bindings": frame(BINDINGS, _rows(outcome, both) if both.on_apply else ()),
        "members": frame({"json": bytes}, clusters),
    }


def _rows(outcome: Outcome, both: Stages) -> Iterator[tuple[object, ...]]:
    asked = demands(outcome.dump.home, outcome.home)
    for demand, now, fresh in zip(asked, *both, strict=True):
        changes = disturbed(now), disturbed(fresh)
        stays = "stays until a rebalance" if changes[1] else "stays"
        yield (
            f"{now.namespace}/{now.name}".lstrip("/"),
            now.namespace,
            now.policy,
            STRATEGIES[now.strategy],
            now.replicas,
            "fails" if now.error else stays if not changes[0] else "changes" if now.previous else "new",
            sorted(now.previous | running(now) | running(fresh)),
            split(now.previous),
            outcome_split(now),
            outcome_split(fresh),
            *changes,
            now.error,
            fresh.error,
            msgspec.json.encode((demand, now.previous)).decode(),
        )


def binding_list(table: Tables) -> pl.DataFrame:
    return table("bindings").drop("demand")


def differing_bindings(runs: Sequence[Tables]) -> pl.DataFrame:
    """Those that the runs place differently, the most disturbed first. A run's fields end in its number."""
    fields = ["on_apply", "rebalanced", "error", "rebalance_error"]
    joined = pl.concat(table("bindings").select("binding", "recorded") for table in runs).unique(
        "binding", keep="first"
    )
    for number, table in enumerate(runs):
        own = table("bindings").select("binding", pl.col(*fields, "disturbed_by_rebalance").name.suffix(f"_{number}"))
        joined = joined.join(own, on="binding", how="left")
    differs = [pl.col(f"{name}_{n}").ne_missing(pl.col(f"{name}_0")) for name in fields for n in range(len(runs))]
    disturbance = pl.selectors.starts_with("disturbed_by_rebalance")
    return joined.filter(pl.any_horizontal(differs)).sort(-pl.max_horizontal(disturbance), "binding").drop(disturbance)


def binding_working(table: Tables, binding: str) -> Working | None:
    stored = table("bindings").filter(binding=binding)["demand"]
    if stored.is_empty():
        return None
    return working(stored[0], Dump.restore((SINGLE, raw) for raw in table("members")["json"]).home)
