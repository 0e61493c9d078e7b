"""A cluster's configuration objects as an empty `Cluster`."""

from itertools import islice
from random import Random

from dispatch.core.admission.cluster import Cluster
from dispatch.core.admission.cycle import Arena
from dispatch.core.admission.demand import Obstacle
from dispatch.core.admission.lines.registry import line_for
from dispatch.core.admission.queues import Check, ClusterQueue, Flavor, LocalQueue, ResourceGroup, Rules, Tree
from dispatch.core.admission.quota import Account, Node
from dispatch.core.admission.sharing import Sharing, UsageSharing, WeightedShare
from dispatch.core.building.gaps import Gaps
from dispatch.core.building.nodes import attach_nodes
from dispatch.core.building.requests import Requests
from queues.manifests.dump import Objects
from queues.manifests.errors import InputError
from queues.manifests.limits import MAX_COHORT_LEVELS
from queues.manifests.quantities import in_units, parse_amounts, to_units
from queues.manifests.schema import annotations, kueue
from queues.manifests.schema.kueue import MULTIKUEUE_CONTROLLER, PROVISIONING_CONTROLLER

_SAMPLING_INTERVAL = 300
_ASSUMED_HALF_LIFE = 168 * 3600


class ClusterBuilder:
    def __init__(self, name: str, objects: Objects, *, seed: int, shortcuts: bool) -> None:
        self.objects = objects
        self.gaps = Gaps(objects)
        self.requests = Requests(objects)
        self.sources = objects.named(kueue.ClusterQueue)
        self.known_flavors = objects.named(kueue.ResourceFlavor)
        self.known_checks = objects.named(kueue.AdmissionCheck)
        self.topologies = objects.named(kueue.Topology)
        ignores = objects.configuration.resources.quota_check_strategy == "IgnoreUndeclared"
        self.cluster = Cluster(name, Rules(name, self.gaps.fair_strategies(), ignores, shortcuts))
        self._add_cohorts()
        for source in self.sources.values():
            self._add_queue(source)
        attach_nodes(self.cluster, objects, self.requests, self.gaps)
        self._plant_trees(seed)
        self._add_local_queues()

    def flavor(self, name: str) -> Flavor:
        flavors = self.cluster.flavors
        if name not in flavors:
            spec = self.known_flavors[name].spec if name in self.known_flavors else kueue.ResourceFlavorSpec()
            topology = self.topologies.get(spec.topology_name)
            flavors[name] = Flavor(name, 1 << len(flavors), spec, topology.levels if topology else None)
        return flavors[name]

    def _cohort(self, name: str) -> Node:
        if name not in self.cluster.cohorts:
            self.cluster.cohorts[name] = Node(name)
        return self.cluster.cohorts[name]

    def _add_cohorts(self) -> None:
        sources = self.objects.named(kueue.Cohort)
        for name, source in sources.items():
            cohort = self._cohort(name)
            cohort.weight = source.spec.weight
            if source.spec.parent:
                parent = self._cohort(source.spec.parent)
                if parent is cohort or cohort in _above(parent):
                    # The link that would close a circle is left out; nothing under it admits.
                    cohort.active = False
                else:
                    _link(cohort, parent)
        for cohort in self.cluster.cohorts.values():
            _above(cohort)
        for name, source in sources.items():
            self._add_quotas(self._cohort(name), source.spec)

    def _add_quotas(self, node: Node, spec: kueue.QuotaSpec) -> list[ResourceGroup]:
        return [
            ResourceGroup(
                group.covered_resources,
                [
                    (
                        self.flavor(flavor.name),
                        {each.name: self._account(node, flavor.name, each) for each in flavor.resources},
                    )
                    for flavor in group.flavors
                ],
            )
            for group in spec.resource_groups
        ]

    def _account(self, node: Node, flavor: str, quota: kueue.ResourceQuota) -> Account:
        account = node.account(self.cluster.pair(flavor, quota.name))
        account.listed, account.nominal = True, to_units(quota.name, quota.nominal_quota)
        if quota.borrowing_limit is not None:
            account.borrowing_limit = to_units(quota.name, quota.borrowing_limit)
        if quota.lending_limit is not None:
            account.lending_limit = to_units(quota.name, quota.lending_limit)
        return account

    def _add_queue(self, source: kueue.ClusterQueue) -> None:
        name, spec = source.metadata.name, source.spec
        queue = self.cluster.queues[name] = ClusterQueue(name, spec, self.cluster.rules)
        if spec.parent:
            _link(queue, self._cohort(spec.parent))
        queue.groups = self._add_quotas(queue, spec)
        flavors = [self.flavor(name) for name in spec.flavor_names]
        queue.only_topology_flavors = bool(flavors) and all(flavor.levels is not None for flavor in flavors)
        queue.checks = [self._check(source, rule) for rule in spec.checks]
        queue.inactive = self._why_inactive(source, queue, flavors)
        queue.active = queue.inactive is None

    def _check(self, source: kueue.ClusterQueue, rule: kueue.CheckRule) -> Check:
        flavors = sum({self.flavor(name).bit for name in rule.on_flavors}) or -1
        if known := self.known_checks.get(rule.name):
            parameters = known.spec.parameters
            return Check(rule.name, known.spec.controller_name, flavors, parameters.name if parameters else "")
        config = self.gaps.multikueue_config(rule.name) if source.status else None
        return Check(rule.name, "" if config is None else MULTIKUEUE_CONTROLLER, flavors, config or "")

    def _why_inactive(self, source: kueue.ClusterQueue, queue: ClusterQueue, flavors: list[Flavor]) -> Obstacle | None:
        vouches = self.gaps.vouches
        if source.metadata.deletion_timestamp:
            return Obstacle("Terminating")
        if source.spec.stop_policy != "None":
            return Obstacle("Stopped", source.spec.stop_policy)
        for flavor in flavors:
            if flavor.name not in self.known_flavors and not vouches(source, kueue.ResourceFlavor, flavor.name):
                return Obstacle("FlavorNotFound", flavor.name)
        for check in queue.checks:
            if check.name not in self.known_checks and not vouches(source, kueue.AdmissionCheck, check.name):
                return Obstacle("AdmissionCheckNotFound", check.name)
        for check in queue.checks:
            if check.name in self.known_checks and not self._is_active(check):
                return Obstacle("AdmissionCheckInactive", check.name)
        if problem := _misplaced_multikueue(queue.checks, flavors):
            return problem
        for flavor in flavors:
            wanted = flavor.spec.topology_name
            if wanted and flavor.levels is None:
                if not vouches(source, kueue.Topology, wanted):
                    return Obstacle("TopologyNotFound", wanted)
                flavor.levels = []
                queue.only_topology_flavors = all(each.spec.topology_name for each in flavors)
        return next((Obstacle("CohortCycle", each.name) for each in queue.ancestors() if not each.active), None)

    def _is_active(self, check: Check) -> bool:
        """MultiKueue's needs its config and a connected worker. A kind that the dump leaves out is not missing."""
        objects, is_active = self.objects, self.known_checks[check.name].active
        if not is_active or check.controller != MULTIKUEUE_CONTROLLER:
            return is_active
        if not (config := objects.named(kueue.MultiKueueConfig).get(check.config)):
            return not objects.lists(kueue.MultiKueueConfig)
        connected = {name for name, each in objects.named(kueue.MultiKueueCluster).items() if each.active}
        return not objects.lists(kueue.MultiKueueCluster) or not connected.isdisjoint(config.priorities)

    def _plant_trees(self, seed: int) -> None:
        cluster = self.cluster
        nodes: list[Node] = [*(cluster.cohorts[name] for name in sorted(cluster.cohorts)), *cluster.queues.values()]
        luck = list(range(len(nodes)))
        if seed:
            Random(seed).shuffle(luck)
        trees = []
        for node, number in zip(nodes, luck, strict=True):
            node.luck = number
            if node.parent is None:
                node.derive_limits()
                tree = Tree(node)
                tree.queues = [each for each in node.subtree() if isinstance(each, ClusterQueue)]
                for queue in tree.queues:
                    queue.tree = tree
                trees.append(tree)
        has_topology = any(flavor.domains for flavor in cluster.flavors.values())
        for tree in trees:
            tree.has_topology = has_topology
        has_checks = any(queue.checks for queue in cluster.queues.values())
        cluster.arenas = {tree: Arena([tree], cluster.rules, has_topology, has_checks) for tree in trees}
        cluster.dispatches = any(queue.dispatches for queue in cluster.queues.values())
        if trees and (has_topology or not cluster.rules.shortcuts):
            cluster.run_as_one()

    def _add_local_queues(self) -> None:
        cluster = self.cluster
        for source in sorted(self.gaps.local_queues(), key=lambda each: (each.metadata.namespace, each.metadata.name)):
            metadata, spec = source.metadata, source.spec
            queue = cluster.queues.get(spec.cluster_queue)
            local_queue = LocalQueue(
                metadata.namespace, metadata.name, spec.cluster_queue, queue, spec.weight, spec.stop_policy
            )
            cluster.local_queues[metadata.namespace, metadata.name] = local_queue
            local_queue.minimum = _bounds(metadata.annotations.get(annotations.MINIMUM))
            local_queue.maximum = _bounds(metadata.annotations.get(annotations.MAXIMUM))
            local_queue.consumed = dict(source.usage_history.consumed_resources) if source.usage_history else {}
            if spec.stop_policy != "None":
                local_queue.held_back = Obstacle("LocalQueueStopped", local_queue.key, spec.stop_policy)
            elif queue is None:
                local_queue.held_back = self.gaps.missing_queue(spec.cluster_queue)
            if queue:
                queue.local_queues.append(local_queue)
                local_queue.flaw = self.gaps.namespace_obstacle(
                    metadata.namespace, metadata.name, self.sources[queue.name]
                )
        for queue in cluster.queues.values():
            queue.sharing = self._sharing(queue)
            queue.tree.orders_victims_by_usage |= isinstance(queue.sharing, UsageSharing)
            queue.line = line_for(queue)

    def _sharing(self, queue: ClusterQueue) -> Sharing | None:
        mode, settings = queue.spec.admission_mode, self.objects.configuration.admission_fair_sharing
        if mode == "WeightedShare":
            queue.preempts_for_share = (
                self.sources[queue.name].metadata.annotations.get(annotations.SHARE_PREEMPTION) == "true"
            )
            return WeightedShare(queue)
        if mode != "UsageBasedAdmissionFairSharing":
            return None
        if settings:
            interval = settings.usage_sampling_interval or _SAMPLING_INTERVAL
            return UsageSharing(int(settings.usage_half_life_time or 0), int(interval), settings.resource_weights)
        return UsageSharing(_ASSUMED_HALF_LIFE, _SAMPLING_INTERVAL, {}) if self.gaps.shares_by_usage() else None

    def absent_queue(self, name: str) -> ClusterQueue:
        """A stand-in for a ClusterQueue that is gone, though an admission names it."""
        queue = ClusterQueue(name, kueue.ClusterQueueSpec(), self.cluster.rules)
        queue.inactive, queue.active, queue.tree = self.gaps.missing_queue(name), False, Tree(queue)
        queue.line = line_for(queue)
        self.cluster.arenas[queue.tree] = Arena([queue.tree], self.cluster.rules, has_topology=False, keeps_order=False)
        return queue


def _above(cohort: Node) -> list[Node]:
    """Refuses a tree that is too deep."""
    above = list(islice(cohort.ancestors(), MAX_COHORT_LEVELS))
    if len(above) == MAX_COHORT_LEVELS:
        problem = f"makes a tree of more than {MAX_COHORT_LEVELS} levels of cohorts"
        raise InputError(problem, subject=f"Cohort {cohort.name}", field="spec.parentName")
    return above


def _link(child: Node, parent: Node) -> None:
    child.parent = parent
    parent.children.append(child)


def _bounds(annotation: str | None) -> dict[str, int]:
    return in_units(parse_amounts(annotation)) if annotation else {}


def _misplaced_multikueue(checks: list[Check], flavors: list[Flavor]) -> Obstacle | None:
    dispatching = [check for check in checks if check.controller == MULTIKUEUE_CONTROLLER]
    if not dispatching:
        return None
    if len(dispatching) > 1:
        return Obstacle("MultipleMultiKueueAdmissionChecks", ", ".join(check.name for check in dispatching))
    if any(not flavor.bit & dispatching[0].flavors for flavor in flavors):
        return Obstacle("MultiKueueAdmissionCheckAppliedPerFlavor", dispatching[0].name)
    provisioning = (check for check in checks if check.controller == PROVISIONING_CONTROLLER)
    return next((Obstacle("MultiKueueWithProvisioningRequest", check.name) for check in provisioning), None)
