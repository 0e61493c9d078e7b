"""Small builders for clusters. Each returns a list of objects, so that calls can be passed side by side."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

from dispatch.analysis import run
from dispatch.analysis.result import result_json
from queues.manifests.reading import from_documents, read_dump

API = "kueue.x-k8s.io/v1beta2"
GPU = "nvidia.com/gpu"
POOL = "example.com/pool"
EPOCH = datetime(2026, 1, 1, tzinfo=UTC)
DATA = Path(__file__).parent / "data"


def when(seconds):
    return (EPOCH + timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%SZ")


def kube(kind, name, api=API, meta=None, **body):
    return [{"apiVersion": api, "kind": kind, "metadata": {"name": name, **(meta or {})}, **body}]


def flavor(name, annotations=None, **spec):
    return kube(
        "ResourceFlavor", name, meta={"annotations": annotations or {}}, spec={"nodeLabels": {POOL: name}, **spec}
    )


def groups(gpus, resource=GPU, **limits):
    """`gpus` is a number, for the flavor `default`, or a map from flavor to number."""
    quotas = gpus if isinstance(gpus, dict) else {"default": gpus}
    flavors = [
        {"name": name, "resources": [{"name": resource, "nominalQuota": n, **limits}]} for name, n in quotas.items()
    ]
    return [{"coveredResources": [resource], "flavors": flavors}]


def together(**flavors):
    """One resource group. Each flavor maps the same resources to their quotas."""
    listed = [
        {"name": name, "resources": [{"name": resource, "nominalQuota": n} for resource, n in quotas.items()]}
        for name, quotas in flavors.items()
    ]
    return [{"coveredResources": list(next(iter(flavors.values()))), "flavors": listed}]


def cohort(name, gpus=None, parent=None, **spec):
    spec |= {"resourceGroups": groups(gpus)} if gpus else {}
    return kube("Cohort", name, spec=spec | ({"parentName": parent} if parent else {}))


def local_queue(namespace, queue, name="main", annotations=None, **spec):
    meta = {"namespace": namespace, "annotations": annotations or {}}
    return kube("LocalQueue", name, meta=meta, spec={"clusterQueue": queue, **spec})


def queue(name, gpus, *, strict=False, cohort=None, limits=None, annotations=None, **spec):
    """A ClusterQueue with its flavors, and a LocalQueue `main` in the namespace of the same name."""
    spec = {"namespaceSelector": {}, "resourceGroups": groups(gpus, **(limits or {})), **spec}
    spec |= {"queueingStrategy": "StrictFIFO"} if strict else {}
    spec |= {"cohortName": cohort} if cohort else {}
    flavors = [
        each for group in spec["resourceGroups"] for listed in group["flavors"] for each in flavor(listed["name"])
    ]
    return (
        flavors
        + kube("ClusterQueue", name, meta={"annotations": annotations or {}}, spec=spec)
        + local_queue(name, name)
    )


def configuration(**fields):
    return [{"apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration", **fields}]


def edits(*each, **spec):
    """A scenario."""
    return kube("Scenario", "edits", "kueueui/v1", spec={"edits": list(each), **spec})


def pod_set(gpus=1, *, name="main", count=1, on=None, requests=None, pod=None, **fields):
    spec = {"containers": [{"name": "main", "resources": {"requests": {GPU: gpus} if requests is None else requests}}]}
    spec |= ({"nodeSelector": {POOL: on}} if on else {}) | (pod or {})
    return {"name": name, "count": count, "template": {"spec": spec}, **fields}


def job(key, gpus=1, *, at=0, runtime=100, priority=0, pod_sets=None, spec=None, meta=None, status=None, **one_pod_set):
    """A Workload. `key` is `namespace/name`."""
    namespace, name = key.split("/")
    annotations = {"kueueui/runtime": f"{runtime}s"} if runtime is not None else {}
    metadata = {"namespace": namespace, "uid": f"uid-{name}", "creationTimestamp": when(at), "annotations": annotations}
    body = {
        "queueName": "main",
        "priority": priority,
        "podSets": pod_sets or [pod_set(gpus, **one_pod_set)],
        **(spec or {}),
    }
    return kube("Workload", name, meta=metadata | (meta or {}), spec=body, **({"status": status} if status else {}))


def condition(kind, at=0, status="True", reason="", message=""):
    return {
        "type": kind,
        "status": status,
        "reason": reason or kind,
        "message": message,
        "lastTransitionTime": when(at),
    }


def running(key, gpus=1, *, at=0, on="default", in_queue=None, admitted=True, until=None, status=None, **fields):
    """A Workload whose admission is recorded, by default in the ClusterQueue named as its namespace."""
    assignment = {"name": "main", "count": 1, "flavors": {GPU: on}, "resourceUsage": {GPU: gpus}}
    conditions = [condition("QuotaReserved", at), *([condition("Admitted", at)] if admitted else [])]
    conditions += [] if until is None else [condition("Finished", until)]
    admission = {"clusterQueue": in_queue or key.split("/")[0], "podSetAssignments": [assignment]}
    return job(key, gpus, at=at, status={"admission": admission, "conditions": conditions, **(status or {})}, **fields)


def node(name, gpus, pool="default", **labels):
    meta = {"labels": {POOL: pool, "kubernetes.io/hostname": name, **labels}}
    status = {"allocatable": {GPU: gpus, "pods": 110}, "conditions": [{"type": "Ready", "status": "True"}]}
    return kube("Node", name, api="v1", meta=meta, status=status)


def manager(name, workers, gpus=1000, annotations=None):
    """A dispatching ClusterQueue. `workers` are names, or `{name, priority}` entries."""
    parameters = {"apiGroup": "kueue.x-k8s.io", "kind": "MultiKueueConfig", "name": "fleet"}
    names = [each if isinstance(each, str) else each["name"] for each in workers]
    return [
        *queue(name, gpus, admissionChecksStrategy={"admissionChecks": [{"name": "dispatch"}]}),
        *kube(
            "AdmissionCheck", "dispatch", spec={"controllerName": "kueue.x-k8s.io/multikueue", "parameters": parameters}
        ),
        *kube("MultiKueueConfig", "fleet", meta={"annotations": annotations or {}}, spec={"clusters": workers}),
        *(each for worker in names for each in kube("MultiKueueCluster", worker, spec={})),
    ]


def preemption_loop():
    """A cluster whose replay preempts in a circle. Each call gives a copy that may be changed."""
    return json.loads((DATA / "preemption-loop.json").read_text())["items"]


def flat(parts):
    return [each for part in parts for each in part]


def files_of(*parts, workers=None):
    clusters = {"cluster": flat(parts), **(workers or {})}
    return [(f"{name}.json", json.dumps({"kind": "List", "items": items}).encode()) for name, items in clusters.items()]


def dump_of(*parts, workers=None):
    return read_dump(files_of(*parts, workers=workers), redact=False)


def outcome_of(*parts, workers=None, scenario=(), mode="now", at=None, **options):
    moment = None if at is None else int(EPOCH.timestamp()) + at
    edits = from_documents(scenario, "scenario")
    return run.simulate(dump_of(*parts, workers=workers), edits, run.RunOptions(mode=mode, at=moment, **options))


class Result(dict):
    """The result JSON: workloads by name, and the top-level fields as attributes."""

    def __init__(self, outcome):
        self.raw = json.loads(result_json(outcome))
        self.livelock = self.raw["livelock"]
        self.caveats = {each["code"]: each["message"] for each in self.raw["caveats"]}
        for row in self.raw["workloads"]:
            admissions = row["admissions"]
            self[row["name"]] = SimpleNamespace(
                **row | {"reason": row["reason"] and SimpleNamespace(**row["reason"])},
                starts=[each["at"] for each in admissions],
                ends=[(each["until"], each["end"]) for each in admissions],
                clusters=[each["cluster"] for each in admissions],
                flavor=admissions and next(iter(admissions[-1]["podSets"].values()))["flavors"].get(GPU),
            )

    def named(self, state):
        return {name for name, workload in self.items() if workload.state == state}

    def victims_of(self, key):
        return {name for name, each in self.items() if any(a.get("preemptedBy") == key for a in each.admissions)}


def simulate(*parts, **options):
    return Result(outcome_of(*parts, **options))


def replay(*parts, **options):
    return simulate(*parts, mode="replay", **options)
