"""Remedies that change the job: its priority, its LocalQueue, its size and what it demands of the topology."""

import json
import shlex
from collections.abc import Iterator
from functools import partial

from dispatch.analysis.fixes.changes import ON_NODES, Change, Changes, Effort, Spot, switch
from dispatch.analysis.fixes.drafts import Draft
from dispatch.core.admission.demand import PodSetDemand
from dispatch.core.admission.evidence import FlavorVerdict
from dispatch.core.admission.workload import Workload
from dispatch.words.units import amount, counted
from queues.manifests.decoding import Document
from queues.manifests.errors import InputError
from queues.manifests.jobs.origin import job_of
from queues.manifests.quantities import parse_quantity, to_quantity, to_units
from queues.manifests.schema.roles import QUEUE

_HIGHEST_PRIORITY = 2**31 - 1


def _job(workload: Workload) -> str:
    owner = job_of(workload.source)
    return f"{owner.kind} {workload.namespace}/{owner.name}" if owner else f"Workload {workload.key}"


def _only(workload: Workload) -> Document:
    return {"namespace": workload.namespace, "names": [workload.name]}


def priority_change(cluster: str, workload: Workload, above: int, subject: str = "its priority") -> Change:
    def edit(draft: Draft, by: int) -> None:
        priority = workload.priority + by
        draft.act(cluster, setPriority={"workloads": _only(workload), "priority": priority})
        patch = json.dumps({"spec": {"priority": priority}})
        command = ["kubectl", "patch", "workload", workload.name, "-n", workload.namespace, "--type=merge", "-p", patch]
        draft.step(cluster, shlex.join(command))

    wording = f"raise {subject} from {workload.priority} to {{}}"
    return Change(Effort.JOB, wording, edit, "", above + 1 - workload.priority, lambda by: str(workload.priority + by))


def raise_priority(spot: Spot) -> Iterator[Changes]:
    workload = spot.workload
    if workload.shape and spot.is_editable and not spot.cause.never:
        rivals = [
            each
            for queue in spot.queue.tree.queues
            for each in (*queue.line, *(held.workload for held in queue.running))
        ]
        top = max((each.priority for each in rivals if each is not workload), default=_HIGHEST_PRIORITY)
        if workload.priority <= top < _HIGHEST_PRIORITY:
            yield [priority_change(spot.site.name, workload, top)]


def reroute(spot: Spot) -> Iterator[Changes]:
    workload = spot.workload
    if not spot.is_editable:
        return
    for each in spot.site.cluster.local_queues.values():
        works = each.queue and each.queue.active and not each.held_back and not each.flaw
        if works and each.namespace == workload.namespace and each is not workload.local_queue:
            yield [switch(Effort.JOB, f"send it to LocalQueue {each.name}", partial(_reroute, spot, each.name))]


def _reroute(spot: Spot, local_queue: str, draft: Draft) -> None:
    draft.act(spot.site.name, reroute={"workloads": _only(spot.workload), "toLocalQueue": local_queue})
    field = f"the label {QUEUE}" if job_of(spot.workload.source) else "spec.queueName"
    draft.step(spot.site.name, f"Set {field} of {_job(spot.workload)} to {local_queue}")


def _pod_set(spot: Spot, name: str, draft: Draft) -> Document:
    document = draft.stripped(spot.site.name, "Workload", spot.workload.name, spot.workload.namespace)
    pod_sets: list[Document] = document["spec"]["podSets"]
    return next(each for each in pod_sets if each.get("name", "main") == name)


def _largest(spot: Spot, verdict: FlavorVerdict) -> PodSetDemand:
    names = verdict.pod_set.split("+")
    return max((each for each in spot.workload.demand.pod_sets if each.name in names), key=lambda each: each.count)


def loosen_topology(spot: Spot) -> Iterator[Changes]:
    if not spot.is_editable:
        return
    for verdict in spot.verdicts(*ON_NODES, "Ineligible")[:1]:
        pod_set = _largest(spot, verdict)
        request = pod_set.topology
        level = request and (request.required or request.preferred)
        if verdict.obstacle and verdict.obstacle.code in ("LevelMissing", "NoTopology"):
            yield [_topology(spot, pod_set, f"drop its request for one {level or 'topology domain'}", {})]
        elif request and request.required and verdict.nodes and verdict.nodes.nodes:
            levels = spot.site.cluster.flavors[verdict.flavor].levels or []
            for wider in levels[: levels.index(request.required)][-1:]:
                yield [_topology(spot, pod_set, f"require one {wider} instead of one {level}", {"required": wider})]
            yield [_topology(spot, pod_set, f"prefer one {level} instead of requiring it", {"preferred": level})]


def _topology(spot: Spot, pod_set: PodSetDemand, wording: str, request: Document) -> Change:
    def edit(draft: Draft) -> None:
        document = _pod_set(spot, pod_set.name, draft)
        kept = {
            name: value for name, value in document["topologyRequest"].items() if name not in ("required", "preferred")
        }
        document["topologyRequest"] = kept | request
        annotation = next((f"kueue.x-k8s.io/podset-{kind}-topology: {level}" for kind, level in request.items()), "")
        how = f"with {annotation} as the topology annotation" if annotation else "without the topology annotation"
        draft.step(spot.site.name, f"Submit {_job(spot.workload)} again, {how} of its {pod_set.name} pods")

    return switch(Effort.JOB, wording, edit)


def shrink(spot: Spot) -> Iterator[Changes]:
    """Fewer pods, or less for its only pod."""
    if not spot.is_editable:
        return
    for verdict in spot.verdicts("Short", "TooLarge", *ON_NODES):
        pod_set = _largest(spot, verdict)
        per_pod = pod_set.per_pod | {"pods": 1}
        cuts = [-(-each.short // per_pod[each.resource]) for each in verdict.shortfalls if per_pod.get(each.resource)]
        cut = max([*cuts, verdict.nodes.pods - verdict.nodes.now if verdict.nodes else 0])
        if pod_set.min_count and spot.cause.evidence and (shrunk_to := spot.cause.evidence.shrunk_to):
            cut += pod_set.count - shrunk_to
        if 0 < cut < pod_set.count:
            which = f"its {pod_set.name} pods" if len(spot.workload.demand.pod_sets) > 1 else "it"
            edit = partial(_fewer_pods, spot, pod_set)
            yield [
                Change(Effort.SHRINK, f"shrink {which} by {{}}", edit, "pods", cut, partial(counted, singular="pod"))
            ]
        elif pod_set.count == 1 and all(each.available for each in verdict.shortfalls):
            yield [
                Change(
                    Effort.SHRINK,
                    "ask for {} less",
                    partial(_less, spot, pod_set, each.resource),
                    each.resource,
                    each.short,
                )
                for each in verdict.shortfalls
            ]


def _fewer_pods(spot: Spot, pod_set: PodSetDemand, draft: Draft, cut: int) -> None:
    if (count := pod_set.spec_count - cut) < 1:
        raise InputError("no pod would be left")
    document = _pod_set(spot, pod_set.name, draft)
    document["count"] = count
    if document.get("minCount", 0) >= count:
        del document["minCount"]
    pods = counted(count, f"{pod_set.name} pod" if len(spot.workload.demand.pod_sets) > 1 else "pod")
    draft.step(spot.site.name, f"Submit {_job(spot.workload)} again with {pods} instead of {pod_set.spec_count}")


def _less(spot: Spot, pod_set: PodSetDemand, resource: str, draft: Draft, cut: int) -> None:
    def asked(container: Document) -> int:
        stated = container.get("resources") or {}
        quantity = ((stated.get("limits") or {}) | (stated.get("requests") or {})).get(resource, 0)
        return to_units(resource, parse_quantity(quantity))

    container = max(_pod_set(spot, pod_set.name, draft)["template"]["spec"]["containers"], key=asked)
    if (left := asked(container) - cut) <= 0:
        raise InputError(f"no {resource} would be left")
    for amounts in container["resources"].values():
        if isinstance(amounts, dict) and resource in amounts:
            amounts[resource] = to_quantity(resource, left)
    draft.step(spot.site.name, f"Submit {_job(spot.workload)} again, asking for {amount(resource, left)}")
