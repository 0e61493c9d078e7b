"""How a MultiKueue manager picks a worker."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from dispatch.scenarios import edits
from dispatch.scenarios.presets.base import Preset, Study
from dispatch.scenarios.proposals import configuration_of, plainly_listed
from queues.manifests.decoding import Document
from queues.manifests.dump import Dump
from queues.manifests.schema.annotations import THRESHOLD, TIMEOUT
from queues.manifests.schema.configuration import ALL_AT_ONCE, DYNAMIC_WEIGHT, INCREMENTAL, ORDERED
from queues.manifests.schema.kueue import MultiKueueConfig


def _dispatching(dispatcher: str, dump: Dump) -> Iterator[Document]:
    configs = dump.home.manifests("MultiKueueConfig")
    ranked = [each for each in configs if cast(MultiKueueConfig, each.value).states_priorities]
    current = dump.home.configuration.multi_kueue.dispatcher_name or (ORDERED if ranked else ALL_AT_ONCE)
    if dispatcher != current or dispatcher == INCREMENTAL:
        yield edits.set_dispatcher(configuration_of(dump.home), dispatcher, step_size=1)
    if dispatcher != ORDERED:
        yield from (plainly_listed(config.document()) for config in ranked)
    elif current != ORDERED:
        for config in configs:
            yield edits.annotate(
                config.document(), {TIMEOUT: "2m", THRESHOLD: "0.9"} | config.value.metadata.annotations
            )


STUDY = Study(
    "dispatchers",
    "MultiKueue dispatchers",
    "Compare dispatchers",
    "Prefer the first worker and spill only when it is full: how much stays there, and what does it cost in waiting?",
    lambda dump: any(len(config.priorities) > 1 for config in dump.home.all(MultiKueueConfig)),
    (
        Preset(
            "all-at-once", "All at once", "Every worker gets a copy, and they race.", partial(_dispatching, ALL_AT_ONCE)
        ),
        Preset(
            "incremental",
            "Incremental, stepSize 1",
            "One more worker every five minutes, in the order listed.",
            partial(_dispatching, INCREMENTAL),
        ),
        Preset(
            "ordered",
            "Ordered",
            "The next worker after two minutes, or at once where those before it are 90% full.",
            partial(_dispatching, ORDERED),
            proposed=True,
        ),
        Preset(
            "dynamic-weight",
            "Dynamic weight",
            "Work is spread over the workers in proportion to their free quota.",
            partial(_dispatching, DYNAMIC_WEIGHT),
            proposed=True,
        ),
    ),
)
