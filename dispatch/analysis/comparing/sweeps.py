"""One scenario, run for each of several values of one number."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from dispatch.analysis.comparing.knobs import Knob, knobs
from dispatch.analysis.comparing.seeds import other_seeds, under_seeds
from dispatch.analysis.fidelity.caveats import caveats
from dispatch.analysis.metrics.measures import Measure
from dispatch.analysis.metrics.summary import Summary, summary
from dispatch.analysis.questions import Progress, Question, Round, Rounds
from dispatch.analysis.run import RunOptions, simulate
from dispatch.scenarios import edits
from dispatch.scenarios.drafting import Drafting
from queues.manifests.decoding import Document, Manifest
from queues.manifests.dump import MANAGER, SINGLE, Dump
from queues.manifests.errors import InputError, listing
from queues.manifests.reading import from_documents
from queues.manifests.schema.annotations import CLUSTER
from queues.manifests.schema.scenario import scenario_document

SWEPT_KINDS = (
    *("ClusterQueue", "Cohort", "LocalQueue", "MultiKueueConfig", "MultiKueueCluster", "Configuration"),
    *("PropagationPolicy", "ClusterPropagationPolicy", "Scenario"),
)
TIMEOUTS = "0s,30s,1m,2m,5m,10m,20m,30m,1h"


class Target(NamedTuple):
    """An object, written `[WORKER:]KIND/[NAMESPACE/]NAME`. A Configuration has no name."""

    worker: str
    kind: str
    namespace: str
    name: str

    @classmethod
    def parse(cls, text: str) -> Target:
        worker, _, rest = text.strip().rpartition(":")
        kind, _, names = rest.partition("/")
        if kind not in SWEPT_KINDS:
            raise InputError(f"{text[:80]!r} is not an object such as ClusterQueue/gpu or jp-osa:LocalQueue/team/main")
        namespace, _, name = names.rpartition("/")
        return cls.of(worker, kind, namespace, name)

    @classmethod
    def of(cls, cluster: str, kind: str, namespace: str, name: str) -> Target:
        return cls("" if cluster in (MANAGER, SINGLE) else cluster, kind, namespace, name)

    @classmethod
    def holding(cls, each: Manifest) -> Target:
        return cls.of(each.value.metadata.annotations.get(CLUSTER, ""), each.kind, each.namespace, each.name)

    def __str__(self) -> str:
        return (f"{self.worker}:" if self.worker else "") + "/".join(filter(None, self[1:]))


# The one number that is no object's: how much work there is.
LOAD = Target("", "Scenario", "", "load")


class Variant(Struct):
    value: str
    size: float  # seconds or whole units
    scenario: list[Document]


class Point(Struct):
    value: str
    size: float
    seeds: list[Summary]
    caveats: dict[str, str]  # by code

    @property
    def broken(self) -> bool:
        return any(each.livelock for each in self.seeds)

    def figures(self, measure: Measure) -> list[float]:
        """Under each seed, in rising order; none for a run that a loop cut short."""
        values = [] if self.broken else [measure.of(each) for each in self.seeds]
        return sorted(value for value in values if value is not None)


class Sweep(Question, frozen=True):
    """The answer is a Point for each variant."""

    kind = "sweep"

    variants: list[Variant]
    options: RunOptions

    def rounds(self, dump: Dump) -> Rounds:
        return (yield Round("Simulating each value", 1, list(range(len(self.variants)))))

    def trial(self, dump: Dump, trial: int, progress: Progress) -> Point:
        variant = self.variants[trial]
        scenario = from_documents(variant.scenario, variant.value)
        outcome = simulate(dump, scenario, self.options, lambda part: progress(part / 2))
        first, notes = summary(outcome), {each.code: each.message for each in caveats(outcome)}
        del outcome  # it can be gigabytes
        seeds = other_seeds(first, self.options)
        others = under_seeds(dump, scenario, self.options, seeds, lambda part: progress((1 + part) / 2))
        return Point(variant.value, variant.size, [first, *others], notes)


def document_of(target: Target, dump: Dump, scenario: Sequence[Manifest]) -> Document:
    """The object as the scenario leaves it. Only the dump's configuration objects are read."""
    stated = [each.document() for each in scenario if Target.holding(each) == target]
    if stated:
        return stated[-1]
    if target == LOAD:
        return scenario_document(LOAD.name, edits=[{"scaleLoad": {"workloads": {}, "factor": 1}}])
    # An edit may change an object that it does not name, as adding a cluster does its MultiKueueConfig.
    objects = Drafting(dump, scenario).clusters.get(target.worker or dump.home_name)
    if objects and (found := objects.find(target.kind, target.name, target.namespace)):
        return edits.aimed_at(found.document(), target.worker or SINGLE)
    raise InputError(f"there is no {target} in the snapshot or the scenario")


def knob_named(document: Document, name: str) -> Knob:
    """The end of a name is enough where only one has it."""
    known = knobs(document)
    matching = [name] if name in known else [each for each in known if each.endswith((f".{name}", f"/{name}"))]
    if len(matching) != 1:
        raise InputError(
            f"name one of its numbers: {listing(matching or list(known)) or 'it has none'}", field=name[:80]
        )
    return known[matching[0]]


def variants(
    dump: Dump, scenario: Sequence[Manifest], targets: Sequence[Target], number: str, values: str
) -> tuple[Knob, list[Variant]]:
    """The scenario with that number of each target set to each value. Raises InputError."""
    documents = [document_of(target, dump, scenario) for target in targets]
    turned = [(knob_named(document, number), document) for document in documents]
    kept = [each.document() for each in scenario if Target.holding(each) not in targets]
    first, made = turned[0][0], []
    for value in first.values(values):
        edited = [knob.turned(document, value) for knob, document in turned]
        from_documents(edited, f"{first.name}={value}")
        made.append(Variant(value, float(first.size(value)), kept + edited))
    return first, made
