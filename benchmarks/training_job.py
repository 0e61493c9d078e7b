"""A Workload as kubectl prints it, with all that a real one carries and the import drops."""

from typing import Any

from tests import builders as b


def workload(state: str) -> dict[str, Any]:
    """The Workload of a training Job, with `$` marks for what differs from one to the next."""
    amounts = {"cpu": "$cpu", "memory": "${memory}Gi", b.GPU: "$gpus"}
    container = {
        "name": "trainer",
        "image": "pytorch/pytorch:2.8.0-cuda12.8-cudnn9-runtime",
        "imagePullPolicy": "IfNotPresent",
        "command": ["torchrun"],
        "args": ["--nnodes=1", "--nproc-per-node=2", "train.py", "--config=$job.yaml", "--output=s3://runs/$job"],
        "env": [
            {"name": "RUN_NAME", "value": "$job"},
            {"name": "NCCL_DEBUG", "value": "WARN"},
            {"name": "POD_NAME", "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.name"}}},
        ],
        "resources": {"requests": amounts, "limits": dict(amounts)},
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "File",
        "volumeMounts": [{"mountPath": "/dev/shm", "name": "shm"}],
    }
    pod = {
        "containers": [container],
        "dnsPolicy": "ClusterFirst",
        "nodeSelector": {b.POOL: "$flavor"},
        "restartPolicy": "Never",
        "schedulerName": "default-scheduler",
        "securityContext": {},
        "terminationGracePeriodSeconds": 30,
        "tolerations": [{"effect": "NoSchedule", "key": "nvidia.com/gpu", "operator": "Exists"}],
        "volumes": [{"emptyDir": {"medium": "Memory"}, "name": "shm"}],
    }
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": "$job", "uid": "$job_uid", "controller": True}
    return {
        "apiVersion": "kueue.x-k8s.io/v1beta2",
        "kind": "Workload",
        "metadata": {
            "creationTimestamp": "$created",
            "finalizers": ["kueue.x-k8s.io/resource-in-use"],
            "generation": 1,
            "labels": {"kueue.x-k8s.io/job-uid": "$job_uid"},
            "name": "job-$job-eeff3",
            "namespace": "$namespace",
            "ownerReferences": [owner | {"blockOwnerDeletion": True}],
            "resourceVersion": "725",
            "uid": "$uid",
        },
        "spec": {
            "active": True,
            "podSets": [
                {
                    "count": 1,
                    "name": "main",
                    "template": {"metadata": {"labels": {"batch.kubernetes.io/job-name": "$job"}}, "spec": pod},
                    "topologyRequest": {"podIndexLabel": "batch.kubernetes.io/job-completion-index"},
                }
            ],
            "priority": "$priority",
            "priorityClassRef": {"group": "kueue.x-k8s.io", "kind": "WorkloadPriorityClass", "name": "$class"},
            "queueName": "main",
        },
        "status": status(state, amounts),
    }


def status(state: str, amounts: dict[str, str]) -> dict[str, Any]:
    def condition(kind: str, reason: str, message: str, at: str = "$started") -> dict[str, Any]:
        known = {"lastTransitionTime": at, "observedGeneration": 1, "status": str(state != "pending")}
        return known | {"type": kind, "reason": reason, "message": message}

    if state == "pending":
        short = (
            "couldn't assign flavors to pod set main: insufficient unused quota for nvidia.com/gpu in flavor $flavor"
        )
        conditions = [
            condition("QuotaReserved", "Pending", short),
            condition("PodsReady", "WaitForStart", "Not all pods are ready or succeeded"),
        ]
        return {"conditions": conditions, "resourceRequests": [{"name": "main", "resources": dict(amounts)}]}
    assigned = {
        "name": "main",
        "count": 1,
        "flavors": dict.fromkeys(amounts, "$flavor"),
        "resourceUsage": dict(amounts),
    }
    conditions = [
        condition("QuotaReserved", "QuotaReserved", "Quota reserved in ClusterQueue $team"),
        condition("Admitted", "Admitted", "The workload is admitted"),
        condition("PodsReady", "Started", "All pods reached readiness and the workload is running"),
    ]
    if state == "finished":
        conditions.append(condition("Finished", "Succeeded", "Reached expected number of succeeded pods", "$ended"))
    return {"admission": {"clusterQueue": "$team", "podSetAssignments": [assigned]}, "conditions": conditions}
