"""How the LocalQueues of one ClusterQueue share it. Each keeps the weight that it has."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import cast

from dispatch.scenarios import edits
from dispatch.scenarios.presets.base import Preset, Study
from dispatch.scenarios.proposals import configuration_of, with_usage_sharing
from dispatch.scenarios.releases import BY_USAGE, WEIGHTED_SHARE
from queues.manifests.decoding import Document, Manifest
from queues.manifests.dump import Dump
from queues.manifests.schema.annotations import SHARE_PREEMPTION
from queues.manifests.schema.kueue import ClusterQueue, LocalQueue


def _shared(dump: Dump) -> list[Manifest]:
    feeders = Counter(each.spec.cluster_queue for each in dump.home.all(LocalQueue))
    return [queue for queue in dump.home.manifests("ClusterQueue") if feeders[queue.name] > 1]


def _no_sharing(dump: Dump) -> Iterator[Document]:
    for queue in _shared(dump):
        if cast(ClusterQueue, queue.value).spec.admission_mode != "NoAdmissionFairSharing":
            yield edits.set_admission_mode(queue.document(), "NoAdmissionFairSharing")


def _by_usage(dump: Dump) -> Iterator[Document]:
    yield from (edits.set_admission_mode(queue.document(), BY_USAGE) for queue in _shared(dump))
    yield with_usage_sharing(configuration_of(dump.home), dump.home)


def _by_weight(dump: Dump, *, preempts: bool) -> Iterator[Document]:
    for queue in _shared(dump):
        document = edits.set_admission_mode(queue.document(), WEIGHTED_SHARE)
        stated = preempts or SHARE_PREEMPTION in queue.value.metadata.annotations
        yield edits.annotate(document, {SHARE_PREEMPTION: str(preempts).lower()}) if stated else document


STUDY = Study(
    "shares",
    "Shares between teams",
    "Compare ways to share between teams",
    "Several LocalQueues feed one ClusterQueue. Does each get the share that its weight promises?",
    lambda dump: bool(_shared(dump)),
    (
        Preset("no-sharing", "No sharing", "Priority and age alone decide.", _no_sharing),
        Preset(
            "admission-fair-sharing",
            "Admission fair sharing",
            "Kueue's own: the team that has used least of late, for its weight, goes first.",
            _by_usage,
        ),
        Preset(
            "weighted-share",
            WEIGHTED_SHARE,
            "The team that is furthest below its share right now goes first.",
            partial(_by_weight, preempts=False),
            proposed=True,
        ),
        Preset(
            "weighted-share-preemption",
            f"{WEIGHTED_SHARE} with preemption",
            "The same, and a team below its share may preempt one that is above.",
            partial(_by_weight, preempts=True),
            proposed=True,
        ),
    ),
)
