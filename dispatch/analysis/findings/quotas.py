"""Quotas that do not say what their author meant."""

from collections.abc import Iterator
from functools import partial

from dispatch.analysis.drafts import Draft
from dispatch.analysis.findings.finding import Scene, Seen
from dispatch.analysis.fixes.changes import Effort, located, switch
from dispatch.analysis.fixes.quota import shift
from dispatch.analysis.hardware import accounts_by_pair, allocatable, kind_of, nodes_of, runs_here
from dispatch.analysis.units import amount, counted, figure, is_accelerator, joined, resource_order
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.quota import Account
from dispatch.scenarios import edits
from queues.manifests.quantities import UNLIMITED, to_quantity, units_per_whole
from queues.manifests.schema.kubernetes import Node
from queues.manifests.schema.kueue import PROVISIONING_CONTROLLER

_MIB = 2**20
_AUTOSCALED = "If an autoscaler adds such Nodes on demand, this is as it should be."


def _subjects(accounts: list[Account]) -> list[str]:
    return [f"{kind_of(each.node)} {each.node.name}" for each in accounts]


def above_nodes(scene: Scene) -> Iterator[Seen]:
    site = scene.site
    by_flavor: dict[str, dict[str, list[Account]]] = {}
    for pair, accounts in accounts_by_pair(site).items() if site.objects.has(Node) else ():
        if owned := [each for each in accounts if runs_here(each.node)]:
            by_flavor.setdefault(pair.flavor, {})[pair.resource] = owned
    checks = [check for queue in scene.queues for check in queue.checks if check.controller == PROVISIONING_CONTROLLER]
    for name, by_resource in by_flavor.items():
        flavor = site.cluster.flavors[name]
        if name not in site.builder.known_flavors or any(check.flavors & flavor.bit for check in checks):
            continue
        nodes = nodes_of(site, flavor)
        if not nodes:
            labels = ", ".join(f"{key}={value}" for key, value in flavor.spec.node_labels.items())
            message = f"Flavor {name} has quota, but no Node has its labels ({labels})."
            yield Seen("FlavorWithoutNodes", "warning", message, [f"ResourceFlavor {name}"], advice=_AUTOSCALED)
            continue
        held = allocatable(nodes)
        # Where accelerators decide, the quota of all else is often set high on purpose.
        deciding = [each for each in by_resource if is_accelerator(each)] or [
            each for each in by_resource if each in ("cpu", "memory")
        ]
        for resource in sorted(deciding, key=resource_order):
            accounts = by_resource[resource]
            if held[resource] < sum(each.nominal for each in accounts) < UNLIMITED:
                yield _above(scene, accounts, held[resource], len(nodes))
                break


def _above(scene: Scene, accounts: list[Account], held: int, nodes: int) -> Seen:
    flavor, resource = accounts[0].pair.flavor, accounts[0].pair.resource
    quota = sum(each.nominal for each in accounts)
    used = sum(each.used for each in accounts if isinstance(each.node, ClusterQueue))
    whole = units_per_whole(resource)
    shares = {each: each.nominal * held // quota // whole * whole for each in accounts}
    largest = max(accounts, key=lambda each: each.nominal)
    shares[largest] = min(largest.nominal, shares[largest] + held - sum(shares.values()))

    def cut(draft: Draft) -> None:
        for account, share in shares.items():
            shift(scene.site.name, account, draft, share - account.nominal)

    wording = f"cut the quota of {located(flavor, scene.site.name)} to {amount(resource, sum(shares.values()))}"
    return Seen(
        "QuotaExceedsNodes",
        "error" if used > held else "warning",
        f"The quota of flavor {flavor} is {amount(resource, quota)}, and its Nodes hold {figure(resource, held)}.",
        [f"ResourceFlavor {flavor}", *_subjects([each for each in accounts if each.nominal])],
        [
            f"{counted(nodes, 'Node has', 'Nodes have')} its labels, "
            f"and admitted workloads hold {amount(resource, used)}.",
            "Kueue counts quota, not Nodes: it admits work whose pods cannot start, "
            "and sees no cause to preempt for it.",
        ],
        other_cost=f"{amount(resource, used - held)} admitted that no Node has" * (used > held),
        changes=[switch(Effort.SETTING, wording + ", each holder's in proportion" * (len(accounts) > 1), cut)].copy,
        advice=_AUTOSCALED,
        mode="replay",
    )


def cohort_as_ceiling(scene: Scene) -> Iterator[Seen]:
    """The sign of it is a Cohort whose own quota is exactly the sum of what is below it."""
    for cohort in scene.site.cluster.cohorts.values():
        stated = [each for each in cohort.accounts.values() if each.nominal]
        below = [
            sum(node.accounts[each.pair].nominal for node in cohort.children if each.pair in node.accounts)
            for each in stated
        ]
        if stated and len(cohort.children) > 1 and below == [each.nominal for each in stated]:
            first = min(stated, key=lambda each: resource_order(each.pair.resource))
            resource, own = first.pair.resource, figure(first.pair.resource, first.nominal)
            edit = partial(
                Draft.edit,
                cluster=scene.site.name,
                kind="Cohort",
                name=cohort.name,
                edit=partial(edits.set_spec, resourceGroups=None),
            )
            yield Seen(
                "CohortQuotaIsExtra",
                "warning",
                f"Cohort {cohort.name} holds {amount(resource, 2 * first.nominal)}, not {own}: "
                "a Cohort's quota is added to its queues', and is no ceiling.",
                [f"Cohort {cohort.name}"],
                [
                    f"It states {own} of {first.pair.flavor}, "
                    f"exactly the sum of {joined([each.name for each in cohort.children])}."
                ],
                other_cost=f"{amount(resource, first.used - first.nominal)} in use beyond that"
                * (first.used > first.nominal),
                changes=[
                    switch(
                        Effort.SETTING,
                        f"remove resourceGroups from Cohort {located(cohort.name, scene.site.name)}",
                        edit,
                    )
                ].copy,
                mode="replay",
            )


def in_bytes(scene: Scene) -> Iterator[Seen]:
    """`1Gi` of GPUs is valid, and is a thousand million of them."""
    for pair, accounts in accounts_by_pair(scene.site).items():
        odd = [
            each
            for each in accounts
            if is_accelerator(pair.resource) and 0 < each.nominal < UNLIMITED and not each.nominal % _MIB
        ]
        if odd:
            written = to_quantity("memory", odd[0].nominal)
            yield Seen(
                "AcceleratorQuotaInBytes",
                "warning",
                f"{odd[0].node.name} has {written} of {pair.resource} in {pair.flavor}, "
                f"which is {odd[0].nominal:,} devices.",
                _subjects(odd),
                advice="Write the number of devices, without a suffix.",
            )
