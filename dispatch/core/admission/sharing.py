"""How the LocalQueues of one ClusterQueue stand against each other. The lowest standing goes first."""

from collections.abc import Hashable
from fractions import Fraction
from functools import lru_cache
from math import inf, lcm
from typing import TYPE_CHECKING

from queues.manifests.quantities import NANO, units_per_whole

if TYPE_CHECKING:
    from dispatch.core.admission.queues import ClusterQueue, LocalQueue
    from dispatch.core.admission.quota import Charges
    from dispatch.core.admission.workload import Admission, Workload


def plus(held: dict[str, int], amounts: dict[str, int] | Charges, sign: int = 1) -> dict[str, int]:
    total = dict(held)
    items = amounts.items() if isinstance(amounts, dict) else [(each.pair.resource, n) for each, n in amounts]
    for resource, amount in items:
        total[resource] = total.get(resource, 0) + sign * amount
    return total


def is_below(held: dict[str, int], minimum: dict[str, int]) -> bool:
    return any(held.get(resource, 0) < floor for resource, floor in minimum.items())


class Sharing:
    orders_victims = False
    # Whether `held` counts a workload from its reservation, or only once it runs.
    counts_reservations = False

    def __init__(self) -> None:
        self.changed: dict[LocalQueue, None] = {}  # whose standing the line has yet to see

    def rank(self, local_queue: LocalQueue) -> None:
        """Set its `standing`, and note it in `changed`."""
        raise NotImplementedError

    def hold(self, local_queue: LocalQueue, admission: Admission, sign: int) -> None:
        local_queue.held = plus(local_queue.held, admission.grant.charges, sign)

    def count(self, local_queue: LocalQueue, change: int) -> None:
        local_queue.workloads += change

    def bars(self, workload: Workload) -> str | None:
        """The resource in which the workload would pass its LocalQueue's maximum."""
        return None


class UsageSharing(Sharing):
    """Kueue's admission fair sharing: by decayed past usage."""

    orders_victims = True

    def __init__(self, half_life: int, interval: int, weights: dict[str, float]) -> None:
        super().__init__()
        self.half_life = half_life
        self.interval = interval
        self.weights = weights
        # The entry penalties of workloads that hold quota but have yet to pass their checks.
        self.penalized: dict[LocalQueue, dict[Workload, None]] = {}

    def sample(self, local_queue: LocalQueue, now: int) -> None:
        if local_queue.consumed or local_queue.held:
            self._fold(local_queue, now)
            self.rank(local_queue)
        else:
            local_queue.sampled_at = now

    def reserve(self, local_queue: LocalQueue, workload: Workload) -> None:
        self.penalized.setdefault(local_queue, {})[workload] = None
        self.rank(local_queue)

    def forgive(self, local_queue: LocalQueue, workload: Workload) -> None:
        self.penalized.get(local_queue, {}).pop(workload, None)
        self.rank(local_queue)

    def admit(self, local_queue: LocalQueue, workload: Workload, now: int) -> None:
        """The newcomer is already in `held`. Its entry penalty follows the sample."""
        self._fold(local_queue, now)
        penalty, _ = _factors(self.interval, self.half_life)
        _add_scaled(local_queue.consumed, workload.demand.totals, penalty)
        self.forgive(local_queue, workload)

    def _fold(self, local_queue: LocalQueue, now: int) -> None:
        fresh, (kept, of) = _factors(now - local_queue.sampled_at, self.half_life)
        local_queue.sampled_at = now
        local_queue.consumed = {resource: amount * kept // of for resource, amount in local_queue.consumed.items()}
        _add_scaled(local_queue.consumed, local_queue.held, fresh)

    def rank(self, local_queue: LocalQueue) -> None:
        usage, consumed = 0.0, local_queue.consumed
        if penalized := self.penalized.get(local_queue):
            consumed = dict(consumed)
            for workload in penalized:
                _add_scaled(consumed, workload.demand.totals, _factors(self.interval, self.half_life)[0])
        for resource, amount in sorted(consumed.items()):
            usage += self.weights.get(resource, 1.0) * (amount / NANO)
        local_queue.standing = (False, usage / local_queue.weight if local_queue.weight else inf)
        self.changed[local_queue] = None


Ratio = tuple[int, int]


@lru_cache(maxsize=4096)
def _factors(elapsed: int, half_life: int) -> tuple[Ratio, Ratio]:
    """The weights of the new and the old, each exactly as its shortest decimal form, which is how Kueue multiplies."""
    alpha = 1.0 - 0.5 ** (elapsed / half_life) if half_life else 0.0
    return Fraction(repr(alpha)).as_integer_ratio(), Fraction(repr(1.0 - alpha)).as_integer_ratio()


def _add_scaled(consumed: dict[str, int], amounts: dict[str, int], factor: Ratio) -> None:
    for resource, amount in amounts.items():
        nanos = amount * (NANO // units_per_whole(resource))
        consumed[resource] = consumed.get(resource, 0) + nanos * factor[0] // factor[1]


class WeightedShare(Sharing):
    """Proposed: by usage now, against the weights of the LocalQueues that have work."""

    counts_reservations = True

    def __init__(self, queue: ClusterQueue) -> None:
        super().__init__()
        resources = {resource for group in queue.groups for resource in group.resources}
        self.reach = {resource: queue.total_of(resource, "ceiling") for resource in resources}
        self.active_weight = 0
        self.reservations: dict[LocalQueue, dict[Admission, None]] = {}
        self.as_prey: dict[LocalQueue, dict[Hashable, object]] = {}  # what searches know of one while its usage stays
        # Shares are whole numbers of this many parts, so that they compare exactly.
        self._parts = lcm(*filter(None, self.reach.values()))
        self._parts_per_unit = {resource: self._parts // reach for resource, reach in self.reach.items() if reach}

    def _share(self, held: dict[str, int]) -> int:
        top = 0
        for resource, amount in held.items():
            if (parts := amount * self._parts_per_unit.get(resource, 0)) > top:
                top = parts
        return top

    def excess(self, local_queue: LocalQueue, held: dict[str, int]) -> int:
        """Its share at this usage less its entitlement, on a scale that holds while the same LocalQueues are active."""
        return self._share(held) * (self.active_weight or 1) - _exact_weight(local_queue) * self._parts

    def count(self, local_queue: LocalQueue, change: int) -> None:
        was_active = local_queue.workloads > 0
        super().count(local_queue, change)
        self.active_weight += _exact_weight(local_queue) * ((local_queue.workloads > 0) - was_active)

    def hold(self, local_queue: LocalQueue, admission: Admission, sign: int) -> None:
        super().hold(local_queue, admission, sign)
        if sign > 0:
            self.reservations.setdefault(local_queue, {})[admission] = None
        else:
            del self.reservations[local_queue][admission]
        self.as_prey[local_queue] = {}
        self.rank(local_queue)

    def rank(self, local_queue: LocalQueue) -> None:
        weight = _exact_weight(local_queue)
        # One division of integers, so that equal ratios tie exactly.
        ratio = self._share(local_queue.held) * NANO / (self._parts * weight) if weight else inf
        local_queue.standing = (not is_below(local_queue.held, local_queue.minimum), ratio)
        self.changed[local_queue] = None

    def bars(self, workload: Workload) -> str | None:
        local_queue, asked = workload.local_queue, workload.demand.totals
        for resource, most in local_queue.maximum.items() if local_queue else ():
            if local_queue and asked.get(resource) and local_queue.held.get(resource, 0) + asked[resource] > most:
                return resource
        return None


def _exact_weight(local_queue: LocalQueue) -> int:
    return round(local_queue.weight * NANO)
