"""A snapshot's clusters while they are edited."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any

from msgspec import structs

from queues.manifests.decoding import Manifest
from queues.manifests.dump import MANAGER, SINGLE, Objects
from queues.manifests.errors import InputError, listing
from queues.manifests.reading import from_documents
from queues.manifests.schema.annotations import CLUSTER
from queues.manifests.schema.kueue import ORIGIN

_KEPT_METADATA = ("uid", "creationTimestamp", "ownerReferences")


class Clusters:
    """Copies a cluster when it is first written to. What it was made from never changes."""

    def __init__(self, objects: Mapping[str, Objects]) -> None:
        self.objects = dict(objects)
        self.home = next(iter(objects))
        self.home_before = objects[self.home]
        self.written: set[str] = set()
        self.lost_flavors: dict[str, frozenset[str]] = {}

    def fork(self) -> Clusters:
        self.written.clear()
        return Clusters(self.objects)

    def resolve(self, name: str, field: str) -> str:
        if name in ("", MANAGER, SINGLE):
            return self.home
        known = {*self.objects, *(each.name for each in self.objects[self.home].manifests("MultiKueueCluster"))}
        if name not in known:
            problem = (
                f"there is no cluster {name}; add its MultiKueueCluster, or name one of {', '.join(sorted(known))}"
            )
            raise InputError(problem, field=field)
        return name

    def writable(self, name: str) -> Objects:
        if name not in self.written:
            self.objects[name] = self.objects[name].copy() if name in self.objects else Objects()
            self.written.add(name)
        return self.objects[name]

    def drop_copies_of_deleted(self) -> None:
        """A manager's Workload takes its copies on the workers with it."""
        for name in [name for name in self.objects if name != self.home]:
            for each in self.objects[name].manifests("Workload"):
                key = ("Workload", each.name, each.namespace)
                deleted = self.home_before.find(*key) and not self.objects[self.home].find(*key)
                if deleted and ORIGIN in each.value.metadata.labels:
                    remove(self.writable(name), "Workload", each.namespace, each.name)

    def target(self, manifest: Manifest, otherwise: str = "") -> str:
        try:
            aim = manifest.value.metadata.annotations.get(CLUSTER, otherwise)
            return self.resolve(aim, f"metadata.annotations[{CLUSTER}]")
        except InputError as error:
            raise error.within(manifest.source, manifest.subject) from None

    def sync(self, manifests: Collection[Manifest], cluster: str = "") -> None:
        # A worker that does not exist yet is introduced by its MultiKueueCluster, wherever that stands among them.
        for manifest in sorted(manifests, key=lambda each: each.kind != "MultiKueueCluster"):
            objects = self.writable(self.target(manifest, cluster))
            objects.extend([synced(objects.find(manifest.kind, manifest.name, manifest.namespace), manifest)])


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


def altered(manifest: Manifest, metadata: Mapping[str, Any] | None = None, **fields: Any) -> Manifest:
    """For edits by the thousand. Only the typed value changes, which is all that a run reads; the JSON is the old."""
    if metadata:
        fields["metadata"] = structs.replace(manifest.value.metadata, **metadata)
    value = structs.replace(manifest.value, **fields)
    return Manifest(manifest.kind, manifest.namespace, value.metadata.name, value, manifest.json, manifest.source)


def remove(objects: Objects, kind: str, namespace: str, name: str) -> None:
    objects.by_kind.get(kind, {}).pop((namespace, name), None)


def require(objects: Objects, kind: str, name: str, field: str, namespace: str = "") -> Manifest:
    if found := objects.find(kind, name, namespace):
        return found
    known = ["/".join(filter(None, key)) for key in objects.by_kind.get(kind, ())]
    raise missing(kind, "/".join(filter(None, (namespace, name))), known, field)


def missing(what: str, name: str, known: Collection[str], field: str) -> InputError:
    names = sorted(known)
    close = get_close_matches(name, names[:2000], 1)
    hint = f"did you mean {close[0]}?" if close else f"the snapshot has {listing(names) or 'none'}"
    return InputError(f"there is no {what} {name}; {hint}", field=field)
