"""The figures of a Summary by name: what each is called, which way is better, and how it is written."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from operator import attrgetter
from typing import Literal

from dispatch.analysis.metrics.summary import Summary
from dispatch.words.units import duration, number

Unit = Literal["seconds", "count", "share", "number"]
LOWER, HIGHER = -1, 1


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    unit: Unit
    better: int
    read: Callable[[Summary], float | None]
    by_team: bool = False
    # Of waits that may include one without end.
    is_wait: bool = False

    def of(self, summary: Summary) -> float | None:
        """Infinity stands for never, and None for a figure that this input does not have."""
        value = self.read(summary)
        return inf if value is None and self.is_wait else value

    @property
    def worst(self) -> float:
        return -self.better * inf

    def text(self, value: float | None) -> str:
        if value is None:
            return "–"
        if abs(value) == inf:
            return "never"
        if self.unit == "seconds":
            return duration(value)
        if self.unit == "share":
            return f"{value * 100:.1f}".removesuffix(".0") + "%"
        return f"{value:,.0f}" if value == int(value) else number(value)


def _wait(name: str, title: str, field: str) -> Measure:
    return Measure(name, title, "seconds", LOWER, attrgetter(f"wait.{field}"), by_team=True, is_wait=True)


MEASURES = {
    each.name: each
    for each in (
        Measure("admitted", "Admitted", "count", HIGHER, attrgetter("admitted"), by_team=True),
        Measure("running", "Running", "count", HIGHER, attrgetter("running"), by_team=True),
        Measure("waiting", "Waiting", "count", LOWER, attrgetter("waiting"), by_team=True),
        Measure("finished", "Finished", "count", HIGHER, attrgetter("finished"), by_team=True),
        Measure("never-started", "Never start", "count", LOWER, attrgetter("wait.never_started"), by_team=True),
        _wait("mean-wait", "Mean wait", "mean"),
        _wait("p50-wait", "Median wait", "p50"),
        _wait("p90-wait", "P90 wait", "p90"),
        _wait("p95-wait", "P95 wait", "p95"),
        _wait("p99-wait", "P99 wait", "p99"),
        _wait("max-wait", "Longest wait", "longest"),
        Measure("utilisation", "Utilisation", "share", HIGHER, attrgetter("utilisation")),
        Measure("goodput", "Goodput", "share", HIGHER, attrgetter("goodput")),
        Measure("preemptions", "Preemptions", "count", LOWER, attrgetter("preemptions"), by_team=True),
        Measure("work-lost", "Work lost", "number", LOWER, attrgetter("work_lost")),
        Measure("fairness", "Fairness", "number", HIGHER, attrgetter("fairness")),
        Measure("overflow", "Overflow", "share", LOWER, attrgetter("overflow")),
        Measure("dispatch-wait", "Wait for dispatch", "seconds", LOWER, attrgetter("dispatch_wait")),
        Measure("wasted-preemptions", "Wasted preemptions", "count", LOWER, attrgetter("wasted_preemptions")),
        Measure("races", "Placed by a race", "count", LOWER, attrgetter("races")),
        Measure("cost", "Cost", "number", LOWER, attrgetter("cost")),
        Measure("replicas-moved", "Replicas moved", "count", LOWER, attrgetter("replicas_moved")),
        Measure("bindings-failed", "Bindings that fail", "count", LOWER, attrgetter("bindings_failed")),
    )
}
