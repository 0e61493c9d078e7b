"""Ready-made scenarios. They read a dump's configuration objects only, so a page can build them."""

from msgspec import structs

from dispatch.scenarios import edits
from dispatch.scenarios.presets import dispatchers, head_of_line, karmada, shares
from dispatch.scenarios.presets.base import Preset, Study
from queues.manifests.decoding import Manifest, fingerprint
from queues.manifests.dump import Dump
from queues.manifests.errors import InputError
from queues.manifests.reading import from_documents
from queues.manifests.schema.annotations import CLUSTER

__all__ = ["KEEP_ARRIVING", "PRESETS", "STUDIES", "Preset", "Study", "build", "scenarios_for", "studies_for"]

STUDIES = {module.STUDY.name: module.STUDY for module in (head_of_line, dispatchers, shares, karmada)}
PRESETS = {preset.name: (study, preset) for study in STUDIES.values() for preset in study.presets}
KEEP_ARRIVING = 8 * 3600


def studies_for(dump: Dump) -> list[Study]:
    return [study for study in STUDIES.values() if study.applies(dump)]


def build(preset: Preset, dump: Dump) -> list[Manifest]:
    """Empty where the preset would change nothing."""
    return [each for each in from_documents(preset.build(dump), preset.name) if _changes(each, dump)]


def _changes(manifest: Manifest, dump: Dump) -> bool:
    objects = dump.clusters.get(manifest.value.metadata.annotations.get(CLUSTER, ""), dump.home)
    existing = objects.find(manifest.kind, manifest.name, manifest.namespace)
    if existing is None:
        return True
    if manifest.kind == "Configuration":
        return fingerprint(structs.replace(manifest.value, metadata=existing.value.metadata)) != fingerprint(
            existing.value
        )
    return manifest.document() != edits.applicable(existing.document())


def scenarios_for(name: str, dump: Dump) -> list[tuple[str, list[Manifest]]]:
    """Each with its title: one for the name of a preset, and all that change something for that of a study."""
    if name not in STUDIES and name not in PRESETS:
        raise InputError(f"There is no preset {name[:80]}. There are: {', '.join([*STUDIES, *PRESETS])}.")
    study, presets = (
        (STUDIES[name], STUDIES[name].presets) if name in STUDIES else (PRESETS[name][0], PRESETS[name][1:])
    )
    built = [(preset.title, build(preset, dump)) for preset in presets] if study.applies(dump) else []
    if scenarios := [(title, manifests) for title, manifests in built if manifests]:
        return scenarios
    others = ", ".join(each.name for each in studies_for(dump)) or "none"
    raise InputError(f"The preset {name} would change nothing in this snapshot. Those that apply: {others}.")
