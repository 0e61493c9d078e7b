"""Remedies for what keeps a workload from being considered at all."""

import shlex
from collections.abc import Iterator
from difflib import get_close_matches
from functools import partial

from dispatch.analysis.fixes.changes import Change, Changes, Effort, Spot, located, named, queue_setting, switch
from dispatch.analysis.fixes.drafts import Draft
from dispatch.analysis.fixes.jobs import reroute
from dispatch.core.admission.demand import Obstacle
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.site import Site
from dispatch.scenarios import edits
from queues.manifests.decoding import Document
from queues.manifests.quantities import parse_quantity, to_quantity, to_units
from queues.manifests.schema.kubernetes import NAME_LABEL
from queues.manifests.schema.kueue import GROUP


def repair(spot: Spot) -> Iterator[Changes]:
    site, workload = spot.site, spot.workload
    resume = partial(edits.set_spec, stopPolicy="None")
    match spot.cause.obstacle:
        case Obstacle("LocalQueueMissing" | "ClusterQueueMissing"):
            name = workload.source.spec.queue_name
            yield from ([routing(site, workload.namespace, name, queue)] for queue in _welcoming(spot)[:2] if name)
        case Obstacle("LocalQueueStopped", key):
            namespace, name = key.split("/")
            edit = partial(
                Draft.edit, cluster=site.name, kind="LocalQueue", name=name, edit=resume, namespace=namespace
            )
            yield [switch(Effort.SETTING, f"resume LocalQueue {located(key, site.name)}", edit)]
        case Obstacle("Stopped"):
            yield [queue_setting(spot.queue, f"resume {named(spot.queue)}", resume)]
        case Obstacle("FlavorNotFound", name):
            yield [flavor_repair(site, name, [spot.queue])]
        case Obstacle("NamespaceMismatch", namespace, detail):
            yield from _let_in(site, spot.queue, namespace, detail)
        case Obstacle("AboveLimitRange", names, bound):
            yield [_raised_maximum(spot, names.split(", "), bound.split()[1])]
        case _:
            return
    yield from reroute(spot)


def _welcoming(spot: Spot) -> list[ClusterQueue]:
    """The ClusterQueues that would take its namespace; first those that the namespace uses already."""
    builder, namespace = spot.site.builder, spot.workload.namespace
    queues = [
        queue
        for name, queue in spot.site.cluster.queues.items()
        if queue.active and not builder.gaps.namespace_obstacle(namespace, "", builder.sources[name])
    ]
    return sorted(queues, key=lambda queue: all(each.namespace != namespace for each in queue.local_queues))


def _new(site: Site, kind: str, metadata: Document, spec: Document) -> Document:
    version = next((each.version for each in site.builder.sources.values()), "v1beta2")
    return {"apiVersion": f"{GROUP}/{version}", "kind": kind, "metadata": metadata, "spec": spec}


def routing(site: Site, namespace: str, name: str, queue: ClusterQueue) -> Change:
    exists = site.objects.find("LocalQueue", name, namespace)

    def edit(draft: Draft) -> None:
        if exists:
            draft.get(site.name, "LocalQueue", name, namespace)["spec"]["clusterQueue"] = queue.name
            draft.step(site.name, f"Delete LocalQueue {namespace}/{name} first: its clusterQueue cannot be changed")
        else:
            draft.add(
                site.name,
                _new(site, "LocalQueue", {"name": name, "namespace": namespace}, {"clusterQueue": queue.name}),
            )

    verb = "recreate" if exists else "create"
    return switch(Effort.SETTING, f"{verb} LocalQueue {namespace}/{name} for ClusterQueue {named(queue)}", edit)


def flavor_repair(site: Site, name: str, queues: list[ClusterQueue]) -> Change:
    """A missing flavor whose name is nearly that of an unlisted one is taken for a slip of the pen."""
    listed = {flavor for queue in queues for flavor in queue.spec.flavor_names}
    meant = get_close_matches(name, sorted(site.builder.known_flavors.keys() - listed), 1, 0.8)

    def edit(draft: Draft) -> None:
        if not meant:
            draft.add(site.name, _new(site, "ResourceFlavor", {"name": name}, {}))
            draft.step(site.name, f"Give {name} the nodeLabels of its Nodes: without any, it stands for every Node")
        else:
            for queue in queues:
                for group in draft.get(site.name, "ClusterQueue", queue.name)["spec"]["resourceGroups"]:
                    for flavor in group["flavors"]:
                        flavor["name"] = meant[0] if flavor["name"] == name else flavor["name"]

    wording = f"list flavor {meant[0]} instead of {name}" if meant else f"create ResourceFlavor {name}"
    return switch(Effort.SETTING, located(wording, site.name), edit)


def open_to_all(queue: ClusterQueue) -> Change:
    wording = f"give {named(queue)} the namespaceSelector that matches every namespace"
    return queue_setting(queue, wording, partial(edits.set_spec, namespaceSelector={}))


def _let_in(site: Site, queue: ClusterQueue, namespace: str, detail: str) -> Iterator[Changes]:
    selector = queue.spec.namespace_selector
    if detail == "missing":
        document = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}
        yield [
            switch(
                Effort.SETTING,
                f"create namespace {located(namespace, site.name)}",
                lambda draft: draft.add(site.name, document),
            )
        ]
    elif selector is None:
        yield [open_to_all(queue)]
    else:
        wanted: dict[str, tuple[str, ...]] = {key: (value,) for key, value in selector.match_labels.items()}
        wanted |= {each.key: each.values for each in selector.match_expressions if each.operator == "In"}
        if NAME_LABEL in wanted and namespace not in wanted[NAME_LABEL]:
            wording = f"add {namespace} to the namespaceSelector of {named(queue)}"
            yield [queue_setting(queue, wording, partial(_selecting, names=[*wanted[NAME_LABEL], namespace]))]
        elif (known := site.builder.gaps.namespaces.get(namespace)) is not None:
            lacking = {
                key: values[0]
                for key, values in wanted.items()
                if values and key != NAME_LABEL and known.metadata.labels.get(key) not in values
            }
            yield [_labelled(site, namespace, key, value) for key, value in lacking.items()]


def _selecting(queue: Document, names: list[str]) -> Document:
    selector = queue["spec"]["namespaceSelector"]
    labels = {key: value for key, value in (selector.get("matchLabels") or {}).items() if key != NAME_LABEL}
    others = [
        each for each in selector.get("matchExpressions") or () if (each["key"], each["operator"]) != (NAME_LABEL, "In")
    ]
    expressions = [*others, {"key": NAME_LABEL, "operator": "In", "values": names}]
    queue["spec"]["namespaceSelector"] = ({"matchLabels": labels} if labels else {}) | {"matchExpressions": expressions}
    return queue


def _labelled(site: Site, namespace: str, key: str, value: str) -> Change:
    def edit(draft: Draft) -> None:
        draft.stripped(site.name, "Namespace", namespace)["metadata"].setdefault("labels", {})[key] = value
        draft.step(site.name, shlex.join(["kubectl", "label", "--overwrite", "namespace", namespace, f"{key}={value}"]))

    return switch(Effort.SETTING, f"label namespace {located(namespace, site.name)} with {key}={value}", edit)


def _raised_maximum(spot: Spot, names: list[str], resource: str) -> Change:
    def edit(draft: Draft, by: int) -> None:
        for name in names:
            for limit in draft.get(spot.site.name, "LimitRange", name, spot.workload.namespace)["spec"]["limits"]:
                if resource in (limit.get("max") or {}):
                    limit["max"][resource] = to_quantity(
                        resource, to_units(resource, parse_quantity(limit["max"][resource])) + by
                    )

    wording = f"raise the maximum of LimitRange {located(', '.join(names), spot.site.name)} by {{}}"
    ample = max(each.on_node.get(resource, 1) for each in spot.workload.demand.pod_sets)
    return Change(Effort.SETTING, wording, edit, resource, ample)
