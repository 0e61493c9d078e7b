"""Simulated time, what is due when, and the watch for preemption in circles."""

from collections.abc import Callable
from dataclasses import dataclass
from heapq import heappop, heappush
from typing import Literal, NamedTuple

from dispatch.core.admission.workload import Admission, Workload

Mode = Literal["now", "forecast", "replay"]

# With no finish or arrival in between. Shorter circles can end by themselves, as entry penalties add up.
_EVICTIONS_OF_ONE = 50


@dataclass(frozen=True, slots=True)
class Settings:
    mode: Mode
    start: int  # seconds since 1970
    undated: int  # when a workload with no creationTimestamp was created, likewise
    seed: int = 0
    horizon: int | None = None
    check_delay: int = 0
    startup_delay: int = 0
    shortcuts: bool = True


class Timer(NamedTuple):
    at: int
    serial: int
    action: Callable[[], None]
    wanted: Callable[[], bool]


class Livelock(Exception):
    def __init__(self, at: int, evictions: dict[Workload, list[Admission]]) -> None:
        self.at = at
        most = max(map(len, evictions.values()))
        self.evictions = {workload: lost for workload, lost in evictions.items() if len(lost) * 5 >= most}


class Clock:
    def __init__(self) -> None:
        self.now = 0
        self.eviction_budget = 10_000
        # Told of a circle's chief victim. It must end the circle, and the run then goes on.
        self.on_circle: Callable[[Workload], None] | None = None
        self._finishes: dict[int, list[Admission]] = {}
        self._finish_times: list[int] = []
        self._timers: list[Timer] = []
        self._serial = 0
        self._evictions: dict[Workload, list[Admission]] = {}
        self._in_circles = False

    def finish_at(self, time: int, admission: Admission) -> None:
        if time in self._finishes:
            self._finishes[time].append(admission)
        else:
            self._finishes[time] = [admission]
            heappush(self._finish_times, time)

    def set_timer(self, time: int, action: Callable[[], None], wanted: Callable[[], bool] = lambda: True) -> None:
        """A timer that is no longer wanted makes no instant."""
        self._serial += 1
        heappush(self._timers, Timer(max(time, self.now), self._serial, action, wanted))

    def next_due(self) -> int | None:
        times, timers = self._finish_times, self._timers
        while times and not any(admission.until is None for admission in self._finishes[times[0]]):
            del self._finishes[heappop(times)]
        while timers and not timers[0].wanted():
            heappop(timers)
        if timers and (not times or timers[0].at < times[0]):
            return timers[0].at
        return times[0] if times else None

    def take_finishes(self) -> list[Admission]:
        if not self._finish_times or self._finish_times[0] > self.now:
            return []
        return [admission for admission in self._finishes.pop(heappop(self._finish_times)) if admission.until is None]

    def has_timer_due(self) -> bool:
        return bool(self._timers) and self._timers[0].at <= self.now

    def fire_timers(self) -> None:
        while self.has_timer_due():
            timer = heappop(self._timers)
            if timer.wanted():
                timer.action()

    def note_progress(self) -> None:
        """Something finished or arrived, so what follows is no mere repeat."""
        self._evictions.clear()

    def note_eviction(self, admission: Admission) -> None:
        lost = self._evictions.setdefault(admission.workload, [])
        lost.append(admission)
        self.eviction_budget -= 1
        self._in_circles = self._in_circles or len(lost) >= _EVICTIONS_OF_ONE or self.eviction_budget < 0

    def stop_if_in_circles(self) -> None:
        if not self._in_circles:
            return
        if not self.on_circle or self.eviction_budget < 0:
            raise Livelock(self.now, self._evictions)
        self.on_circle(max(self._evictions, key=lambda victim: len(self._evictions[victim])))
        self._in_circles = False
        self._evictions.clear()
