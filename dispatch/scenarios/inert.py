"""Settings that a scenario changes in vain, because what would read them is off."""

from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from dispatch.scenarios.clusters import Clusters
from queues.manifests.decoding import Manifest
from queues.manifests.dump import Objects
from queues.manifests.errors import listing
from queues.manifests.schema.annotations import THRESHOLD, TIMEOUT
from queues.manifests.schema.configuration import ALL_AT_ONCE, ORDERED
from queues.manifests.schema.kueue import ClusterQueue, Cohort, LocalQueue, MultiKueueConfig
lazy from dispatch.core.fleet.karmada.bindings import demands
lazy from queues.manifests.schema.karmada import Cluster, Policy

_POLICY_KINDS = ("PropagationPolicy", "ClusterPropagationPolicy")


def inert_changes(before: Mapping[str, Objects], after: Clusters, scenario: Sequence[Manifest]) -> Iterator[str]:
    for each in scenario:
        if each.kind in _POLICY_KINDS:
            yield from _unreachable_weights(each, after.objects[after.home])
        elif each.kind in ("LocalQueue", "ClusterQueue", "Cohort", "MultiKueueConfig"):
            cluster = after.target(each)
            if cluster in before and (old := before[cluster].find(each.kind, each.name, each.namespace)):
                yield from _reasons(old.value, each.value, after.objects[cluster])


def idle_policies(before: Objects, after: Objects, scenario: Sequence[Manifest]) -> Iterator[str]:
    """New Karmada policies that no binding follows. This needs the workloads."""
    policies = [each for each in scenario if each.kind in _POLICY_KINDS]
    if not (new := [each for each in policies if not before.find(each.kind, each.name, each.namespace)]):
        return
    followed = {demand.policy for demand in demands(before, after)}
    if idle := [each.subject for each in new if (each.kind, each.namespace, each.name) not in followed]:
        yield (
            f"No workload follows {listing(idle)}: its resourceSelectors match none in the snapshot, "
            "or another policy has claimed them."
        )


def _unreachable_weights(policy: Manifest, objects: Objects) -> Iterator[str]:
    placement = cast(Policy, policy.value).spec.placement
    if placement.strategy == "Static" and placement.weights and (affinity := placement.cluster_affinity):
        named = {name for each in placement.weights.static_weight_list for name in each.target_cluster.cluster_names}
        if barred := [
            name for name, each in objects.named(Cluster).items() if name in named and affinity.mismatch(each)
        ]:
            whose = policy.subject
            yield f"A weight for {listing(barred)} has no effect: the clusterAffinity of {whose} rules that out."


def _reasons(old: object, new: object, objects: Objects) -> Iterator[str]:
    settings = objects.configuration
    match old, new:
        case LocalQueue() as was, LocalQueue() as now if was.spec.weight != now.spec.weight:
            queue = objects.named(ClusterQueue).get(now.spec.cluster_queue)
            if queue and queue.spec.admission_mode == "NoAdmissionFairSharing":
                yield f"LocalQueue weights have no effect: admission fair sharing is off in {queue.metadata.name}."
        case (ClusterQueue() | Cohort()) as was, (ClusterQueue() | Cohort()) as now:
            if was.spec.weight != now.spec.weight and not settings.fair_strategies:
                yield "Weights of ClusterQueues and cohorts have no effect: fairSharing is off in the Configuration."
        case MultiKueueConfig() as was, MultiKueueConfig() as now:
            dispatcher = settings.multi_kueue.dispatcher_name or (ORDERED if now.states_priorities else ALL_AT_ONCE)
            reordered = was.priorities != now.priorities and was.priorities.keys() == now.priorities.keys()
            if reordered and dispatcher == ALL_AT_ONCE:
                yield "The order of the workers has no effect: the dispatcher offers each workload to all at once."
            stated = now.metadata.annotations.items() - was.metadata.annotations.items()
            if dispatcher != ORDERED and any(key in (TIMEOUT, THRESHOLD) for key, _ in stated):
                yield "A timeout or threshold has no effect: only the proposed ordered dispatcher reads one."
