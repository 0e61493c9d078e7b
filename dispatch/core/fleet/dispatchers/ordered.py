from fractions import Fraction

from dispatch.core.fleet.dispatchers import Dispatcher
from dispatch.core.fleet.offers import Offer, Worker
from queues.manifests.quantities import parse_duration
from queues.manifests.schema import annotations
from queues.manifests.schema.configuration import MultiKueueSettings
from queues.manifests.schema.kueue import MultiKueueConfig


class Ordered(Dispatcher):
    """Proposed: tier by tier, with a timeout, passing at once over tiers that are nearly full."""

    title = "Ordered"
    proposed = True

    def __init__(self, workers: list[Worker], config: MultiKueueConfig, settings: MultiKueueSettings) -> None:
        super().__init__(workers, config, settings)
        stated = config.metadata.annotations
        self.timeout = stated.get(annotations.TIMEOUT, "5m")
        self.interval = int(parse_duration(self.timeout))
        self.threshold = (
            annotations.parse_threshold(stated[annotations.THRESHOLD]) if annotations.THRESHOLD in stated else None
        )

    def describe(self) -> str:
        sooner = "" if self.threshold is None else f", or at once if the last is {float(self.threshold):.0%} full"
        return f"Workers are added by priority, the next tier after {self.timeout}{sooner}."

    def nominate(self, offer: Offer) -> list[Worker]:
        remaining = self.remaining(offer)
        nominated = []
        for priority in sorted({self.priorities[worker.name] for worker in remaining}):
            tier = [worker for worker in remaining if self.priorities[worker.name] == priority]
            nominated += tier
            if self.threshold is None or not all(_is_full(worker, offer, self.threshold) for worker in tier):
                break
        return nominated

    def rounds_held(self, offer: Offer) -> int:
        return len({self.priorities[name] for name in offer.nominated if name in self.priorities})

    def preference(self, worker: str) -> int:
        return self.priorities.get(worker, 0)


def _is_full(worker: Worker, offer: Offer, threshold: Fraction) -> bool:
    """A worker that cannot take the workload at all is as good as full; one with no dump is not known to be."""
    queued = worker.would_queue(offer.original)
    if queued is None:
        return worker.site is not None or not worker.connected
    copy, shape = queued
    asked = [resource for resource, amount in copy.demand.totals.items() if amount]
    return any(
        shape.queue.total_of(each, "used") >= threshold * shape.queue.total_of(each, "nominal") for each in asked
    )
