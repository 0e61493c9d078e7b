"""Builders for teams that share the ClusterQueue `shared`."""

from collections import Counter

from tests.builders import flat, job, local_queue, queue

WEIGHTED = {"admissionScope": {"admissionMode": "WeightedShare"}}
PREEMPTING = {**WEIGHTED, "annotations": {"kueueui/share-preemption": "true"}}


def shared(gpus, **spec):
    return queue("shared", gpus, **spec)


def team(name, count, weight=1, *, least=None, most=None, gpus=1, **fields):
    """A LocalQueue and its workloads."""
    bounds = {f"kueueui/{key}": f"nvidia.com/gpu={n}" for key, n in [("min", least), ("max", most)] if n is not None}
    work = flat(job(f"{name}/{name}-{number:02}", gpus, **fields) for number in range(count))
    return local_queue(name, "shared", annotations=bounds, fairSharing={"weight": weight}) + work


def holding(result, at=0):
    """How many of each team's workloads run at a time."""
    return Counter(
        each.namespace
        for each in result.values()
        for admission in each.admissions
        if admission["at"] <= at and (admission["until"] is None or at < admission["until"])
    )
