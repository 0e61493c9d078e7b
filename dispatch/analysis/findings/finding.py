"""What a finding is, and the waiting work that most findings are about."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from heapq import nsmallest
from typing import Literal

from msgspec import Struct

from dispatch.analysis.fixes.changes import Changes
from dispatch.analysis.fixes.drafts import Suggestion
from dispatch.analysis.fixes.search import Fixer, Tactic, openings
from dispatch.analysis.run import Outcome
from dispatch.core.admission.lines import by_rank
from dispatch.core.admission.workload import PENDING, RESERVED, Workload
from dispatch.core.causes import Cause
from dispatch.core.clock import Mode
from dispatch.core.site import Site
from dispatch.words.units import amount, counted, resource_order

Severity = Literal["error", "warning"]
# In objects. Above it, a fix is proposed without re-runs, which the comparison then makes.
_VERIFIED_UP_TO = 1000
AUTOSCALED = "If an autoscaler adds such Nodes on demand, this is as it should be."


class Cost(Struct):
    waiting: int = 0  # workloads
    idle: dict[str, int] = {}  # in Kueue's units
    text: str = ""


class Finding(Struct, rename="camel"):
    code: str
    severity: Severity
    message: str
    # As `Kind name` or `Kind namespace/name`.
    objects: list[str]
    cluster: str
    evidence: list[str]
    cost: Cost
    fix: Suggestion | None
    # What to do, where manifests cannot say it.
    advice: str
    # The mode in which a comparison shows what the fix does.
    mode: Mode
    # More than one where it stands for the lesser cases of its code.
    cases: int


@dataclass
class Seen:
    """A finding before it is known to be among the worst, which alone are given a fix."""

    code: str
    severity: Severity
    message: str
    objects: list[str]
    evidence: list[str] = field(default_factory=list)
    waiting: list[Workload] = field(default_factory=list)
    idle: Mapping[str, int] = field(default_factory=dict)
    other_cost: str = ""
    changes: Changes = ()
    # In place of `changes`, where they take work to find.
    find_changes: Callable[[], Changes] | None = None
    advice: str = ""
    mode: Mode = "now"
    cases: int = 1

    @property
    def cost(self) -> Cost:
        asked = total(each.demand.totals for each in self.waiting)
        wanted = f" for {leading(asked)}" if asked else ""
        parts = [
            f"{counted(len(self.waiting), 'workload')} waiting{wanted}" if self.waiting else "",
            f"{leading(self.idle)} idle" if any(self.idle.values()) else "",
            self.other_cost,
        ]
        return Cost(len(self.waiting), dict(self.idle), ", ".join(filter(None, parts)))


class Scene:
    """One cluster at the end of a run."""

    def __init__(self, outcome: Outcome, site: Site) -> None:
        self.outcome, self.site = outcome, site
        self.queues = list(site.cluster.queues.values())
        self.waiting: dict[Cause, list[Workload]] = {}
        for workload in site.workloads:
            if workload.state is PENDING or workload.state is RESERVED:
                self.waiting.setdefault(outcome.reasons.causes.of(workload), []).append(workload)

    def why(self, workload: Workload) -> str:
        return f"{workload.key}: {self.outcome.reasons.of(workload).message}"

    def fix(self, workloads: list[Workload], *tactics: Tactic, most: int = 1) -> Callable[[], Changes]:
        """For the first `most` of these in line, or else for the very first, by the first tactic that has one."""

        def changes() -> Changes:
            outcome, (workload, *along) = self.outcome, nsmallest(most, workloads, key=by_rank)
            size = sum(len(each) for objects in outcome.dump.clusters.values() for each in objects.by_kind.values())
            if size > _VERIFIED_UP_TO:
                return next((each for tactic in tactics for each in openings(outcome, self.site, workload, tactic)), ())
            fixers = (Fixer(outcome, self.site, workload, *others) for others in dict.fromkeys([tuple(along), ()]))
            return next((each for fixer in fixers for tactic in tactics for each in fixer.fixes(tactic)), ())

        return changes


def total(parts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    summed: Counter[str] = Counter()
    for part in parts:
        for resource, units in part.items():
            summed[resource] += units
    return dict(+summed)


def lead_resource(resources: Iterable[str]) -> str:
    return min(resources, key=resource_order, default="")


def leading(amounts: Mapping[str, int]) -> str:
    """`40 GPUs`, of amounts that also have CPU and memory."""
    resource = lead_resource(name for name, units in amounts.items() if units)
    return amount(resource, amounts.get(resource, 0))


def in_mode(mode: Mode) -> str:
    """Ends a sentence on what happens over time."""
    return "" if mode == "now" else f", in the {mode}"


def wait(workloads: list[Workload]) -> str:
    """The subject and verb of a sentence."""
    return f"{workloads[0].key} waits" if len(workloads) == 1 else f"{len(workloads):,} workloads wait"
