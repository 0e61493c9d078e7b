"""The ways in: uploaded files, paths on disk, and the text of a scenario."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import msgspec

from queues.manifests import limits
from queues.manifests.decoding import Decoder, Document, Manifest
from queues.manifests.documents import as_utf8, list_items, read_documents
from queues.manifests.dump import MANAGER, SINGLE, Dump, Objects
from queues.manifests.errors import InputError, listing, printable
from queues.manifests.files import File, folder_files, is_archive, is_read, is_table, read_file, stem
from queues.manifests.schema.info import TRACE_MARK
from queues.manifests.unpacking import Unpacker
from queues.manifests.yaml_loading import too_deep
lazy from queues.manifests.allowlist import keep
lazy from queues.manifests.traces import stand_in
lazy from queues.manifests.traces.header import find_header
lazy from queues.manifests.traces.rows import TraceReader

Progress = Callable[[float], None]
Clusters = dict[str, list[Manifest]]

# Each cluster has these under the same name, and each with a uid of its own.
_IN_EVERY_CLUSTER = ("Namespace", "ClusterQueue")
_DECLARING_WORKERS = ("MultiKueueCluster", "MultiKueueConfig")


def _quietly(_: float) -> None:
    pass


@contextmanager
def _reading(source: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise error.within(source) from None
    except RecursionError:
        raise too_deep().within(source) from None
    except MemoryError:
        raise InputError("needs more memory than this process may use", source=source) from None


class _Reader:
    def __init__(self, redact: bool, decoder: Decoder | None = None) -> None:
        self.redact = redact
        self.decoder = decoder or Decoder()
        self.unpacker = Unpacker()
        self.objects_left = limits.MAX_OBJECTS
        self.empty: list[str] = []
        self.warnings: list[str] = []
        self.expects_strays = False
        self.strays: dict[str, None] = {}
        # These name queues and priority classes, so they are read last.
        self.traces: list[tuple[str, str]] = []

    def read(self, files: list[File], prefix: str = "", progress: Progress = _quietly) -> list[Manifest]:
        """Read the last file, and take it off the list so that its text can be freed."""
        source = prefix + files[-1][0]
        with _reading(source):
            if is_table(source):
                self.traces.append((source, as_utf8(files.pop()[1]).decode(errors="replace")))
                return []
            if _is_blank(files[-1][1]):
                self.empty.append(source)
            manifests = self._decode(read_documents(files.pop()[1], progress, self.decoder.aliases), source)
            if not self.redact:
                return list(manifests)
            # Read again from what is kept, once the file is gone, so that nothing else stays in memory.
            # A view's copy takes only the room it needs, where the encoder leaves up to half as much again.
            kept = [memoryview(msgspec.json.encode(keep(manifest))).tobytes() for manifest in manifests]
            return [manifest for json in kept if (manifest := self.decoder.decode(json, source))]

    def _decode(self, objects: Iterable[msgspec.Raw | bytes], source: str) -> Iterator[Manifest]:
        decode = self.decoder.decode
        for json in objects:
            self.objects_left -= 1
            if self.objects_left < 0:
                raise InputError(f"the input has more than {limits.MAX_OBJECTS:,} objects")
            try:
                manifest = decode(json, source)
            except InputError:
                if not (self.expects_strays and _is_stray(json)):
                    raise
                self.strays[source] = None
                continue
            if manifest:
                yield manifest
            elif self.decoder.met_list:
                self.decoder.met_list = False
                yield from self._decode(list_items(json) or (), source)

    def read_folder(self, files: Iterable[File], progress: Progress = _quietly, prefix: str = "") -> Clusters:
        """The manifests of a folder or an archive, by cluster."""
        with _reading(prefix):
            unpacked = list(self.unpacker.unpack(files))
        self.expects_strays = len(unpacked) > 1
        if self.expects_strays:
            alone = all(is_table(file[0]) for file in unpacked)
            unpacked = [file for file in unpacked if not is_table(file[0]) or self._is_trace(prefix, file, alone=alone)]
        unpacked.reverse()
        total, done = sum(len(file[1]) for file in unpacked) or 1, 0
        by_file = []
        while unpacked:
            name, size = unpacked[-1][0], len(unpacked[-1][1])
            by_file.append((name, self.read(unpacked, prefix, _part_of(progress, done / total, size / total))))
            done += size
        self.expects_strays = False
        return _by_cluster(by_file)

    def _is_trace(self, prefix: str, file: File, *, alone: bool) -> bool:
        with _reading(prefix + file[0]):
            missing = find_header(as_utf8(file[1])[:65536].decode(errors="replace")).missing
        missing = [column for column in missing if column != "queue" or not alone]
        if len(missing) == 1:
            self.warnings.append(f"{prefix}{file[0]}: was not read as a job trace: it has no {missing[0]} column")
        return not missing

    def _add_traces(self, objects: Objects) -> None:
        reader, is_all_the_work = TraceReader(objects), not objects.by_kind.get("Workload")
        for source, text in self.traces:
            with _reading(source):
                objects.extend(self._decode(map(msgspec.json.encode, reader.workloads(source, text)), source))
        self.warnings += reader.warnings
        made = [*stand_in.stand_in_queues(reader.jobs)] if reader.jobs else []
        if made:
            self.warnings.append(f"{source}: {stand_in.WARNING}")
        if is_all_the_work:
            made.append(TRACE_MARK)
        with _reading(source):
            objects.extend(self._decode(map(msgspec.json.encode, made), source))

    def dump(self, clusters: Clusters, sources: str) -> Dump:
        if not any(clusters.values()) and not self.traces:
            if self.empty:
                raise InputError("is empty", source=self.empty[0])
            if not self.decoder.skipped:
                raise InputError(
                    "no Kubernetes object found; expected the output of `kubectl get … -o yaml`", source=sources
                )
        if MANAGER in clusters:
            clusters[MANAGER] += clusters.pop(SINGLE, [])
        dump = Dump.of(clusters)
        if self.traces:
            self._add_traces(dump.home)
        warnings = [*self.decoder.warnings.values(), *dict.fromkeys(self.decoder.oddities), *self.warnings]
        warnings += [f"{source}: is empty" for source in self.empty]
        if self.strays:
            warnings.append(f"{listing(list(self.strays))}: passed over what is not a Kubernetes object")
        warnings += filter(None, map(_mixed_clusters, clusters.values()))
        skipped = {printable(kind): count for kind, count in self.decoder.skipped.items()}
        return Dump(dump.clusters, list(map(printable, warnings)), skipped)


def _is_blank(data: bytes) -> bool:
    """Nothing but a line end or a byte order mark, which is what a shell leaves of a command that failed."""
    return len(data) < 8 and not data.strip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe")


def _is_stray(json: msgspec.Raw | bytes) -> bool:
    """Another tool's settings, such as a chart's values. A broken object is not, nor is an error message."""
    try:
        keys = msgspec.json.decode(json, type=dict[str, msgspec.Raw]).keys()
    except ValueError, RecursionError:
        return False
    return keys.isdisjoint(["kind", "metadata", "spec", "items"]) and not any(" " in key for key in keys)


def _part_of(progress: Progress, start: float, share: float) -> Progress:
    return lambda fraction: progress(start + share * fraction)


def _mixed_clusters(manifests: list[Manifest]) -> str:
    first: dict[str, Manifest] = {}
    for later in [each for each in manifests if each.kind in _IN_EVERY_CLUSTER and each.value.metadata.uid]:
        earlier = first.setdefault(later.subject, later)
        if earlier.value.metadata.uid != later.value.metadata.uid:
            return (
                f"{listing(sorted({earlier.source, later.source}))}: read as one cluster, but there are two of "
                f"{later.subject}. In a fleet, each worker's file or folder has the name of its MultiKueueCluster"
            )
    return ""


def _by_cluster(by_file: list[tuple[str, list[Manifest]]]) -> Clusters:
    workers = {each.name for _, manifests in by_file for each in manifests if each.kind == "MultiKueueCluster"}
    paths = [PurePosixPath(name).parts for name, _ in by_file]
    # A folder that holds everything says nothing of which cluster a file is from.
    shared = next((depth for depth, parts in enumerate(zip(*paths, strict=False)) if len(set(parts)) > 1), None)
    clusters: Clusters = {MANAGER if workers else SINGLE: []}
    home = next(iter(clusters))
    for path, (_, manifests) in zip(paths, by_file, strict=True):
        names = [] if shared is None else [stem(part) for part in path[shared:]]
        worker = next((name for name in names if name in workers), None)
        # In a Git folder, the file that declares a worker is often named after it.
        if worker and all(each.kind in _DECLARING_WORKERS for each in manifests):
            worker = None
        if worker in (MANAGER, SINGLE):
            raise InputError(f"a worker cannot be called {worker}: that name is taken", source="/".join(path))
        # A failed kubectl leaves a file with nothing in it: that worker is unknown, not empty.
        if manifests:
            clusters.setdefault(worker or home, []).extend(manifests)
    return clusters


def read_dump(
    files: Iterable[File], *, redact: bool, progress: Progress | None = None, may_be_empty: bool = False
) -> Dump:
    """Read files as a folder is read. One that comes alone is read whatever its name."""
    given = sorted(files, key=lambda file: file[0])
    sources = listing([file[0] for file in given])
    if len(given) > 1:
        given = [file for file in given if is_read(file[0])]
    reader = _Reader(redact)
    clusters = reader.read_folder(_draining(given), progress or _quietly)
    return Dump({SINGLE: Objects()}) if may_be_empty and not any(clusters.values()) else reader.dump(clusters, sources)


def _draining(files: list[File]) -> Iterable[File]:
    """Hand the files over without keeping them, so that each is freed once it is read."""
    while files:
        yield files.pop(0)


def read_paths(paths: Sequence[Path], *, redact: bool = False) -> Dump:
    """Files form one cluster; a folder or an archive may be a fleet."""
    reader = _Reader(redact)
    clusters: Clusters = {}
    for path in paths:
        if path.is_dir():
            found = reader.read_folder(folder_files(path, tables=True), prefix=f"{path}/")
        elif is_archive(path.name):
            found = reader.read_folder([(str(path), read_file(path))])
        else:
            found = {SINGLE: reader.read(list(reader.unpacker.unpack([(str(path), read_file(path))])))}
        for cluster, manifests in found.items():
            clusters.setdefault(cluster, []).extend(manifests)
    return reader.dump(clusters, ", ".join(map(str, paths)))


def read_manifests(source: str, data: bytes, *, redact: bool) -> list[Manifest]:
    """The objects of a scenario. As in `kubectl apply`, a field that does not exist is refused."""
    if len(data) > limits.MAX_UPLOAD_BYTES:
        raise InputError(f"is larger than {limits.MAX_UPLOAD_BYTES // limits.GIB} GiB", source=source)
    # What a scenario creates by `generateName` must not replace what the snapshot did.
    reader = _Reader(redact, Decoder(first_suffix=1 << 19))
    manifests = reader.read([(source, data)])
    if reader.traces:
        raise InputError("is a table: a job trace is read with the snapshot, not as a scenario", source=source)
    if warning := next(iter(reader.decoder.warnings.values()), None):
        raise InputError(warning.removesuffix(", and was ignored"))
    if not manifests and reader.decoder.skipped:
        raise InputError(
            f"has no kind that affects scheduling, only {', '.join(reader.decoder.skipped)}", source=source
        )
    return manifests


def from_documents(documents: Iterable[Document], source: str) -> list[Manifest]:
    """Validated manifests from objects that were built or edited in code."""
    decoder = Decoder()
    decoded = (decoder.decode(msgspec.json.encode(document), source) for document in documents)
    return [manifest for manifest in decoded if manifest]
