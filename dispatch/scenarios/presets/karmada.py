"""How Karmada divides replicas. Settled bindings stay put when a policy changes, so each preset rebalances too."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from dispatch.scenarios import edits
from dispatch.scenarios.presets.base import Preset, Study
from queues.manifests.decoding import Document, Manifest
from queues.manifests.dump import Dump
from queues.manifests.schema.karmada import Binding, Policy, Strategy
from queues.manifests.schema.scenario import scenario_document

_WITH_REPLICAS = ("Deployment", "StatefulSet", "ReplicaSet", "Job")


def _placing(dump: Dump) -> Iterator[tuple[Manifest, Strategy]]:
    """The policies that place replicas. In a dump without policies, each binding's copy of a placement stands in."""
    policies = dump.home.manifests("PropagationPolicy") + dump.home.manifests("ClusterPropagationPolicy")
    for manifest in policies:
        spec = cast(Policy, manifest.value).spec
        if spec.placement.strategy != "Duplicated" or any(
            each.kind in _WITH_REPLICAS for each in spec.resource_selectors
        ):
            yield manifest, spec.placement.strategy
    for manifest in () if policies else dump.home.manifests("ResourceBinding"):
        bound = cast(Binding, manifest.value).spec
        if bound.placement and bound.replicas:
            yield manifest, bound.placement.strategy


def _dividing(strategy: Strategy, dump: Dump) -> Iterator[Document]:
    for manifest, current in _placing(dump):
        if current != strategy:
            # A lazy policy would not reach its bindings, and the run would show the old strategy under a new name.
            yield edits.set_spec(edits.set_division(manifest.document(), strategy), activationPreference=None)
    yield scenario_document("rebalance", rebalance=True)


STUDY = Study(
    "karmada",
    "Karmada's division",
    "Compare ways to divide replicas",
    "Where would the replicas go under each strategy, once the bindings are rebalanced?",
    lambda dump: any(_placing(dump)),
    (
        Preset("duplicated", "Duplicated", "Every cluster runs all the replicas.", partial(_dividing, "Duplicated")),
        Preset(
            "static-weights",
            "Static weights",
            "By a policy's own static weights, or else equally, whatever room there is.",
            partial(_dividing, "Static"),
        ),
        Preset(
            "available-replicas",
            "Dynamic weight",
            "In proportion to how many more replicas each cluster can hold.",
            partial(_dividing, "Dynamic"),
        ),
        Preset("aggregated", "Aggregated", "On as few clusters as can hold them.", partial(_dividing, "Aggregated")),
    ),
    mode="now",
)
