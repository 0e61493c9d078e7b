"""The presets as they stand with one dump. That takes building each, so the server works it out once, on import."""

from typing import NamedTuple

from dispatch.scenarios import presets
from dispatch.scenarios.export import steps_by_hand
from dispatch.scenarios.proposals import Proposal, nearest_deployable
from queues.manifests.dump import Dump
from queues.manifests.errors import InputError


class Offer(NamedTuple):
    name: str
    changes_nothing: bool
    proposals: list[Proposal]
    steps: list[str]  # beyond `kubectl apply`

    @property
    def preset(self) -> presets.Preset:
        preset: presets.Preset = presets.PRESETS[self.name][1]
        return preset


def offers_for(dump: Dump, version: str) -> dict[str, list[Offer]]:
    """By the name of each study that applies."""
    return {study.name: [_offer(each, dump, version) for each in study.presets] for study in presets.studies_for(dump)}


def _offer(preset: presets.Preset, dump: Dump, version: str) -> Offer:
    try:
        manifests = presets.build(preset, dump)
        proposals = nearest_deployable(dump, manifests, version).proposals
    except InputError:  # no reason to refuse the dump: whoever tries the preset is told
        return Offer(preset.name, False, [], [])
    restart = ["Restart Kueue."] if any(each.kind == "Configuration" for each in manifests) else []
    return Offer(preset.name, not manifests, proposals, [] if proposals else [*restart, *steps_by_hand(manifests)])
