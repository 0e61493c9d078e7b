from dispatch.core.fleet.dispatchers import Dispatcher
from dispatch.core.fleet.offers import Offer, Worker
from queues.manifests.schema.configuration import IncrementalSettings


class Incremental(Dispatcher):
    """A round is never cut short, and a disconnected worker uses up its place."""

    title = "Incremental"
    interval = 300

    @property
    def step(self) -> int:
        return (self.settings.incremental_dispatcher_config or IncrementalSettings()).step_size

    def describe(self) -> str:
        return f"Workers are added in list order, {self.step} at a time, every five minutes."

    def nominate(self, offer: Offer) -> list[Worker]:
        return self.remaining(offer)[: self.step]

    def rounds_held(self, offer: Offer) -> int:
        return -(-len(offer.nominated) // self.step)
