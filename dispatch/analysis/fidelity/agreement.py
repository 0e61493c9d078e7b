"""The model held against what Kueue recorded in the snapshot itself."""

from collections.abc import Iterator

from msgspec import Struct

from dispatch.analysis.fidelity.caveats import caveats
from dispatch.analysis.fidelity.recorded import Usage, recorded_state, recorded_usages
from dispatch.analysis.run import Outcome
from dispatch.core.admission.workload import PENDING, Workload
from dispatch.core.site import Site
from dispatch.scenarios.releases import MODELLED_VERSION
from dispatch.words.units import amount, counted
from queues.manifests.schema import kueue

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
    "BlockAdmission",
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
            return "This input has no recorded queue status to check the model against."
        wrong = self.usages - self.usages_agreeing
        if not self.workloads:
            return f"Agrees with Kueue on {self.usages_agreeing:,} of {counted(self.usages, 'usage figure')}."
        text = f"Agrees with Kueue on {self.agreeing:,} of {counted(self.workloads, 'workload')}"
        return f"{text}, and differs on {counted(wrong, 'usage figure')}." if wrong else f"{text}."


def agreement(outcome: Outcome) -> Agreement:
    """For a run in mode `now` with no scenario."""
    checked = [(site, each) for site, each in outcome.workloads() if _was_seen(site, each)]
    differing = [(site, each) for site, each in checked if each.state != recorded_state(each.source)]
    usages = [(site, each) for site in outcome.simulation.sites.values() for each in recorded_usages(site)]
    wrong = [_usage_difference(site, each) for site, each in usages if each.recorded != each.summed]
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
    if site.builder.gaps.hides(kueue.ClusterQueue):
        return False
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


def _usage_difference(site: Site, usage: Usage) -> Difference:
    message = (
        f"Its status has {amount(usage.resource, usage.recorded)} reserved on {usage.flavor}; "
        f"its Workloads add up to {amount(usage.resource, usage.summed)}."
    )
    return Difference(site.name, "ClusterQueue", usage.queue, message)


def _likely_causes(outcome: Outcome, differing: list[Workload], usage_differs: bool) -> Iterator[str]:
    yield from (each.message for each in caveats(outcome) if each.code.endswith(_EXPLAINING))
    if usage_differs:
        yield "The dump's kinds may have been listed at different moments."
    if not usage_differs or any(each.created > -_JUST_NOW for each in differing):
        yield "The dump may have been taken mid-change, before Kueue had acted on the last arrival or finish."
    if differing and not any(site.objects.by_kind.get("LimitRange") for site in outcome.simulation.sites.values()):
        yield "The dump has no LimitRanges; if the cluster has any, requests are understated."
    if outcome.version is None:
        yield f"The Kueue version is unknown; one other than {MODELLED_VERSION} may decide differently."
