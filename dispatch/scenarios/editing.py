"""Applying a scenario to a snapshot: its manifests as a GitOps sync would, then its Scenario documents."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dispatch.core.clock import Mode
from dispatch.core.simulation import Change
from dispatch.scenarios.arrivals import Arrivals
from dispatch.scenarios.clusters import Clusters
from dispatch.scenarios.inert import idle_policies, inert_changes
from queues.manifests.decoding import Manifest
from queues.manifests.dump import Dump, Objects


class Frame(NamedTuple):
    """The run that a scenario is applied for."""

    mode: Mode = "now"
    start: int = 0  # seconds since 1970, from which an edit's `at` counts
    arrivals: Arrivals | None = None
    configuration_only: bool = False  # the dump lacks its work and Nodes, so edits to those are passed over


@dataclass
class Edited:
    """What a run is given. The snapshot's own objects are shared, never changed."""

    clusters: dict[str, Objects]
    changes: list[Change] = field(default_factory=list)
    check_delay: int = 0
    startup_delay: int = 0
    rebalance: bool = False
    arrivals: Arrivals = field(default_factory=Arrivals)
    notes: list[tuple[str, str]] = field(default_factory=list)  # caveats: a code and a message

    @property
    def assumed(self) -> Collection[tuple[str, str]]:
        """Workloads that stand for work to come, by namespace and name."""
        return self.arrivals.runtimes.keys()

    @property
    def arrivals_end(self) -> int | None:
        return self.arrivals.seconds or None


def apply_scenario(dump: Dump, scenario: Sequence[Manifest], frame: Frame = Frame()) -> Edited:  # noqa: B008 (immutable)
    clusters = Clusters(dump.clusters)
    edited = Edited(clusters.objects)
    if frame.arrivals:
        edited.arrivals = replace(frame.arrivals, runtimes=dict(frame.arrivals.runtimes))
        for name, workloads in frame.arrivals.workloads.items():
            clusters.writable(name).extend(workloads)
    documents = [manifest for manifest in scenario if manifest.kind == "Scenario"]
    if documents:
        from dispatch.scenarios.timeline import Timeline

        timeline = Timeline(clusters, documents, frame, edited)
        timeline.add_clusters()
        clusters.sync([manifest for manifest in scenario if manifest.kind != "Scenario"])
        timeline.lay_out()
    else:
        clusters.sync(scenario)
    inert = [*inert_changes(dump.clusters, clusters, scenario)]
    if not frame.configuration_only:
        inert += idle_policies(dump.home, clusters.objects[dump.home_name], scenario)
    edited.notes += [("NoEffect", text) for text in dict.fromkeys(inert)]
    return edited
