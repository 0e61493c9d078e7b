"""Time the import of a large dump: `python -m benchmarks.reading [WORKLOADS] [yaml|json]`.

With `--keep FILE` it only writes the dump, for `benchmarks.server import`.
The dump is written as kubectl writes it, and read in a fresh process so that the peak memory is the reader's own.
"""

import argparse
import json
import random
import re
import resource
import subprocess
import sys
import tempfile
import textwrap
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from string import Template
from typing import Any, TextIO

import yaml

from tests import builders as b

STATES, ODDS = ("pending", "running", "finished"), (20, 10, 70)
FLAVORS, PRIORITIES = ("a100", "h100"), {"best-effort": 0, "normal": 100, "urgent": 1000}
WORKLOADS_A_QUEUE, GPUS_A_FLAVOR, SPAN = 333, 32, 7 * 86400


def workload(state: str) -> dict[str, Any]:
    """The Workload of a training Job, with `$` marks for what differs from one to the next."""
    amounts = {"cpu": "${cpu}m", "memory": "${memory}Gi", b.GPU: "$gpus"}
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


def queues(count: int) -> list[dict[str, Any]]:
    """Cohorts of ten teams that borrow, reclaim and preempt."""
    quotas = {"cpu": 16 * GPUS_A_FLAVOR, "memory": f"{256 * GPUS_A_FLAVOR}Gi", b.GPU: GPUS_A_FLAVOR}
    resources = [{"name": name, "nominalQuota": quota} for name, quota in quotas.items()]
    groups = [{"coveredResources": [*quotas], "flavors": [{"name": each, "resources": resources} for each in FLAVORS]}]
    spec = {"resourceGroups": groups, "preemption": {"withinClusterQueue": "LowerPriority"}}
    objects = b.flat(b.kube("WorkloadPriorityClass", name, value=value) for name, value in PRIORITIES.items())
    for i in range(count):
        reclaiming = {"preemption": {"reclaimWithinCohort": "Any"}} if i // 10 % 2 else {}
        objects += b.queue(f"team-{i}", 0, cohort=f"org-{i // 10}", strict=i % 7 == 0, **spec | reclaiming)
    return list({(each["kind"], *map(str, each["metadata"].values())): each for each in objects}.values())


def marks(count: int, teams: int) -> Iterator[tuple[str, dict[str, object]]]:
    """A week of work. Few Workloads share a shape, and what is running stays within its cohort's quota."""
    rng, used = random.Random(1), Counter[tuple[int, str]]()
    for index in range(count):
        state, team, flavor = rng.choices(STATES, ODDS)[0], rng.randrange(teams), rng.choice(FLAVORS)
        gpus, priority = rng.choices((1, 2, 4, 8), (4, 3, 2, 1))[0], rng.choice([*PRIORITIES])
        if state == "running":
            if used[team // 10, flavor] + gpus > GPUS_A_FLAVOR * min(10, teams - team // 10 * 10):
                state = "finished"
            else:
                used[team // 10, flavor] += gpus
        runtime, wait = rng.randrange(60, 14400), rng.randrange(3600)
        started = rng.randrange(SPAN - runtime) if state == "finished" else SPAN - rng.randrange(runtime)
        times = {"created": started - wait * (state != "pending"), "started": started, "ended": started + runtime}
        each: dict[str, object] = {name: b.when(seconds) for name, seconds in times.items()}
        each |= {name: uuid.UUID(int=rng.getrandbits(128)) for name in ("uid", "job_uid")}
        each |= {"cpu": rng.randint(1, 32) * 500, "memory": rng.randint(1, 32) * 8, "gpus": gpus, "flavor": flavor}
        each |= {"team": f"team-{team}", "job": f"train-{index}", "class": priority, "priority": PRIORITIES[priority]}
        yield state, each


def write_dump(file: TextIO, count: int, form: str) -> None:
    def text(item: dict[str, Any]) -> str:
        if form == "yaml":
            return re.sub(r"\$(created|started|ended|gpus)", r'"\g<0>"', yaml.safe_dump([item]))
        return textwrap.indent(json.dumps(item, indent=4), " " * 8).replace('"$priority"', "$priority")

    opening, between, closing = "apiVersion: v1\nitems:\n", "", "kind: List\n"
    if form != "yaml":
        opening, between, closing = '{\n    "items": [\n', ",\n", '\n    ],\n    "kind": "List"\n}\n'
    templates, teams = {state: Template(text(workload(state))) for state in STATES}, 1 + count // WORKLOADS_A_QUEUE
    # By way of JSON, so that YAML writes no aliases.
    file.write(opening + between.join(map(text, json.loads(json.dumps(queues(teams))))))
    for state, each in marks(count, teams):
        file.write(between + templates[state].substitute(each))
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("workloads", nargs="?", default="100000", help="a count, or a dump to read")
    parser.add_argument("form", nargs="?", default="yaml", choices=["yaml", "json"])
    parser.add_argument("--keep", type=Path)
    asked = parser.parse_args()
    if Path(asked.workloads).is_file():
        return measure(Path(asked.workloads))
    with tempfile.TemporaryDirectory() as scratch:
        path = asked.keep or Path(scratch, f"dump.{asked.form}")
        with path.open("w") as file:
            write_dump(file, int(asked.workloads), asked.form)
        if not asked.keep:
            subprocess.run([sys.executable, "-m", "benchmarks.reading", path], check=True)


if __name__ == "__main__":
    main()
