from bisect import bisect_left, insort
from collections.abc import Iterator

from dispatch.core.admission.lines import Line, by_rank
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.workload import Workload


def is_shut_out(workload: Workload) -> bool:
    """Rejected by the namespace selector: such a workload is tried once, and no wake brings it back."""
    return workload.flaw is not None and workload.flaw.code == "NamespaceMismatch"


def remove_ranked(workloads: list[Workload], workload: Workload) -> None:
    del workloads[0 if workloads[0] is workload else bisect_left(workloads, workload.rank, key=by_rank)]


class StrictLine(Line):
    """StrictFIFO: the head stays the head until it is admitted."""

    def __init__(self, queue: ClusterQueue) -> None:
        super().__init__(queue)
        self.ready: list[Workload] = []
        self.shut_out: dict[Workload, None] = {}

    def __iter__(self) -> Iterator[Workload]:
        yield from self.ready
        yield from self.shut_out

    def join(self, workload: Workload) -> None:
        insort(self.ready, workload, key=by_rank)

    def leave(self, workload: Workload) -> None:
        if workload in self.shut_out:
            del self.shut_out[workload]
        else:
            remove_ranked(self.ready, workload)

    def head(self) -> Workload | None:
        return self.ready[0] if self.ready else None

    def park(self, head: Workload) -> bool:
        # A namespace that does not exist is no mismatch to Kueue, so such a head goes on blocking.
        if not is_shut_out(head) or (head.flaw and head.flaw.detail == "missing"):
            return False
        remove_ranked(self.ready, head)
        self.shut_out[head] = None
        return True
