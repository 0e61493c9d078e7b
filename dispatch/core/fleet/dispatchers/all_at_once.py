from dispatch.core.fleet.dispatchers import Dispatcher
from dispatch.core.fleet.offers import Offer, Worker


class AllAtOnce(Dispatcher):
    title = "All at once"

    def describe(self) -> str:
        return "Every worker is offered each workload, and the first to admit it wins. List order plays no part."

    def nominate(self, offer: Offer) -> list[Worker]:
        return self.remaining(offer)
