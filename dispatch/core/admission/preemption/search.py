from dispatch.core.admission.preemption import classical, fair, for_share
from dispatch.core.admission.preemption.candidates import beyond_victims
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.quota import Charges, Pair, fit
from dispatch.core.admission.topology.placement import PlacementRequest, can_place
from dispatch.core.admission.workload import Admission, Workload


def find_victims(
    preemptor: Workload,
    queue: ClusterQueue,
    request: Charges,
    contested: tuple[Pair, ...],
    to_place: tuple[PlacementRequest, ...] | None = None,
) -> list[Admission] | None:
    """The workloads whose eviction admits the request. Usage is changed on the way, and left as it was found."""

    def fits() -> bool:
        return fit(request) and (not to_place or can_place(to_place))

    victims = None
    if (queue.preempts_own or queue.reclaims) and not _surely_fails(preemptor, queue, request):
        search = fair.search if queue.rules.fair_strategies else classical.search
        victims = search(preemptor, queue, request, contested, fits)
    if not victims and queue.preempts_for_share:
        victims = for_share.search(preemptor, queue, contested, fits)
    return victims


def _surely_fails(preemptor: Workload, queue: ClusterQueue, request: Charges) -> bool:
    for account, amount in request if queue.rules.shortcuts else ():
        if not account.has_room(amount) and beyond_victims(queue, preemptor.priority, account, amount):
            return True
    return False
