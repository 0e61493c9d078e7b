"""The ways in: uploaded files, paths on disk, and the text of a scenario."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePosixPath

import msgspec

from queues.manifests import limits
from queues.manifests.decoding import Decoder, Document, Manifest
from queues.manifests.documents import read_documents
from queues.manifests.dump import MANAGER, SINGLE, Dump, Objects
from queues.manifests.errors import InputError
from queues.manifests.files import File, Unpacker, folder_files, is_archive, is_read, read_file, stem

Progress = Callable[[float], None]


class _Reader:
    def __init__(self, redact: bool) -> None:
        self.redact = redact
        self.decoder = Decoder()
        self.unpacker = Unpacker()
        self.objects_left = limits.MAX_OBJECTS
        self.empty: list[str] = []

    def read(self, source: str, data: bytes, progress: Progress = lambda _: None) -> list[Manifest]:
        manifests = []
        decode = self._decode_redacted if self.redact else self.decoder.decode
        seen = 0
        try:
            for seen, json in enumerate(read_documents(data, progress), 1):
                if seen > self.objects_left:
                    raise InputError(f"the input has more than {limits.MAX_OBJECTS:,} objects")
                if manifest := decode(json, source):
                    manifests.append(manifest)
        except InputError as error:
            raise error.within(source) from None
        self.objects_left -= seen
        if not seen and len(data) < 8 and not data.strip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe"):
            self.empty.append(source)
        return manifests

    def _decode_redacted(self, json: msgspec.Raw | bytes, source: str) -> Manifest | None:
        from queues.manifests.allowlist import keep

        manifest = self.decoder.decode(json, source)
        # Read again from what is kept, so that nothing else stays in memory.
        return manifest and self.decoder.decode(msgspec.json.encode(keep(manifest)), source)

    def read_folder(self, files: Iterable[File], progress: Progress, prefix: str = "") -> dict[str, list[Manifest]]:
        """The manifests of a folder or an archive, by cluster."""
        unpacked = list(self.unpacker.unpack(files))
        total, done = sum(len(data) for _, data in unpacked) or 1, 0
        by_file = []
        unpacked.reverse()
        while unpacked:
            name, data = unpacked.pop()
            size = len(data)
            by_file.append((name, self.read(prefix + name, data, _part_of(progress, done / total, size / total))))
            done += size
        return _by_cluster(by_file)

    def dump(self, clusters: dict[str, list[Manifest]], sources: str) -> Dump:
        if not any(clusters.values()):
            if self.empty:
                raise InputError("is empty", source=self.empty[0])
            if not self.decoder.skipped:
                raise InputError(
                    "no Kubernetes object found; expected the output of `kubectl get … -o yaml`", source=sources
                )
        home = MANAGER if MANAGER in clusters else SINGLE
        loose = clusters.pop(SINGLE, []) if home == MANAGER else []
        objects = {name: Objects(clusters.get(name, ())) for name in [home, *sorted(clusters.keys() - {home})]}
        objects[home].extend(loose)
        warnings = [*self.decoder.warnings.values(), *dict.fromkeys(self.decoder.oddities)]
        warnings += [f"{source}: is empty" for source in self.empty]
        return Dump(objects, warnings, dict(self.decoder.skipped))


def _part_of(progress: Progress, start: float, share: float) -> Progress:
    return lambda fraction: progress(start + share * fraction)


def _by_cluster(by_file: list[tuple[str, list[Manifest]]]) -> dict[str, list[Manifest]]:
    workers = {each.name for _, manifests in by_file for each in manifests if each.kind == "MultiKueueCluster"}
    paths = [PurePosixPath(name).parts for name, _ in by_file]
    # A folder that holds everything says nothing of which cluster a file is from.
    shared = next((depth for depth, parts in enumerate(zip(*paths, strict=False)) if len(set(parts)) > 1), None)
    clusters: dict[str, list[Manifest]] = {MANAGER if workers else SINGLE: []}
    home = next(iter(clusters))
    for path, (_, manifests) in zip(paths, by_file, strict=True):
        names = [] if shared is None else [stem(part) for part in path[shared:]]
        worker = next((name for name in names if name in workers), None)
        if worker in (MANAGER, SINGLE):
            raise InputError(f"a worker cannot be called {worker}: that name is taken", source="/".join(path))
        clusters.setdefault(worker or home, []).extend(manifests)
    return clusters


def read_dump(
    files: Iterable[File], *, redact: bool, progress: Progress | None = None, may_be_empty: bool = False
) -> Dump:
    """Read files as a folder is read. One that comes alone is read whatever its name."""
    given = sorted(files, key=lambda file: file[0])
    sources = ", ".join(name for name, _ in given[:3])
    if len(given) > 1:
        given = [file for file in given if is_read(file[0])]
    reader = _Reader(redact)
    clusters = reader.read_folder(_draining(given), progress or (lambda _: None))
    return Dump({SINGLE: Objects()}) if may_be_empty and not any(clusters.values()) else reader.dump(clusters, sources)


def _draining(files: list[File]) -> Iterable[File]:
    """Hand the files over without keeping them, so that each is freed once it is read."""
    while files:
        yield files.pop(0)


def read_paths(paths: Sequence[Path], *, redact: bool = False) -> Dump:
    """Files form one cluster; a folder or an archive may be a fleet."""
    reader = _Reader(redact)
    clusters: dict[str, list[Manifest]] = {}
    for path in paths:
        if path.is_dir():
            found = reader.read_folder(folder_files(path), lambda _: None, f"{path}/")
        elif is_archive(path.name):
            found = reader.read_folder([(str(path), read_file(path))], lambda _: None)
        else:
            ((name, data),) = reader.unpacker.unpack([(str(path), read_file(path))])
            found = {SINGLE: reader.read(name, data)}
        for cluster, manifests in found.items():
            clusters.setdefault(cluster, []).extend(manifests)
    return reader.dump(clusters, ", ".join(map(str, paths)))


def read_manifests(source: str, data: bytes, *, redact: bool) -> list[Manifest]:
    """The objects of a scenario. As in `kubectl apply`, a field that does not exist is refused."""
    if len(data) > limits.MAX_UPLOAD_BYTES:
        raise InputError(f"is larger than {limits.MAX_UPLOAD_BYTES // limits.GIB} GiB", source=source)
    reader = _Reader(redact)
    manifests = reader.read(source, data)
    for warning in reader.decoder.warnings.values():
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
