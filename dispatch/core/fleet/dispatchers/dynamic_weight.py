from fractions import Fraction

from dispatch.core.admission.assignment import judge
from dispatch.core.admission.flavors import FITS
from dispatch.core.admission.plans import Shape
from dispatch.core.fleet.dispatchers import Dispatcher
from dispatch.core.fleet.offers import Offer, Worker
from queues.manifests.schema.configuration import MultiKueueSettings
from queues.manifests.schema.kueue import MultiKueueConfig


class DynamicWeight(Dispatcher):
    """Proposed: Karmada's weighting by available replicas, for workloads that must stay whole."""

    title = "Dynamic weight"
    proposed = True

    def __init__(self, workers: list[Worker], config: MultiKueueConfig, settings: MultiKueueSettings) -> None:
        super().__init__(workers, config, settings)
        self.credits = dict.fromkeys(workers, Fraction(0))

    def describe(self) -> str:
        return "Each workload goes to one worker, in proportion to the free quota; to all if it fits nowhere."

    def nominate(self, offer: Offer) -> list[Worker]:
        if offer.nominated:
            # One that was offered to all is offered to a worker that joins, too.
            return self.remaining(offer) if len(offer.nominated) > 1 else []
        queued = {worker: found for worker in self.workers if (found := worker.would_queue(offer.original))}
        weights = {worker: _pods_that_fit(shape) for worker, (_, shape) in queued.items()}
        pods, total = offer.original.demand.pods, sum(weights.values())
        whole = [worker for worker, trial in queued.items() if weights[worker] >= pods and judge(*trial).mode == FITS]
        if not whole or not total:
            return self.workers
        for worker, weight in weights.items():
            self.credits[worker] += Fraction(pods * weight, total)
        chosen = max(whole, key=self.credits.__getitem__)
        self.credits[chosen] -= pods
        return [chosen]


def _pods_that_fit(shape: Shape) -> int:
    """Summed over a group's eligible flavors; the scarcest resource and group decide."""
    pods = shape.demand.pods
    by_step = [
        sum(
            min(
                (
                    max(0, account.free()) * pods // shape.demand.totals.get(account.pair.resource, pods)
                    for account, amount in option.charges
                    if amount
                ),
                default=0,
            )
            for option in step.options
        )
        for step in shape.plan.steps
        if any(step.requests.values())
    ]
    return min(by_step, default=pods)
