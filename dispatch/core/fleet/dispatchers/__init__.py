"""Dispatchers decide which workers get a copy of a workload, and when. The lifecycle is the same for all."""

from dispatch.core.fleet.offers import Offer, Worker
from queues.manifests.schema.configuration import MultiKueueSettings
from queues.manifests.schema.kueue import MultiKueueConfig


class Dispatcher:
    """One for each MultiKueueConfig. This base stands for an external dispatcher, and nominates nobody."""

    title = "External"
    # Whether no release of Kueue has it.
    proposed = False
    # Seconds between rounds; None where there is only one.
    interval: int | None = None

    def __init__(self, workers: list[Worker], config: MultiKueueConfig, settings: MultiKueueSettings) -> None:
        self.workers = workers  # in listed order
        self.config = config
        self.settings = settings
        self.priorities = config.priorities
        best = min(self.priorities.values())
        # Work that runs anywhere else is overflow.
        self.preferred = [name for name, priority in self.priorities.items() if priority == best]

    def nominate(self, offer: Offer) -> list[Worker]:
        """The workers to add in this round."""
        return []

    def rounds_held(self, offer: Offer) -> int:
        """How many rounds it took to nominate those that a snapshot records."""
        return 0

    def preference(self, worker: str) -> int:
        """Among workers that admit in the same instant, the lowest wins. Equals race."""
        return 0

    def describe(self) -> str:
        """What it does with these settings, in a sentence."""
        return "Another controller nominates the workers, and it is not modelled."

    def remaining(self, offer: Offer) -> list[Worker]:
        return [worker for worker in self.workers if worker.name not in offer.nominated]
