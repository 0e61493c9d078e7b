"""What a run assumed, estimated or did not model."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from dispatch.analysis import runtimes
from dispatch.analysis.fidelity.recorded import recorded_usages
from dispatch.analysis.fidelity.versions import deciding_gates, differences, proposed_in
from dispatch.analysis.run import Outcome
from dispatch.core.site import Site
from dispatch.scenarios.arrivals import MOST_LOAD, Arrivals
from dispatch.scenarios.releases import MODELLED_VERSION, STEP_SIZE_SINCE, nearest, release
from dispatch.words.units import counted, duration, joined
from queues.manifests.schema import kueue
from queues.manifests.schema.annotations import MERGED, MERGED_WHOLE
from queues.manifests.schema.configuration import ORDERED, Configuration, Controller
from queues.manifests.schema.info import DumpInfo
from queues.manifests.schema.kubernetes import Pod
lazy from dispatch.analysis.fidelity import karmada

# Which numbers a page must show it beside.
Affects = Literal["admission", "times", "placement"]

_ASSUMED = {
    "Namespace": (
        "The dump has no Namespaces, so their labels are unknown. The namespaceSelector of {0} was judged by what "
        "Kueue recorded, or by the name label alone."
    ),
    "ClusterQueue": "The dump has no ClusterQueues, so the quota of {0} is unknown, and nothing is admitted there.",
    "AdmissionCheck": "The dump has no AdmissionChecks. {0} is taken as active, as its ClusterQueue is.",
    "ResourceFlavor": (
        "The dump has no ResourceFlavors, so the labels and taints of {0} are unknown: every workload is taken to "
        "suit them, and may be shown as admitted where Kueue would not."
    ),
    "Topology": (
        "The dump has no Topologies, so {0} is unknown: only quota is checked, and pods may be admitted that no rack "
        "holds."
    ),
    "Node": (
        "The dump has no Nodes, so room in the topology of {0} is unknown: only quota is checked. Workloads that "
        "Kueue found no room for wait until something ends."
    ),
    "LocalQueue": (
        "The dump has no LocalQueues. Where {0} lead was inferred from recorded admissions; weights and stop "
        "policies are unknown."
    ),
    "Configuration": "Recorded status shows that {0} is on, but its settings are unknown; defaults are assumed.",
}
_UNMODELLED_JOBS = ("AppWrapper", "TrainJob", "LeaderWorkerSet", "RayService", "SparkApplication", "CronJob")
_ELASTIC = "kueue.x-k8s.io/elastic-job"


class Caveat(Struct, frozen=True):
    code: str
    message: str
    affects: Affects = "admission"


def caveats(outcome: Outcome) -> list[Caveat]:
    sites = outcome.simulation.sites.values()
    found = [
        Caveat(code, message, "times" if "Arrival" in code else "admission") for code, message in outcome.edited.notes
    ]
    for site in sites:
        prefix = f"{site.name}: " if len(sites) > 1 else ""
        each_site = [*_gaps(site, outcome), *_unmodelled(site, outcome), *_controller(site, outcome)]
        found += [Caveat(each.code, prefix + each.message, each.affects) for each in each_site]
    found += [*_fleet(outcome), *_times(outcome)]
    if skipped := [kind for kind in _UNMODELLED_JOBS if kind in outcome.dump.skipped]:
        found.append(
            Caveat("KindNotModelled", f"{joined(skipped)} was skipped: such jobs count only through their Workloads.")
        )
    if outcome.placements:
        notes = karmada.caveats(outcome.home, outcome.placements)
        found += [Caveat(code, message, "placement") for code, message in notes]
    # Pages fold away all but the first.
    return sorted(dict.fromkeys(found), key=lambda each: each.code != "WorkerUnknown")


def _gaps(site: Site, outcome: Outcome) -> Iterator[Caveat]:
    objects, assumed = site.objects, site.builder.gaps.assumed
    for kind, names in sorted(assumed.items()):
        if names:
            yield Caveat(f"{kind}Unknown", _ASSUMED[kind].format(joined(sorted(names))))
    for info in objects.all(DumpInfo):
        if info.forbidden:
            yield Caveat("KindsUnknown", f"The role could not list {joined(info.forbidden, 8)}: unknown, not empty.")
    from_cluster = site.builder.gaps.from_cluster
    if from_cluster and not objects.has(Configuration):
        yield Caveat(
            "NoConfiguration",
            "The dump has no Kueue Configuration, so defaults are assumed for the dispatcher, fair sharing and "
            "resource rules.",
        )
    if (
        from_cluster
        and not objects.lists(kueue.Cohort)
        and any(
            queue.status and queue.spec.parent and _beyond_cohort(site, queue)
            for queue in objects.all(kueue.ClusterQueue)
        )
    ):
        yield Caveat(
            "CohortUnknown",
            "Queues use more than their cohort holds, and the dump has no Cohorts: their own quota and parents may "
            "be missing.",
        )
    as_recorded = outcome.options.mode != "replay" and not outcome.scenario
    if as_recorded and (
        lacking := sorted({each.queue for each in recorded_usages(site) if each.recorded > each.summed})
    ):
        yield Caveat(
            "WorkloadsUnknown",
            f"Kueue recorded more in use in {joined(lacking)} than the dump's Workloads hold. It may lack those of "
            "some namespaces, and then overstates what is free.",
        )
    if from_cluster and not objects.lists(Pod) and any(flavor.domains for flavor in site.cluster.flavors.values()):
        yield Caveat(
            "PodsUnknown",
            "The dump has no Pods, so what DaemonSets and other pods take from the Nodes is unknown: room in the "
            "topology may be overstated.",
        )


def _beyond_cohort(site: Site, source: kueue.ClusterQueue) -> bool:
    return any(
        account.root.used > account.root.total
        for account in site.cluster.queues[source.metadata.name].accounts.values()
    )


def _unmodelled(site: Site, outcome: Outcome) -> Iterator[Caveat]:
    demands = {workload.demand for workload in site.workloads}
    claiming = {demand for demand in demands if any(pod_set.pod.resource_claims for pod_set in demand.pod_sets)}
    if claiming:
        names = joined([workload.key for workload in site.workloads if workload.demand in claiming])
        yield Caveat(
            "DynamicResourceAllocation",
            f"Devices claimed through DRA are not modelled, and cost no quota here: {names}.",
        )
    if elastic := sorted(
        f"{each.namespace}/{each.name}"
        for each in site.objects.manifests("Workload")
        if _ELASTIC in each.value.metadata.annotations
    ):
        yield Caveat("ElasticJobs", f"Resizing is not modelled; each keeps its present size: {joined(elastic)}.")
    placed = (
        (each.workload for each in site.history if each.recorded)
        if any(f.levels for f in site.cluster.flavors.values())
        else ()
    )
    if stricken := [each.key for each in placed if each.source.status and each.source.status.unhealthy_nodes]:
        yield Caveat(
            "UnhealthyNodes", f"Kueue is replacing a failed Node of {joined(stricken)}, which is not modelled."
        )
    if updated := _updates_before_placement(site):
        yield Caveat(
            "PodSetUpdates",
            "The node selectors and tolerations that an admission check adds are not modelled, so pods may be placed "
            f"on other Nodes than Kueue would choose: {joined(updated)}.",
        )
    checks = {check.name: check for queue in site.cluster.queues.values() for check in queue.checks}
    if provisioning := [name for name, check in checks.items() if check.controller == kueue.PROVISIONING_CONTROLLER]:
        yield Caveat(
            "ProvisioningRequest",
            f"What happens inside a ProvisioningRequest is not modelled: {joined(provisioning)} is taken to bring the "
            "Nodes asked for.",
            "times",
        )
    if outside := [name for name, check in checks.items() if check.controller != kueue.MULTIKUEUE_CONTROLLER]:
        delay = site.settings.check_delay
        verdict = (
            "none passes while the clock is held"
            if outcome.options.mode == "now"
            else f"it is taken to pass {f'after {duration(delay)}' if delay else 'at once'}"
        )
        yield Caveat("AdmissionCheckDelay", f"Another controller decides {joined(outside)}; {verdict}.", "times")
    if site.pods_ready and site.pods_ready.block_admission and (site.settings.startup_delay or _has_unready_pods(site)):
        yield Caveat(
            "BlockAdmission",
            "waitForPodsReady.blockAdmission is not modelled: Kueue would admit one workload at a time, each after "
            "the last one's pods are ready.",
            "times",
        )
    for name in proposed_in(site):
        yield _proposed(name, outcome)
    if idle := [
        q.name for q in site.cluster.queues.values() if q.spec.admission_mode.startswith("UsageBased") and not q.sharing
    ]:
        yield Caveat(
            "AdmissionFairSharingOff",
            f"{joined(idle)} asks for admission fair sharing, which has no effect without admissionFairSharing in the "
            "Configuration.",
        )


def _updates_before_placement(site: Site) -> list[str]:
    """What states podSetUpdates, where this run places pods once their checks have passed."""
    later = [each.workload for each in site.history if each.grant.to_place_later]
    configs = site.objects.all(kueue.ProvisioningRequestConfig) if later else ()
    return [f"ProvisioningRequestConfig {each.metadata.name}" for each in configs if each.spec.get("podSetUpdates")] + [
        each.key
        for each in dict.fromkeys(later)
        if any(
            update.node_selector or update.tolerations
            for check in (each.source.status.admission_checks if each.source.status else ())
            for update in check.pod_set_updates
        )
    ]


def _has_unready_pods(site: Site) -> bool:
    statuses = (each.workload.source.status for each in site.history if each.recorded)
    return any(status and not status.holds("PodsReady") and not status.holds("Finished") for status in statuses)


def _proposed(name: str, outcome: Outcome) -> Caveat:
    return Caveat(
        "ProposedStrategy", f"{name} is proposed: no release of Kueue has it. {nearest(name, outcome.version)}"
    )


def _controller(site: Site, outcome: Outcome) -> Iterator[Caveat]:
    controller = next(iter(site.objects.all(Controller)), None)
    gates = site.objects.configuration.feature_gates | (controller.feature_gates if controller else {})
    if changed := deciding_gates(gates):
        yield Caveat(
            "FeatureGates",
            f"Feature gates are modelled at their defaults, and these may decide differently: {joined(changed, 8)}.",
        )
    version = outcome.version if site is outcome.simulation.home or not controller else controller.release
    if version and (changes := differences(version, site)) is not None:
        detail = f" Of what this input uses: {'; '.join(changes)}." if changes else ""
        yield Caveat(
            "KueueVersion", f"The cluster runs Kueue {version}, and the model is of {MODELLED_VERSION}.{detail}"
        )


def _fleet(outcome: Outcome) -> Iterator[Caveat]:
    fleet = outcome.simulation.fleet
    if fleet is None:
        return
    listed = {worker.name: worker for dispatcher in fleet.dispatchers.values() for worker in dispatcher.workers}
    if unknown := [name for name, worker in listed.items() if worker.site is None]:
        yield Caveat(
            "WorkerUnknown",
            f"There is no dump of {joined(unknown)}. Nothing new is placed there, so waits may be overstated and "
            "overflow wrong.",
        )
    settings = fleet.manager.objects.configuration.multi_kueue
    stated = settings.dispatcher_name
    if settings.incremental_dispatcher_config and outcome.version and release(outcome.version) < STEP_SIZE_SINCE:
        yield Caveat("NeedsNewerKueue", f"This stepSize needs a newer Kueue. {nearest(ORDERED, outcome.version)}")
    if any(each.proposed for each in fleet.dispatchers.values()):
        yield _proposed(stated or ORDERED, outcome)
    elif stated and not stated.startswith(kueue.GROUP):
        yield Caveat(
            "ExternalDispatcher",
            f"The dispatcher {stated} is not modelled: recorded nominations stand, and no new one is made.",
        )
    if stated not in ("", ORDERED) and (
        ranked := [name for name, each in fleet.dispatchers.items() if each.config.states_priorities]
    ):
        yield Caveat(
            "PrioritiesIgnored",
            f"The priorities in MultiKueueConfig {joined(ranked)} have no effect, because the dispatcher is {stated}.",
        )
    if races := sum(1 for admission in fleet.manager.history if admission.offer and admission.offer.raced):
        yield Caveat(
            "DispatchRace",
            f"{counted(races, 'placement')} came from a race between workers, drawn from the seed: another worker "
            "could win.",
            "placement",
        )


def _times(outcome: Outcome) -> Iterator[Caveat]:
    sources = runtime_sources(outcome)
    if sources.keys() - {runtimes.STATED}:
        default = f" of {duration(outcome.options.default_runtime or runtimes.DEFAULT_RUNTIME)}"
        parts = [
            f"{count:,} {runtimes.SOURCES[source]}{default if source == runtimes.DEFAULT else ''}"
            for source, count in sources.most_common()
        ]
        code = "RuntimesMostlyDefault" if mostly_guessed(sources, outcome) else "RuntimesEstimated"
        yield Caveat(code, f"Runtimes: {'; '.join(parts)}.", "times")
    if outcome.options.mode == "forecast" and outcome.options.keep_arriving:
        yield _arrivals(outcome.edited.arrivals, outcome.options.keep_arriving)
    if outcome.options.mode == "replay" and (merged := _merge_record(outcome).get(MERGED)):
        yield Caveat("MergedHistory", merged, "times")
    if outcome.options.mode == "replay" and is_survivors(outcome):
        yield Caveat(
            "SurvivorsOnly",
            "Clusters delete finished Workloads, so this replay of those that are left understates the load. It "
            "supports no verdict and no cut in quota.",
            "times",
        )


def _arrivals(arrivals: Arrivals, asked: int) -> Caveat:
    if not arrivals.models:
        return Caveat(
            "NoArrivals", "No work was assumed to arrive: the snapshot has no job that can run and end.", "times"
        )
    count, rate = sum(map(len, arrivals.workloads.values())), "at the rate that the snapshot shows"
    rate += f", cut where that would ask for over {MOST_LOAD:.0%} of a quota" if arrivals.bounded else ""
    cut = f" Over {duration(asked)} they would be too many to simulate." if arrivals.seconds < asked else ""
    text = (
        f"{count:,} more workloads like {arrivals.models:,} of the snapshot's arrive over {duration(arrivals.seconds)}"
    )
    return Caveat("ArrivalsAssumed", f"Assumed: {text}, {rate}.{cut}", "times")


def runtime_sources(outcome: Outcome) -> Counter[str]:
    """Of the workloads that the run had to time."""
    replay = outcome.options.mode == "replay"
    sites = outcome.simulation.sites.values() if outcome.options.mode != "now" else ()
    return Counter(
        each.runtime_source
        for site in sites
        for each in site.workloads
        if replay or not (each.source.status and each.source.status.holds("Finished"))
    )


def mostly_guessed(sources: Counter[str], outcome: Outcome) -> bool:
    """Whether start times rest on a default that nobody chose."""
    return outcome.options.default_runtime is None and 2 * sources[runtimes.DEFAULT] > sources.total()


def is_survivors(outcome: Outcome) -> bool:
    """Whether the workloads come from one dump of a live cluster, not from a trace or a series that covers its time."""
    live = any(queue.status for queue in outcome.dump.home.all(kueue.ClusterQueue))
    return live and _merge_record(outcome).get(MERGED_WHOLE) != "true"


def _merge_record(outcome: Outcome) -> dict[str, str]:
    record = outcome.dump.home.find("DumpInfo", "series")
    return record.value.metadata.annotations if record else {}
