"""Ways out for a StrictFIFO queue whose head holds up work that would fit."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import cast

from dispatch.scenarios import edits
from dispatch.scenarios.presets.base import Preset, Study
from dispatch.scenarios.releases import PER_FLAVOR
from dispatch.words.units import resource_order
from queues.manifests.decoding import Document, Manifest
from queues.manifests.dump import Dump, Objects
from queues.manifests.quantities import parse_quantity, to_quantity, to_units
from queues.manifests.schema.kueue import ClusterQueue, LocalQueue
from queues.manifests.schema.scenario import scenario_document


def _strict(objects: Objects, *, with_choice: bool = False) -> Iterator[Manifest]:
    for manifest in objects.manifests("ClusterQueue"):
        spec = cast(ClusterQueue, manifest.value).spec
        has_choice = any(len(group.flavors) > 1 for group in spec.resource_groups)
        if spec.queueing_strategy == "StrictFIFO" and (has_choice or not with_choice):
            yield manifest


def _with_strategy(strategy: str, dump: Dump) -> Iterator[Document]:
    for cluster, objects in dump.clusters.items():
        for queue in _strict(objects, with_choice=strategy == PER_FLAVOR):
            yield edits.aimed_at(edits.set_strategy(queue.document(), strategy), cluster)


def _queue_per_flavor(dump: Dump) -> Iterator[Document]:
    """Not for a fleet, whose workers would each need the new LocalQueues too."""
    objects, reroutes = dump.home, []
    feeders: dict[str, list[Manifest]] = defaultdict(list)
    for local_queue in objects.manifests("LocalQueue"):
        feeders[cast(LocalQueue, local_queue.value).spec.cluster_queue].append(local_queue)
    if len(dump.clusters) > 1:
        return
    for queue in _strict(objects, with_choice=True):
        if not feeders[queue.name]:
            continue
        split = _Split(objects, queue)
        yield from split.remainder()
        for flavor in split.flavors:
            target = split.queue_for(flavor)
            yield target
            for feeder in feeders[queue.name]:
                name = _unused(objects, "LocalQueue", f"{feeder.name}-{flavor}", feeder.namespace)
                routed = edits.set_spec(feeder.document(), clusterQueue=target["metadata"]["name"])
                yield edits.merged(routed, {"metadata": {"name": name}})
                chosen = {"namespace": feeder.namespace, "localQueue": feeder.name, "onlyFlavor": flavor}
                reroutes.append({"reroute": {"workloads": chosen, "toLocalQueue": name}})
    if reroutes:
        yield scenario_document("queue-per-flavor", edits=reroutes)


def _unused(objects: Objects, kind: str, name: str, namespace: str = "") -> str:
    """At most 63 characters, since the name of a queue goes in a label."""
    candidates = (name[:58].rstrip("-.") + (f"-{serial}" if serial > 1 else "") for serial in range(1, 1000))
    return next(each for each in candidates if not objects.find(kind, each, namespace))


class _Split:
    """The old queue stays in the new cohort, with no quota of its own. What runs in it cannot move, and is still
    charged, as borrowing; jobs that can use several flavors stay there too."""

    def __init__(self, objects: Objects, queue: Manifest) -> None:
        self.objects, self.queue = objects, queue
        self.spec = cast(ClusterQueue, queue.value).spec
        groups = [group for group in self.spec.resource_groups if len(group.flavors) > 1]
        group = min(groups, key=lambda each: min(map(resource_order, each.covered_resources)))
        self.index, self.flavors = self.spec.resource_groups.index(group), [each.name for each in group.flavors]
        self.cohort = _unused(objects, "Cohort", f"{queue.name}-flavors")

    def _member(self) -> Document:
        member = edits.set_cohort(edits.without_limits(self.queue.document()), self.cohort)
        # Without a cohort these had no effect; in one, they would evict what runs in the old queue.
        idle = not self.spec.parent and self.spec.preemption.reclaim_within_cohort != "Never"
        return edits.set_preemption(member, reclaim="Never", borrow="Never") if idle else member

    def remainder(self) -> Iterator[Document]:
        old = self._member()
        for _, quota in edits.quotas_of(old):
            quota["nominalQuota"] = "0"
        yield old
        if self.spec.parent:
            # Towards the rest of the tree, the new cohort has the limits and the weight that the queue had.
            whole = edits.applicable(self.queue.document())
            for _, quota in edits.quotas_of(whole):
                quota["nominalQuota"] = "0"
            spec = {name: whole["spec"][name] for name in ("resourceGroups", "fairSharing") if name in whole["spec"]}
            version = next((each.value.api_version for each in self.objects.manifests("Cohort")), whole["apiVersion"])
            cohort = {"apiVersion": version, "kind": "Cohort", "metadata": {"name": self.cohort}, "spec": spec}
            yield edits.set_cohort(cohort, self.spec.parent)

    def queue_for(self, flavor: str) -> Document:
        """With all of its flavor's quota, and an equal part of the other resource groups'."""
        new, place, parts = self._member(), self.flavors.index(flavor), len(self.flavors)
        new["metadata"]["name"] = _unused(self.objects, "ClusterQueue", f"{self.queue.name}-{flavor}")
        group = new["spec"]["resourceGroups"][self.index]
        group["flavors"] = [group["flavors"][place]]
        for name, quota in edits.quotas_of(new):
            if name != flavor:
                units = to_units(quota["name"], parse_quantity(quota["nominalQuota"]))
                quota["nominalQuota"] = to_quantity(quota["name"], units // parts + (place < units % parts))
        if strategy := new["spec"].get("admissionChecksStrategy"):
            gone = set(self.flavors) - {flavor}
            rules = [
                (rule, [each for each in rule.get("onFlavors") or () if each not in gone])
                for rule in strategy["admissionChecks"]
            ]
            strategy["admissionChecks"] = [
                rule | {"onFlavors": left} if left else rule
                for rule, left in rules
                if left or not rule.get("onFlavors")
            ]
        return new


STUDY = Study(
    "head-of-line",
    "Head-of-line blocking",
    "Compare ways out of head-of-line blocking",
    "Under StrictFIFO, a job that does not fit holds up all behind it. What does each way out gain, and who pays?",
    lambda dump: any(any(_strict(objects)) for objects in dump.clusters.values()),
    (
        Preset(
            "best-effort-fifo",
            "BestEffortFIFO",
            "Jobs that fit pass those that do not, so a large job can starve while small ones keep arriving.",
            partial(_with_strategy, "BestEffortFIFO"),
        ),
        Preset(
            "queue-per-flavor",
            "One queue per flavor",
            "Each flavor gets a StrictFIFO queue in a cohort, and jobs that can use only that flavor move to it.",
            _queue_per_flavor,
        ),
        Preset(
            "strict-fifo-per-flavor",
            PER_FLAVOR,
            "A waiting job holds back only the flavors that it can use.",
            partial(_with_strategy, PER_FLAVOR),
            proposed=True,
        ),
    ),
)
