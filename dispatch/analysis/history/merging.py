"""Many snapshots of one cluster as one trace: the last snapshot, and every Workload that the others saw."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple, cast

from dispatch.analysis.result import timestamp
from dispatch.analysis.runtimes import since
from dispatch.words.units import counted, duration
from queues.manifests.decoding import Document, Manifest
from queues.manifests.dump import Dump, Objects
from queues.manifests.errors import InputError
from queues.manifests.reading import from_documents
from queues.manifests.schema.annotations import MERGED, MERGED_WHOLE
from queues.manifests.schema.kueue import ORIGIN
from queues.manifests.schema.workload import Workload

# Whatever came and went within so short a gap is too little work to matter.
SHORT_GAP = 300
# Some jobs are always deleted by hand.
MOST_VANISHED = 0.05
LEAST_COVERED = 0.9

Identity = tuple[str, str]  # the cluster, and the uid


class Taken(NamedTuple):
    at: int
    dump: Dump


def merge(snapshots: Iterable[Taken]) -> Dump:
    """They come oldest first, and are read one at a time."""
    seen: dict[Identity, Manifest] = {}
    vanished: dict[Identity, int] = {}  # the middle of the gap in which each was last there, unfinished
    routes: dict[str, Objects] = {}
    times, covered = list[int](), 0
    previous: dict[Identity, Manifest] = {}
    for at, dump in snapshots:
        current = _workloads(dump)
        if times:
            unfinished = [key for key, each in previous.items() if _finish(each) is None]
            gone = [key for key in unfinished if key not in current]
            vanished |= dict.fromkeys(gone, (times[-1] + at) // 2)
            remembers = any((finish := _finish(each)) and finish <= times[-1] for each in current.values())
            if at - times[-1] <= SHORT_GAP or (remembers and len(gone) <= MOST_VANISHED * len(unfinished)):
                covered += at - times[-1]
        for name, objects in dump.clusters.items():
            routes.setdefault(name, Objects()).extend(objects.manifests("LocalQueue") + objects.manifests("Namespace"))
        seen |= current
        previous = current
        times.append(at)
    if len(times) < 2 or times[0] == times[-1]:
        raise InputError("Merging takes snapshots from at least two different moments.")

    # What had finished before the first snapshot is only what survived deletion.
    kept = {key: each for key, each in seen.items() if (_finish(each) or times[0]) >= times[0]}
    merged = Dump({name: objects.copy() for name, objects in dump.clusters.items()})
    for (cluster, _), each in ((key, each) for key, each in previous.items() if key not in kept):
        del merged.clusters[cluster].by_kind["Workload"][each.namespace, each.name]
    tally = Counter[str]()
    for key, each in kept.items():
        if key not in previous and key[0] in merged.clusters:
            tally[_bring_back(each, vanished.get(key), merged.clusters[key[0]], routes[key[0]])] += 1

    older = sum(_created(each) < times[0] for each in kept.values())
    whole = covered >= LEAST_COVERED * (times[-1] - times[0]) and 2 * older <= len(kept)
    merged.home.extend(from_documents([_record(times, covered, older, tally, whole=whole)], "series"))
    return merged


def _value(manifest: Manifest) -> Workload:
    return cast(Workload, manifest.value)


def _finish(manifest: Manifest) -> int | None:
    return since(_value(manifest), "Finished")


def _created(manifest: Manifest) -> float:
    created = manifest.value.metadata.creation_timestamp
    return created.timestamp() if created else 0


def _workloads(dump: Dump) -> dict[Identity, Manifest]:
    """Without the workers' copies."""
    return {
        (name, each.value.metadata.uid or f"{each.namespace}/{each.name}/{_created(each)}"): each
        for name, objects in dump.clusters.items()
        for each in objects.manifests("Workload")
        if name == dump.home_name or ORIGIN not in each.value.metadata.labels
    }


def _bring_back(manifest: Manifest, vanished_at: int | None, objects: Objects, routes: Objects) -> str:
    """Add a Workload that the last snapshot lacks, and say how that went."""
    unfinished = _finish(manifest) is None
    if unfinished and (vanished_at is None or since(_value(manifest), "Admitted") is None):
        return "dropped"
    if unfinished or objects.find("Workload", manifest.name, manifest.namespace):
        document = manifest.document()
        if unfinished and vanished_at is not None:
            ended = {
                "type": "Finished",
                "status": "True",
                "reason": "Deleted",
                "lastTransitionTime": timestamp(vanished_at),
            }
            conditions = [each for each in document["status"]["conditions"] if each["type"] != "Finished"]
            document["status"]["conditions"] = [*conditions, ended]
        serial = 1
        while objects.find("Workload", document["metadata"]["name"], manifest.namespace):
            serial += 1
            document["metadata"]["name"] = f"{manifest.name[:240].rstrip('.-')}-{serial}"
        manifest = from_documents([document], manifest.source)[0]
    objects.extend([manifest])
    for route in (
        ("LocalQueue", _value(manifest).spec.queue_name, manifest.namespace),
        ("Namespace", manifest.namespace),
    ):
        if route[0] in objects.by_kind and not objects.find(*route) and (found := routes.find(*route)):
            objects.extend([found])
    return "guessed" if unfinished else "finished"


def _record(times: list[int], covered: int, older: int, tally: Counter[str], *, whole: bool) -> Document:
    span = times[-1] - times[0]
    lines = [f"Merged from {counted(len(times), 'snapshot')} over {duration(span)}."]
    if covered < span:
        lines.append(f"In {duration(span - covered)} of that, workloads may have come and gone unseen.")
    if not whole and covered >= LEAST_COVERED * span:
        lines.append(f"That is too short: {older:,} of its workloads are older than the first snapshot.")
    if guessed := tally["guessed"]:
        lines.append(f"{guessed:,} vanished while running, and are taken to have ended midway between two snapshots.")
    if dropped := tally["dropped"]:
        lines.append(f"{dropped:,} vanished without being seen to run, and are left out.")
    annotations = {MERGED: " ".join(lines), MERGED_WHOLE: str(whole).lower()}
    taken = datetime.fromtimestamp(times[-1], UTC)
    return {
        "apiVersion": "kueueui/v1",
        "kind": "DumpInfo",
        "metadata": {"name": "series", "creationTimestamp": taken, "annotations": annotations},
    }


def landmarks(dump: Dump, most: int = 40) -> list[str]:
    """UIDs that outlive workloads, and that no other cluster has. The oldest come first."""
    found = [
        each.value.metadata
        for kind in ("ClusterQueue", "ResourceFlavor", "Cluster")
        for each in dump.home.manifests(kind)
    ]
    # An API server stamps what it stores; a hand-written uid proves nothing.
    stamped = sorted((each.creation_timestamp, each.uid) for each in found if each.uid and each.creation_timestamp)
    return [uid for _, uid in stamped[:most]]
