"""Jobs and JobSets."""

from msgspec import field

from queues.manifests.errors import refuse_unless
from queues.manifests.schema.base import UNREAD, Count, Lenient, Misplaced, Strict, Unread
from queues.manifests.schema.pods import PodTemplate
from queues.manifests.schema.roles import Role, Runnable, whole_number

MIN_PARALLELISM = "kueue.x-k8s.io/job-min-parallelism"


class JobCondition(Lenient):
    type: str
    status: str


class JobConditions(Lenient):
    conditions: tuple[JobCondition, ...] = ()

    def any_holds(self, *kinds: str) -> bool:
        return any(each.type in kinds and each.status == "True" for each in self.conditions)


class JobSpec(Lenient):
    template: PodTemplate
    parallelism: Count = 1
    completions: Count | None = None
    replicas: Misplaced = None
    containers: Misplaced = None
    node_selector: Misplaced = None
    tolerations: Misplaced = None
    affinity: Misplaced = None
    priority_class_name: Misplaced = None

    @property
    def pods(self) -> int:
        return self.parallelism if self.completions is None else min(self.parallelism, self.completions)


class JobStatus(JobConditions):
    succeeded: Count = 0


class Job(Runnable):
    group = "batch"
    framework = "batch/job"
    labels_read = True

    spec: JobSpec
    status: JobStatus = field(default_factory=JobStatus)

    def roles(self) -> list[Role]:
        spec, succeeded = self.spec, self.status.succeeded
        left = max(0, (spec.parallelism if spec.completions is None else spec.completions) - succeeded)
        done = min(spec.pods, max(0, spec.parallelism - left)) if spec.parallelism > 1 and succeeded else 0
        least = whole_number(self.metadata.annotations.get(MIN_PARALLELISM, ""))
        return [Role("main", spec.pods, spec.template, ("spec", "template"), least and min(least, spec.pods), done)]

    @property
    def finished(self) -> bool:
        return self.status.any_holds("Complete", "Failed")

    def validate(self) -> None:
        super().validate()
        # Kueue lowers the parallelism of a Job that it admits in part, down to this very number.
        if (stated := self.metadata.annotations.get(MIN_PARALLELISM)) is not None and not self.live:
            valid = 0 < (whole_number(stated) or 0) < self.spec.pods
            refuse_unless(valid, f"metadata.annotations[{MIN_PARALLELISM}]", "must be above 0 and below the pod count")


class JobTemplate(Strict):
    spec: JobSpec
    metadata: Unread = UNREAD


class ReplicatedJob(Lenient):
    name: str
    template: JobTemplate
    replicas: Count = 1
    parallelism: Misplaced = None
    completions: Misplaced = None


class JobSetSpec(Lenient):
    replicated_jobs: tuple[ReplicatedJob, ...]


class ReplicatedJobStatus(Lenient):
    name: str
    succeeded: Count = 0


class JobSetStatus(JobConditions):
    replicated_jobs_status: tuple[ReplicatedJobStatus, ...] = ()


class JobSet(Runnable):
    group = "jobset.x-k8s.io"
    framework = f"{group}/jobset"

    spec: JobSetSpec
    status: JobSetStatus = field(default_factory=JobSetStatus)

    def roles(self) -> list[Role]:
        succeeded = {each.name: each.succeeded for each in self.status.replicated_jobs_status}
        return [
            Role(
                each.name.lower(),
                each.replicas * each.template.spec.pods,
                each.template.spec.template,
                ("spec", "replicatedJobs", index, "template", "spec", "template"),
                done=min(succeeded.get(each.name, 0), each.replicas) * each.template.spec.pods,
            )
            for index, each in enumerate(self.spec.replicated_jobs)
        ]

    @property
    def finished(self) -> bool:
        return self.status.any_holds("Completed", "Failed")

    def validate(self) -> None:
        super().validate()
        refuse_unless(self.spec.replicated_jobs, "spec.replicatedJobs", "must not be empty")
