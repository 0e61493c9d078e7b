"""Jobs as people write them, and the Workloads that Kueue would make of them."""

from queues.manifests.jobs.origin import is_bare_pod, is_service, job_of
from queues.manifests.jobs.reconciling import JobLink, JobWorkloads, workloads_from_jobs

__all__ = ["JobLink", "JobWorkloads", "is_bare_pod", "is_service", "job_of", "workloads_from_jobs"]
