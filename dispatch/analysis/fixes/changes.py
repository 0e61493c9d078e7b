"""One change that a fix may be made of, and the place where a workload is stuck."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from dispatch.analysis.fixes.drafts import Draft, Suggestion, sentence_of
from dispatch.analysis.run import Outcome
from dispatch.core.admission.evidence import FlavorVerdict
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.quota import Account
from dispatch.core.admission.workload import Workload
from dispatch.core.causes import Cause
from dispatch.core.site import Site
from dispatch.words.units import amount, joined, resource_order
from queues.manifests.decoding import Document
from queues.manifests.dump import MANAGER, SINGLE, Objects

ON_NODES = ("NoRoomOnNodes", "TooLargeForNodes")  # verdicts


class Effort(IntEnum):
    """From what is least to ask of people to what is most."""

    SETTING = 0
    MOVE = 1
    JOB = 2
    PREEMPTION = 3
    QUOTA = 4
    SHRINK = 5
    NODES = 6


@dataclass(frozen=True)
class Change:
    """A switch, or an amount of one resource. Changes that differ only in the resource are worded together."""

    effort: Effort
    # In lower case, with `{}` where the amounts go. No two changes have the same, unless they do the same.
    wording: str
    edit: Callable[[Draft, int], None]
    resource: str = ""
    amount: int = 0
    # Words the amounts, where they are not those of resources.
    figure: Callable[[int], str] | None = None

    @property
    def identity(self) -> tuple[str, str]:
        return self.wording, self.resource


Changes = Sequence[Change]


def switch(effort: Effort, wording: str, edit: Callable[[Draft], None]) -> Change:
    return Change(effort, wording, lambda draft, _: edit(draft))


def queue_setting(
    queue: ClusterQueue, wording: str, edit: Callable[[Document], Document], effort: Effort = Effort.SETTING
) -> Change:
    return switch(effort, wording, lambda draft: draft.edit(queue.rules.cluster, "ClusterQueue", queue.name, edit))


def located(name: str, cluster: str) -> str:
    return name if cluster == SINGLE else f"{name} on {'the manager' if cluster == MANAGER else cluster}"


def named(queue: ClusterQueue) -> str:
    return located(queue.name, queue.rules.cluster)


def drafted(changes: Changes, clusters: Mapping[str, Objects]) -> Draft:
    draft = Draft(clusters)
    for change in changes:
        change.edit(draft, change.amount)
    return draft


def objects_of(outcome: Outcome) -> dict[str, Objects]:
    """With the Workloads that were made from jobs."""
    return {name: site.objects for name, site in outcome.simulation.sites.items()}


def suggestion_of(changes: Changes, outcome: Outcome) -> Suggestion:
    grouped: dict[str, list[str]] = {change.wording: [] for change in changes}
    for change in sorted(changes, key=lambda each: resource_order(each.resource)):
        figure = change.figure(change.amount) if change.figure else amount(change.resource, change.amount)
        grouped[change.wording].append(figure)
    title = sentence_of([wording.replace("{}", joined(figures)) for wording, figures in grouped.items()])
    return drafted(changes, objects_of(outcome)).suggestion(title)


@dataclass
class Spot:
    """A workload, or its copy on a worker, with what keeps it waiting there."""

    outcome: Outcome
    site: Site
    workload: Workload
    cause: Cause
    whole: Site | None = None  # where the site is only a part of its cluster

    @property
    def queue(self) -> ClusterQueue:
        assert self.workload.shape
        return self.workload.shape.queue

    @property
    def is_editable(self) -> bool:
        """Kueue refuses changes to the queue and the pods of a workload that holds quota, as a copy's original does."""
        return self.workload.offer is None and self.workload.admission is None

    def verdicts(self, *wanted: str) -> list[FlavorVerdict]:
        """On the flavors of the step that fares worst, the nearest to admission first."""
        evidence = self.cause.evidence
        decisive = evidence and not self.cause.obstacle and evidence.decisive
        if not evidence or not decisive or decisive.verdict in ("Fits", "Preempts"):
            return []
        step = (decisive.pod_set, decisive.resources)
        found = [each for each in evidence.verdicts if (each.pod_set, each.resources) == step]
        return sorted((each for each in found if each.verdict in wanted), key=lambda each: each.distance)

    def account(self, flavor: str, resource: str) -> Account:
        return self.queue.accounts[self.site.cluster.pairs[flavor, resource]]


# Yields ways to get past what it knows how to deal with, the likeliest first.
Remedy = Callable[[Spot], Iterator[Changes]]


def spots_of(outcome: Outcome, site: Site, workload: Workload, whole: Site | None = None) -> list[Spot]:
    causes = outcome.reasons.causes
    offer = workload.admission and workload.admission.offer
    copies = [
        Spot(outcome, outcome.simulation.sites[name], copy, causes.of(copy))
        for name, copy in (offer.copies.items() if offer else ())
        if copy.state == "pending"
    ]
    return [Spot(outcome, site, workload, causes.of(workload), whole), *sorted(copies, key=_distance)]


def _distance(spot: Spot) -> tuple[bool, tuple[int, float]]:
    decisive = spot.cause.evidence and spot.cause.evidence.decisive
    return spot.cause.obstacle is not None, decisive.distance if decisive else (0, 0)
