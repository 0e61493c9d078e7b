"""What the Nodes of a flavor hold, which Kueue does not look at unless the flavor has a Topology."""

from collections import Counter
from collections.abc import Collection

from dispatch.core.admission.queues import ClusterQueue, Flavor
from dispatch.core.admission.quota import Account, Node, Pair
from dispatch.core.building.nodes import labelled_for
from dispatch.core.site import Site
from dispatch.words.units import is_accelerator, resource_order
from queues.manifests.quantities import in_units
from queues.manifests.schema import kubernetes
from queues.manifests.schema.kueue import PROVISIONING_CONTROLLER


def nodes_of(site: Site, flavor: Flavor) -> list[kubernetes.Node]:
    return [node for node in site.objects.named(kubernetes.Node).values() if labelled_for(flavor, node)]


def has_known_nodes(site: Site, flavor: Flavor) -> bool:
    """Whether the dump shows which Nodes are the flavor's, and no ProvisioningRequest brings more."""
    checks = (check for queue in site.cluster.queues.values() for check in queue.checks)
    provisioned = any(each.controller == PROVISIONING_CONTROLLER and each.flavors & flavor.bit for each in checks)
    return site.objects.has(kubernetes.Node) and flavor.name in site.builder.known_flavors and not provisioned


def allocatable(nodes: list[kubernetes.Node]) -> Counter[str]:
    held: Counter[str] = Counter()
    for node in nodes:
        held.update(in_units(node.status.allocatable))
    return held


def deciding(resources: Collection[str]) -> list[str]:
    """Where accelerators decide, the quota of all else is often set high on purpose."""
    found = [each for each in resources if is_accelerator(each)]
    return sorted(found or [each for each in resources if each in ("cpu", "memory")], key=resource_order)


def kind_of(holder: Node) -> str:
    return "ClusterQueue" if isinstance(holder, ClusterQueue) else "Cohort"


def runs_here(holder: Node) -> bool:
    """False for quota that only stands for what MultiKueue's workers have."""
    queues = [each for each in holder.subtree() if isinstance(each, ClusterQueue)]
    return not queues or not all(queue.dispatches for queue in queues)


def accounts_by_pair(site: Site, whole: Site | None = None) -> dict[Pair, list[Account]]:
    """The quotas that the ClusterQueues and Cohorts of a cluster state. `whole` has those that a part of it lacks."""
    cluster, rest = site.cluster, (whole or site).cluster
    found: dict[Pair, list[Account]] = {}
    for holder in (*(rest.queues | cluster.queues).values(), *(rest.cohorts | cluster.cohorts).values()):
        for pair, account in holder.accounts.items():
            if account.nominal or (account.listed and isinstance(holder, ClusterQueue)):
                found.setdefault(cluster.pair(pair.flavor, pair.resource), []).append(account)
    return found


def unused(account: Account) -> int:
    """The part of a holder's own quota that it does not use itself. Others may have borrowed it."""
    return max(0, min(account.nominal, account.total - account.used))


def lacking_labels(site: Site, flavor: Flavor) -> dict[str, list[str]]:
    """By level of the flavor's Topology: its Nodes that lack that label."""
    nodes = nodes_of(site, flavor) if flavor.levels else []
    lacking = {
        level: [each.metadata.name for each in nodes if level not in each.metadata.labels]
        for level in flavor.levels or ()
    }
    return {level: names for level, names in lacking.items() if names}
