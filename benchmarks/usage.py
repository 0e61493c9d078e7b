"""CPU time and memory of other processes."""

import time
from contextlib import suppress

import psutil


class Usage:
    """Of a process and those under it: their CPU time from now on, and the most memory that one was seen to hold."""

    def __init__(self, pid: int) -> None:
        self.root, self.mib, self.used = psutil.Process(pid), 0.0, dict[int, float]()
        self.look()
        self.before, self.began = dict(self.used), time.perf_counter()

    def look(self) -> None:
        with suppress(psutil.NoSuchProcess):
            for each in (self.root, *self.root.children(recursive=True)):
                self.used[each.pid] = sum(each.cpu_times()[:2])
                self.mib = max(self.mib, each.memory_info().rss / 2**20)

    @property
    def wall(self) -> float:
        return time.perf_counter() - self.began

    @property
    def cpu(self) -> float:
        """As of the last look."""
        return sum(seconds - self.before.get(pid, 0) for pid, seconds in self.used.items())
