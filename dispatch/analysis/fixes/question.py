"""How to admit one workload. Each tactic is a trial of its own."""

from itertools import count
from typing import Any

import msgspec
from msgspec import Struct

from dispatch.analysis.fidelity.caveats import mostly_guessed, runtime_sources
from dispatch.analysis.fixes.changes import Changes, Effort
from dispatch.analysis.fixes.effects import Fix, describe
from dispatch.analysis.fixes.search import TACTICS, Fixer, is_through
from dispatch.analysis.lookup import find_workload
from dispatch.analysis.questions import Progress, Question, Round, Rounds
from dispatch.analysis.run import Outcome, RunOptions, simulate
from dispatch.core.admission.workload import INACTIVE, WAITING, Workload
from dispatch.words.units import resource_order
from queues.manifests.decoding import Document
from queues.manifests.dump import Dump
from queues.manifests.reading import from_documents

MOST_FIXES = 6
_USUAL_RUNS = 30

_OTHERS_DECIDE = {
    "AwaitingCheck": (
        "Kueue has given it quota. The check's controller decides the rest, and no quota or policy hastens that."
    ),
    "AwaitingWorker": "The manager has given it quota, and no worker in the dump can be made to take it now.",
    "Backoff": "Only time ends a back-off. It queues again by itself.",
    "Gated": "Only the controller that set the gate removes it.",
    "OnHold": "Only its job's controller ends the hold.",
    "QueueUnknown": "Without its queue in the dump, no fix can be verified.",
    "NodesUnknown": "Without the Nodes and the Topology in the dump, no fix can be verified.",
    "RequestAboveLimit": "The job's own manifest must be corrected: no queue admits a request above its limit.",
    "BelowLimitRange": "The job must ask for at least the LimitRange's minimum.",
    "ClusterQueueInactive": (
        "Its ClusterQueue admits nothing until that is put right, which takes more than the dump tells."
    ),
    "Livelock": "The preemption loop must be ended first: see the findings.",
}
_NONE_FOUND = "No change to quota, limits, flavors, policies, priority or size that was tried admits it."


class Fixes(Struct, rename="camel"):
    fixes: list[Fix]
    # Why there is none, if so.
    no_fix: str | None
    # Whether the delays rest on a default runtime that nobody chose.
    runtimes_guessed: bool = False


class Candidate(Struct):
    fix: Fix
    amounts: dict[str, int]  # by the wording of each change, that of its foremost resource


class Attempt(Struct):
    candidates: list[Candidate]
    no_fix: str
    runtimes_guessed: bool = False


class HowToAdmit(Question, frozen=True):
    kind = "fixes"
    quick = True

    workload: str
    cluster: str = ""
    options: RunOptions = RunOptions()
    scenario: tuple[Document, ...] = ()

    def rounds(self, dump: Dump) -> Rounds:
        attempts = msgspec.convert((yield Round("Trying fixes", 1, list(TACTICS))), list[Attempt])
        found = sorted((each for attempt in attempts for each in attempt.candidates), key=_size)
        kept = [each.fix for index, each in enumerate(found) if not _is_outdone(index, found)][:MOST_FIXES]
        return Fixes(kept, None if kept else attempts[0].no_fix, any(each.runtimes_guessed for each in attempts))

    def trial(self, dump: Dump, trial: str, progress: Progress) -> Attempt:
        fixer, runs = self.fixer(dump), count()
        base, workload = fixer.base, fixer.workload
        if workload.state not in WAITING or is_through(base, workload):
            return Attempt([], _why_none(base, workload))
        fixer.on_run = lambda: progress(1 - 0.5 ** (next(runs) / _USUAL_RUNS))
        found = [(changes, fix) for changes in fixer.fixes(TACTICS[trial]) if (fix := describe(fixer, changes))]
        forecast = fixer.forecasts([])[0] if found else None
        guessed = forecast is not None and mostly_guessed(runtime_sources(forecast), forecast)
        return Attempt(
            [Candidate(fix, _amounts(changes)) for changes, fix in found], _why_none(base, workload), guessed
        )

    def fixer(self, dump: Dump) -> Fixer:
        """Kept with the dump until another workload is asked about, so that tactics share their runs."""
        if dump.derived.get("fixer", (None,))[0] != self:
            base = simulate(dump, from_documents(self.scenario, "scenario"), self.options)
            dump.derived["fixer"] = self, Fixer(base, *find_workload(base, self.workload, self.cluster))
        fixer: Fixer = dump.derived["fixer"][1]
        return fixer


def _why_none(outcome: Outcome, workload: Workload) -> str:
    if workload.state == INACTIVE:
        return "It is deactivated. Setting spec.active to true on its Workload puts it back in its queue."
    if workload.state not in WAITING:
        return f"It is {workload.state}, and needs no fix."
    return _OTHERS_DECIDE.get(outcome.reasons.causes.of(workload).code, _NONE_FOUND)


def _amounts(changes: Changes) -> dict[str, int]:
    ordered = sorted(changes, key=lambda change: resource_order(change.resource), reverse=True)
    return {change.wording: change.amount for change in ordered}


def _size(candidate: Candidate) -> Any:
    fix = candidate.fix
    effort = Effort[fix.kind.upper()]
    # Preempting others by a new right or priority asks more than adding quota for Nodes that are there.
    harm = max(effort, Effort.QUOTA + 0.5) if fix.preempted and effort > Effort.MOVE else effort
    return (
        fix.needs_hardware,
        len(candidate.amounts) > 2,
        harm,
        fix.awaits,
        len(fix.displaced),
        len(fix.manifests),
        len(fix.also_admitted),
        len(candidate.amounts),
        fix.title,
    )


def _is_outdone(index: int, found: list[Candidate]) -> bool:
    """Whether a better-placed fix makes only changes that this one makes too, and no larger."""
    own = found[index].amounts
    return any(
        all(own.get(wording, -1) >= amount for wording, amount in each.amounts.items()) for each in found[:index]
    )
