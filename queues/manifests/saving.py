"""A dump as a file, an archive or a folder that reads back as the same clusters."""

import gzip
import tarfile
import zipfile
from io import BytesIO
from pathlib import Path

import msgspec

from queues.manifests.dump import Dump, Objects
from queues.manifests.errors import InputError
from queues.manifests.files import MANIFEST_SUFFIXES, is_archive, is_read, replace_file
from queues.manifests.writing import to_yaml

# Writing YAML takes about a millisecond an object.
_MOST_OBJECTS_IN_BLOCK_STYLE = 5_000


def as_text(objects: Objects, *, json: bool) -> bytes:
    manifests = list(objects)
    if not json and 0 < len(manifests) <= _MOST_OBJECTS_IN_BLOCK_STYLE:
        return to_yaml(manifest.document() for manifest in manifests).encode()
    # JSON is YAML too.
    items = b",\n".join(b" " + msgspec.json.format(manifest.raw, indent=-1) for manifest in manifests)
    return b'{"apiVersion": "v1", "kind": "List", "items": [\n%s\n]}\n' % items


def _files(dump: Dump, *, json: bool) -> dict[str, bytes]:
    suffix = "json" if json else "yaml"
    return {f"{cluster}.{suffix}": as_text(objects, json=json) for cluster, objects in dump.clusters.items()}


def as_zip(dump: Dump, *, json: bool) -> bytes:
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in _files(dump, json=json).items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _as_tar(dump: Dump, *, json: bool) -> bytes:
    buffer = BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in _files(dump, json=json).items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, BytesIO(data))
    return buffer.getvalue()


def as_one_file(dump: Dump, *, json: bool) -> bytes:
    if len(dump.clusters) > 1:
        raise InputError("a fleet does not fit in one file: write it to a .zip, a .tar.gz or a folder")
    return as_text(dump.home, json=json)


def save(dump: Dump, target: str, *, json: bool = False) -> None:
    """The name decides the form. It is a folder if it is one, ends in `/`, or has no suffix and this is a fleet."""
    path, name = Path(target), target.lower()
    json = json or name.endswith((".json", ".json.gz"))
    if path.is_dir() or name.endswith("/") or (len(dump.clusters) > 1 and not path.suffix):
        return _save_folder(path, _files(dump, json=json))
    pack = as_zip if name.endswith(".zip") else _as_tar if is_archive(name) else as_one_file
    data = pack(dump, json=json)
    return replace_file(path, gzip.compress(data, 6, mtime=0) if name.endswith((".gz", ".tgz")) else data)


def _save_folder(folder: Path, files: dict[str, bytes]) -> None:
    present = (path.relative_to(folder).as_posix() for path in folder.rglob("*"))
    if stray := next((name for name in present if is_read(name, MANIFEST_SUFFIXES) and name not in files), None):
        raise InputError(f"already holds {stray}, which would be read with the dump", source=str(folder))
    for name, data in files.items():
        replace_file(folder / name, data)
