"""Finding a workload by a name that its owner knows."""

from collections.abc import Collection
from difflib import get_close_matches

from dispatch.analysis.run import Outcome
from dispatch.core.admission.workload import WAITING, Workload
from dispatch.core.site import Site
from queues.manifests.errors import InputError


def find_workload(outcome: Outcome, key: str, cluster: str = "") -> tuple[Site, Workload]:
    """By its own `namespace/name`, or by that of its job or one of its pods."""
    namespace, slash, name = key.partition("/")
    listed = [(site, each) for site, each in outcome.workloads() if cluster in ("", site.name)]
    if not slash:
        home = next((each.namespace for _, each in listed if goes_by(outcome, each, [f"{each.namespace}/{key}"])), None)
        raise InputError(f"{key}: give the workload as NAMESPACE/NAME" + (f", as in {home}/{key}" if home else ""))
    near = [(site, each) for site, each in listed if each.namespace == namespace]
    matches = [pair for pair in near if pair[1].name == name] or [
        pair for pair in near if name in _job_names(outcome, pair[1])
    ]
    if matches:
        return min(matches, key=lambda pair: pair[1].state not in WAITING)
    names = [f"{namespace}/{alias}" for _, each in near for alias in (each.name, *_job_names(outcome, each))]
    close = get_close_matches(key, names or [each.key for _, each in listed[:5000]], 1)
    raise InputError(f"there is no workload, job or pod {key}" + (f"; did you mean {close[0]}?" if close else ""))


def goes_by(outcome: Outcome, workload: Workload, keys: Collection[str]) -> bool:
    return any(f"{workload.namespace}/{name}" in keys for name in (workload.name, *_job_names(outcome, workload)))


def _job_names(outcome: Outcome, workload: Workload) -> list[str]:
    link = outcome.jobs.get((workload.namespace, workload.name))
    owners = [owner.name for owner in workload.source.metadata.owner_references]
    return [*owners, link.name, *link.pods] if link else owners
