"""What changed between two snapshots, from what is stored of each."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec
import polars as pl

from dispatch.core.admission.workload import WAITING
from queues.manifests.decoding import Document, configuration_in

SETTINGS_KINDS = (
    "Configuration",
    "Cohort",
    "ClusterQueue",
    "LocalQueue",
    "ResourceFlavor",
    "Topology",
    "WorkloadPriorityClass",
    "AdmissionCheck",
    "MultiKueueConfig",
    "MultiKueueCluster",
    "PropagationPolicy",
    "ClusterPropagationPolicy",
)
SETTINGS = dict.fromkeys(["cluster", "kind", "name", "change", "field", "before", "after"], pl.String)
_NOT_SETTINGS = ("apiVersion", "kind", "metadata", "status")
_SHOWN = ("namespace", "name", "cluster_queue", "size")

Documents = list[tuple[str, bytes]]  # each with its cluster, as JSON


def settings_changes(before: Documents, after: Documents) -> pl.DataFrame:
    """A row for each object added or removed, and for each field changed."""
    same = set(before) & set(after)
    old, new = (_by_key(each for each in documents if each not in same) for documents in (before, after))
    rows: list[tuple[str | None, ...]] = []
    for key in sorted(old.keys() | new.keys(), key=lambda key: (SETTINGS_KINDS.index(key[1]), key)):
        if key not in old or key not in new:
            rows.append((*key, "added" if key in new else "removed", None, None, None))
        elif old[key] != new[key]:
            was, now = dict(_fields(old[key])), dict(_fields(new[key]))
            differing = [path for path in was | now if was.get(path) != now.get(path)]
            rows += [(*key, "changed", path, was.get(path), now.get(path)) for path in differing]
    return pl.DataFrame(rows, SETTINGS, orient="row")


def _by_key(documents: Iterable[tuple[str, bytes]]) -> dict[tuple[str, str, str], Document]:
    found = {}
    for cluster, text in documents:
        document = msgspec.json.decode(text)
        if document["kind"] == "ConfigMap" and (held := configuration_in(document)):
            document = held[1]
        metadata = {} if document["kind"] == "Configuration" else document["metadata"]
        name = "/".join(filter(None, [metadata.get("namespace"), metadata.get("name")]))
        found[cluster, document["kind"], name] = {key: document[key] for key in document if key not in _NOT_SETTINGS}
    return found


def _fields(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Entries of a list go by their names where they have them, and their order is a field of its own."""
    if isinstance(value, Mapping) and value:
        for key, inner in value.items():
            yield from _fields(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and any(isinstance(each, Mapping) for each in value):
        names = [
            str(each.get("name", index) if isinstance(each, Mapping) else index) for index, each in enumerate(value)
        ]
        if path.endswith("flavors"):
            yield path, ", ".join(names)
        for name, each in zip(names, value, strict=True):
            rest = {key: each[key] for key in each if key != "name"} if isinstance(each, Mapping) else each
            yield from _fields(rest, f"{path}[{name}]")
    else:
        yield path, ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def workload_changes(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    """From the `workloads` tables of two runs in mode `now`. Those that had finished before are left out."""
    columns = ["cluster", "uid", *_SHOWN]
    old = before.lazy().select(*columns, pl.col("recorded_state").alias("before"))
    new = after.lazy().select(*columns, pl.col("recorded_state").alias("after"))
    # `uid` is the Workload's uid, a space, and its namespace and name.
    both = old.join(new, on=["cluster", "uid"], how="full", coalesce=True, suffix="_new")
    was, now = pl.col("before"), pl.col("after")
    change = (
        pl.when(now.is_null()).then(pl.lit("vanished"))
        .when(now == "finished").then(pl.lit("finished"))
        .when((now == "running") & (was == "running")).then(pl.lit("still running"))
        .when(now == "running").then(pl.lit("started"))
        .when(now == "inactive").then(pl.lit("deactivated"))
        .when(was == "running").then(pl.lit("evicted"))
        .when(was.is_in(WAITING)).then(pl.lit("still waiting"))
        .otherwise(pl.lit("joined the queue"))
    )  # fmt: skip
    return (
        both.filter(was.ne_missing("finished") & (was.ne_missing("inactive") | now.ne_missing("inactive")))
        .select(
            "cluster",
            *(pl.coalesce(f"{name}_new", name).alias(name) for name in _SHOWN),
            was,
            now,
            change.alias("change"),
        )
        .with_columns(key=pl.concat_str("namespace", "name", separator="/"))
        .sort(pl.col("change").str.starts_with("still"), "change", "namespace", "name")
        .collect()
    )
