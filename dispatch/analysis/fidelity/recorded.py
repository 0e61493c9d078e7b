"""What Kueue itself recorded in a snapshot."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from dispatch.core.admission.workload import FINISHED, INACTIVE, PENDING, RESERVED, RUNNING
from dispatch.core.site import Site
from queues.manifests.quantities import to_units
from queues.manifests.schema import kueue
from queues.manifests.schema.workload import Workload as WorkloadObject


class Usage(NamedTuple):
    queue: str
    flavor: str
    resource: str
    recorded: int  # in the ClusterQueue's status
    summed: int  # over the recorded admissions


def recorded_state(source: WorkloadObject) -> str:
    status = source.status
    if status and status.holds("Finished"):
        return FINISHED
    if not source.spec.active:
        return INACTIVE
    if status and status.admission and not status.holds("Evicted"):
        return RUNNING if status.holds("Admitted") or not status.conditions else RESERVED
    return PENDING


def recorded_usages(site: Site) -> Iterator[Usage]:
    statuses = {name: queue.status for name, queue in site.objects.named(kueue.ClusterQueue).items() if queue.status}
    held: Counter[tuple[str, str, str]] = Counter()
    if statuses:
        for admission in site.history:
            if admission.recorded and recorded_state(admission.workload.source) not in (FINISHED, INACTIVE):
                for account, units in admission.grant.charges:
                    held[admission.queue.name, account.pair.flavor, account.pair.resource] += units
    for name, status in statuses.items():
        for flavor in status.flavors_reservation:
            for usage in flavor.resources:
                key = name, flavor.name, usage.name
                yield Usage(*key, to_units(usage.name, usage.total or 0), held[key])
