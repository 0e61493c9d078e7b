"""What a scenario changes, object by object, in the snapshot's own API version and without what a cluster fills in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import unified_diff
from typing import Any, cast

from dispatch.scenarios import edits
from dispatch.scenarios.clusters import Clusters
from dispatch.scenarios.proposals import configuration_of
from dispatch.scenarios.timeline import steps_of
from dispatch.words.units import duration, joined
from queues.manifests.decoding import Document, Manifest, configuration_in
from queues.manifests.dump import Dump, Objects
from queues.manifests.quantities import parse_quantity
from queues.manifests.schema.annotations import CLUSTER, STAND_IN
from queues.manifests.schema.scenario import Edit, Scenario, Workloads
from queues.manifests.writing import to_yaml

_FILLED_IN: Document = {
    "queueingStrategy": "BestEffortFIFO",
    "stopPolicy": "None",
    "flavorFungibility": {"whenCanBorrow": ("MayStopSearch", "Borrow"), "whenCanPreempt": "TryNextFlavor"},
    "preemption": {
        "withinClusterQueue": "Never",
        "reclaimWithinCohort": "Never",
        "borrowWithinCohort": {"policy": "Never"},
    },
    "fairSharing": {"weight": ("1", 1)},
    # Of a Karmada policy.
    "conflictResolution": "Abort",
    "schedulerName": "default-scheduler",
    "priority": 0,
}
_QUOTA_FIELDS = ("nominalQuota", "borrowingLimit", "lendingLimit")
_SAME_IN_EVERY_VERSION = ("LocalQueue", "ResourceFlavor", "Topology", "WorkloadPriorityClass", "MultiKueueConfig")


@dataclass
class ObjectChange:
    cluster: str
    manifest: Manifest
    before: Document | None  # None for a new object
    after: Document | None  # None for one that is deleted
    # False for a Configuration that stands in for one that the snapshot lacks.
    was_seen: bool = True

    @property
    def subject(self) -> str:
        return self.manifest.subject

    @property
    def verb(self) -> str:
        return "added" if self.before is None else "deleted" if self.after is None else "changed"

    def diff(self) -> list[str]:
        """Unified, without its header."""
        old, new = (
            to_yaml([edits.settings_in(each)]).splitlines() if each else [] for each in (self.before, self.after)
        )
        return list(unified_diff(old, new, lineterm="", n=4))[2:]


def object_changes(dump: Dump, scenario: Sequence[Manifest]) -> list[ObjectChange]:
    """Those that hold from the start. The dump need not have its workloads."""
    clusters = Clusters(dump.clusters)
    steps = [
        step for step in steps_of([each for each in scenario if each.kind == "Scenario"]) if not step.edit.is_timed
    ]
    for name in (step.edit.add_cluster.name for step in steps if step.edit.add_cluster):
        clusters.writable(name)
    clusters.sync([each for each in scenario if each.kind == "MultiKueueCluster"])
    wanted: list[tuple[str, Manifest, bool]] = [
        (clusters.target(each), each, True) for each in scenario if each.kind != "Scenario"
    ]
    for step in steps:
        wanted += [(clusters.target(each, step.edit.cluster), each, True) for each in step.manifests]
        if target := step.edit.delete:
            cluster = clusters.resolve(step.edit.cluster, "cluster")
            if found := dump.clusters.get(cluster, Objects()).find(target.kind, target.name, target.namespace):
                wanted.append((cluster, found, False))
    latest = {(cluster, manifest.subject): (cluster, manifest, stays) for cluster, manifest, stays in wanted}
    changes = (_change(dump.clusters.get(each[0], Objects()), *each) for each in latest.values())
    return [change for change in changes if change.before != change.after]


def stand_ins(dump: Dump) -> list[Manifest]:
    kinds = ("ResourceFlavor", "ClusterQueue", "LocalQueue")
    return [each for kind in kinds for each in dump.home.manifests(kind) if STAND_IN in each.value.metadata.annotations]


def with_stand_ins(dump: Dump, changes: Sequence[ObjectChange]) -> list[ObjectChange]:
    """The changes to a real cluster, which has none of the objects that were made up for a trace."""
    made_up = {each.subject: each for each in stand_ins(dump)}
    documents = {subject: each.document() for subject, each in made_up.items()}
    wanted = documents | {each.subject: each.after for each in changes if each.subject in made_up}
    added = [
        ObjectChange(dump.home_name, made_up[subject], None, edits.without_annotations(document, [STAND_IN]))
        for subject, document in wanted.items()
        if document
    ]
    return added + [each for each in changes if each.subject not in made_up]


def _change(objects: Objects, cluster: str, manifest: Manifest, stays: bool) -> ObjectChange:
    existing = objects.find(manifest.kind, manifest.name, manifest.namespace)
    before = edits.applicable(existing.document()) if existing else None
    if not stays:
        return ObjectChange(cluster, manifest, before and _without_defaults(before, None), None)
    after = edits.without_annotations(edits.applicable(manifest.document()), [CLUSTER])
    if manifest.kind == "Configuration":
        before, settings = before or configuration_of(objects), edits.settings_in(after)
        settings = {name: value for name, value in settings.items() if value or name != "metadata"}
        if found := configuration_in(before):
            after = before if found[1] == settings else edits.merged(before, {"data": {found[0]: to_yaml([settings])}})
        return ObjectChange(cluster, manifest, before, after if found else settings, was_seen=existing is not None)
    like = existing or next((each for each in objects.by_kind.get(manifest.kind, {}).values()), None)
    after = _in_version(after, like.value.api_version) if like else after
    if before:
        # A sync merges annotations, and an import has filled in the namespace.
        kept = {name: before["metadata"][name] for name in ("namespace", "annotations") if name in before["metadata"]}
        after["metadata"] |= edits.merged(
            kept, {name: after["metadata"][name] for name in kept if name in after["metadata"]}
        )
        _keep_spelling(after, before)
    return ObjectChange(
        cluster, manifest, before and _without_defaults(before, after), _without_defaults(after, before)
    )


def _in_version(document: Document, api_version: str) -> Document:
    kind, spec = document["kind"], document.get("spec") or {}
    if document["apiVersion"] == api_version or kind not in ("ClusterQueue", "Cohort", *_SAME_IN_EVERY_VERSION):
        return document
    document = document | {"apiVersion": api_version}
    names = ("cohort", "cohortName", "parent", "parentName")
    if parent := next((spec[name] for name in names if spec.get(name)), None):
        document = edits.set_cohort(edits.set_spec(document, **dict.fromkeys(names)), parent)
    if checks := spec.get("admissionChecks"):
        rules = {"admissionChecks": [{"name": name} for name in checks]}
        document = edits.set_spec(document, admissionChecks=None, admissionChecksStrategy=rules)
    if fungibility := spec.get("flavorFungibility"):
        stated = [fungibility.get(name) for name in ("whenCanBorrow", "whenCanPreempt")]
        borrow, preempt = ("MayStopSearch" if each in ("Borrow", "Preempt") else each for each in stated)
        document = edits.set_fungibility(document, can_borrow=borrow, can_preempt=preempt)
    return document


def _keep_spelling(after: Document, before: Document) -> None:
    """The API server rewrites 8 as "8" and 1024Gi as 1Ti, which is no change."""
    if after["kind"] in ("ClusterQueue", "Cohort"):
        old = {(flavor, quota["name"]): quota for flavor, quota in edits.quotas_of(before)}
        for flavor, quota in edits.quotas_of(after):
            for field, amount in old.get((flavor, quota["name"]), {}).items():
                if field in _QUOTA_FIELDS and None not in (amount, quota.get(field)):
                    quota[field] = amount if parse_quantity(amount) == parse_quantity(quota[field]) else quota[field]


def _without_defaults(document: Document, other: Document | None) -> Document:
    """A default is stated where the other side has something else, since leaving it out would not bring it back."""
    if not isinstance(document.get("spec"), dict):
        return document
    return document | {"spec": _pruned(document["spec"], (other or {}).get("spec") or {}, _FILLED_IN)}


def _pruned(values: Document, others: Document, defaults: Mapping[str, Any]) -> Document:
    kept = {}
    for name, value in values.items():
        default, other = defaults.get(name, ()), others.get(name)
        if isinstance(default, dict) and isinstance(value, dict):
            if inner := _pruned(value, other or {}, default):
                kept[name] = inner
        else:
            usual = default if isinstance(default, tuple) else (default,)
            if value not in usual or (other is not None and other not in usual):
                kept[name] = value
    return kept


def events(scenario: Sequence[Manifest]) -> Iterator[str]:
    """In words, all that `object_changes` leaves out."""
    for document in (each for each in scenario if each.kind == "Scenario"):
        spec = cast(Scenario, document.value).spec
        for edit in spec.edits:
            if edit.is_timed or not (edit.apply or edit.delete):
                where = f" on {edit.cluster}" if edit.cluster else ""
                when = f" after {duration(edit.at)}" if edit.at else ""
                how_long = f" for {duration(edit.lasts)}" if edit.lasts else ""
                yield f"{_action(edit)}{where}{when}{how_long}."
        for what, delay in (("Admission checks", spec.delays.admission_checks), ("Pods", spec.delays.pod_startup)):
            if delay:
                yield f"{what} take {duration(delay)} to be ready."
        yield from (f"Put a price on {joined(price.per_hour)} in {price.flavor}." for price in spec.prices)
        if spec.rebalance:
            yield "Rebalance every Karmada binding."


def which(selector: Workloads, noun: str = "workloads") -> str:
    parts = [
        joined(selector.names) or f"{'all' if selector == Workloads() else 'the'} {noun}",
        selector.local_queue and f"of LocalQueue {selector.local_queue}",
        selector.cluster_queue and f"of ClusterQueue {selector.cluster_queue}",
        selector.namespace and f"in {selector.namespace}",
        selector.only_flavor and f"that can use only {selector.only_flavor}",
    ]
    return " ".join(filter(None, parts))


def _action(edit: Edit) -> str:
    if edit.apply:
        named = ((each.get("kind"), (each.get("metadata") or {}).get("name", "")) for each in edit.apply.manifests)
        return f"Apply {joined(f'{kind} {name}'.strip() for kind, name in named)}"
    if edit.delete:
        return f"Delete {edit.delete.kind} {edit.delete.name}"
    if edit.reroute:
        return f"Send {which(edit.reroute.workloads)} to LocalQueue {edit.reroute.to_local_queue}"
    if action := edit.set_priority:
        return f"Give {which(action.workloads)} the priority {action.priority_class or action.priority}"
    if chosen := edit.hold or edit.delete_workloads:
        return f"{'Hold' if edit.hold else 'Delete'} {which(chosen.workloads)}"
    if edit.scale_load:
        return f"Multiply {which(edit.scale_load.workloads)} by {edit.scale_load.factor:g}"
    if shift := edit.shift_load:
        by = f"{duration(shift.later or shift.earlier or 0)} {'later' if shift.later else 'earlier'}"
        return f"Have {which(shift.workloads)} arrive {by}"
    if edit.add_nodes:
        return f"Add {edit.add_nodes.count} Nodes like {edit.add_nodes.like}"
    if nodes := edit.lose_nodes:
        some = f"{nodes.count or 'all'} of the Nodes{' that match' if nodes.selector else ''}"
        return f"Lose {joined(nodes.names) or some}"
    if edit.add_cluster:
        return f"Add the cluster {edit.add_cluster.name}, a copy of {edit.add_cluster.like}"
    lost = edit.lose_flavor or edit.lose_cluster
    assert lost
    return f"Lose the {'flavor' if edit.lose_flavor else 'cluster'} {lost.name}"
