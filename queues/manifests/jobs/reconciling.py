"""Which jobs Kueue manages, which of them have a Workload already, and Workloads for the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import cast

import msgspec
from msgspec import Struct, structs

from queues.manifests import limits
from queues.manifests.decoding import Decoder, Document, Manifest
from queues.manifests.dump import Objects
from queues.manifests.errors import InputError, listing
from queues.manifests.jobs.building import JOB_UID, Parts, group_parts, parts_of, workload_document, workload_name
from queues.manifests.jobs.origin import deployment_of, owner_of
from queues.manifests.kinds import JOB_KINDS, KIND_NAMES
from queues.manifests.quantities import parse_duration
from queues.manifests.schema.annotations import RUNTIME
from queues.manifests.schema.configuration import Configuration
from queues.manifests.schema.kubernetes import GROUP_SIZE, NAME_LABEL, Namespace, Pod, PriorityClass
from queues.manifests.schema.kueue import GROUP, WorkloadPriorityClass
from queues.manifests.schema.roles import PRIORITY_CLASS, QUEUE, Runnable, whole_number
from queues.manifests.schema.workload import Workload

_PREBUILT = f"{GROUP}/prebuilt-workload-name"
_GROUP_NAME = f"{GROUP}/pod-group-name"
_BUILT_IN_PRIORITIES = {"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}
# Kueue manages these too, and with them whatever they own.
_OTHER_PARENTS = ("AppWrapper", "TrainJob", "LeaderWorkerSet", "RayService", "SparkApplication")

# A kind, a namespace and a name.
Key = tuple[str, str, str]


class JobLink(Struct):
    kind: str
    name: str
    # Seconds, from the job's `kueueui/runtime`.
    runtime: int | None = None
    pods: list[str] = []


class JobWorkloads(Struct):
    workloads: list[Manifest] = []
    # A code and a message.
    notes: list[tuple[str, str]] = []
    # By the namespace and name of a Workload, whether it was in the dump or is made here.
    jobs: dict[tuple[str, str], JobLink] = {}


def workloads_from_jobs(objects: Objects) -> JobWorkloads:
    return _Reconciler(objects).run()


def _job(manifest: Manifest) -> Runnable:
    return cast(Runnable, manifest.value)


def _stated(job: Runnable, key: str) -> str:
    return job.metadata.labels.get(key) or job.metadata.annotations.get(key, "")


class _Reconciler:
    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        self.configuration = objects.configuration
        self.result = JobWorkloads()
        self.decoder = Decoder()
        self.notes: dict[tuple[str, str], list[str]] = defaultdict(list)
        self.jobs = {
            (kind, *key): manifests[key]
            for kind, manifests in sorted(objects.by_kind.items())
            if kind in JOB_KINDS and kind != "ReplicaSet"
            for key in sorted(manifests)
        }
        self.for_karmada = any(KIND_NAMES.get(kind) == "karmada" for kind in objects.by_kind)
        # The names of Workloads, with the uid that each expects of its job.
        self.by_owner: dict[Key, list[tuple[str, str]]] = defaultdict(list)
        self.by_job_uid: dict[str, str] = {}
        self.deployment_pods: Counter[Key] = Counter()
        self.managed: set[Key] = set()
        self.replicas_left = limits.MAX_DEPLOYMENT_PODS
        if self.jobs:
            for workload in objects.all(Workload):
                self._index(workload)

    def _index(self, workload: Workload) -> None:
        namespace, name = workload.metadata.namespace, workload.metadata.name
        if uid := workload.metadata.labels.get(JOB_UID):
            self.by_job_uid[uid] = name
        for owner in workload.metadata.owner_references:
            self.by_owner[owner.kind, namespace, owner.name].append((name, owner.uid))
            parent = owner.name if owner.kind == "Deployment" else owner.kind == "Pod" and deployment_of(owner.name)
            if parent and (deployment := self.jobs.get(("Deployment", namespace, parent))):
                self._link(name, deployment)
                finished = workload.status and workload.status.holds("Finished")
                self.deployment_pods["Deployment", namespace, parent] += not finished

    def run(self) -> JobWorkloads:
        groups: dict[tuple[str, str], list[Manifest]] = defaultdict(list)
        # Parents first: what a managed job owns gets no Workload of its own.
        lineages = {key: list(self._ancestors(manifest)) for key, manifest in self.jobs.items()}
        for key in sorted(self.jobs, key=lambda key: len(lineages[key])):
            manifest, ancestors = self.jobs[key], lineages[key]
            job = _job(manifest)
            if names := self._existing(manifest, ancestors):
                self.managed.add(key)
                for name in names:
                    self._link(name, manifest)
            elif any(map(self._answers_for_children, ancestors)) or not self._is_managed(manifest):
                continue
            elif isinstance(job, Pod) and (group := _stated(job, _GROUP_NAME)):
                groups[manifest.namespace, group].append(manifest)
            else:
                self.managed.add(key)
                if not job.finished and not job.metadata.deletion_timestamp:
                    self._make(manifest)
        for (_, name), pods in groups.items():
            self._make_group(name, pods)
        self.result.notes = [(code, f"{text}: {listing(subjects)}.") for (code, text), subjects in self.notes.items()]
        return self.result

    def _ancestors(self, manifest: Manifest) -> Iterator[Key]:
        """Nearest first, as far as the dump shows them."""
        child: Manifest | None = manifest
        for _ in range(8):
            if child is None or not (owner := owner_of(child.value.metadata)):
                return
            key = (owner.kind, child.namespace, owner.name)
            if owner.kind == "ReplicaSet":
                key = ("Deployment", child.namespace, owner.name.rpartition("-")[0])
            yield key
            child = self.jobs.get(key)

    def _answers_for_children(self, parent: Key) -> bool:
        if parent in self.jobs:
            return parent in self.managed
        # A Deployment's pods are queued one by one, so each can speak for itself.
        return parent[0] in _OTHER_PARENTS or (parent[0] in JOB_KINDS and parent[0] not in ("Deployment", "Pod"))

    def _existing(self, manifest: Manifest, ancestors: list[Key]) -> list[str]:
        """The Workloads that stand for this job already."""
        job, uid = _job(manifest), manifest.value.metadata.uid
        if manifest.kind == "Deployment":
            return []
        owned = self.by_owner.get((manifest.kind, manifest.namespace, manifest.name), ())
        if names := [name for name, expected in owned if not uid or expected in ("", uid)]:
            return names
        stated = (_stated(job, key) for key in (_PREBUILT, _GROUP_NAME, f"{GROUP}/workload"))
        for name in (self.by_job_uid.get(uid), *stated):
            if name and self.objects.find("Workload", name, manifest.namespace):
                return [name]
        parents = (parent for parent in ancestors if parent[0] != "Deployment")
        return [name for parent in parents for name, _ in self.by_owner.get(parent, ())][-1:]

    def _link(self, workload: str, manifest: Manifest) -> None:
        link = self.result.jobs.setdefault((manifest.namespace, workload), JobLink(manifest.kind, manifest.name))
        if link.runtime is None and (runtime := manifest.value.metadata.annotations.get(RUNTIME)):
            link.runtime = parse_duration(runtime)
        if manifest.kind == "Pod":
            link.pods.append(manifest.name)

    def _is_managed(self, manifest: Manifest) -> bool:
        job = _job(manifest)
        labelled = bool(job.labels.get(QUEUE))
        if isinstance(job, Pod) and job.spec.node_name and job.metadata.labels.get(f"{GROUP}/managed") != "true":
            return False
        if not self._queue(job) and not self.configuration.manage_jobs_without_queue_name:
            if not job.live and any(QUEUE in role.template.metadata.labels for role in job.roles()):
                text = f"The {QUEUE} label is on the pods, not on the job. Pods queued one by one are not modelled"
                self._note("JobWithoutQueue", text, manifest)
            elif not job.live and not self.for_karmada:
                self._note("JobWithoutQueue", f"Kueue leaves alone what has no {QUEUE} label", manifest)
            return False
        if obstacle := self._obstacle(job):
            if labelled and not job.finished:
                self._note("JobNotManaged", f"Kueue does not manage {obstacle}", manifest)
            return False
        return True

    def _queue(self, job: Runnable) -> str:
        # The default queue is filled in when a job is created, and never later.
        defaulted = not job.live and self.objects.find("LocalQueue", "default", job.metadata.namespace)
        return job.labels.get(QUEUE) or ("default" if defaulted else "")

    def _obstacle(self, job: Runnable) -> str:
        configuration, namespace = self.configuration, job.metadata.namespace
        if self.objects.has(Configuration):
            enabled = configuration.integrations.frameworks if configuration.integrations else ("batch/job",)
            implied = isinstance(job, Pod) and f"{GROUP}/pod-suspending-parent" in job.metadata.annotations
            framework = Pod.framework if job.labels.get(QUEUE) != job.metadata.labels.get(QUEUE) else job.framework
            if framework not in enabled and not implied:
                return f"this kind of job unless integrations.frameworks lists {framework}"
        if selector := configuration.managed_jobs_namespace_selector:
            found = self.objects.find(Namespace.__name__, namespace)
            labels = (found.value.metadata.labels if found else {}) | {NAME_LABEL: namespace}
            if not selector.matches(labels):
                return "jobs outside its managedJobsNamespaceSelector"
        elif namespace in ("kube-system", configuration.namespace):
            return f"jobs in {namespace}"
        return "" if job.roles() else "a RayJob with a clusterSelector"

    def _make(self, manifest: Manifest) -> None:
        job = _job(manifest)
        if prebuilt := _stated(job, _PREBUILT):
            self._note("PrebuiltWorkloadMissing", f"The prebuilt Workload {prebuilt} is not in the input", manifest)
        elif manifest.kind == "Deployment":
            self._make_replicas(manifest)
        elif manifest.kind != "StatefulSet" or job.roles()[0].count:
            name = workload_name(job.kind, job.group, manifest.name, job.metadata.uid)
            self._add([name], [manifest], parts_of(manifest))

    def _make_replicas(self, manifest: Manifest) -> None:
        """Each pod of a Deployment is a Workload of its own."""
        ((role, spec),) = parts_of(manifest)
        present = self.deployment_pods[manifest.kind, manifest.namespace, manifest.name]
        self.replicas_left -= max(0, role.count - present)
        if self.replicas_left < 0:
            problem = f"the queued Deployments have more than {limits.MAX_DEPLOYMENT_PODS:,} pods"
            raise InputError(problem, source=manifest.source, subject=manifest.subject, field="spec.replicas")
        uid = manifest.value.metadata.uid
        names = [workload_name("Pod", "", f"{manifest.name}-{index}", uid) for index in range(present, role.count)]
        if names:
            self._add(names, [manifest], [(structs.replace(role, count=1), spec)])

    def _make_group(self, name: str, members: list[Manifest]) -> None:
        pods = [pod for pod in members if cast(Pod, pod.value).status.phase != "Failed"]
        if all(_job(pod).finished for pod in pods):
            return
        annotations = pods[0].value.metadata.annotations
        size = whole_number(annotations.get(GROUP_SIZE, "")) or 0
        fast = annotations.get(f"{GROUP}/pod-group-fast-admission") == "true"
        if not size or (len(pods) < size and not fast):
            text = f"A pod group gets no Workload until it has as many pods as its {GROUP_SIZE}"
            self.notes["PodGroupIncomplete", text].append(f"{pods[0].namespace}/{name} ({len(pods)} of {size})")
        else:
            self._add([name], pods[:size], group_parts(pods[:size], size if fast else None), group=True)

    def _add(self, names: list[str], owners: Sequence[Manifest], parts: Parts, *, group: bool = False) -> None:
        first, job = owners[0], _job(owners[0])
        priority = self._priority(first)
        if priority is None:
            return
        try:
            spec = {"queueName": self._queue(job), **priority}
            document = workload_document("", [_job(owner) for owner in owners], parts, spec, group=group)
            for name in names:
                document["metadata"]["name"] = name
                workload = self.decoder.decode(msgspec.json.encode(document), first.source)
                assert workload is not None
                self.result.workloads.append(workload)
                self.by_owner[first.kind, first.namespace, first.name].append((name, ""))
                for owner in owners:
                    self._link(name, owner)
        except InputError as error:
            raise InputError(error.problem, source=first.source, subject=first.subject, field=error.field) from None
        if job.kind != "Job" and not self.objects.has(Configuration):
            text = "The input has no Kueue Configuration, so the integrations for these are assumed to be enabled"
            self._note("IntegrationAssumed", text, first)
        if job.live:
            text = "These come from a cluster without their Workloads, and are taken as not yet admitted"
            self._note("JobWithoutWorkload", text, first)

    def _priority(self, manifest: Manifest) -> Document | None:
        """None where the class does not exist: Kueue then makes no Workload."""
        job = _job(manifest)
        kind: type[WorkloadPriorityClass | PriorityClass] = WorkloadPriorityClass
        name = job.labels.get(PRIORITY_CLASS)
        if not name:
            defaults = [
                (each.value, each.metadata.name) for each in self.objects.all(PriorityClass) if each.global_default
            ]
            kind, name = PriorityClass, job.pod_priority_class or min(defaults, default=(0, ""))[1]
        if not name:
            return {"priority": 0}
        found = self.objects.find(kind.__name__, name)
        built_in = _BUILT_IN_PRIORITIES.get(name) if kind is PriorityClass else None
        value = cast(PriorityClass, found.value).value if found else built_in
        if value is None:
            text = f"The {kind.__name__} {name} is not in the input, and without it Kueue makes no Workload"
            self._note("PriorityClassMissing", text, manifest)
            return None
        return {"priority": value, "priorityClassRef": {"group": kind.group, "kind": kind.__name__, "name": name}}

    def _note(self, code: str, text: str, manifest: Manifest) -> None:
        self.notes[code, text].append(manifest.subject)
