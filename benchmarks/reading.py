"""Time the import of a large dump: `python -m benchmarks.reading [WORKLOADS] [yaml|json]`.

The dump is written as kubectl writes it, and read in a fresh process so that the peak memory is the reader's own.
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
import textwrap
import time
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from string import Template
from typing import Any, TextIO

import yaml

START = datetime(2026, 1, 1, tzinfo=UTC)


def workload(admitted: bool) -> dict[str, Any]:
    """The Workload of a training Job, with `$` marks for what differs from one to the next."""
    amounts = {"cpu": "${cpu}m", "memory": "${memory}Gi", "nvidia.com/gpu": "1"}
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
        "nodeSelector": {"nvidia.com/gpu.product": "NVIDIA-A100-SXM4-80GB"},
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
            "creationTimestamp": "$time",
            "finalizers": ["kueue.x-k8s.io/resource-in-use"],
            "generation": 1,
            "labels": {"kueue.x-k8s.io/job-uid": "$job_uid"},
            "name": "job-$job-eeff3",
            "namespace": "$team",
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
            "priority": 100,
            "priorityClassRef": {"group": "kueue.x-k8s.io", "kind": "WorkloadPriorityClass", "name": "best-effort"},
            "queueName": "gpu",
        },
        "status": status(admitted, amounts),
    }


def status(admitted: bool, amounts: dict[str, str]) -> dict[str, Any]:
    def condition(kind: str, reason: str, message: str) -> dict[str, Any]:
        known = {"lastTransitionTime": "$time", "observedGeneration": 1, "status": str(admitted)}
        return known | {"type": kind, "reason": reason, "message": message}

    if not admitted:
        short = (
            "couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor a100, ${cpu}m more"
        )
        conditions = [
            condition("QuotaReserved", "Pending", short),
            condition("PodsReady", "WaitForStart", "Not all pods are ready or succeeded"),
        ]
        return {"conditions": conditions, "resourceRequests": [{"name": "main", "resources": dict(amounts)}]}
    assigned = {"name": "main", "count": 1, "flavors": dict.fromkeys(amounts, "a100"), "resourceUsage": dict(amounts)}
    conditions = [
        condition("QuotaReserved", "QuotaReserved", "Quota reserved in ClusterQueue $team"),
        condition("Admitted", "Admitted", "The workload is admitted"),
        condition("PodsReady", "Started", "All pods reached readiness and the workload is running"),
        condition("Finished", "Succeeded", "Reached expected number of succeeded pods"),
    ]
    return {"admission": {"clusterQueue": "$team", "podSetAssignments": [assigned]}, "conditions": conditions}


def write_dump(file: TextIO, count: int, form: str) -> None:
    if form == "yaml":
        texts = [yaml.safe_dump([workload(each)]).replace("$time", '"$time"') for each in (False, True)]
        opening, between, closing = "apiVersion: v1\nitems:\n", "", "kind: List\n"
    else:
        texts = [textwrap.indent(json.dumps(workload(each), indent=4), " " * 8) for each in (False, True)]
        opening, between, closing = '{\n    "items": [\n', ",\n", '\n    ],\n    "kind": "List"\n}\n'
    templates, rng = [Template(text) for text in texts], random.Random(1)
    file.write(opening)
    for index in range(count):
        uid, job_uid = (uuid.UUID(int=rng.getrandbits(128)) for _ in range(2))
        marks = {"cpu": rng.randint(1, 32) * 500, "memory": rng.randint(1, 32) * 8, "team": f"team-{index % 50}"}
        created = (START + timedelta(seconds=index)).strftime("%Y-%m-%dT%H:%M:%SZ")
        item = rng.choice(templates).substitute(marks, job=f"train-{index}", uid=uid, job_uid=job_uid, time=created)
        file.write(between * bool(index) + item)
    file.write(closing)


def measure(path: Path) -> None:
    from queues.manifests.reading import read_dump

    dump = read_dump(((each.name, each.read_bytes()) for each in [path]), redact=True)
    # macOS counts this in bytes, Linux in kilobytes.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    count = len(dump.home.manifests("Workload"))
    print(
        f"{count:,} Workloads, {path.stat().st_size / 1e6:.0f} MB: {time.process_time():.1f} CPU s, {peak:.0f} MB peak"
    )


def main(count: str = "100000", form: str = "yaml") -> None:
    if Path(count).is_file():
        return measure(Path(count))
    with tempfile.NamedTemporaryFile("w", suffix=f".{form}") as file:
        write_dump(file.file, int(count), form)
        file.flush()
        subprocess.run([sys.executable, "-m", "benchmarks.reading", file.name], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
