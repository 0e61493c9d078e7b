"""A snapshot's objects: compressed chunks in their original order, and an index of one line for each object."""

import gc
import hashlib
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from queues.manifests.dump import Dump
from queues.manifests.errors import InputError
from queues.models import Snapshot, SnapshotBlob

CHUNK_OBJECTS = 200  # part of the stored format: an object's chunk follows from its line in the index
INDEX = "index"
CACHED_DUMPS = 2

Row = tuple[str, bytes]  # the cluster's name, and the object as JSON
_chunk_decoder = msgspec.msgpack.Decoder(list[Row])
_dumps: dict[str, Dump] = {}


class Key(NamedTuple):
    cluster: str
    kind: str
    namespace: str
    name: str


_key_decoder = msgspec.json.Decoder(Key)


@dataclass
class Packed:
    blobs: list[SnapshotBlob]
    digest: str
    kept: dict[str, dict[str, int]]
    object_count: int


def pack(snapshot: Snapshot, dump: Dump) -> Packed:
    """Unsaved rows for a dump, made before the transaction that saves them so that it stays short."""
    index, rows = [], []
    kept = {cluster: Counter[str]() for cluster in dump.clusters}
    for cluster, manifest in dump.manifests():
        index.append(Key(cluster, manifest.kind, manifest.namespace or "", manifest.name))
        rows.append((cluster, bytes(manifest.raw)))
        kept[cluster][manifest.kind] += 1

    digest = hashlib.sha256(msgspec.json.encode([dump.skipped, dump.warnings]))
    blobs = [SnapshotBlob.holding(msgspec.json.Encoder().encode_lines(index), snapshot=snapshot, name=INDEX)]
    for start in range(0, len(rows), CHUNK_OBJECTS):
        chunk = msgspec.msgpack.encode(rows[start : start + CHUNK_OBJECTS])
        digest.update(chunk)
        blobs.append(SnapshotBlob.holding(chunk, snapshot=snapshot, name=chunk_name(start)))
    return Packed(blobs, digest.hexdigest(), {cluster: dict(kinds) for cluster, kinds in kept.items()}, len(rows))


def load(snapshot: Snapshot) -> Dump:
    """The whole snapshot, decoded and shared: for workers, never for pages."""
    dump = _dumps.get(snapshot.digest)
    if dump is None:
        dump = restore(snapshot)
    remember(snapshot.digest, dump)
    return dump


def restore(snapshot: Snapshot) -> Dump:
    """The dump as it was read, so that a result does not depend on which worker had it cached."""
    blobs = list(snapshot.blobs.order_by("name"))
    if not blobs:
        raise InputError("The snapshot has been deleted.")
    rows = (row for blob in blobs if blob.name != INDEX for row in _chunk_decoder.decode(blob.content()))
    return Dump(Dump.restore(rows).clusters, list(snapshot.warnings), dict(snapshot.skipped))


def remember(digest: str, dump: Dump) -> None:
    _dumps.pop(digest, None)
    _dumps[digest] = dump
    if len(_dumps) > CACHED_DUMPS:
        del _dumps[next(iter(_dumps))]


def make_room() -> None:
    """Before a large import, which would otherwise come on top of earlier snapshots and their runs."""
    _dumps.clear()
    gc.collect()


def find(snapshot: Snapshot, key: Key) -> dict[str, Any] | None:
    """One object, for the price of the index and one chunk."""
    lines, line = _index(snapshot), msgspec.json.encode(key)
    return msgspec.json.decode(read(snapshot, [lines.index(line)])[0][1], type=dict) if line in lines else None


def keys(snapshot: Snapshot, kinds: Collection[str] | None = None) -> list[Key]:
    lines = _index(snapshot)
    return [_key_decoder.decode(lines[position]) for position in _positions(snapshot, lines, kinds)]


def rows_of(snapshot: Snapshot, kinds: Collection[str]) -> list[Row]:
    """Every object of some kinds, with its cluster. Only the chunks that hold one are read."""
    return read(snapshot, [*_positions(snapshot, _index(snapshot), kinds)])


def _index(snapshot: Snapshot) -> list[bytes]:
    return snapshot.blobs.get(name=INDEX).content().splitlines()


def _positions(snapshot: Snapshot, lines: list[bytes], kinds: Collection[str] | None) -> Iterator[int]:
    """A cluster's objects of one kind are stored together, so the first line of each such stretch tells all."""
    end = 0
    while end < len(lines):
        first = _key_decoder.decode(lines[end])
        start, end = end, end + snapshot.kept[first.cluster][first.kind]
        if kinds is None or first.kind in kinds:
            yield from range(start, end)


def read(snapshot: Snapshot, positions: list[int]) -> list[Row]:
    blobs = snapshot.blobs.filter(name__in={chunk_name(position) for position in positions})
    chunks = {blob.name: _chunk_decoder.decode(blob.content()) for blob in blobs}
    return [chunks[chunk_name(position)][position % CHUNK_OBJECTS] for position in positions]


def chunk_name(position: int) -> str:
    return f"chunk-{position // CHUNK_OBJECTS:06}"
