"""What is not certain about Karmada's placements."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from dispatch.analysis.metrics.karmada import fragmentation
from dispatch.core.fleet.karmada import Placement
from dispatch.core.fleet.karmada.members import Member, Members
from queues.manifests.dump import Objects
from queues.manifests.errors import listing
from queues.manifests.schema.karmada import ResourceBinding


def caveats(objects: Objects, placements: Sequence[Placement]) -> list[tuple[str, str]]:
    """A code and a message for each thing that bears on these placements and may surprise."""
    members = Members(objects).by_name
    subjects: dict[tuple[str, str], list[str]] = defaultdict(list)
    for placement in placements:
        for note in _notes(objects, placement, members):
            subjects[note].append(f"{placement.namespace}/{placement.name}".lstrip("/"))
    for each in fragmentation(objects, placements):
        if each.overbooked:
            text = "Karmada schedules each binding without regard to the others, and together they overbook"
            subjects["KarmadaOverbooked", text].append(f"{each.cluster} ({', '.join(each.overbooked)})")
    return [(code, f"{text}: {listing(names)}.") for (code, text), names in subjects.items()]


def _notes(objects: Objects, placement: Placement, members: dict[str, Member]) -> Iterator[tuple[str, str]]:
    if placement.strategy in ("Dynamic", "Aggregated"):
        for resource in sorted(hidden_by_models(placement, members)):
            yield (
                "KarmadaResourceModels",
                f"The clusters' resource models do not cover {resource}, so Karmada finds no room for a pod that asks "
                "for it, however much is idle; turn off the CustomizedClusterResourceModeling gate. This affects",
            )
    unknown = {name for place, name in placement.spec.cluster_names() if name not in members and "exclude" not in place}
    if members and (unknown := unknown | (placement.previous.keys() - members.keys())):
        yield "KarmadaClusterMissing", f"The input has no Cluster {listing(sorted(unknown))}, named by"
    if placement.trigger == "OtherScheduler":
        yield "KarmadaOtherScheduler", "Another scheduler places these, so they are shown where they are"
    binding = objects.find(ResourceBinding.__name__, placement.name, placement.namespace)
    has_components = binding and isinstance(binding.value, ResourceBinding) and len(binding.value.spec.components) > 1
    if has_components or placement.spec.workload_affinity:
        yield "KarmadaNotModelled", "Workload affinity and multiple pod templates are taken as switched off for"


def hidden_by_models(placement: Placement, members: dict[str, Member]) -> set[str]:
    """The resources that a candidate has free and its models say nothing of."""
    return {
        each.scarcest
        for each in placement.working
        if not each.estimate and not each.filtered and each.scarcest in placement.request
        if (member := members[each.name]).uses_models and member.left.get(each.scarcest, 0) > 0
        if all(limit.name != each.scarcest for model in member.cluster.spec.resource_models for limit in model.ranges)
    }
