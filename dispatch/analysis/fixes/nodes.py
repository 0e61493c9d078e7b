"""Remedies for a topology flavor's Nodes: labels, cordons and more of them."""

import shlex
from collections.abc import Iterator
from functools import partial

from dispatch.analysis.fixes.changes import ON_NODES, Change, Changes, Effort, Spot, located, switch
from dispatch.analysis.fixes.drafts import Draft
from dispatch.analysis.hardware import lacking_labels, nodes_of
from dispatch.core.admission.evidence import FlavorVerdict
from dispatch.core.admission.topology.domains import pods_in
from dispatch.core.site import Site
from dispatch.words.units import counted, joined
from queues.manifests.schema.kueue import HOSTNAME


def is_unlabelled(site: Site, verdict: FlavorVerdict) -> bool:
    """Whether the flavor's Nodes are too few while some lack a label."""
    return verdict.verdict == "TooLargeForNodes" and bool(lacking_labels(site, site.cluster.flavors[verdict.flavor]))


def labelling(site: Site, level: str, names: list[str]) -> Change:
    def edit(draft: Draft) -> None:
        for name in names:
            draft.stripped(site.name, "Node", name)["metadata"].setdefault("labels", {})[level] = (
                name if level == HOSTNAME else "unknown"
            )
        draft.step(site.name, shlex.join(["kubectl", "label", "nodes", *names, f"{level}=VALUE"]))
        draft.step(site.name, f"Give each Node its true {level}: the re-run took them to share one")

    return switch(Effort.SETTING, f"label {located(joined(names), site.name)} with {level}", edit)


def restore_nodes(spot: Spot) -> Iterator[Changes]:
    site = spot.site
    for verdict in spot.verdicts(*ON_NODES):
        flavor = site.cluster.flavors[verdict.flavor]
        yield [labelling(site, level, names) for level, names in lacking_labels(site, flavor).items()]
        cordoned = [each.metadata.name for each in nodes_of(site, flavor) if each.ready and each.spec.unschedulable]
        yield [
            switch(Effort.JOB, f"uncordon {located(name, site.name)}", partial(_uncordon, site, name))
            for name in cordoned
        ]


def _uncordon(site: Site, name: str, draft: Draft) -> None:
    spec = draft.stripped(site.name, "Node", name)["spec"]
    spec["unschedulable"] = False
    spec["taints"] = [each for each in spec.get("taints") or () if each["key"] != "node.kubernetes.io/unschedulable"]
    draft.step(site.name, f"Find out why it is cordoned, then: kubectl uncordon {name}")


def add_nodes(spot: Spot) -> Iterator[Changes]:
    """Copies of a Node in the domain that has the most room already."""
    for verdict in spot.verdicts(*ON_NODES):
        domains, room = spot.site.cluster.flavors[verdict.flavor].domains, verdict.nodes
        pod_set = next(each for each in spot.workload.demand.pod_sets if each.name in verdict.pod_set.split("+"))
        if not domains or not room:
            continue
        depth = domains.levels.index(room.level) + 1 if room.level else 0
        free: dict[tuple[str, ...], int] = {}
        for path, left in zip(domains.paths[-1], domains.left, strict=True):
            free[path[:depth]] = free.get(path[:depth], 0) + pods_in(left, pod_set.on_node)
        holds = [
            pods_in(each, pod_set.on_node) * domains.admits(leaf, pod_set) for leaf, each in enumerate(domains.capacity)
        ]
        models = [leaf for leaf, pods in enumerate(holds) if pods]
        if models and (room.level != HOSTNAME or max(holds) >= room.pods):
            leaf = max(models, key=lambda each: free[domains.paths[-1][each][:depth]])
            like, per_node = domains.nodes[leaf][0].metadata.name, max(1, holds[leaf] // len(domains.nodes[leaf]))
            count = max(1, -(-(room.pods - room.now) // per_node))
            wording = f"add {{}} beside {located(like, spot.site.name)}"
            yield [
                Change(
                    Effort.NODES, wording, partial(_add, spot.site, like), "", count, partial(counted, singular="Node")
                )
            ]


def _add(site: Site, like: str, draft: Draft, count: int) -> None:
    draft.act(site.name, addNodes={"like": like, "count": count})
    draft.step(site.name, f"Provision {counted(count, 'Node')} like {like}, with the same topology labels")
