"""What in a scenario Kueue would not accept, and the nearest scenario that it would."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from dispatch.core.building.gaps import Gaps
from dispatch.scenarios import edits
from dispatch.scenarios.releases import (
    BY_USAGE,
    INCREMENTAL_SINCE,
    MODELLED,
    PER_FLAVOR,
    STEP_SIZE_SINCE,
    USAGE_SHARING_SINCE,
    WEIGHTED_SHARE,
    Release,
    in_place_of,
    release,
)
from queues.manifests.decoding import Document, Manifest
from queues.manifests.dump import MANAGER, SINGLE, Dump, Objects
from queues.manifests.kinds import all_kinds
from queues.manifests.quantities import NANO
from queues.manifests.reading import from_documents
from queues.manifests.schema import annotations
from queues.manifests.schema.configuration import (
    ALL_AT_ONCE,
    DYNAMIC_WEIGHT,
    INCREMENTAL,
    ORDERED,
    Configuration,
    Controller,
)
from queues.manifests.schema.kueue import ClusterQueue, Cohort, MultiKueueConfig

_PROPOSED_ANNOTATIONS = (
    *(annotations.SHARE_PREEMPTION, annotations.MINIMUM, annotations.MAXIMUM),
    *(annotations.TIMEOUT, annotations.THRESHOLD),
)


class Proposal(NamedTuple):
    feature: str
    nearest: str  # what this Kueue has in its place


class Deployable(NamedTuple):
    proposals: list[Proposal]  # empty where the scenario can be deployed as it is
    manifests: list[Manifest]


def release_of(dump: Dump, version: str | None = None) -> Release:
    """`version` is what the user said. Where nothing says, the modelled release."""
    controllers = dump.home.all(Controller)
    return release(version or (controllers[0].release if controllers else "")) or MODELLED


def nearest_deployable(dump: Dump, scenario: Sequence[Manifest], version: str | None = None) -> Deployable:
    """Only the dump's configuration objects are read."""
    lowering = _Lowering(dump, release_of(dump, version))
    documents = lowering.lower([manifest.document() for manifest in scenario])
    if not lowering.found:
        return Deployable([], list(scenario))
    proposals = [Proposal(*each) for each in lowering.found.items()]
    return Deployable(proposals, from_documents(documents, "nearest deployable"))


def configuration_of(objects: Objects) -> Document:
    """To edit. In place of one that the dump lacks, it keeps on all that was taken to be on."""
    document = edits.configuration_of(objects)
    if objects.has(Configuration):
        return document
    frameworks = {getattr(kind, "framework", "") for kind in all_kinds().values()}
    document["integrations"] = {"frameworks": sorted(filter(None, frameworks))}
    return edits.set_fair_sharing(document, on=True) if Gaps(objects).fair_strategies() else document


def with_usage_sharing(configuration: Document, objects: Objects) -> Document:
    """Kueue adds up cores, bytes and GPUs as they are. With these weights, all the quota of each counts the same."""
    stated = edits.settings_in(configuration).get("admissionFairSharing") or {}
    totals: Counter[str] = Counter()
    for holder in [*objects.all(ClusterQueue), *objects.all(Cohort)]:
        for group in cast(ClusterQueue, holder).spec.resource_groups:
            for quota in (quota for flavor in group.flavors for quota in flavor.resources):
                totals[quota.name] += quota.nominal_quota
    scarcest = min(filter(None, totals.values()), default=NANO)
    weights = {name: float(f"{scarcest / total:.2g}") if total else 0.0 for name, total in sorted(totals.items())}
    block = {"usageHalfLifeTime": "1h", "usageSamplingInterval": "5m"} | stated
    block["resourceWeights"] = weights | (stated.get("resourceWeights") or {})
    return edits.configure(configuration, {"admissionFairSharing": block})


def plainly_listed(config: Document) -> Document:
    """A MultiKueueConfig with names only, the most preferred first."""
    priorities = cast(MultiKueueConfig, from_documents([config], "")[0].value).priorities
    return edits.set_workers(config, sorted(priorities, key=priorities.__getitem__))


def _cluster_of(document: Document) -> str:
    name: str = ((document.get("metadata") or {}).get("annotations") or {}).get(annotations.CLUSTER, "")
    return "" if name in (MANAGER, SINGLE) else name


class _Lowering:
    def __init__(self, dump: Dump, theirs: Release) -> None:
        self.dump, self.theirs = dump, theirs
        self.found: dict[str, str] = {}
        self.in_order = in_place_of(ORDERED, theirs)

    def lower(self, documents: list[Document]) -> list[Document]:
        settings = {_cluster_of(each): each for each in documents if each["kind"] in ("Configuration", "ConfigMap")}
        objects = [each for each in documents if each["kind"] not in ("Configuration", "ConfigMap")]
        lowered = [each for document in objects for each in self._object(document, settings)]
        return lowered + [self._configuration(each) for each in settings.values()]

    def _object(self, document: Document, settings: dict[str, Document]) -> Iterator[Document]:
        spec, cluster = document.get("spec") or {}, _cluster_of(document)
        objects = self.dump.clusters.get(cluster, self.dump.home)
        if document["kind"] == "Scenario":
            for edit in spec.get("edits") or ():
                if applied := edit.get("apply"):
                    applied["manifests"] = self.lower(applied["manifests"])
        if spec.get("queueingStrategy") == PER_FLAVOR:
            self.found[PER_FLAVOR] = in_place_of(PER_FLAVOR, self.theirs)
            document = edits.set_strategy(document, "BestEffortFIFO")
        if (spec.get("admissionScope") or {}).get("admissionMode") == WEIGHTED_SHARE:
            self.found[WEIGHTED_SHARE] = in_place_of(WEIGHTED_SHARE, self.theirs)
            if self.theirs < USAGE_SHARING_SINCE:
                dumped = objects.find("ClusterQueue", document["metadata"]["name"], "")
                document = edits.set_spec(
                    document, admissionScope=dumped and dumped.document()["spec"].get("admissionScope")
                )
            else:
                document = edits.set_admission_mode(document, BY_USAGE)
                current = settings.get(cluster) or edits.aimed_at(configuration_of(objects), cluster or SINGLE)
                if not edits.settings_in(current).get("admissionFairSharing"):
                    settings[cluster] = with_usage_sharing(current, objects)
        if document["kind"] == "MultiKueueConfig" and not all(isinstance(each, str) for each in spec["clusters"]):
            document = plainly_listed(document)
            current = settings.get(cluster) or configuration_of(objects)
            if (edits.settings_in(current).get("multiKueue") or {}).get("dispatcherName"):
                self.found["priorities in a MultiKueueConfig"] = "a plain list in the same order"
            else:
                settings[cluster] = edits.set_dispatcher(current, ORDERED)
        yield edits.without_annotations(document, _PROPOSED_ANNOTATIONS)

    def _configuration(self, document: Document) -> Document:
        fleet = edits.settings_in(document).get("multiKueue") or {}
        name, has_steps = fleet.get("dispatcherName"), self.theirs >= STEP_SIZE_SINCE
        if name == DYNAMIC_WEIGHT:
            self.found[name] = in_place_of(name, self.theirs)
        elif name == ORDERED:
            self.found[name] = self.in_order
            if has_steps:
                return edits.set_dispatcher(document, INCREMENTAL, step_size=1)
        elif fleet.get("incrementalDispatcherConfig") and not has_steps:
            self.found["stepSize, which needs Kueue 0.19"] = self.in_order
        else:
            return document
        # All at once is the default, and before 0.13 the field that names it does not exist.
        patch = {"dispatcherName": ALL_AT_ONCE if self.theirs >= INCREMENTAL_SINCE else None}
        return edits.configure(document, {"multiKueue": patch | {"incrementalDispatcherConfig": None}})
