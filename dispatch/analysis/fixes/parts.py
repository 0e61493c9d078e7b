"""The part of a large snapshot that a change can reach: the workload's own cohort tree, and those that it edits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from dispatch.analysis.run import Outcome, RunOptions, collector_paused, prepare
from dispatch.core.admission.queues import ClusterQueue, Tree
from dispatch.core.admission.workload import Workload
from dispatch.core.site import Site
from queues.manifests.decoding import Manifest
from queues.manifests.dump import Dump
from queues.manifests.kinds import JOB_KINDS

WORTH_NARROWING = 500  # workloads
Trees = frozenset[Tree]


def can_narrow(base: Outcome) -> bool:
    """Not where the run, or what the dump leaves unsaid, hangs on all of the workloads."""
    simulation, options = base.simulation, base.options
    return (
        len(simulation.home.workloads) >= WORTH_NARROWING
        and len(simulation.sites) == 1
        and not (base.scenario or simulation.livelock or options.keep_arriving or options.mode == "replay")
        and not simulation.home.builder.gaps.assumed.keys() & {"LocalQueue", "AdmissionCheck"}
    )


class Parts:
    """No part has finished workloads or jobs: the runtimes that those tell of are taken from the whole."""

    def __init__(self, base: Outcome, site: Site, workload: Workload) -> None:
        self.base, self.site, self.workload = base, site, workload
        cluster = site.cluster
        self.all = frozenset(cluster.arenas)
        # An obstacle may be got round by any other queue, and a seed's luck is drawn over all of them.
        if workload.shape and not base.options.seed and not base.reasons.causes.of(workload).obstacle:
            self.own = frozenset(cluster.arenas[workload.shape.queue.tree].trees)
        else:
            self.own = self.all
        self._trees = {
            ("ClusterQueue" if isinstance(node, ClusterQueue) else "Cohort", node.name): tree
            for tree in self.all
            for node in tree.root.subtree()
        }
        self._dumps: dict[Trees, Dump] = {}

    def reached_by(self, manifests: Iterable[Manifest]) -> Trees:
        return self.own.union(filter(None, (self._trees.get((each.kind, each.name)) for each in manifests)))

    def shows_all_of(self, manifests: Iterable[Manifest]) -> bool:
        """Whether a run of the whole snapshot could show nothing more. A fix's Scenario edits the workload itself."""
        is_stated = self.base.dump.home.find("Workload", self.workload.name, self.workload.namespace) is not None
        kinds = {each.kind for each in manifests}
        return is_stated and self.own != self.all and kinds <= {"ClusterQueue", "Cohort", "Scenario"}

    def run(self, trees: Trees, manifests: Sequence[Manifest], options: RunOptions) -> Outcome:
        if trees not in self._dumps:
            self._dumps[trees] = self._dump(trees)
        with collector_paused():
            outcome = prepare(self._dumps[trees], manifests, options)
            for workload in outcome.simulation.home.workloads if options.mode != "now" else ():
                if whole := self._timed.get((workload.namespace, workload.name)):
                    workload.runtime, workload.runtime_source = whole.runtime, whole.runtime_source
            outcome.simulation.run()
        return outcome

    @cached_property
    def _timed(self) -> dict[tuple[str, str], Workload]:
        self.base.runtimes[self.site.name].assign()
        return {(each.namespace, each.name): each for each in self.site.workloads}

    @cached_property
    def _unfinished(self) -> dict[Tree | None, list[Workload]]:
        holding = {each.workload: each.queue.tree for each in self.site.history}
        found = defaultdict(list)
        for each in self.site.workloads:
            if not (each.source.status and each.source.status.holds("Finished")):
                found[each.shape.queue.tree if each.shape else holding.get(each)].append(each)
        return found

    def _dump(self, trees: Trees) -> Dump:
        objects = self.site.objects.copy()
        homeless = [None] if trees == self.all else []
        kept = {
            "Workload": [(each.namespace, each.name) for tree in (*trees, *homeless) for each in self._unfinished[tree]]
        }
        if trees != self.all:
            for kind in ("ClusterQueue", "Cohort"):
                kept[kind] = [("", name) for (of, name), tree in self._trees.items() if of == kind and tree in trees]
            local_queues = (each for tree in trees for queue in tree.queues for each in queue.local_queues)
            kept["LocalQueue"] = [(each.namespace, each.name) for each in local_queues]
        needs_pods = any(tree.has_topology for tree in trees)
        for kind, manifests in list(objects.by_kind.items()):
            if kind in kept:
                objects.by_kind[kind] = {key: manifests[key] for key in sorted(kept[kind]) if key in manifests}
            elif kind in JOB_KINDS and not (kind == "Pod" and needs_pods):
                del objects.by_kind[kind]
        return Dump({self.site.name: objects})
