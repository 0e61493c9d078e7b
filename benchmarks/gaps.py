"""Measures, held against the aims."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

SERVER_SECONDS, BROWSER_SECONDS, COMMAND_SECONDS, CHART_MB = 0.2, 1, 1, 1
GROWTH = 1.2  # times that of the size
# Times that are shorter than this at the larger size grow by chance.
NOISE_SECONDS = 0.1


@dataclass
class Measure:
    interface: str  # page, api, browser, command, or work for the server's workers
    name: str
    size: int  # in workloads; 0 is the capture
    wall: float | None = None  # of a view, the slowest, which is mostly the first
    cpu: float | None = None
    p95: float | None = None  # of all its views
    mib: float | None = None
    queries: int | None = None  # of the first view
    chart_bytes: int | None = None
    over_limit: bool = False  # the times are then the limit
    loops: bool = False  # a run was cut short by a preemption loop
    missing: str = ""  # why there is no figure

    def seconds(self, clock: str) -> float:
        return getattr(self, clock) or self.wall or 0

    def __str__(self) -> str:
        return f"{self.interface:8}{self.size or 'capture':>7}  {self.name}"


class Gap(NamedTuple):
    ratio: float  # measured over aim
    what: str
    measure: Measure


def gaps(measures: list[Measure], clock: str) -> list[Gap]:
    """Every aim of every measure, worst first. `clock` is wall or cpu."""
    found, smaller = [], dict[tuple[str, str], Measure]()
    for each in sorted((each for each in measures if not each.missing), key=lambda each: each.size):
        for what, measured, aim, unit in _aims(each, smaller.get((each.interface, each.name)), clock):
            words = f"{what} {'over ' * each.over_limit}{measured:.3g}{unit}, aim {aim:.3g}{unit}"
            found.append(Gap(measured / aim, words, each))
        if each.size:
            smaller[each.interface, each.name] = each
    return sorted(found, key=lambda each: -each.ratio)


def _aims(measure: Measure, smaller: Measure | None, clock: str) -> Iterator[tuple[str, float, float, str]]:
    seconds = measure.seconds(clock)
    aim = {"page": SERVER_SECONDS, "api": SERVER_SECONDS, "browser": BROWSER_SECONDS}.get(measure.interface)
    if aim := aim or (measure.interface == "command" and not measure.size and COMMAND_SECONDS):
        yield "slowest view" if measure.p95 else "time", seconds, aim, " s"
        if measure.p95:
            yield "P95", measure.p95, aim, " s"
    if measure.chart_bytes:
        yield "chart data", measure.chart_bytes / 1e6, CHART_MB, " MB"
    if smaller and not smaller.over_limit:
        growth = GROWTH * measure.size / smaller.size
        if seconds > NOISE_SECONDS:
            yield "time grows", seconds / smaller.seconds(clock), growth, "×"
        if measure.mib and smaller.mib:
            yield "memory grows", measure.mib / smaller.mib, growth, "×"
        if measure.queries and smaller.queries and measure.queries > smaller.queries:
            yield "queries", measure.queries, smaller.queries, ""


def report(measures: list[Measure], clock: str) -> Iterator[str]:
    found = gaps(measures, clock)
    missed = sum(each.ratio > 1 for each in found)
    yield f"{missed} of {len(found)} aims missed, by {clock} time. Measured over aim, worst first, and the next five:"
    yield from (f"{each.ratio:6.2f}  {each.what:36} {each.measure}" for each in found[: missed + 5])
    if lacking := [each for each in measures if each.missing or each.over_limit]:
        yield "\nWithout a figure:"
        yield from (f"{each}: {each.missing or f'over the limit of {each.wall:g} s'}" for each in lacking)

    sizes, by_name = sorted({each.size for each in measures}), dict[str, dict[int, str]]()
    for each in measures:
        if each.interface in ("work", "command") and not each.missing:
            cost = f"{each.seconds(clock):.2f} s {each.mib or 0:5.0f} MiB" + "*" * each.loops
            by_name.setdefault(f"{each.interface:8}{each.name}", {})[each.size] = "over" if each.over_limit else cost
    yield "\n" + "".join(f"{size or 'capture':>19}" for size in sizes)
    for name, costs in by_name.items():
        yield "".join(f"{costs.get(size, '-'):>19}" for size in sizes) + f"  {name}"
    if any(each.loops for each in measures):
        yield "* A run was cut short by a preemption loop."
