"""The model held against what Kueue recorded in the snapshot itself."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from dispatch.analysis.caveats import caveats
from dispatch.analysis.run import MODELLED_VERSION, Outcome
from dispatch.analysis.units import amount, counted
from dispatch.core.admission.workload import FINISHED, INACTIVE, PENDING, RESERVED, RUNNING, Workload
from dispatch.core.site import Site
from queues.manifests.quantities import to_units
from queues.manifests.schema import kueue
from queues.manifests.schema.workload import Workload as WorkloadObject

_MOST_LISTED = 100
_JUST_NOW = 5
_EXPLAINING = (
    "Unknown",
    "NoConfiguration",
    "KueueVersion",
    "FeatureGates",
    "DynamicResourceAllocation",
    "ElasticJobs",
    "ExternalDispatcher",
)


class Difference(Struct):
    cluster: str
    kind: str  # Workload or ClusterQueue
    name: str
    message: str


class Agreement(Struct, rename="camel"):
    workloads: int  # those of which Kueue recorded anything, itself or through their queue
    agreeing: int
    usages: int  # figures of ClusterQueue status that were compared
    usages_agreeing: int
    differences: list[Difference]
    likely_causes: list[str]

    @property
    def headline(self) -> str:
        if not self.workloads and not self.usages:
            return "This input has no recorded status to check the model against."
        text = f"Agrees with Kueue on {self.agreeing:,} of {counted(self.workloads, 'workload')}"
        wrong = self.usages - self.usages_agreeing
        return f"{text}, and differs on {counted(wrong, 'usage figure')}." if wrong else f"{text}."


def recorded_state(source: WorkloadObject) -> str:
    status = source.status
    if status and status.holds("Finished"):
        return FINISHED
    if not source.spec.active:
        return INACTIVE
    if status and status.admission and not status.holds("Evicted"):
        return RUNNING if status.holds("Admitted") or not status.conditions else RESERVED
    return PENDING


def agreement(outcome: Outcome) -> Agreement:
    """For a run in mode `now` with no scenario."""
    checked = [(site, each) for site, each in outcome.workloads() if _was_seen(site, each)]
    differing = [(site, each) for site, each in checked if each.state != recorded_state(each.source)]
    usages = [usage for site in outcome.simulation.sites.values() for usage in _usages(site)]
    wrong = [usage for usage in usages if usage]
    differences = [
        Difference(site.name, "Workload", each.key, _state_difference(each)) for site, each in differing[:_MOST_LISTED]
    ]
    causes = list(_likely_causes(outcome, [each for _, each in differing], bool(wrong))) if differing or wrong else []
    return Agreement(
        len(checked),
        len(checked) - len(differing),
        len(usages),
        len(usages) - len(wrong),
        differences + wrong[:_MOST_LISTED],
        causes,
    )


def _was_seen(site: Site, workload: Workload) -> bool:
    """A workload behind a StrictFIFO head may have no status at all, and is pending none the less."""
    return workload.source.status is not None or (
        bool(workload.source.metadata.resource_version or workload.source.metadata.uid)
        and workload.shape is not None
        and site.builder.sources[workload.shape.queue.name].status is not None
    )


def _state_difference(workload: Workload) -> str:
    recorded, admission = recorded_state(workload.source), workload.admission
    if recorded == PENDING and admission:
        flavors = sorted({flavor for pod_set in admission.grant.pod_sets for flavor in pod_set.flavors.values()})
        return f"Kueue has it pending; the model admits it on {', '.join(flavors) or 'no flavor'}."
    if workload.admissions and (preemptor := workload.admissions[-1].preempted_by):
        return f"Kueue has it {recorded}; the model preempts it for {preemptor.key}."
    return f"Kueue has it {recorded}; the model has it {workload.state}."


def _usages(site: Site) -> Iterator[Difference | None]:
    """One for each figure compared: None where it agrees."""
    held: Counter[tuple[str, str, str]] = Counter()
    for admission in site.history:
        if admission.recorded and recorded_state(admission.workload.source) not in (FINISHED, INACTIVE):
            for account, units in admission.grant.charges:
                held[admission.queue.name, account.pair.flavor, account.pair.resource] += units
    for name, queue in site.objects.named(kueue.ClusterQueue).items():
        for flavor in queue.status.flavors_reservation if queue.status else ():
            for usage in flavor.resources:
                theirs, ours = to_units(usage.name, usage.total or 0), held[name, flavor.name, usage.name]
                message = (
                    f"Its status has {amount(usage.name, theirs)} reserved on {flavor.name}; "
                    f"its Workloads add up to {amount(usage.name, ours)}."
                )
                yield None if theirs == ours else Difference(site.name, "ClusterQueue", name, message)


def _likely_causes(outcome: Outcome, differing: list[Workload], usage_differs: bool) -> Iterator[str]:
    yield from (each.message for each in caveats(outcome) if each.code.endswith(_EXPLAINING))
    if usage_differs:
        yield "The dump may lack the Workloads of some namespaces, or its kinds were listed at different moments."
    if not usage_differs or any(each.created > -_JUST_NOW for each in differing):
        yield "The dump may have been taken mid-change, before Kueue had acted on the last arrival or finish."
    if differing and not any(site.objects.by_kind.get("LimitRange") for site in outcome.simulation.sites.values()):
        yield "The dump has no LimitRanges; if the cluster has any, requests are understated."
    if outcome.version is None:
        yield f"The Kueue version is unknown; one other than {MODELLED_VERSION} may decide differently."
