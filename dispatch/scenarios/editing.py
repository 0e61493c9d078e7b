"""Applying a scenario to a snapshot, as a GitOps sync would."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dispatch.core.simulation import Change
from queues.manifests.decoding import Manifest
from queues.manifests.dump import MANAGER, SINGLE, Dump, Objects
from queues.manifests.errors import InputError
from queues.manifests.reading import from_documents
from queues.manifests.schema.annotations import CLUSTER

_KEPT_METADATA = ("uid", "creationTimestamp", "ownerReferences")


@dataclass
class Edited:
    """What a run is given. The snapshot's own objects are shared, never changed."""

    clusters: dict[str, Objects]
    changes: list[Change] = field(default_factory=list)
    check_delay: int = 0
    startup_delay: int = 0
    rebalance: bool = False
    # Workloads that stand for work to come, by namespace and name, and when the last of them may arrive.
    assumed: set[tuple[str, str]] = field(default_factory=set)
    arrivals_end: int | None = None
    notes: list[tuple[str, str]] = field(default_factory=list)  # caveats: a code and a message


def apply_scenario(dump: Dump, scenario: Sequence[Manifest]) -> Edited:
    clusters = dict(dump.clusters)
    copied: set[str] = set()
    # A worker that does not exist yet is introduced by its MultiKueueCluster, wherever that stands in the scenario.
    for manifest in sorted(scenario, key=lambda each: each.kind != "MultiKueueCluster"):
        name = _target(manifest, clusters, dump.home_name)
        if name not in copied:
            clusters[name] = clusters[name].copy() if name in clusters else Objects()
            copied.add(name)
        clusters[name].extend([synced(clusters[name].find(manifest.kind, manifest.name, manifest.namespace), manifest)])
    return Edited(clusters)


def _target(manifest: Manifest, clusters: dict[str, Objects], home: str) -> str:
    name = manifest.value.metadata.annotations.get(CLUSTER, home)
    if name in (MANAGER, SINGLE):
        return home
    if name not in clusters and not clusters[home].find("MultiKueueCluster", name):
        known = ", ".join(sorted({*clusters, *(each.name for each in clusters[home].manifests("MultiKueueCluster"))}))
        problem = f"there is no cluster {name}; add its MultiKueueCluster, or name one of {known}"
        raise InputError(
            problem, source=manifest.source, subject=manifest.subject, field=f"metadata.annotations[{CLUSTER}]"
        )
    return name


def synced(existing: Manifest | None, wanted: Manifest) -> Manifest:
    """Labels, spec and other top-level fields are replaced, annotations merged, and the status stays."""
    if existing is None or wanted.kind in ("Configuration", "Controller"):
        return wanted
    before, after = existing.document(), wanted.document()
    if "status" in before:
        after["status"] = before["status"]
    old, new = before["metadata"], after["metadata"]
    new["annotations"] = (old.get("annotations") or {}) | (new.get("annotations") or {})
    new |= {
        name: old[name] for name in _KEPT_METADATA if old.get(name) and (name != "ownerReferences" or name not in new)
    }
    return from_documents([after], wanted.source)[0]
