"""What an import keeps. The list is the schema itself: a field that nothing reads is not declared, so is dropped."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect

from queues.manifests import limits
from queues.manifests.decoding import Decoder, Document, Manifest, configuration_in
from queues.manifests.errors import refuse_unless
from queues.manifests.kinds import all_kinds
from queues.manifests.schema.base import KubeObject
from queues.manifests.schema.configuration import manager_container
from queues.manifests.schema.pods import PodTemplate
from queues.manifests.writing import to_yaml
from queues.manifests.yaml_loading import too_deep

# By field name: the fields kept below it, or None where the value is kept as it is.
Tree = dict[str, "Tree | None"]

_OWN_PREFIXES = ("kueueui/", "kueue.x-k8s.io/")
_KARMADA_DOMAIN = "karmada.io"
_WHOLE_METADATA = (
    "name",
    "namespace",
    "uid",
    "creationTimestamp",
    "deletionTimestamp",
    "generation",
    "ownerReferences",
)


def keep(manifest: Manifest) -> Document:
    document = manifest.document()
    kind = type(manifest.value)
    if manifest.kind == "Controller":
        kept = _identity(document) | {"spec": {"template": {"spec": {"containers": [manager_container(document)]}}}}
    elif document["kind"] == "ConfigMap" and (found := configuration_in(document)):
        kept = _identity(document) | {"data": {found[0]: to_yaml([_configuration(found[1])])}}
    elif manifest.kind == "Configuration":
        kept = _configuration(document)
    elif kind.kept_whole:
        kept = _without_unknown_parts(document, _field_names(kind))
    else:
        kept = _prune(document, _tree(kind))
    if document.get("metadata"):
        kept["metadata"] = _metadata(document["metadata"], kind)
    if manifest.kind == "Workload":
        _strip_workload(kept)
    elif kind.kept_whole:
        _check_depth(kept, limits.MAX_NESTING)
    if manifest.kind == "Scenario":
        for action, inner in applied_by(kept, manifest.source):
            action["manifests"] = [keep(each) for each in inner]
    return kept


def applied_by(scenario: Document, source: str) -> Iterator[tuple[Document, list[Manifest]]]:
    """Each `apply` of a Scenario, with the objects in it that are read."""
    decoder = Decoder(first_suffix=3 << 18)
    for index, edit in enumerate((scenario.get("spec") or {}).get("edits") or ()):
        if action := edit.get("apply"):
            decoded = (decoder.decode(msgspec.json.encode(each), source) for each in action["manifests"])
            inner = [manifest for manifest in decoded if manifest]
            refuse_unless(inner, f"spec.edits[{index}].apply.manifests", "has no kind that affects scheduling")
            yield action, inner


def _check_depth(value: Any, levels: int) -> None:
    if isinstance(value, dict | list):
        if not levels:
            raise too_deep()
        for each in value.values() if isinstance(value, dict) else value:
            _check_depth(each, levels - 1)


def _identity(document: Document) -> Document:
    return {"apiVersion": document["apiVersion"], "kind": document["kind"], "metadata": {}}


@cache
def _field_names(kind: type[msgspec.Struct]) -> frozenset[str]:
    return frozenset(kind.__struct_encode_fields__)


def _without_unknown_parts(document: Document, names: frozenset[str]) -> Document:
    return {name: value for name, value in document.items() if name in names}


def _configuration(document: Document) -> Document:
    # Credential plug-ins carry commands, arguments and environment.
    (document.get("multiKueue") or {}).pop("clusterProfile", None)
    return document


def _strip_workload(document: Document) -> None:
    template = _tree(PodTemplate)
    for pod_set in document["spec"]["podSets"]:
        pod_set["template"] = _prune(pod_set["template"], {"spec": template["spec"]})
    status = document.get("status") or {}
    for condition in status.get("conditions") or ():
        # Kueue copies this from the job, and a RayJob's ends with its last lines of output.
        if condition["type"] == "Finished":
            condition["message"] = ""
    for check in status.get("admissionChecks") or ():
        for update in check.get("podSetUpdates") or ():
            update.pop("annotations", None)
            update.pop("labels", None)


def _is_own(key: str) -> bool:
    return key.startswith(_OWN_PREFIXES) or f".{key.partition('/')[0]}".endswith(f".{_KARMADA_DOMAIN}")


def _own(entries: dict[str, str] | None, also: tuple[str, ...] = ()) -> dict[str, str]:
    return {key: value for key, value in (entries or {}).items() if _is_own(key) or key in also}


def _metadata(metadata: Document, kind: type[KubeObject]) -> Document:
    kept = {name: metadata[name] for name in _WHOLE_METADATA if metadata.get(name)}
    labels = metadata.get("labels") if kind.kept_whole or kind.labels_read else _own(metadata.get("labels"))
    annotations = _own(metadata.get("annotations"), kind.annotations_read)
    return kept | {name: value for name, value in (("labels", labels), ("annotations", annotations)) if value}


def _prune(value: Any, tree: Tree | None) -> Any:
    if tree is None:
        return value
    if isinstance(value, list):
        return [_prune(each, tree) for each in value]
    if not isinstance(value, dict):
        return value
    if "*" in tree:
        return {name: _prune(each, tree["*"]) for name, each in value.items()}
    return {
        name: _own(each) if name in ("labels", "annotations") and tree[name] is None else _prune(each, tree[name])
        for name, each in value.items()
        if name in tree and each is not None
    }


@cache
def _tree(kind: type[msgspec.Struct]) -> Tree:
    return _subtree(inspect.type_info(kind)) or {}


def _subtree(kind: inspect.Type) -> Tree | None:
    match kind:
        case inspect.StructType():
            unread = (inspect.RawType, inspect.NoneType)
            return {each.encode_name: _subtree(each.type) for each in kind.fields if not isinstance(each.type, unread)}
        case inspect.Metadata():
            return _subtree(kind.type)
        case inspect.UnionType():
            return next((tree for tree in map(_subtree, kind.types) if tree is not None), None)
        case inspect.CollectionType():
            return _subtree(kind.item_type)
        case inspect.DictType():
            values = _subtree(kind.value_type)
            return None if values is None else {"*": values}
    return None


def _paths(tree: Tree, depth: int = 8) -> Iterator[str]:
    pod = _tree(PodTemplate)
    for name, below in tree.items():
        if below in (pod, pod["spec"]):
            yield f"{name} (as in “Pod templates”)"
        elif below and depth and name not in ("affinity", "tolerations", "taints", "topologySpreadConstraints"):
            yield from (f"{name}.{path}" for path in _paths(below, depth - 1))
        else:
            yield name


def describe() -> list[tuple[str, list[str]]]:
    """The allow-list for people: a title, and what is kept under it."""
    whole = [name for name, kind in all_kinds().items() if kind.kept_whole]
    labelled = [name for name, kind in all_kinds().items() if kind.labels_read]
    sections = [
        ("Kept whole, but for their metadata, pod templates and the message that a job ended with", whole),
        (
            "Metadata of every object",
            [
                *_WHOLE_METADATA,
                f"labels and annotations under {', '.join(_OWN_PREFIXES)} and {_KARMADA_DOMAIN}/",
                f"all labels of the kinds kept whole, and of {', '.join(labelled)}",
            ],
        ),
        ("Pod templates", [f"spec.{path}" for path in _paths(_tree(PodTemplate)["spec"] or {})]),
        ("Kueue's ConfigMap", ["the Configuration, without comments and multiKueue.clusterProfile"]),
        ("Kueue's Deployment", ["the image's tag", "the --feature-gates argument"]),
    ]
    for name, kind in all_kinds().items():
        if not kind.kept_whole:
            fields = {key: below for key, below in _tree(kind).items() if key not in ("apiVersion", "kind", "metadata")}
            sections.append((name, list(_paths(fields)) or ["metadata only"]))
    return sections
