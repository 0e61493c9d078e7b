"""Small inputs for tests of the server, which care about the path a dump takes and not about its scheduling."""

API = "kueue.x-k8s.io/v1beta2"
SECRET = "hunter2-planted-secret"


def kueue(kind, name, namespace=None, **fields):
    metadata = {"name": name, "creationTimestamp": "2026-01-01T00:00:00Z"}
    return {"apiVersion": API, "kind": kind, "metadata": metadata | {"namespace": namespace}, **fields}


def queue(gpus=4):
    flavors = [{"name": "h100", "resources": [{"name": "nvidia.com/gpu", "nominalQuota": gpus}]}]
    groups = [{"coveredResources": ["nvidia.com/gpu"], "flavors": flavors}]
    return kueue("ClusterQueue", "gpu", spec={"namespaceSelector": {}, "resourceGroups": groups})


def workload(name):
    container = {
        "name": "main",
        "env": [{"name": "TOKEN", "value": SECRET}],
        "resources": {"requests": {"nvidia.com/gpu": 2}},
    }
    pod_set = {"name": "main", "count": 1, "template": {"spec": {"containers": [container]}}}
    made = kueue("Workload", name, "team", spec={"queueName": "main", "podSets": [pod_set]})
    made["metadata"]["annotations"] = {"kueueui/runtime": "10m"}
    return made


def cluster(workloads=3):
    """Room for two of the workloads at once."""
    return [
        kueue("ResourceFlavor", "h100"),
        queue(),
        kueue("LocalQueue", "main", "team", spec={"clusterQueue": "gpu"}),
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "key"}, "stringData": {"key": SECRET}},
        *(workload(f"job-{number}") for number in range(workloads)),
    ]


def fleet_manager(*workers):
    location = {"clusterSource": {"kubeConfig": {"locationType": "Secret", "location": "access"}}}
    return [*cluster(), *(kueue("MultiKueueCluster", worker, spec=location) for worker in workers)]


MISINDENTED = f"""
apiVersion: {API}
kind: ClusterQueue
metadata:
  name: gpu
  queueingStrategy: StrictFIFO
"""
