"""Applying a scenario to a snapshot: its manifests as a GitOps sync would, then its Scenario documents."""

from collections.abc import Sequence
from dataclasses import replace

from dispatch.scenarios.clusters import Clusters
from dispatch.scenarios.frame import Edited, Frame
from dispatch.scenarios.inert import idle_policies, inert_changes
from queues.manifests.decoding import Manifest
from queues.manifests.dump import Dump
lazy from dispatch.scenarios.timeline import Timeline


def apply_scenario(dump: Dump, scenario: Sequence[Manifest], frame: Frame = Frame()) -> Edited:  # noqa: B008 (immutable)
    clusters = Clusters(dump.clusters)
    edited = Edited(clusters.objects)
    if frame.arrivals:
        edited.arrivals = replace(frame.arrivals, runtimes=dict(frame.arrivals.runtimes))
        for name, workloads in frame.arrivals.workloads.items():
            clusters.writable(name).extend(workloads)
    documents = [manifest for manifest in scenario if manifest.kind == "Scenario"]
    if documents:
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
