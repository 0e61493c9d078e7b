"""Clusters with a past."""

from random import Random

from dispatch.analysis.forecast.starts import forecast
from dispatch.analysis.run import RunOptions
from tests.builders import EPOCH, dump_of, flat, job, queue, running, when

START = int(EPOCH.timestamp())


def finished(seconds, *, name="past", every=1, since=-100_000, **fields):
    """One finished workload for each runtime."""
    times = [(since + index * every, runtime) for index, runtime in enumerate(seconds)]
    return flat(running(f"a/{name}-{at - since}", at=at, until=at + n, runtime=None, **fields) for at, n in times)


def starts_of(*parts, workers=None, samples=None, **options):
    found = forecast(dump_of(*parts, workers=workers), [], RunOptions(at=START, **options), samples=samples)
    return found, {each.name: each for each in found.starts}


def busy_trace(seed, jobs=600):
    """Two kinds of job on 8 GPUs, at about full load."""
    random, at, made = Random(seed), 0, []
    for index in range(jobs):
        name, gpus, median = random.choice([("tune", 1, 400), ("train", 4, 1500)])
        made += job(f"a/{name}-{index}", gpus, at=at, runtime=1 + round(median * random.lognormvariate(0, 0.3)))
        at += 1 + round(random.expovariate(1 / 450))
    return queue("a", 8) + made


def live_queue(gpus=4, uid="uid-of-a"):
    """As an API server lists it."""
    objects = queue("a", gpus)
    listed = next(each for each in objects if each["kind"] == "ClusterQueue")
    listed["metadata"] |= {"uid": uid, "creationTimestamp": when(-86400)}
    listed["status"] = {"conditions": []}
    return objects
