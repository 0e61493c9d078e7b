"""Quotas that do not say what their author meant."""

from collections.abc import Iterator
from functools import partial

from dispatch.analysis.findings.finding import AUTOSCALED, Scene, Seen
from dispatch.analysis.fixes.changes import Effort, located, switch
from dispatch.analysis.fixes.drafts import Draft
from dispatch.analysis.fixes.quota import shift
from dispatch.analysis.hardware import (
    accounts_by_pair,
    allocatable,
    deciding,
    has_known_nodes,
    kind_of,
    nodes_of,
    runs_here,
)
from dispatch.core.admission.quota import Account, Pair
from dispatch.core.site import Site
from dispatch.scenarios import edits
from dispatch.words.units import amount, counted, figure, is_accelerator, joined, resource_order
from queues.manifests.quantities import UNLIMITED, to_quantity, units_per_whole
from queues.manifests.schema.kubernetes import Node

_MIB = 2**20


def _subjects(accounts: list[Account]) -> list[str]:
    return [f"{kind_of(each.node)} {each.node.name}" for each in accounts]


def above_nodes(scene: Scene) -> Iterator[Seen]:
    site = scene.site
    by_flavor: dict[str, dict[str, list[Account]]] = {}
    if not site.objects.has(Node):
        return
    for pair, accounts in accounts_by_pair(site).items():
        if owned := [each for each in accounts if runs_here(each.node)]:
            by_flavor.setdefault(pair.flavor, {})[pair.resource] = owned
    for name, by_resource in by_flavor.items():
        flavor = site.cluster.flavors[name]
        if not has_known_nodes(site, flavor):
            continue
        nodes = nodes_of(site, flavor)
        if not nodes:
            labels = ", ".join(f"{key}={value}" for key, value in flavor.spec.node_labels.items())
            message = f"Flavor {name} has quota, but no Node has its labels ({labels})."
            yield Seen("FlavorWithoutNodes", "warning", message, [f"ResourceFlavor {name}"], advice=AUTOSCALED)
            continue
        held = allocatable(nodes)
        for resource in deciding(by_resource):
            accounts = by_resource[resource]
            if held[resource] < sum(each.nominal for each in accounts) < UNLIMITED:
                yield _above(scene, accounts, held[resource], len(nodes))
                break


def _admitted(scene: Scene, pair: Pair) -> int:
    """Less than Kueue's usage, which counts the quota held for workloads that still await a check."""
    grants = (each.grant for queue in scene.queues if runs_here(queue) for each in queue.running if each.at is not None)
    return sum(units for grant in grants for account, units in grant.charges if account.pair == pair)


def _above(scene: Scene, accounts: list[Account], held: int, nodes: int) -> Seen:
    flavor, resource = accounts[0].pair.flavor, accounts[0].pair.resource
    quota = sum(each.nominal for each in accounts)
    used = _admitted(scene, accounts[0].pair)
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
        "warning",  # never an error, since no dump shows whether an autoscaler is adding the rest
        f"The quota of flavor {flavor} is {amount(resource, quota)}, and its Nodes hold {figure(resource, held)}.",
        [f"ResourceFlavor {flavor}", *_subjects([each for each in accounts if each.nominal])],
        [
            f"{counted(nodes, 'Node has', 'Nodes have')} its labels, "
            f"and admitted workloads hold {amount(resource, used)}.",
            "Kueue counts quota, not Nodes: it admits work whose pods cannot start, "
            "and sees no cause to preempt for it.",
        ],
        other_cost=f"{amount(resource, used - held)} admitted that no Node has" if used > held else "",
        changes=[switch(Effort.SETTING, wording + (", each holder's in proportion" if len(accounts) > 1 else ""), cut)],
        advice=f"{AUTOSCALED} If not, a cut makes work wait in its queue, and no longer as pods without a Node.",
        mode="forecast",
    )


def _is_meant_as_ceiling(site: Site, pair: Pair, stated: int, below: int, queues: int) -> bool:
    """Nodes settle it where the dump has them; without, the sign is a quota that equals the sum of those below."""
    held = allocatable(nodes_of(site, site.cluster.flavors[pair.flavor]))[pair.resource]
    if held >= stated + below:
        return False
    return stated == held or (stated == below and queues > 1)


def cohort_as_ceiling(scene: Scene) -> Iterator[Seen]:
    site = scene.site
    for cohort in site.cluster.cohorts.values():
        stated = [each for each in cohort.accounts.values() if each.nominal]
        if not stated:
            continue
        first = min(stated, key=lambda each: resource_order(each.pair.resource))
        pair, members = first.pair, [each for each in cohort.children if first.pair in each.accounts]
        below = sum(each.accounts[pair].nominal for each in members)
        if below and _is_meant_as_ceiling(site, pair, first.nominal, below, len(members)):
            own = figure(pair.resource, first.nominal)
            remove = partial(edits.set_spec, resourceGroups=None)
            edit = partial(Draft.edit, cluster=site.name, kind="Cohort", name=cohort.name, edit=remove)
            change = switch(
                Effort.SETTING, f"remove resourceGroups from Cohort {located(cohort.name, site.name)}", edit
            )
            # A ceiling above the queues' sum keeps the difference, as a pool for them to share.
            if first.nominal > below:
                wording = f"leave Cohort {located(cohort.name, site.name)} only the quota that its members lack"
                change = switch(Effort.SETTING, wording, partial(_less_members, site, stated))
            yield Seen(
                "CohortQuotaIsExtra",
                "warning",
                f"Cohort {cohort.name} holds {amount(pair.resource, first.nominal + below)}, not {own}: "
                "a Cohort's quota is added to its queues', and is no ceiling.",
                [f"Cohort {cohort.name}"],
                [
                    f"It states {own} of {pair.flavor}, "
                    + ("exactly the sum of " if first.nominal == below else "all that the Nodes hold, on top of ")
                    + f"the quota of {joined([each.name for each in members])}."
                ],
                other_cost=f"{amount(pair.resource, first.used - first.nominal)} in use beyond that"
                if first.used > first.nominal
                else "",
                changes=[change],
                advice="If it is meant as a pool to share on top of their quota, this is as it should be.",
                mode="forecast",
            )


def _less_members(site: Site, stated: list[Account], draft: Draft) -> None:
    for account in stated:
        members = [each.accounts[account.pair] for each in account.node.children if account.pair in each.accounts]
        shift(site.name, account, draft, -min(account.nominal, sum(each.nominal for each in members)))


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
