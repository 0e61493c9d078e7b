"""The usual edits, in the API version of the object that they are given.

Each takes a document (`Manifest.document()`) and returns a new one that can be applied: whole, without status, and
otherwise as it was. They can be chained. `reading.from_documents` validates the result and makes a scenario of it.
"""

from collections.abc import Collection, Mapping, Sequence
from copy import deepcopy
from typing import Any, Literal

from dispatch.scenarios.karmada import divided_by
from queues.manifests.decoding import Document, configuration_in
from queues.manifests.dump import MANAGER, SINGLE, Objects
from queues.manifests.errors import InputError
from queues.manifests.quantities import to_quantity
from queues.manifests.schema.annotations import CLUSTER
from queues.manifests.schema.configuration import INCREMENTAL
from queues.manifests.schema.karmada import Strategy
from queues.manifests.schema.kueue import GROUP
from queues.manifests.writing import to_yaml

QuotaField = Literal["nominalQuota", "borrowingLimit", "lendingLimit"]
_WRITTEN_METADATA = ("name", "namespace", "labels", "annotations")


def applicable(document: Document) -> Document:
    """A copy without what the cluster itself writes."""
    copy = {name: deepcopy(value) for name, value in document.items() if name != "status"}
    if metadata := copy.get("metadata"):
        copy["metadata"] = {name: metadata[name] for name in _WRITTEN_METADATA if metadata.get(name)}
    return copy


def api_version(document: Document) -> str:
    return str(document["apiVersion"]).rpartition("/")[2]


def merged(document: Mapping[str, Any], patch: Mapping[str, Any]) -> Document:
    """A JSON merge patch: maps merge, None removes, anything else replaces."""
    result = dict(document)
    for name, value in patch.items():
        if value is None:
            result.pop(name, None)
        elif isinstance(value, Mapping):
            result[name] = merged(result[name] if isinstance(result.get(name), Mapping) else {}, value)
        else:
            result[name] = value
    return result


def set_spec(document: Document, **fields: Any) -> Document:
    return merged(applicable(document), {"spec": fields})


def annotate(document: Document, annotations: Mapping[str, str]) -> Document:
    return merged(applicable(document), {"metadata": {"annotations": annotations}})


def without_annotations(document: Document, keys: Collection[str]) -> Document:
    stated = (document.get("metadata") or {}).get("annotations") or {}
    if stated.keys().isdisjoint(keys):
        return document
    left = {key: value for key, value in stated.items() if key not in keys}
    return applicable(document | {"metadata": document["metadata"] | {"annotations": left}})


def aimed_at(document: Document, cluster: str) -> Document:
    """For a scenario: the object as one of that cluster's."""
    return document if cluster in (MANAGER, SINGLE) else annotate(document, {CLUSTER: cluster})


def set_quota(
    holder: Document, flavor: str, resource: str, amount: int | str | None, field: QuotaField = "nominalQuota"
) -> Document:
    """Of a ClusterQueue or Cohort. A number is in Kueue's units (millicores for CPU); None removes a limit."""
    edited = applicable(holder)
    for name, quota in quotas_of(edited):
        if (name, quota["name"]) == (flavor, resource):
            if amount is None:
                quota.pop(field, None)
            else:
                quota[field] = amount if isinstance(amount, str) else to_quantity(resource, amount)
            return edited
    raise InputError(
        f"has no quota of {resource} in {flavor}", subject=f"{holder['kind']} {holder['metadata']['name']}"
    )


def quotas_of(holder: Document) -> list[tuple[str, Document]]:
    """Each flavor's name with each of its entries, which are the document's own."""
    groups = (holder.get("spec") or {}).get("resourceGroups") or ()
    return [(flavor["name"], quota) for group in groups for flavor in group["flavors"] for quota in flavor["resources"]]


def set_strategy(queue: Document, strategy: str) -> Document:
    return set_spec(queue, queueingStrategy=strategy)


def set_preemption(
    queue: Document, *, within: str | None = None, reclaim: str | None = None, borrow: str | None = None
) -> Document:
    """withinClusterQueue, reclaimWithinCohort and borrowWithinCohort's policy. What is not given stays."""
    patch: Document = {"withinClusterQueue": within, "reclaimWithinCohort": reclaim}
    if borrow:
        patch["borrowWithinCohort"] = {"policy": borrow} | ({"maxPriorityThreshold": None} if borrow == "Never" else {})
    return set_spec(queue, preemption={name: value for name, value in patch.items() if value})


def set_fungibility(queue: Document, *, can_borrow: str | None = None, can_preempt: str | None = None) -> Document:
    """Each is MayStopSearch or TryNextFlavor, whatever the queue's API version calls it."""
    patch: Document = {}
    for verb, value in (("Borrow", can_borrow), ("Preempt", can_preempt)):
        if value:
            patch[f"whenCan{verb}"] = verb if value == "MayStopSearch" and api_version(queue) != "v1beta2" else value
        if value == "MayStopSearch":
            patch["preference"] = None  # the API accepts one only with TryNextFlavor for both
    return set_spec(queue, flavorFungibility=patch)


def set_weight(document: Document, weight: float | str) -> Document:
    """Of a ClusterQueue, Cohort or LocalQueue."""
    return set_spec(document, fairSharing={"weight": weight if isinstance(weight, str) else f"{weight:g}"})


def set_cohort(document: Document, cohort: str | None) -> Document:
    """A ClusterQueue's cohort or a Cohort's parent. With none, the limits go too, since the API refuses them."""
    if document["kind"] == "Cohort":
        field = "parent" if api_version(document) == "v1alpha1" else "parentName"
    else:
        field = "cohortName" if api_version(document) == "v1beta2" else "cohort"
    edited = set_spec(document, **{field: cohort or None})
    return edited if cohort else without_limits(edited)


def without_limits(holder: Document) -> Document:
    edited = applicable(holder)
    for _, quota in quotas_of(edited):
        quota.pop("borrowingLimit", None)
        quota.pop("lendingLimit", None)
    return edited


def set_admission_mode(queue: Document, mode: str | None) -> Document:
    return set_spec(queue, admissionScope={"admissionMode": mode} if mode else None)


def set_workers(config: Document, workers: Sequence[str | Document]) -> Document:
    return set_spec(config, clusters=list(workers))


def set_division(policy: Document, strategy: Strategy) -> Document:
    placement = divided_by(strategy, policy["spec"].get("placement") or {})
    return set_spec(set_spec(policy, placement=None), placement=placement)


def configuration_of(objects: Objects) -> Document:
    """A cluster's Configuration, bare or in its ConfigMap; or an empty one in the version that its queues use."""
    if found := objects.find("Configuration", ""):
        return found.document()
    version = next((queue.value.version for queue in objects.manifests("ClusterQueue")), "v1beta2")
    return {"apiVersion": f"config.{GROUP}/{version}", "kind": "Configuration"}


def settings_in(configuration: Document) -> Document:
    """The Configuration itself, whether or not it is in a ConfigMap."""
    found = configuration_in(configuration)
    return found[1] if found else configuration


def configure(configuration: Document, patch: Mapping[str, Any]) -> Document:
    """Merge a patch into a Configuration, bare or in its ConfigMap."""
    edited = applicable(configuration)
    if found := configuration_in(edited):
        edited["data"][found[0]] = to_yaml([merged(found[1], patch)])
        return edited
    return merged(edited, patch)


def set_dispatcher(configuration: Document, dispatcher: str, *, step_size: int | None = None) -> Document:
    """`step_size` needs Kueue 0.19 and a v1beta2 Configuration. Only the incremental dispatcher has one."""
    patch: Document = {"dispatcherName": dispatcher}
    if dispatcher != INCREMENTAL:
        patch["incrementalDispatcherConfig"] = None
    elif step_size:
        patch["incrementalDispatcherConfig"] = {"stepSize": step_size}
    return configure(configuration, {"multiKueue": patch})


def set_fair_sharing(configuration: Document, *, on: bool) -> Document:
    settings = settings_in(configuration)
    if api_version(settings) != "v1beta2":
        return configure(configuration, {"fairSharing": {"enable": on}})
    usual = {"preemptionStrategies": ["LessThanOrEqualToFinalShare", "LessThanInitialShare"]}
    return configure(configuration, {"fairSharing": (settings.get("fairSharing") or usual) if on else None})
