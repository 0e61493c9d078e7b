"""Seeded inputs that stress one path of the engine each. Every one keeps its load as it grows."""

import json
import math
import random
from collections.abc import Callable, Iterator
from pathlib import Path

from tests import builders as b

Objects = list[dict[str, object]]
Clusters = dict[str, Objects]

SIZES, ODDS = (1, 2, 4, 8), (4, 3, 2, 1)
MEAN_GPUS, MEAN_RUNTIME, LOAD, WAVE = 2.6, 1800, 0.8, 6 * 3600
# With both policies on, Kueue sooner or later preempts in a circle on these traces.
RECLAIMING, PREEMPTING = {"reclaimWithinCohort": "Any"}, {"withinClusterQueue": "LowerPriority"}


def trace(rng: random.Random, count: int, gpus: int) -> Iterator[dict[str, int]]:
    """Arrivals in waves that keep this many GPUs 80% busy, and overload them at each crest."""
    time = 0.0
    for _ in range(count):
        time += rng.expovariate(LOAD * (1 + 0.6 * math.sin(math.tau * time / WAVE)) * gpus / (MEAN_GPUS * MEAN_RUNTIME))
        runtime = 1 + int(rng.expovariate(1 / MEAN_RUNTIME))
        size = rng.choices(SIZES, ODDS)[0]
        yield {"gpus": size, "at": int(time), "runtime": runtime, "priority": rng.choice((0, 0, 10, 100))}


def teams(rng: random.Random, workloads: int, queues: int, **spec: object) -> Clusters:
    """Cohorts of ten queues with two flavors."""
    objects = b.flat(b.queue(f"q{i}", {"a": 16, "b": 16}, cohort=f"c{i // 10}", **spec) for i in range(queues))
    for i, job in enumerate(trace(rng, workloads, 32 * queues)):
        objects += b.job(f"q{rng.randrange(queues)}/w{i}", on=rng.choice(("a", "b", None)), **job)
    return {"cluster": objects}


def with_memory(flavor: str, gpus: int, tebibytes: int) -> Objects:
    resources = [{"name": b.GPU, "nominalQuota": gpus}, {"name": "memory", "nominalQuota": f"{tebibytes}Ti"}]
    return [{"coveredResources": [b.GPU, "memory"], "flavors": [{"name": flavor, "resources": resources}]}]


def all_different(rng: random.Random, workloads: int) -> Clusters:
    groups = with_memory("a", 32, 4)
    objects = b.flat(b.queue(f"q{i}", 0, cohort="c", resourceGroups=groups, preemption=PREEMPTING) for i in range(10))
    for i, job in enumerate(trace(rng, workloads, 320)):
        objects += b.job(f"q{rng.randrange(10)}/w{i}", requests={b.GPU: job["gpus"], "memory": f"{i + 1}Mi"}, **job)
    return {"cluster": objects}


def per_flavor_backlog(rng: random.Random, waiting: int) -> Clusters:
    flavors = dict.fromkeys("abcd", 64)
    objects = b.queue("q", flavors, queueingStrategy="StrictFIFOPerFlavor")
    for i, job in enumerate(trace(rng, waiting, 256)):
        objects += b.job(f"q/w{i}", on=rng.choice([*flavors, None]), **job | {"at": 0})
    return {"cluster": objects}


def shares(rng: random.Random, workloads: int, local_queues: int, mode: str, preempt: str = "false") -> Clusters:
    gpus, preempts = 16 * local_queues, {"kueueui/share-preemption": preempt}
    objects = b.queue("q", gpus, admissionScope={"admissionMode": mode}, annotations=preempts)
    objects += b.configuration(admissionFairSharing={"usageHalfLifeTime": "1h"})
    objects += b.flat(b.local_queue(f"t{i}", "q", fairSharing={"weight": 1 + i % 3}) for i in range(local_queues))
    for i, job in enumerate(trace(rng, workloads, gpus)):
        objects += b.job(f"t{rng.randrange(local_queues)}/w{i}", **job)
    return {"cluster": objects}


def topology(rng: random.Random, workloads: int, nodes: int, *, sizes_differ: bool = False) -> Clusters:
    levels = ["block", "rack", "kubernetes.io/hostname"]
    objects = b.queue("q", 0, resourceGroups=with_memory("default", 8 * nodes, nodes), preemption=PREEMPTING)
    objects += b.flavor("default", topologyName="halls")
    objects += b.kube("Topology", "halls", spec={"levels": [{"nodeLabel": level} for level in levels]})
    for i in range(nodes):
        (node,) = b.node(f"n{i}", 8, block=f"b{i // 250}", rack=f"r{i // 25}")
        node["status"]["allocatable"]["memory"] = "1Ti"
        objects.append(node)
    requests = [{"required": "rack"}, {"preferred": "rack"}, {"required": "block"}, {"unconstrained": True}]
    for i, job in enumerate(trace(rng, workloads, nodes)):
        memory = {"memory": f"{rng.randrange(1000, job['gpus'] * 130_000)}Mi"} if sizes_differ else {}
        pods = {"count": rng.choice((2, 6, 16)), "topologyRequest": rng.choice(requests)}
        objects += b.job(f"q/w{i}", requests={b.GPU: job["gpus"]} | memory, **pods, **job)
    return {"cluster": objects}


def fleet(rng: random.Random, workloads: int, workers: int) -> Clusters:
    names = [f"worker-{i}" for i in range(workers)]
    objects = b.manager("q", names, gpus=96 * workers)
    for i, job in enumerate(trace(rng, workloads, 64 * workers)):
        objects += b.job(f"q/w{i}", **job)
    return {"manager": objects} | {name: b.queue("q", 64) for name in names}


def karmada(rng: random.Random, bindings: int) -> Clusters:
    served = [{"groupVersion": "apps/v1", "resources": [{"name": "deployments", "kind": "Deployment"}]}]
    objects: Objects = []
    for i in range(20):
        room = {"allocatable": {"cpu": rng.randrange(100, 900), "memory": "4Ti", "pods": 5000}}
        status = {"apiEnablements": served, "resourceSummary": room}
        objects += b.kube("Cluster", f"member-{i}", "cluster.karmada.io/v1alpha1", spec={}, status=status)
    weighted = {"replicaDivisionPreference": "Weighted", "weightPreference": {"dynamicWeight": "AvailableReplicas"}}
    for i in range(bindings):
        division = rng.choice((weighted, {"replicaDivisionPreference": "Aggregated"}))
        spec = {
            "resource": {"apiVersion": "apps/v1", "kind": "Deployment", "namespace": "web", "name": f"d{i}"},
            "replicas": rng.randrange(1, 60),
            "replicaRequirements": {"resourceRequest": {"cpu": f"{rng.randrange(1, 40)}00m", "memory": "1Gi"}},
            "placement": {"replicaScheduling": {"replicaSchedulingType": "Divided", **division}},
        }
        objects += b.kube("ResourceBinding", f"d{i}", "work.karmada.io/v1alpha2", {"namespace": "web"}, spec=spec)
    return {"cluster": objects}


# Each takes a scale of 1 or 10.
INPUTS: dict[str, Callable[[random.Random, int], Clusters]] = {
    "BestEffortFIFO, 100,000 workloads": lambda rng, n: teams(rng, 10_000 * n, 20, preemption=RECLAIMING),
    "BestEffortFIFO, 1,000 queues": lambda rng, n: teams(rng, 10_000 * n, 100 * n, preemption=PREEMPTING),
    "StrictFIFO, 100,000 workloads": lambda rng, n: teams(rng, 10_000 * n, 20, strict=True),
    "StrictFIFO, 1,000 queues": lambda rng, n: teams(rng, 10_000 * n, 100 * n, strict=True),
    "StrictFIFOPerFlavor, 10,000 waiting": lambda rng, n: per_flavor_backlog(rng, 1000 * n),
    "WeightedShare, 200 LocalQueues": lambda rng, n: shares(rng, 5000 * n, 20 * n, "WeightedShare"),
    "WeightedShare with preemption, 200 LocalQueues": lambda rng, n: shares(
        rng, 1250 * n, 20 * n, "WeightedShare", "true"
    ),
    "Admission fair sharing, 200 LocalQueues": (
        lambda rng, n: shares(rng, 5000 * n, 20 * n, "UsageBasedAdmissionFairSharing")
    ),
    "Topology, 5,000 nodes": lambda rng, n: topology(rng, 1000 * n, 500 * n),
    "Topology, 10,000 pod sizes on 5,000 nodes": lambda rng, n: topology(rng, 1000 * n, 500 * n, sizes_differ=True),
    "Fleet, 20 workers": lambda rng, n: fleet(rng, 2000 * n, 20),
    "Karmada, 10,000 bindings": lambda rng, n: karmada(rng, 1000 * n),
    "All shapes different, 50,000 workloads": lambda rng, n: all_different(rng, 5000 * n),
    "Backlog of 4,000 different shapes": lambda rng, n: all_different(rng, 400 * n),
    "Backlog in 300 queues": lambda rng, n: teams(rng, 3000 * n, 30 * n, preemption=PREEMPTING),
}


def mode_of(name: str) -> str:
    """In a forecast, all of a trace waits from the start."""
    return "forecast" if name.startswith("Backlog") else "replay"


def write_input(name: str, scale: int, seed: int, folder: Path) -> Path:
    folder.mkdir(parents=True)
    for cluster, objects in INPUTS[name](random.Random(seed), scale).items():
        (folder / f"{cluster}.json").write_text(json.dumps({"kind": "List", "items": objects}))
    return folder
