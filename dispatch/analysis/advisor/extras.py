"""The quota that a plan adds, and whether Nodes stand behind it."""

from collections import Counter, defaultdict

from dispatch.analysis.advisor.candidates import Holdings
from dispatch.analysis.advisor.moves import Plan, net_shifts
from dispatch.analysis.fixes.changes import located
from dispatch.analysis.hardware import accounts_by_pair, allocatable, deciding, nodes_of, runs_here
from dispatch.analysis.run import Outcome
from dispatch.words.units import amounts
from queues.manifests.schema.kubernetes import Node


def extra_quota(plan: Plan) -> dict[str, dict[str, int]]:
    extra: dict[str, dict[str, int]] = {}
    for (_, _, flavor, resource), by in net_shifts(plan, extra=True).items():
        extra.setdefault(flavor, {})[resource] = extra.get(flavor, {}).get(resource, 0) + by
    return extra


def quota_in_all(plan: Plan, unrun: Outcome) -> list[str]:
    quotas = Holdings(unrun, plan, []).quotas
    grown = sorted({key[:3] for key, by in net_shifts(plan, extra=True).items() if by})
    return [f"{amounts(quotas[place])} of {place[2]} in {located(place[1], place[0])}" for place in grown]


def hardware_behind(plan: Plan, unrun: Outcome) -> tuple[list[str], bool]:
    """What the Nodes lack, or that the input does not tell; and whether they are known to lack something."""
    sites = unrun.simulation.sites
    added: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (cluster, queue, flavor, resource), by in net_shifts(plan, extra=True).items():
        if by and runs_here(sites[cluster].cluster.queues[queue]):
            added[cluster, flavor][resource] += by
    lines = []
    for (cluster, flavor), extra in sorted(added.items()):
        site = sites[cluster]
        if site.objects.has(Node):
            quota = extra.copy()
            for pair, accounts in accounts_by_pair(site).items():
                if pair.flavor == flavor:
                    quota[pair.resource] += sum(each.nominal for each in accounts if runs_here(each.node))
            short = quota - allocatable(nodes_of(site, site.cluster.flavors[flavor]))
            if lacking := {name: short[name] for name in deciding(extra) if short[name]}:
                lines.append(f"The Nodes of {located(flavor, cluster)} lack {amounts(lacking)} for that quota")
    known_to_lack = bool(lines)
    if any(not sites[cluster].objects.has(Node) for cluster, _ in added):
        lines.append("Without Nodes in the input, whether there is hardware for it is unknown")
    return lines, known_to_lack
