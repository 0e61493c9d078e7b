from functools import cache

from dispatch.analysis import run
from kueueui.pages.home import SAMPLES_DIR
from queues.manifests.reading import read_paths
from tests.builders import GPU, Result, kube


def of(namespace, *names):
    return {"workloads": {"namespace": namespace, "names": list(names)}}


def batch_job(key, gpus=1, runtime="100s"):
    namespace, name = key.split("/")
    meta = {
        "namespace": namespace,
        "labels": {"kueue.x-k8s.io/queue-name": "main"},
        "annotations": {"kueueui/runtime": runtime},
    }
    pod = {"containers": [{"name": "main", "resources": {"requests": {GPU: gpus}}}]}
    return kube("Job", name, api="batch/v1", meta=meta, spec={"template": {"spec": pod}})


@cache
def sample(name):
    return read_paths([SAMPLES_DIR / name], redact=True)


def run_on(dump, scenario=(), mode="now", **options):
    return Result(run.simulate(dump, scenario, run.RunOptions(mode=mode, **options)))
