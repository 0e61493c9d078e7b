"""The tables of flavors, and of the room in each domain of their topologies at the end of a run."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from dispatch.analysis.run import Outcome
from dispatch.analysis.tables import frame
from dispatch.core.admission.topology.domains import Domains, Path
from dispatch.core.site import Site

FLAVORS = {"cluster": str, "name": str, "node_labels": str, "taints": str, "topology": str}
DOMAINS = {
    "cluster": str,
    "flavor": str,
    "level": str,
    "depth": int,  # 0 for the widest level
    "domain": str,  # the label's value at each level down to this one, separated by " / "
    "nodes": int,
    "resource": str,
    "capacity": float,  # allocatable, less what pods outside Kueue take
    "free": float,
}


def tables(outcome: Outcome) -> dict[str, pl.DataFrame]:
    flavors = [(site, each) for site in outcome.simulation.sites.values() for each in site.cluster.flavors.values()]
    described = (
        (
            site.name,
            each.name,
            ", ".join(f"{label}={value}" for label, value in each.spec.node_labels.items()),
            ", ".join(f"{taint.key}:{taint.effect}" for taint in each.spec.node_taints),
            each.spec.topology_name or None,
        )
        for site, each in flavors
    )
    domains = (row for site, each in flavors if each.domains for row in _domains(site, each.domains))
    return {"flavors": frame(FLAVORS, described), "domains": frame(DOMAINS, domains)}


def _domains(site: Site, domains: Domains) -> Iterator[tuple[object, ...]]:
    """For the resources that some queue has quota of."""
    pairs = (pair for queue in site.cluster.queues.values() for pair in queue.accounts)
    resources = sorted({pair.resource for pair in pairs if pair.flavor == domains.flavor})
    for depth, level in enumerate(domains.levels):
        leaves: dict[Path, list[int]] = {}
        nodes: Counter[Path] = Counter()
        for leaf, path in enumerate(domains.paths[-1]):
            leaves.setdefault(path[: depth + 1], []).append(leaf)
            nodes[path[: depth + 1]] += len(domains.nodes[leaf])
        for path, members in leaves.items():
            for resource in resources:
                rooms = (domains.capacity, domains.left)
                sums = (float(sum(max(0, room[leaf].get(resource, 0)) for leaf in members)) for room in rooms)
                yield site.name, domains.flavor, level, depth, " / ".join(path), nodes[path], resource, *sums
