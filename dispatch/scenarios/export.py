"""A scenario as files and steps that make it real, and undo it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import cast

from msgspec import structs

from dispatch.scenarios import edits
from dispatch.scenarios.changes import ObjectChange, object_changes, stand_ins, which, with_stand_ins
from dispatch.scenarios.proposals import Proposal, nearest_deployable, release_of
from dispatch.scenarios.releases import BY_USAGE, Release
from dispatch.scenarios.timeline import steps_of
from dispatch.words.markdown import escaped, escaped_around_code
from dispatch.words.units import counted, joined
from queues.manifests.decoding import Document, Manifest
from queues.manifests.dump import Dump, Objects
from queues.manifests.schema.base import Metadata
from queues.manifests.schema.configuration import Controller
from queues.manifests.schema.kueue import GROUP
from queues.manifests.schema.scenario import Scenario
from queues.manifests.writing import to_yaml

# Ahead of what refers to them.
_FIRST = (
    "Topology",
    "ResourceFlavor",
    "MultiKueueCluster",
    "MultiKueueConfig",
    "AdmissionCheck",
    "Cohort",
    "ClusterQueue",
)
_NEVER_WHOLE = ("Workload", "ResourceBinding", "ClusterResourceBinding")
_IMMUTABLE = {"LocalQueue": "clusterQueue", "Topology": "levels", "AdmissionCheck": "controllerName"}


@dataclass
class Export:
    # What the scenario has that Kueue does not. The files are then those of the nearest deployable scenario.
    proposals: list[Proposal]
    files: dict[str, str] = field(default_factory=dict)  # by path; a fleet has a folder for each cluster
    steps: list[str] = field(default_factory=list)
    undo: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def readme(self, title: str) -> str:
        warnings = [
            f"{each.feature} is not in this Kueue. Exported in its place: {each.nearest}." for each in self.proposals
        ]
        sections = {"Before you start": [*warnings, *self.warnings], "Steps": self.steps, "To undo": self.undo}
        parts = [
            f"## {heading}\n\n"
            + "".join(f"{number}. {escaped_around_code(line)}\n" for number, line in enumerate(lines, 1))
            for heading, lines in sections.items()
            if lines
        ]
        return "\n".join([f"# {escaped(title)}\n", *parts])


def export(dump: Dump, scenario: Sequence[Manifest], version: str | None = None, evicted: Sequence[str] = ()) -> Export:
    """The dump need not have its workloads. `evicted` are those that a run in mode now saw lose their place."""
    proposals, deployable = nearest_deployable(dump, scenario, version)
    result, changes = Export(proposals), with_stand_ins(dump, object_changes(dump, deployable))
    result.warnings += _stand_in_warnings(stand_ins(dump))
    changes.sort(key=lambda each: _FIRST.index(each.manifest.kind) if each.manifest.kind in _FIRST else len(_FIRST))
    for cluster in dict.fromkeys(change.cluster for change in changes):
        _ClusterExport(result, dump, cluster).add([change for change in changes if change.cluster == cluster])
    if by_hand := steps_by_hand(deployable):
        result.steps += by_hand
        result.undo.insert(0, "Reverse the steps that were not done with a file" + (" first." if result.undo else "."))
    theirs = release_of(dump, version) if version or dump.home.has(Controller) else None
    result.warnings += [warning for change in changes for warning in _warnings(change, theirs)]
    if evicted:
        result.warnings.insert(
            0, f"This evicts {counted(len(evicted), 'running workload')} at once: {joined(evicted)}."
        )
    return result


def merge_patch(before: Document, after: Document) -> Document:
    patch: Document = dict.fromkeys(name for name in before if name not in after)
    for name, value in after.items():
        if value != before.get(name):
            both_maps = isinstance(value, dict) and isinstance(before.get(name), dict)
            patch[name] = merge_patch(before[name], value) if both_maps else value
    return patch


def _identity(document: Document) -> Document:
    metadata = {name: document["metadata"][name] for name in ("name", "namespace") if name in document["metadata"]}
    return {"apiVersion": document["apiVersion"], "kind": document["kind"], "metadata": metadata}


class _ClusterExport:
    def __init__(self, result: Export, dump: Dump, cluster: str) -> None:
        self.result = result
        self.folder = f"{cluster}/" if len(dump.clusters) > 1 or cluster != dump.home_name else ""
        self.on = f" on {cluster}" if self.folder else ""
        objects = dump.clusters.get(cluster, Objects())
        self.controller = next((each.metadata for each in objects.all(Controller)), Metadata())
        workers = objects.manifests("MultiKueueCluster")
        # An import drops multiKueue.clusterProfile, so a ConfigMap that must have had one is not whole.
        self.has_profiles = any(b"clusterProfileRef" in each.raw for each in workers)

    def add(self, changes: list[ObjectChange]) -> None:
        result, whole, in_part = self.result, [], []
        settings = next((change for change in changes if change.manifest.kind == "Configuration"), None)
        for change in changes:
            if change is settings:
                if change.before and change.before["kind"] == "ConfigMap" and not self.has_profiles:
                    whole.append(change)
                else:
                    self._merge_settings(change)
            elif change.manifest.value.kept_whole and change.manifest.kind not in _NEVER_WHOLE:
                whole.append(change)
            elif change.manifest.kind == "ResourceBinding":
                in_part.append(f"the policy or workload behind {change.subject}")
            else:
                in_part.append(f"{change.subject} ({change.verb})")
        self._run("apply", "apply.yaml", [each.after for each in whole if each.after], result.steps)
        self._run(
            "delete",
            "delete.yaml",
            [_identity(each.before) for each in whole[::-1] if each.before and not each.after],
            result.steps,
        )
        self._run("apply", "undo-apply.yaml", [each.before for each in whole if each.before], result.undo)
        self._run(
            "delete",
            "undo-delete.yaml",
            [_identity(each.after) for each in whole[::-1] if each.after and not each.before],
            result.undo,
        )
        if whole:
            self._kustomize(whole)
        if settings:
            namespace = ((settings.before or {}).get("metadata") or {}).get("namespace", "kueue-system")
            deployment = self.controller.name or "kueue-controller-manager"
            command = f"kubectl -n {self.controller.namespace or namespace} rollout restart deployment/{deployment}"
            for steps in (result.steps, result.undo):
                steps.append(f"Restart Kueue{self.on}, which reads its Configuration only as it starts: `{command}`")
        if in_part:
            result.steps.append(
                f"Change these{self.on} in your own manifests, as an import keeps only part: {joined(in_part, 10)}."
            )

    def _run(self, verb: str, name: str, documents: list[Document], steps: list[str]) -> None:
        if documents:
            self.result.files[self.folder + name] = to_yaml(documents)
            steps.append(f"Run `kubectl {verb} -f {self.folder}{name}`{self.on}.")

    def _merge_settings(self, change: ObjectChange) -> None:
        before, after = (edits.settings_in(each or {}) for each in (change.before, change.after))
        # What stands in for an unseen Configuration is a guess, so nothing of it is said to be removed.
        patch = merge_patch(before, after if change.was_seen else edits.merged(before, after))
        self.result.files[f"{self.folder}settings.yaml"] = to_yaml([patch])
        self.result.steps.append(
            f"Merge `{self.folder}settings.yaml` into Kueue's Configuration{self.on}; null removes a field."
        )
        self.result.undo.append(f"Put Kueue's Configuration{self.on} back as it was.")

    def _kustomize(self, changes: list[ObjectChange]) -> None:
        """A Component, which any overlay can list. Patches leave alone what an import does not keep."""
        component: Document = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
        if added := [each.after for each in changes if each.after and not each.before]:
            self.result.files[f"{self.folder}kustomize/added.yaml"] = to_yaml(added)
            component["resources"] = ["added.yaml"]
        for change in changes:
            if change.before:
                patch = merge_patch(change.before, change.after) if change.after else {"$patch": "delete"}
                identity = _identity(change.before)
                named = identity | patch | {"metadata": identity["metadata"] | patch.get("metadata", {})}
                component.setdefault("patches", []).append({"patch": to_yaml([named])})
        self.result.files[f"{self.folder}kustomize/kustomization.yaml"] = to_yaml([component])


def steps_by_hand(scenario: Sequence[Manifest]) -> list[str]:
    return [*_relabelling(scenario), *_manual_steps(scenario)]


def _relabelling(scenario: Sequence[Manifest]) -> Iterator[str]:
    """One step for all the namespaces in which the same is to be done."""
    namespaces: dict[tuple[str, str], list[str]] = {}
    for step in steps_of([each for each in scenario if each.kind == "Scenario"]):
        if (action := step.edit.reroute) and not step.edit.is_timed:
            jobs = which(structs.replace(action.workloads, namespace=""), "jobs")
            namespaces.setdefault((jobs, action.to_local_queue), []).append(action.workloads.namespace)
    for (jobs, queue), names in namespaces.items():
        where = joined(names, len(names)) if all(names) else "every namespace"
        yield f"In {where}, label {jobs}, waiting and new, with `{GROUP}/queue-name={queue}`."


def _manual_steps(scenario: Sequence[Manifest]) -> Iterator[str]:
    """Load, outages and whatever is timed are assumptions, not things to do."""
    documents = [each for each in scenario if each.kind == "Scenario"]
    for edit in (step.edit for step in steps_of(documents) if not step.edit.is_timed):
        if action := edit.set_priority:
            name = action.priority_class or f"a WorkloadPriorityClass of value {action.priority}"
            yield f"Set the label `{GROUP}/priority-class` on {which(action.workloads, 'jobs')} to {name}."
        elif edit.hold:
            yield f"Set `spec.active: false` on {which(edit.hold.workloads)}."
        elif edit.delete_workloads:
            yield f"Delete {which(edit.delete_workloads.workloads, 'jobs')}."
        elif edit.add_nodes:
            yield f"Add {counted(edit.add_nodes.count, 'Node')} like {edit.add_nodes.like}."
        elif cluster := edit.add_cluster:
            yield f"Set up {cluster.name} as {cluster.like} is, join it to the fleet, and list it after the others."
    if any(cast(Scenario, each.value).spec.rebalance for each in documents):
        yield "Create a WorkloadRebalancer that lists the workloads: Karmada leaves settled replicas where they are."


def _stand_in_warnings(made_up: Sequence[Manifest]) -> Iterator[str]:
    if namespaces := sorted({each.namespace for each in made_up if each.namespace}):
        yield f"The queues were made up for the trace, and need these namespaces to exist: {joined(namespaces, 20)}."
    if any(each.document()["spec"].get("nodeLabels") for each in made_up):
        yield "The flavors' nodeLabels are the trace's names for GPU types. Set them to the labels of your Nodes."


def _warnings(change: ObjectChange, theirs: Release | None) -> Iterator[str]:
    """`theirs` is None where the version of Kueue is not known."""
    if change.after is None:
        return
    old, new = ((each or {}).get("spec") or {} for each in (change.before, change.after))
    refuses, kind = f"The API refuses the change to {change.subject}:", change.manifest.kind
    if change.before and (name := _IMMUTABLE.get(kind)) and old.get(name) != new.get(name):
        yield f"{refuses} its {name} cannot be changed. Delete it and create it again, or add one of another name."
    if kind == "ResourceFlavor" and old.get("topologyName") and old != new:
        yield f"{refuses} a flavor with a topologyName cannot be changed. Add one of another name."
    if theirs and theirs < (0, 15) and change.after["apiVersion"].endswith(f"{GROUP}/v1beta2"):
        yield f"{refuses} v1beta2 needs Kueue 0.15."
    if theirs and theirs < (0, 15) and (new.get("admissionScope") or {}).get("admissionMode") == BY_USAGE:
        yield f"{change.subject}: before Kueue 0.15, admission fair sharing needs the AdmissionFairSharing gate."
    if new.get("stopPolicy") == "HoldAndDrain" != old.get("stopPolicy"):
        yield f"HoldAndDrain evicts all that runs in {change.subject}."
    settings = edits.settings_in(change.after)
    if (settings.get("multiKueue") or {}).get("incrementalDispatcherConfig"):
        if theirs is None:
            yield "stepSize needs Kueue 0.19, and the snapshot does not say which version runs."
        if edits.api_version(settings) != "v1beta2":
            yield "stepSize exists only in a v1beta2 Configuration: convert yours before Kueue restarts with it."
