"""What features are timed on: small dumps from the repository, and seeded large ones that grow in proportion."""

import gzip
import json
import random
import re
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

import yaml

from benchmarks import stress_inputs, training_job
from queues.manifests.schema.kueue import ORIGIN
from tests import builders as b
from tests.fleets.karmada import binding, member, propagated

ROOT = Path(__file__).parent.parent
Objects = list[dict[str, Any]]

HOUR, NOW = 3600, 48 * 3600
WORKLOADS_A_QUEUE, QUEUES_A_COHORT, SHARERS, GPUS_A_FLAVOR = 100, 10, 8, 32
FLAVORS, PRIORITIES = ("a100", "h100"), {"best-effort": 0, "normal": 100, "urgent": 1000}
WORKERS = ("eu", "jp", "sg", "us")
STRATEGIES = [
    {"replicaSchedulingType": "Duplicated"},
    {"weightPreference": {"staticWeightList": [{"targetCluster": {}, "weight": 2}]}},
    {"weightPreference": {"dynamicWeight": "AvailableReplicas"}},
    {"replicaDivisionPreference": "Aggregated"},
]
SPREAD = [{"spreadByField": "region", "minGroups": 2, "maxGroups": 3}, {"spreadByField": "cluster", "maxGroups": 6}]


@dataclass
class Job:
    marks: dict[str, Any]  # for the blanks of `training_job.workload`
    team: int
    created: int
    started: int | None = None
    ended: int | None = None

    def state(self, now: int) -> str:
        if self.started is None or self.started > now:
            return "pending"
        return "finished" if self.ended is not None and self.ended <= now else "running"


def queues(count: int, gpus: int = GPUS_A_FLAVOR, **more: object) -> Objects:
    """Cohorts of ten. Half reclaim and half preempt their own; some queues are strict, and some shared."""
    quotas = {"cpu": 12 * gpus, "memory": f"{64 * gpus}Gi", b.GPU: gpus}
    resources = [{"name": name, "nominalQuota": quota} for name, quota in quotas.items()]
    groups = [{"coveredResources": [*quotas], "flavors": [{"name": each, "resources": resources} for each in FLAVORS]}]
    objects = b.flat(b.kube("WorkloadPriorityClass", name, value=value) for name, value in PRIORITIES.items())
    objects += b.configuration(admissionFairSharing={"usageHalfLifeTime": "1h"})
    for team in range(count):
        cohort, place = divmod(team, QUEUES_A_COHORT)
        preemption = {"reclaimWithinCohort" if cohort % 2 else "withinClusterQueue": "LowerPriority"}
        is_strict, is_shared = team % 7 == 3, place == 0
        # In these, preemption sooner or later goes in a circle, which ends a run early.
        spec = {"resourceGroups": groups, "preemption": {} if is_strict or is_shared else preemption, **more}
        if is_shared:
            spec["admissionScope"] = {"admissionMode": "UsageBasedAdmissionFairSharing"}
            objects += b.flat(b.local_queue(f"team-{team}-{each}", f"team-{team}") for each in range(SHARERS))
        objects += b.queue(f"team-{team}", 0, cohort=f"org-{cohort}", strict=is_strict, **spec)
    return list({json.dumps([each["kind"], each.get("metadata")]): each for each in objects}.values())


def jobs(count: int, seed: int) -> list[Job]:
    """Two days of work, a third of it unfinished. Of that, what fits runs: own quota first, then by priority."""
    rng, teams, found = random.Random(seed), count // WORKLOADS_A_QUEUE, []
    for index in range(count):
        team, gpus = rng.randrange(teams), rng.choices((1, 2, 4, 8), (4, 3, 2, 1))[0]
        priority, runtime = (
            rng.choices([*PRIORITIES], (4, 5, 1))[0],
            min(int(rng.lognormvariate(10, 1)), NOW - 2 * HOUR),
        )
        marks = {"job": f"train-{index}", "class": priority, "priority": PRIORITIES[priority], "team": f"team-{team}"}
        marks |= {"gpus": gpus, "cpu": gpus * rng.choice((4, 8, 12)), "memory": gpus * rng.choice((32, 64))}
        marks |= {name: uuid.UUID(int=rng.getrandbits(128)) for name in ("uid", "job_uid")}
        marks["flavor"] = rng.choice(FLAVORS)
        marks["namespace"] = marks["team"] + ("" if team % QUEUES_A_COHORT else f"-{rng.randrange(SHARERS)}")
        if rng.random() < 0.34:
            found.append(Job(marks, team, NOW - rng.randrange(runtime) - 1))
        else:
            started = rng.randrange(HOUR, NOW - runtime)
            found.append(Job(marks, team, started - rng.randrange(HOUR), started, started + runtime))

    unfinished = sorted((each for each in found if not each.ended), key=lambda each: -each.marks["priority"])
    used = Counter[tuple[str, int, str]]()
    for borrowing in (False, True):
        for job in (each for each in unfinished if each.started is None):
            gpus, flavor = job.marks["gpus"], job.marks["flavor"]
            own, cohort = ("queue", job.team, flavor), ("cohort", job.team // QUEUES_A_COHORT, flavor)
            if used[cohort] + gpus <= GPUS_A_FLAVOR * QUEUES_A_COHORT and (
                borrowing or used[own] + gpus <= GPUS_A_FLAVOR
            ):
                job.marks["worker"] = WORKERS[used[cohort] * len(WORKERS) // (GPUS_A_FLAVOR * QUEUES_A_COHORT)]
                job.started = job.created
                used.update({own: gpus, cohort: gpus})
    return found


def as_text(item: dict[str, Any], suffix: str) -> str:
    text = json.dumps(item)
    if suffix == ".json":
        return text.replace('"$priority"', "$priority")
    # By way of JSON, so that YAML writes no aliases.
    return re.sub(r"\$(created|started|ended|gpus|cpu)", r'"\g<0>"', yaml.safe_dump([json.loads(text)]))


def write(
    path: Path,
    objects: Objects,
    work: Iterable[Job] = (),
    now: int = NOW,
    workload: Callable[[str], dict[str, Any]] = training_job.workload,
) -> Path:
    templates = {state: Template(as_text(workload(state), path.suffix)) for state in ("pending", "running", "finished")}

    def items() -> Iterator[str]:
        yield from (as_text(each, path.suffix) for each in objects)
        for job in (each for each in work if each.created <= now):
            times = {name: b.when(getattr(job, name) or 0) for name in ("created", "started", "ended")}
            yield templates[job.state(now)].substitute(job.marks | times)

    if path.suffix == ".json":
        path.write_text('{"kind": "List", "items": [\n' + ",\n".join(items()) + "\n]}\n")
    else:
        path.write_text("apiVersion: v1\nitems:\n" + "".join(items()) + "kind: List\n")
    return path


def dispatched(state: str) -> dict[str, Any]:
    workload = training_job.workload(state)
    if state == "running":
        check = {"name": "dispatch", "state": "Ready", "lastTransitionTime": "$started", "message": ""}
        workload["status"] |= {"clusterName": "$worker", "admissionChecks": [check]}
    return workload


def copied(state: str) -> dict[str, Any]:
    workload = training_job.workload(state)
    workload["metadata"]["labels"][ORIGIN] = "multikueue"
    return workload


def with_more_gpus(queue: dict[str, Any]) -> str:
    return re.sub(rf'({b.GPU}", "nominalQuota": )"?(\d+)"?', lambda m: f"{m[1]}{2 * int(m[2])}", json.dumps(queue))


class Capture:
    """Each method gives a path, or a name of something in it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def cluster(self) -> Path:
        return ROOT / "tests/data/teams.yaml.gz"

    as_yaml = cluster

    def _items(self) -> Objects:
        documents = yaml.safe_load_all(gzip.decompress(self.cluster().read_bytes()))
        return [each for document in documents if document for each in document.get("items", [document])]

    def earlier(self) -> Path:
        """With only two of its older workloads."""
        old = [each for each in self._items() if each["kind"] != "Workload" or "sweep-1" in each["metadata"]["name"]]
        return write(self.folder / "earlier.json", old)

    def shares(self) -> Path:
        return ROOT / "tests/data/admission-fair-sharing.yaml.gz"

    def topology(self) -> Path:
        return ROOT / "tests/data/topology.yaml.gz"

    def fleet(self) -> Path:
        return ROOT / "kueueui/samples/fleet"

    def karmada(self) -> Path:
        return ROOT / "kueueui/samples/karmada"

    def waiting(self) -> str:
        return "nlp/job-lora-sweep-2-9808d"

    def queue(self) -> dict[str, Any]:
        queues = (each for each in self._items() if each["kind"] == "ClusterQueue")
        return next(each for each in queues if each["metadata"]["name"] == "nlp")

    def scenario(self) -> Path:
        (path := self.folder / "more-gpus.json").write_text(with_more_gpus(self.queue()))
        return path


class Generated(Capture):
    def __init__(self, folder: Path, workloads: int, seed: int) -> None:
        super().__init__(folder)
        self.count, self.seed, self.teams = workloads, seed, workloads // WORKLOADS_A_QUEUE
        self.jobs = jobs(workloads, seed)
        self.cluster = self.shares = cache(lambda: write(folder / "cluster.json", queues(self.teams), self.jobs))

    def as_yaml(self) -> Path:
        return write(self.folder / "cluster.yaml", queues(self.teams), self.jobs)

    def earlier(self) -> Path:
        return write(self.folder / "earlier.json", queues(self.teams), self.jobs, NOW - HOUR)

    def topology(self) -> Path:
        objects = stress_inputs.topology(random.Random(self.seed), self.count // 100, self.count // 20)["cluster"]
        return write(self.folder / "topology.json", objects)

    def fleet(self) -> Path:
        (folder := self.folder / "fleet").mkdir(exist_ok=True)
        dispatching = [each for each in b.manager("", WORKERS) if each["kind"].startswith(("Admission", "MultiKueue"))]
        dispatching += queues(self.teams, admissionChecksStrategy={"admissionChecks": [{"name": "dispatch"}]})
        write(folder / "manager.json", dispatching, self.jobs, workload=dispatched)
        for worker in WORKERS:
            own = (each for each in self.jobs if each.marks.get("worker") == worker)
            write(folder / f"{worker}.json", queues(self.teams, GPUS_A_FLAVOR // len(WORKERS)), own, workload=copied)
        return folder

    def karmada(self) -> Path:
        """A binding for every ten workloads, no two alike, and a policy for every ten bindings, on 20 members."""
        rng, objects = random.Random(self.seed), []
        for index in range(20):
            cpus = rng.randint(500, 4000)
            objects += member(f"member-{index}", cpus, 4 * cpus, {"region": f"region-{index % 5}"})
        for policy in range(self.count // 100):
            placement = {"replicaScheduling": rng.choice(STRATEGIES), "spreadConstraints": SPREAD * (policy % 5 == 0)}
            apps = [f"app-{policy}-{index}" for index in range(10)]
            selectors = [{"apiVersion": "apps/v1", "kind": "Deployment", "name": name} for name in apps]
            objects += propagated(f"policy-{policy}", 0, placement)[1:]
            objects[-1]["spec"]["resourceSelectors"] = selectors
            for name in apps:
                request = {"cpu": f"{rng.randint(100, 4000)}m", "memory": f"{rng.randint(128, 16384)}Mi"}
                objects += binding(name, rng.randint(1, 60), placement, request=request)
                objects[-1]["metadata"]["annotations"]["propagationpolicy.karmada.io/name"] = f"policy-{policy}"
        return write(self.folder / "karmada.json", objects)

    def _waiter(self) -> Job:
        return max((each for each in self.jobs if each.started is None), key=lambda each: (-each.team, each.created))

    def waiting(self) -> str:
        return "{namespace}/job-{job}-eeff3".format_map(self._waiter().marks)

    def queue(self) -> dict[str, Any]:
        return [each for each in queues(self._waiter().team + 1) if each["kind"] == "ClusterQueue"][-1]
