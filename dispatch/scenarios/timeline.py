"""Carrying out the edits of Scenario documents: those that hold from the start, and those that come and go."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import msgspec

from dispatch.core.simulation import Change
from dispatch.scenarios import capacity
from dispatch.scenarios.clusters import Clusters, altered
from dispatch.scenarios.deletions import PRUNED_KINDS, delete_object
from dispatch.scenarios.frame import Edited, Frame
from dispatch.scenarios.load import Load, moment
from queues.manifests.decoding import Manifest
from queues.manifests.errors import InputError, refuse_unless
from queues.manifests.reading import read_manifests
from queues.manifests.schema.kueue import ResourceFlavor
from queues.manifests.schema.roles import Runnable
from queues.manifests.schema.scenario import Edit, Scenario


@dataclass
class Step:
    edit: Edit
    document: Manifest
    path: str

    @property
    def begins(self) -> int:
        return self.edit.at or 0

    @property
    def ends(self) -> int | None:
        return self.begins + self.edit.lasts if self.edit.lasts else None

    def holds_at(self, time: int) -> bool:
        return self.begins <= time and (self.ends is None or time < self.ends)

    @cached_property
    def manifests(self) -> list[Manifest]:
        if not self.edit.apply:
            return []
        listed = msgspec.json.encode({"apiVersion": "v1", "kind": "List", "items": self.edit.apply.manifests})
        return read_manifests(f"{self.document.source}: {self.document.subject}: {self.path}", listed, redact=False)


@contextmanager
def _located(document: Manifest, path: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if error.source:
            raise
        field = f"{path}.{error.field}".rstrip(".")
        raise InputError(error.problem, source=document.source, subject=document.subject, field=field) from None


def steps_of(documents: Sequence[Manifest]) -> list[Step]:
    return [
        Step(edit, document, f"spec.edits[{index}]")
        for document in documents
        for index, edit in enumerate(cast(Scenario, document.value).spec.edits)
    ]


class Timeline:
    def __init__(self, clusters: Clusters, documents: Sequence[Manifest], frame: Frame, edited: Edited) -> None:
        self.clusters, self.documents, self.frame, self.edited = clusters, documents, frame, edited
        self.steps = steps_of(documents)
        # A Load is dear to make, so a run of edits to one cluster's work shares one.
        self._load: Load | None = None

    def add_clusters(self) -> None:
        """Ahead of the plain manifests, which may be aimed at them."""
        early = [step for step in self.steps if step.edit.add_cluster and not step.edit.is_timed]
        self.steps = [step for step in self.steps if not step.edit.add_cluster or step.edit.is_timed]
        for step in early:
            self._carry_out(step, self.clusters)

    def lay_out(self) -> None:
        events = []
        for step in self.steps:
            with _located(step.document, step.path):
                if not self._is_event(step):
                    self._carry_out(step, self.clusters)
                elif self.frame.mode != "now" or not step.begins:
                    self._submit(step)
                    events.append(step)
                else:
                    self._note("EventsLeftOut", "Mode now holds the clock, so edits with a later `at` play no part.")
        if events and self.clusters.objects[self.clusters.home].manifests("Cluster"):
            self._note(
                "EventsLeftOut", "Karmada's placement is for the start: edits with `at` or `for` do not reach it."
            )
        for document in self.documents:
            self._settings(document)
        self.clusters.drop_copies_of_deleted()
        self._plan_changes(sorted(events, key=lambda step: step.begins))

    def _is_event(self, step: Step) -> bool:
        """Whether it strikes a running cluster. A loss always does, so that what ran there is evicted."""
        edit, home = step.edit, self.clusters.objects[self.clusters.home]
        member = edit.lose_cluster.name if edit.lose_cluster else edit.add_cluster.like if edit.add_cluster else ""
        if capacity.is_karmada_member(home, member):
            refuse_unless(not edit.is_timed, "at" if edit.at else "for", "Karmada's placement is for one moment")
            return False
        if edit.scale_load or edit.shift_load:
            return False
        return edit.is_timed or bool(edit.lose_nodes or edit.lose_flavor or edit.lose_cluster)

    def _submit(self, step: Step) -> None:
        """New work is known from the start, with the time at which it arrives."""
        for manifest in list(step.manifests):
            if manifest.kind == "Workload" or isinstance(manifest.value, Runnable):
                objects = self.clusters.writable(self.clusters.target(manifest, step.edit.cluster))
                if not objects.find(manifest.kind, manifest.name, manifest.namespace):
                    refuse_unless(not step.ends, "for", "does not end new work; give that a kueueui/runtime")
                    objects.extend([altered(manifest, {"creation_timestamp": moment(self.frame.start + step.begins)})])
                    step.manifests.remove(manifest)
                    self._load = None

    def _settings(self, document: Manifest) -> None:
        spec, edited = cast(Scenario, document.value).spec, self.edited
        edited.rebalance |= spec.rebalance
        edited.check_delay = spec.delays.admission_checks or edited.check_delay
        edited.startup_delay = spec.delays.pod_startup or edited.startup_delay
        for index, price in enumerate(spec.prices):
            with _located(document, f"spec.prices[{index}]"):
                capacity.set_price(self.clusters, price)

    def _plan_changes(self, events: list[Step]) -> None:
        """The state at each time is worked out from the start, so an edit that ends leaves no trace."""
        first = self.clusters.objects
        struck_before: set[str] = set()
        for time in sorted({time for step in events for time in (step.begins, step.ends) if time is not None}):
            state = self.clusters.fork()
            for step in events:
                if step.holds_at(time):
                    self._carry_out(step, state)
            for name in sorted(state.written | struck_before):
                # A worker that joins later is there all along; only the manager does not know of it.
                first.setdefault(name, state.objects[name])
                change = Change(time, name, state.objects[name], state.lost_flavors.get(name, frozenset()))
                self.edited.changes.append(change)
            struck_before = state.written

    def _carry_out(self, step: Step, clusters: Clusters) -> None:
        edit = step.edit
        with _located(step.document, step.path):
            name = clusters.resolve(edit.cluster, "cluster")
            known = name in clusters.objects or edit.apply
            refuse_unless(known, "cluster", f"the snapshot has no dump of {name}")
            load, self._load = self._load, None
            if edit.apply:
                clusters.sync(step.manifests, name)
            elif edit.add_cluster:
                capacity.add_cluster(clusters, edit.add_cluster)
            elif edit.lose_cluster:
                home = clusters.writable(clusters.home)
                capacity.lose_cluster(home, edit.lose_cluster.name, self.frame.start + step.begins)
            elif edit.lose_flavor:
                capacity.lose_flavor(clusters, name, edit.lose_flavor.name)
            elif self.frame.configuration_only and not (edit.delete and edit.delete.kind in PRUNED_KINDS):
                self._note("NotChecked", "Edits to workloads and Nodes are checked when the scenario runs.")
            elif edit.delete:
                if kept := delete_object(clusters.writable(name), edit.delete):
                    self._note("DeletionHeldUp", kept)
            elif edit.add_nodes or edit.lose_nodes:
                self._change_nodes(edit, clusters, name)
            else:
                objects = clusters.writable(name)
                if load is None or load.objects is not objects:
                    load = Load(objects, self.frame.mode, self.frame.start, self.edited.arrivals)
                    self.edited.notes += load.jobs.notes
                self._load = load
                if not load.carry_out(edit) and not edit.reroute:
                    self._note("EditMatchesNothing", f"{step.document.subject}: {step.path} matches no workload.")

    def _change_nodes(self, edit: Edit, clusters: Clusters, name: str) -> None:
        objects = clusters.writable(name)
        if edit.add_nodes:
            capacity.add_nodes(objects, edit.add_nodes)
        elif edit.lose_nodes:
            capacity.lose_nodes(objects, edit.lose_nodes)
        if not any(flavor.spec.topology_name for flavor in objects.all(ResourceFlavor)):
            text = "Kueue looks at Nodes only for flavors with a topology, and there is none: change quota instead."
            self._note("NodesNotRead", text)

    def _note(self, code: str, message: str) -> None:
        if (code, message) not in self.edited.notes:
            self.edited.notes.append((code, message))
