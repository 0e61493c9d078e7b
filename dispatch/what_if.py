"""Presets, saved scenarios, previews and exports, for a stored snapshot."""

from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl

from dispatch.comparisons import Draft, content_of, read_draft, start_comparison
from dispatch.models import Comparison, Mode, Run, SavedScenario, Scenario
from dispatch.runs import new_run, options_for, ready_like
from dispatch.scenarios import presets
from dispatch.scenarios.changes import ObjectChange, events, object_changes
from dispatch.scenarios.deletions import PRUNED_KINDS
from dispatch.scenarios.drafting import Place
from dispatch.scenarios.editing import apply_scenario
from dispatch.scenarios.export import Export, export
from dispatch.scenarios.frame import Frame
from dispatch.scenarios.offers import Offer
from dispatch.scenarios.proposals import Proposal, nearest_deployable
from dispatch.snapshots import baseline
from queues import store
from queues.manifests.decoding import Manifest
from queues.manifests.dump import Dump
from queues.manifests.schema.info import TRACE
from queues.models import Snapshot

_CONFIGURATION_KINDS = frozenset({*PRUNED_KINDS, "Configuration", "Controller", "Cluster"})


class Preview(NamedTuple):
    changes: list[ObjectChange]
    events: list[str]
    proposals: list[Proposal]
    notes: list[str]


def configuration(snapshot: Snapshot) -> Dump:
    """Without its workloads, jobs and Nodes."""
    snapshot.require_objects()
    return _configuration(snapshot, snapshot.digest)


# The digest is in the keys because a restored database may give an id to another snapshot.
@lru_cache(maxsize=4)
def _configuration(snapshot: Snapshot, digest: str) -> Dump:
    bindings = () if snapshot.holds["policies"] else ["ResourceBinding"]
    return Dump.restore(store.rows_of(snapshot, {*_CONFIGURATION_KINDS, *bindings}))


def absent_queues(snapshot: Snapshot) -> list[Place]:
    """The LocalQueues that waiting workloads name and that do not exist."""
    run = baseline(snapshot, Mode.NOW)
    if (reasons := run.table("reasons").filter(code="LocalQueueMissing")).is_empty():
        return []
    orphans = run.table("workloads").join(reasons, on="reason", how="semi").filter(pl.col("local_queue") != "")
    return sorted(orphans.select("cluster", "namespace", "local_queue").unique().rows())


def is_trace(snapshot: Snapshot) -> bool:
    return (
        bool(snapshot.digest)
        and "DumpInfo" in snapshot.kept[snapshot.clusters[0]]
        and _is_trace(snapshot, snapshot.digest)
    )


@lru_cache(maxsize=256)
def _is_trace(snapshot: Snapshot, digest: str) -> bool:
    return store.find(snapshot, store.Key(snapshot.clusters[0], "DumpInfo", "", TRACE)) is not None


def usual_mode(snapshot: Snapshot, otherwise: str = Mode.FORECAST) -> str:
    """A trace has no present moment to start from, and Karmada alone has no clock."""
    return Mode.REPLAY if is_trace(snapshot) else otherwise if snapshot.holds["kueue"] else Mode.NOW


def offers(snapshot: Snapshot) -> dict[presets.Study, list[Offer]]:
    """Of a ready snapshot."""
    stored = baseline(snapshot, Mode.NOW).document("offers", dict[str, list[Offer]])
    return {presets.STUDIES[name]: each for name, each in stored.items()}


def preset_drafts(snapshot: Snapshot, name: str) -> list[Draft]:
    return [Draft(*each) for each in presets.scenarios_for(name, configuration(snapshot))]


def compare_preset(snapshot: Snapshot, preset: str, mode: str = "", **fields: Any) -> Comparison:
    """`preset` names one, or a study. `fields` are those of `start_comparison`; work keeps arriving unless they say."""
    drafts = preset_drafts(snapshot, preset)
    study = presets.STUDIES.get(preset) or presets.PRESETS[preset][0]
    mode = mode or usual_mode(snapshot, study.mode)
    usual: dict[str, Any] = {
        "name": study.title if preset == study.name else "",
        "keep_arriving": presets.KEEP_ARRIVING if mode == Mode.FORECAST else None,
    }
    return start_comparison(snapshot, mode, drafts, **usual | fields)


def saved_draft(saved: SavedScenario) -> Draft:
    return read_draft(saved.name, saved.yaml())


def save(draft: Draft, *, over: SavedScenario | None = None, created_by: str = "") -> SavedScenario:
    fields = {"pk": over.pk, "created_by": over.created_by} if over else {"created_by": created_by}
    saved = SavedScenario.holding(content_of(draft), compress=True, name=draft.name, **fields)
    saved.save()
    return saved


def clone(saved: SavedScenario, created_by: str) -> SavedScenario:
    name = f"{saved.name[:90]} (copy)"
    return SavedScenario.objects.create(name=name, version=saved.version, data=saved.data, created_by=created_by)


def preview(snapshot: Snapshot, scenario: Sequence[Manifest]) -> Preview:
    """Raises InputError as a run would. Workloads and Nodes are read only for edits to them, and only if few."""
    dump = configuration(snapshot)
    edited = apply_scenario(dump, scenario, Frame("forecast", configuration_only=True))
    beyond = any(each.kind not in {*_CONFIGURATION_KINDS, "Scenario"} for each in scenario)
    if snapshot.quick and (beyond or "NotChecked" in dict(edited.notes)):
        dump = store.load(snapshot)
        edited = apply_scenario(dump, scenario, Frame("forecast"))
    proposals = nearest_deployable(dump, scenario, snapshot.kueue_version).proposals
    notes = list(dict.fromkeys(message for _, message in edited.notes))
    return Preview(object_changes(dump, scenario), list(events(scenario)), proposals, notes)


def export_of(snapshot: Snapshot, scenario: Sequence[Manifest]) -> Export:
    preview(snapshot, scenario)
    dump, version = configuration(snapshot), snapshot.kueue_version
    evicted = _evicted(snapshot, nearest_deployable(dump, scenario, version).manifests)
    result = export(dump, scenario, version, evicted or ())
    if evicted is None and result.files and not is_trace(snapshot):
        result.warnings.append("This has not been simulated, so it may evict running work. Compare it first.")
    return result


def _evicted(snapshot: Snapshot, scenario: Sequence[Manifest]) -> list[str] | None:
    """By a run of these manifests in mode now; None where there has been none."""
    unsaved = Scenario.holding(content_of(Draft("", scenario)))
    run = ready_like(new_run(snapshot, unsaved, options_for(snapshot, Mode.NOW)))
    return sorted(_victims(run) - _victims(baseline(snapshot, Mode.NOW))) if run else None


def _victims(run: Run) -> set[str]:
    ended = pl.col("recorded") & pl.col("at").is_not_null() & pl.col("end").is_in(["preempted", "evicted"])
    victims = run.table("workloads").filter(
        pl.col("id").is_in(run.table("admissions").filter(ended)["workload"].to_list())
    )
    return {f"{namespace}/{name}" for namespace, name in victims.select("namespace", "name").iter_rows()}


def archive(exported: Export, title: str) -> bytes:
    with ZipFile(buffer := BytesIO(), "w", ZIP_DEFLATED) as files:
        for path, text in {"README.md": exported.readme(title), **exported.files}.items():
            files.writestr(path, text)
    return buffer.getvalue()
