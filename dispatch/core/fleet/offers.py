"""A workload on offer to the workers of a MultiKueue fleet."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from dispatch.core.admission.workload import Admission, Workload

if TYPE_CHECKING:
    from dispatch.core.admission.plans import Shape
    from dispatch.core.site import Site


@dataclass(slots=True, eq=False)
class Worker:
    name: str
    site: Site | None  # None where the fleet's dump has nothing of it
    connected: bool = True
    latency: int = 0
    # While it is disconnected: since when, the jobs that ended there, and the copies that could not be deleted.
    lost_at: int | None = None
    unheard: list[Offer] = field(default_factory=list)
    left_behind: list[Workload] = field(default_factory=list)

    def copy_of(self, original: Workload, now: int, serial: int) -> Workload | None:
        """Copies made in one second queue in the order in which they were made."""
        if self.site is None:
            return None
        copy = Workload(original.source, now, f"{serial:012}")
        self.site.binder.bind(copy)
        copy.queue_at(now)
        return copy

    def would_queue(self, original: Workload) -> tuple[Workload, Shape] | None:
        """A trial copy and its shape, if a copy would stand in an active queue here."""
        copy = self.copy_of(original, 0, 0) if self.connected else None
        if copy and copy.shape and copy.shape.queue.active and not copy.held_back and not copy.flaw:
            return copy, copy.shape
        return None


@dataclass(slots=True, eq=False)
class Offer:
    """From the manager's reservation until it is released."""

    admission: Admission
    config: str
    opened_at: int
    nominated: dict[str, int] = field(default_factory=dict)  # each with the time of its nomination
    copies: dict[str, Workload] = field(default_factory=dict)
    winner: str | None = None
    remote: Admission | None = None  # the winner's own admission
    raced: bool = False  # whether chance picked the winner
    next_round: int | None = None

    @property
    def original(self) -> Workload:
        return self.admission.workload

    @property
    def wait_for_round(self) -> int:
        """From the manager's reservation until the winner was nominated."""
        return max(0, self.nominated.get(self.winner or "", self.opened_at) - self.opened_at)

    @property
    def is_open(self) -> bool:
        return self.winner is None and self.admission.until is None
