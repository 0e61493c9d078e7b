"""Walks each object by its schema. All text is renamed unless it is listed here, and undeclared fields are dropped."""

import re
from collections.abc import Callable
from functools import cache
from itertools import starmap
from typing import Any

import msgspec
from msgspec import inspect

from queues.manifests.allowlist import applied_by, keep
from queues.manifests.decoding import Document, Manifest, configuration_in
from queues.manifests.dump import MANAGER, SINGLE, Dump, Objects
from queues.manifests.jobs.origin import SERVING, deployment_of, is_service
from queues.manifests.jobs.reconciling import workloads_from_jobs
from queues.manifests.pseudonyms.table import Table
from queues.manifests.reading import from_documents
from queues.manifests.schema.base import Metadata
from queues.manifests.schema.info import TRACE
from queues.manifests.schema.karmada import APPLIED_PLACEMENT, PlacementSpec
from queues.manifests.schema.workload import PodSets, SliceLayer, Workload

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_PUBLIC_KEY = re.compile(
    r"(?:(?:[\w-]+\.)*(?:kubernetes\.io|k8s\.io|x-k8s\.io|karmada\.io|ray\.io|kubeflow\.org|nvidia\.com|amd\.com)"
    r"|cloud\.google\.com|kueueui)/.*|metadata\.name"
)
_NUMERIC_COMPARISON = re.compile(rb'"operator": ?"(?:Gt|Lt)"')
# Labels and annotations whose value is a setting, not a name.
_SETTING = re.compile(
    r"kueueui/(?:runtime|min|max|share-preemption|latency|timeout|threshold|price-per-hour)|ray\.io/ft-enabled"
    r"|kueue\.x-k8s\.io/(?:max-exec-time-seconds|job-min-parallelism|managed|elastic-job|is-group-workload"
    r"|pod-suspending-parent|pod-group-(?:total-count|fast-admission|serving)|podset-(?:slice-size|unconstrained-topology))"
)
_LEVEL = re.compile(r"kueue\.x-k8s\.io/podset-(?:slice-)?(?:required|preferred)-topology")
_HOLDS_JSON = {
    APPLIED_PLACEMENT: PlacementSpec,
    "kueue.x-k8s.io/podset-slice-required-topology-constraints": tuple[SliceLayer, ...],
}
_POD_SET_NAMES = ("main", "head", "submitter", "launcher", "master", "worker", "chief", "ps", "evaluator")
_BUILT_IN = ("multikueue", "default-scheduler", "system-cluster-critical", "system-node-critical")

# The way in which text is renamed, by field or by `Struct.field`. Any other is a name.
_FIELDS_BY_WAY = {
    "as_is": """kind type status reason state phase effect protocol restartPolicy whenUnsatisfiable generation
        delayedTopologyRequest jobDeploymentStatus quotaManagement frameworks forbidden featureGates resourceWeights
        coveredResources excludeResourcePrefixes input multiplyBy ResourceQuota.name ResourceUsage.name ModelRange.name
        PriorityClassRef.group""",
    "key": """key topologyKey nodeLabel levels topology required preferred podSetSliceRequiredTopology podIndexLabel
        subGroupIndexLabel spreadByLabel controllerName dispatcherName apiGroup""",
    "api": "apiVersion groupVersion",
    "uid": "uid",
    "message": "message",
    "pod_set": """PodSet.name PodSetAssignment.name PodSetUpdate.name ReclaimablePods.name ReplicatedJob.name
        ReplicatedJobStatus.name groupName""",
    "built_in": "origin schedulerName priorityClassName priorityClass PriorityClassRef.name",
}
_WAYS = {field: way for way, fields in _FIELDS_BY_WAY.items() for field in fields.split()}
# Nothing inside these is read, but a result says that they are there.
_NOTICED = ("concurrentAdmissionPolicy", "deviceClassMappings", "preemptionGates", "workloadAffinity")

# Other controllers' messages are free text, and are dropped. Of Kueue's, every word but these is taken for a name.
_KUEUE_MESSAGE = re.compile(
    r"couldn't assign flavors|Preempted to accommodate|Quota reserved|The workload (?:was admitted|got reservation) on"
)
_MESSAGE_WORD = re.compile(r'"[^"]*"|[^\s,;:()"]+')
_MESSAGE_WORDS = frozenset(
    """couldn't assign flavors to pod set insufficient unused quota for in flavor more needed doesn't match node
    affinity previously considered podsets requests current podset request maximum capacity resource unavailable
    ClusterQueue untolerated taint topology allows allow fit only any out of s Total nodes excluded Pending the
    preemption workload Preempted accommodate a UID JobUID due prioritization reclamation within cohort while
    borrowing Fair Sharing preemptor preemptee path Quota reserved The was admitted got reservation on
    cpu memory pods main""".split()  # noqa: SIM905
)
_AMOUNT = re.compile(r"[0-9]{1,7}(?:m|[KMGTPE]i?)?\.?|(?:nvidia|amd|google)\.com/(?:gpu|tpu)")


def pseudonymise(dump: Dump, table: Table) -> Dump:
    """Adds the dump's words to the table."""
    clusters = {name: _spelled_out(objects) for name, objects in dump.clusters.items()}
    manifests = [manifest for _, manifest in dump.manifests()]
    numbers = any(_NUMERIC_COMPARISON.search(manifest.raw) for manifest in manifests)
    uids = all(_UUID.fullmatch(manifest.value.metadata.uid) for manifest in manifests if manifest.value.metadata.uid)

    def renamed(rename: Callable[[str], str]) -> dict[str, list[Document]]:
        renamer = _Renamer(rename, keep_numbers=numbers, keep_uuids=uids)
        return {
            name if name in (SINGLE, MANAGER) else renamer.name(name): list(starmap(renamer.whole, pairs))
            for name, pairs in clusters.items()
        }

    texts: dict[str, str] = {}
    renamed(lambda text: texts.setdefault(text, text))
    table.learn(texts)
    documents = renamed(cache(table.rename))
    return Dump({name: Objects(from_documents(each, "the renamed dump")) for name, each in documents.items()})


def _spelled_out(objects: Objects) -> list[tuple[Manifest, Document]]:
    """The objects, with whatever would be worked out from the look of a name written down instead."""
    return [(manifest, _kept(manifest)) for manifest in [*objects, *workloads_from_jobs(objects).workloads]]


def _kept(manifest: Manifest) -> Document:
    document = keep(manifest)
    if isinstance(manifest.value, Workload):
        _spell_out_origin(manifest.value, document["metadata"])
    elif held := configuration_in(document):
        return held[1] | {"metadata": {"annotations": document["metadata"].get("annotations")}}
    return document


def _spell_out_origin(workload: Workload, metadata: Document) -> None:
    owners = metadata.get("ownerReferences", [])
    if len(owners) == 1 and owners[0].get("kind") == "Pod" and (name := deployment_of(owners[0].get("name", ""))):
        deployment = {"apiVersion": "apps/v1", "kind": "Deployment", "name": name, "controller": True}
        metadata["ownerReferences"] = [deployment, owners[0] | {"controller": False}]
    elif workload.metadata.name.startswith(("statefulset-", "leaderworkerset-")) and is_service(workload):
        metadata.setdefault("annotations", {})[SERVING] = "true"


_type_of = cache(inspect.type_info)


class _Renamer:
    def __init__(self, rename: Callable[[str], str], *, keep_numbers: bool, keep_uuids: bool) -> None:
        self.rename = rename
        self.keep_numbers = keep_numbers
        self.keep_uuids = keep_uuids

    def whole(self, manifest: Manifest, document: Document) -> Document:
        if manifest.kind == "Controller":
            return document | {"metadata": self.walk(document["metadata"], _type_of(Metadata))}
        renamed: Document = self.walk(document, _type_of(type(manifest.value)))
        if manifest.kind == "DumpInfo" and manifest.name == TRACE:
            renamed["metadata"]["name"] = TRACE
        if manifest.kind == "Scenario":
            actions = (edit["apply"] for edit in renamed.get("spec", {}).get("edits", ()) if "apply" in edit)
            for action, (_, inner) in zip(actions, applied_by(document, manifest.source), strict=True):
                action["manifests"] = [self.whole(each, _kept(each)) for each in inner]
        if manifest.kind == "ProvisioningRequestConfig":
            spec = document.get("spec") or {}
            renamed["spec"] = {name: spec[name] for name in ("managedResources", "retryStrategy") if name in spec}
        return renamed

    def walk(self, value: Any, kind: inspect.Type, way: str = "name") -> Any:
        if isinstance(kind, inspect.Metadata):
            return self.walk(value, kind.type, way)
        if isinstance(kind, inspect.UnionType):
            options = (each for each in kind.types if isinstance(each, inspect.StructType) == isinstance(value, dict))
            return self.walk(value, next(options, kind.types[0]), way)
        if isinstance(kind, inspect.StructType):
            return self._struct(value, kind)
        if isinstance(kind, inspect.CollectionType):
            return [self.walk(each, kind.item_type, way) for each in value]
        if way == "as_is":
            return value
        if isinstance(kind, inspect.DictType):
            if way in ("flavors", "roles"):
                return {key: self.walk(each, kind.value_type) for key, each in value.items() if each is not None}
            return {self.key(key): self._labelled(key, each) for key, each in value.items() if isinstance(each, str)}
        return getattr(self, way)(value) if isinstance(kind, inspect.StrType) else value

    def _struct(self, value: Document, kind: inspect.StructType) -> Document:
        owner, renamed = kind.cls.__name__, {}
        if owner == "PackedNames":
            value = {"roots": [f"{value.get('prefix', '')}{root}{value.get('suffix', '')}" for root in value["roots"]]}
        for field in kind.fields:
            name, below = field.encode_name, field.type
            if (each := value.get(name)) is None:
                continue
            way = _WAYS.get(f"{owner}.{name}") or _WAYS.get(name, "name")
            if name == "podSets":
                renamed[name] = self.walk(each, _type_of(PodSets))
            elif name in _NOTICED:
                renamed[name] = self._anything(each)
            elif name == "flavors" or name.endswith("ReplicaSpecs"):
                renamed[name] = self.walk(each, below, "flavors" if name == "flavors" else "roles")
            elif way == "as_is" and isinstance(below, inspect.StructType | inspect.UnionType):
                renamed[name] = self.walk(each, below)
            elif not isinstance(below, inspect.RawType) or name == "generation":
                renamed[name] = self.walk(each, below, way)
        return renamed

    def _anything(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._anything(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._anything(each) for each in value]
        return self.name(value) if isinstance(value, str) else value

    def _labelled(self, key: str, value: str) -> str:
        if _SETTING.fullmatch(key):
            return value
        if key in _HOLDS_JSON:
            try:
                msgspec.json.decode(value, type=_HOLDS_JSON[key])
            except msgspec.DecodeError:
                return "invalid"
            return msgspec.json.encode(self.walk(msgspec.json.decode(value), _type_of(_HOLDS_JSON[key]))).decode()
        if key.endswith("/job-uid"):
            return self.uid(value)
        if key.endswith("/multikueue-origin"):
            return self.built_in(value)
        return self.key(value) if _LEVEL.fullmatch(key) else self.name(value)

    def name(self, text: str) -> str:
        return text if self.keep_numbers and text.lstrip("-").isdigit() else self.rename(text)

    def key(self, text: str) -> str:
        return text if _PUBLIC_KEY.fullmatch(text) or text == "kueue.x-k8s.io" else self.rename(text)

    def api(self, text: str) -> str:
        return self.key(text) if "." in text else text

    def pod_set(self, text: str) -> str:
        return text if text in _POD_SET_NAMES else self.rename(text.lower())

    def built_in(self, text: str) -> str:
        return text if text in _BUILT_IN else self.name(text)

    def uid(self, text: str) -> str:
        if self.keep_uuids and _UUID.fullmatch(text):
            return text
        renamed = self.rename(text)
        # Karmada's ties depend on whether the sum of the bytes is odd, and that of a hyphen is.
        return renamed if sum(renamed.encode()) % 2 == sum(text.encode()) % 2 else f"{renamed}-"

    def message(self, text: str) -> str:
        return _MESSAGE_WORD.sub(self._message_word, text) if _KUEUE_MESSAGE.match(text) else ""

    def _message_word(self, match: re.Match[str]) -> str:
        word = match[0]
        if word in _MESSAGE_WORDS or _AMOUNT.fullmatch(word):
            return word
        return self.uid(word) if _UUID.fullmatch(word) else self.name(word)
