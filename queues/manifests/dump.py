"""The objects of a cluster or a fleet."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, cast

from queues.manifests.decoding import Decoder, Manifest
from queues.manifests.schema.base import KubeObject, epoch
from queues.manifests.schema.configuration import Configuration
from queues.manifests.schema.info import TRACE

SINGLE = "default"
MANAGER = "manager"


class Objects:
    """One cluster's objects. One given twice counts once; the later holds."""

    def __init__(self, manifests: Iterable[Manifest] = ()) -> None:
        self.by_kind: dict[str, dict[tuple[str, str], Manifest]] = {}
        self._original_kinds: frozenset[str] | None = None
        self.extend(manifests)

    def extend(self, manifests: Iterable[Manifest]) -> None:
        by_kind = self.by_kind
        for manifest in manifests:
            if manifest.kind not in by_kind:
                by_kind[manifest.kind] = {}
            by_kind[manifest.kind][manifest.namespace, manifest.name] = manifest

    def __iter__(self) -> Iterator[Manifest]:
        for manifests in self.by_kind.values():
            yield from manifests.values()

    def copy(self) -> Objects:
        twin = Objects()
        twin.by_kind = {kind: dict(manifests) for kind, manifests in self.by_kind.items()}
        twin._original_kinds = frozenset(self.by_kind) if self._original_kinds is None else self._original_kinds
        return twin

    def find(self, kind: str, name: str, namespace: str = "") -> Manifest | None:
        return self.by_kind.get(kind, {}).get((namespace, name))

    def manifests(self, kind: str) -> list[Manifest]:
        return list(self.by_kind.get(kind, {}).values())

    def all[T: KubeObject](self, kind: type[T]) -> list[T]:
        return cast(list[T], [manifest.value for manifest in self.by_kind.get(kind.__name__, {}).values()])

    def named[T: KubeObject](self, kind: type[T]) -> dict[str, T]:
        """The objects of a cluster-scoped kind, in name order."""
        manifests = self.by_kind.get(kind.__name__, {})
        return {key[1]: cast(T, manifests[key].value) for key in sorted(manifests)}

    def has(self, kind: type[KubeObject]) -> bool:
        """Whether the kind is known. It stays so when a scenario deletes the last of them."""
        return kind.__name__ in self.by_kind

    def lists(self, kind: type[KubeObject]) -> bool:
        """Whether the input itself had the kind. One that a scenario adds says nothing of the others."""
        return kind.__name__ in (self.by_kind if self._original_kinds is None else self._original_kinds)

    @property
    def configuration(self) -> Configuration:
        """Kueue's defaults where the dump has none."""
        return next(iter(self.all(Configuration)), None) or Configuration()


@dataclass
class Dump:
    # The cluster that users submit to comes first; the rest are its workers.
    clusters: dict[str, Objects]
    warnings: list[str] = field(default_factory=list)
    skipped: dict[str, int] = field(default_factory=Counter)
    # Room for analyses to keep what they derive from these objects, which never change.
    derived: dict[Any, Any] = field(default_factory=dict, repr=False, compare=False)

    @property
    def home_name(self) -> str:
        return MANAGER if MANAGER in self.clusters else SINGLE

    @property
    def home(self) -> Objects:
        return self.clusters[self.home_name]

    @property
    def is_trace(self) -> bool:
        return self.home.find("DumpInfo", TRACE) is not None

    @property
    def taken_at(self) -> int | None:
        """When `collect` finished reading it, in seconds since the epoch. Other dumps do not say."""
        infos = [each for objects in self.clusters.values() for each in objects.manifests("DumpInfo")]
        return max(filter(None, (epoch(each.value.metadata.creation_timestamp) for each in infos)), default=None)

    def manifests(self) -> Iterator[tuple[str, Manifest]]:
        for cluster, objects in self.clusters.items():
            for manifest in objects:
                yield cluster, manifest

    @classmethod
    def of(cls, clusters: dict[str, list[Manifest]]) -> Dump:
        home = MANAGER if MANAGER in clusters else SINGLE
        return cls({name: Objects(clusters.get(name, ())) for name in [home, *sorted(clusters.keys() - {home})]})

    @classmethod
    def restore(cls, rows: Iterable[tuple[str, bytes]]) -> Dump:
        """Reopen stored objects. They are not validated again, so that a stricter release still opens them."""
        decoder = Decoder(validate=False)
        clusters: dict[str, list[Manifest]] = {}
        for cluster, raw in rows:
            if manifest := decoder.decode(raw, "snapshot"):
                clusters.setdefault(cluster, []).append(manifest)
        return cls.of(clusters)
