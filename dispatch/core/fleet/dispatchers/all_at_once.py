from dispatch.core.fleet.dispatchers import Dispatcher
from dispatch.core.fleet.offers import Offer, Worker


class AllAtOnce(Dispatcher):
    def nominate(self, offer: Offer) -> list[Worker]:
        return self.remaining(offer)
