"""MultiKueue's workers and dispatch, and Karmada's bindings."""

from collections.abc import Iterator
from typing import cast

from dispatch.analysis.findings.finding import Scene, Seen, in_mode
from dispatch.analysis.fixes.changes import Change
from dispatch.analysis.fixes.policies import can_step, dispatcher
from dispatch.analysis.metrics.summary import was_wasted
from dispatch.core.fleet.dispatchers.incremental import Incremental
from dispatch.core.fleet.dispatchers.ordered import Ordered
from dispatch.words.units import counted, joined
from queues.manifests.schema.configuration import INCREMENTAL
from queues.manifests.schema.karmada import Policy
from queues.manifests.schema.kueue import MULTIKUEUE_CONTROLLER, MultiKueueCluster


def lost_workers(scene: Scene) -> Iterator[Seen]:
    fleet, objects = scene.outcome.simulation.fleet, scene.site.objects
    if fleet is None or scene.site is not fleet.manager:
        return
    checks = {
        check.config: check.name
        for queue in scene.queues
        for check in queue.checks
        if check.controller == MULTIKUEUE_CONTROLLER
    }
    for config in sorted(checks.keys() - fleet.dispatchers.keys() - {""}):
        message = (
            f"MultiKueueConfig {config}, which AdmissionCheck {checks[config]} names, is missing: "
            "nothing is dispatched."
        )
        yield Seen(
            "MultiKueueConfigMissing",
            "error",
            message,
            [f"MultiKueueConfig {config}"],
            advice="If it is generated or kept elsewhere, add it to the input.",
        )
    listed = {worker.name: worker for each in fleet.dispatchers.values() for worker in each.workers}
    known = objects.named(MultiKueueCluster)
    if lost := [name for name, worker in listed.items() if not worker.connected]:
        evidence = [f"MultiKueueCluster {name} is {'not Active' if name in known else 'missing'}." for name in lost]
        message = f"The manager cannot reach {joined(lost)}, so nothing is dispatched there."
        yield Seen("WorkerUnreachable", "error", message, [f"MultiKueueCluster {name}" for name in lost], evidence)
    if unseen := [name for name, worker in listed.items() if worker.connected and worker.site is None]:
        message = (
            f"The input has nothing of {'worker' if len(unseen) == 1 else 'workers'} {joined(unseen)}, "
            "so what runs there is unknown."
        )
        advice = f"Add a file or folder named after each, such as {unseen[0]}.yaml."
        yield Seen("WorkerMissing", "warning", message, [f"MultiKueueCluster {name}" for name in unseen], advice=advice)


def dispatch_race(scene: Scene) -> Iterator[Seen]:
    outcome, site = scene.outcome, scene.site
    raced = [each.offer for each in site.history if each.offer and each.offer.raced]
    if not raced or site is not outcome.simulation.home:
        return
    wasted = [each for worker in outcome.simulation.sites.values() for each in worker.history if was_wasted(each)]
    mode, (changes, advice) = outcome.options.mode, _against_races(scene, raced[0].config)
    yield Seen(
        "DispatchRace",
        "warning",
        f"A race between workers decides where {counted(len(raced), 'workload runs', 'workloads run')}{in_mode(mode)}.",
        [f"MultiKueueConfig {raced[0].config}", *(f"Workload {each.original.key}" for each in raced[:10])],
        [
            "Several workers are offered a workload at once, and the first to admit it keeps it, "
            "whatever their order or price.",
            *(
                f"{each.workload.key} is preempted on {each.queue.rules.cluster} for a copy that loses."
                for each in wasted[:4]
            ),
        ],
        other_cost=counted(len(wasted), "needless preemption") if wasted else "",
        changes=changes,
        advice=advice,
        mode=mode,
    )


def _against_races(scene: Scene, config: str) -> tuple[list[Change], str]:
    fleet = scene.outcome.simulation.fleet
    present = fleet and fleet.dispatchers.get(config)
    if isinstance(present, Incremental) and present.step == 1:
        return [], "A worker keeps its offer when the next is added, so they still race once several have room."
    if isinstance(present, Ordered):
        return [], "Only workers of one priority race. Give each its own."
    if not can_step(scene.outcome):
        return [], "Kueue 0.19, with a v1beta2 Configuration, can offer to one worker at a time."
    return [dispatcher(scene.site.name, INCREMENTAL, 1)], (
        f"Workers are then tried in the order of MultiKueueConfig {config}. Each that is passed over adds 5 minutes, "
        "and keeps its offer, so a workload that waits longer can still be raced for."
    )


def karmada(scene: Scene) -> Iterator[Seen]:
    objects = scene.site.objects
    if scene.site is not scene.outcome.simulation.home:
        return
    failed: dict[tuple[str, str], list[str]] = {}
    for each in scene.outcome.placements:
        if each.error:
            failed.setdefault((each.policy, each.error), []).append(f"{each.namespace}/{each.name}".lstrip("/"))
    for (policy, error), names in failed.items():
        subjects = [*([policy] if policy else []), *(f"ResourceBinding {name}" for name in names)]
        yield Seen(
            "BindingUnschedulable",
            "error",
            f"Karmada cannot schedule {joined(names)}.",
            subjects,
            [error],
            other_cost=f"{counted(len(names), 'binding')} not placed",
        )
    clusters = {each.name for each in objects.manifests("Cluster")}
    for manifest in (*objects.manifests("PropagationPolicy"), *objects.manifests("ClusterPropagationPolicy")):
        named = cast(Policy, manifest.value).spec.placement.cluster_names()
        if absent := list(
            dict.fromkeys(name[:80] for place, name in named if name not in clusters and "exclude" not in place)
        ):
            message = (
                f"{manifest.subject} names {'a cluster' if len(absent) == 1 else 'clusters'} that the input lacks: "
                f"{joined(absent)}."
            )
            yield Seen("MemberClusterMissing", "warning", message, [manifest.subject], manifest.value.oddities())
