"""Queues for a trace that comes with none: the small cluster from which sizing starts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from queues.manifests.decoding import Document
from queues.manifests.quantities import is_bytes, parse_quantity, to_quantity, to_units, units_per_whole
from queues.manifests.schema.annotations import STAND_IN
from queues.manifests.schema.kueue import GROUP

NAME = "stand-in"
WARNING = f"no queues came with it, so ClusterQueue {NAME} was made up, with the least quota that could keep up"
GPU_TYPE = "nvidia.com/gpu.product"
_GPU = "nvidia.com/gpu"
_UNTYPED = "default"


class Job(NamedTuple):
    namespace: str
    queue: str
    gpu_type: str
    submitted: int
    runtime: int
    pods: int
    requests: dict[str, str]


def stand_in_queues(jobs: Sequence[Job]) -> Iterator[Document]:
    """One ClusterQueue with a flavor for each type of GPU, and the LocalQueues that the jobs name."""
    resources = sorted({resource for job in jobs for resource in job.requests}) or ["cpu"]
    span = max(job.submitted + job.runtime for job in jobs) - min(job.submitted for job in jobs) or 1
    by_type = defaultdict(list)
    for job in jobs:
        by_type[job.gpu_type or _UNTYPED].append(job)
    flavors = []
    for gpu_type in sorted(by_type, key=lambda each: (each != _UNTYPED, each)):
        yield _object(
            "ResourceFlavor", gpu_type, {"nodeLabels": {GPU_TYPE: gpu_type}} if by_type.keys() - {_UNTYPED} else {}
        )
        quotas = [{"name": each, "nominalQuota": _quota(by_type[gpu_type], each, span)} for each in resources]
        flavors.append({"name": gpu_type, "resources": quotas})
    group = {"coveredResources": resources, "flavors": flavors}
    yield _object("ClusterQueue", NAME, {"namespaceSelector": {}, "resourceGroups": [group]})
    for namespace, queue in sorted({(job.namespace, job.queue) for job in jobs}):
        yield _object("LocalQueue", queue, {"clusterQueue": NAME}, namespace=namespace)


def _quota(jobs: Sequence[Job], resource: str, span: int) -> str:
    """No less can keep up: the mean load over the span, and the largest job."""
    load, gpus = _load(jobs, resource, span), _load(jobs, _GPU, span)
    if gpus > 1:
        # GPUs are rounded up, and the last is of no use without what goes with it.
        load += _load([job for job in jobs if _GPU in job.requests], resource, span) * (ceil(gpus) / gpus - 1)
    grain = 2**30 if is_bytes(resource) else units_per_whole(resource)
    least = max(ceil(load), *(_asked(job, resource) for job in jobs))
    return to_quantity(resource, ceil(Fraction(least, grain)) * grain)


def _load(jobs: Sequence[Job], resource: str, span: int) -> Fraction:
    return Fraction(sum(job.runtime * _asked(job, resource) for job in jobs), span)


def _asked(job: Job, resource: str) -> int:
    return job.pods * _units(resource, job.requests.get(resource, "0"))


@lru_cache(maxsize=4096)
def _units(resource: str, quantity: str) -> int:
    return to_units(resource, parse_quantity(quantity))


def _object(kind: str, name: str, spec: Document, **place: str) -> Document:
    metadata = {"name": name, **place, "annotations": {STAND_IN: "true"}}
    return {"apiVersion": f"{GROUP}/v1beta2", "kind": kind, "metadata": metadata, "spec": spec}
