"""Folders and archives as a flat series of named files. Nothing is ever unpacked to disk."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO

from queues.manifests import limits
from queues.manifests.errors import InputError

File = tuple[str, bytes]

MANIFEST_SUFFIXES = (".yaml", ".yml", ".json")
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz")
_READ_SUFFIXES = (*MANIFEST_SUFFIXES, *ARCHIVE_SUFFIXES, *(f"{suffix}.gz" for suffix in MANIFEST_SUFFIXES))


def is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVE_SUFFIXES)


def is_read(name: str, suffixes: tuple[str, ...] = _READ_SUFFIXES) -> bool:
    """Hidden files include `.git` and the `._x.yaml` twins that macOS puts in archives."""
    hidden = any(part.startswith(".") and part != ".." for part in PurePosixPath(name).parts)
    return name.lower().endswith(suffixes) and not hidden


def stem(name: str) -> str:
    """`jp-osa` for `jp-osa.yaml`, `jp-osa.json.gz` and `jp-osa.tar.gz`."""
    suffix = max((each for each in _READ_SUFFIXES if name.lower().endswith(each)), key=len, default="")
    return name[: len(name) - len(suffix)]


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.MAX_UPLOAD_BYTES:
            raise InputError(f"is larger than {limits.MAX_UPLOAD_BYTES // limits.GIB} GiB", source=str(path))
        return path.read_bytes()
    except OSError as error:
        raise InputError(error.strerror or "cannot be read", source=str(path)) from None


def replace_file(path: Path, data: bytes) -> None:
    """Write a file that only its owner can read. An earlier one stays until this one is whole."""
    import tempfile

    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=path.resolve().parent) as folder:
            draft = Path(folder, "draft")
            draft.touch(0o600)
            draft.write_bytes(data)
            draft.replace(path.resolve())
    except OSError as error:
        raise InputError(error.strerror or "cannot be written", source=str(path)) from None


def folder_files(folder: Path) -> Iterator[File]:
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if is_read(name, MANIFEST_SUFFIXES) and path.is_file():
            yield name, read_file(path)


class Unpacker:
    """Opens archives and `.gz` files, within one budget for the whole input."""

    def __init__(self) -> None:
        self._bytes_left = limits.MAX_UNPACKED_BYTES
        self._files_left = limits.MAX_FILES

    def unpack(self, files: Iterable[File]) -> Iterator[File]:
        for name, data in files:
            self._count_file(name)
            if is_archive(name) or name.lower().endswith(".gz"):
                yield from sorted(self._open(name, data), key=lambda file: file[0])
            else:
                yield name, data

    def _open(self, name: str, data: bytes) -> Iterator[File]:
        import gzip
        import tarfile
        import zipfile
        import zlib

        try:
            if name.lower().endswith(".zip"):
                with zipfile.ZipFile(BytesIO(data)) as zipped:
                    for entry in zipped.infolist():
                        self._count_file(name)
                        inner = entry.filename.replace("\\", "/")
                        if is_read(inner, MANIFEST_SUFFIXES):
                            self._spend(name, entry.file_size)
                            yield f"{name}/{inner}", zipped.read(entry)
            elif is_archive(name):
                with tarfile.open(fileobj=BytesIO(data), mode="r|*") as tar:
                    for member in tar:
                        self._count_file(name)
                        self._spend(name, member.size)
                        if member.isfile() and is_read(member.name, MANIFEST_SUFFIXES):
                            stream: IO[bytes] | None = tar.extractfile(member)
                            yield f"{name}/{PurePosixPath(member.name)}", stream.read() if stream else b""
            else:
                with gzip.open(BytesIO(data)) as unzipped:
                    # A gzip file does not state its size: measure it before holding any of it.
                    while block := unzipped.read(1 << 24):
                        self._spend(name, len(block))
                yield name, gzip.decompress(data)
        except (zipfile.BadZipFile, tarfile.TarError, zlib.error, OSError, EOFError, RuntimeError) as error:
            raise InputError(f"cannot be unpacked: {error}", source=name) from None

    def _count_file(self, name: str) -> None:
        self._files_left -= 1
        if self._files_left < 0:
            raise InputError(f"the input has more than {limits.MAX_FILES:,} files", source=name)

    def _spend(self, name: str, size: int) -> None:
        self._bytes_left -= size
        if self._bytes_left < 0:
            raise InputError(f"unpacks to more than {limits.MAX_UNPACKED_BYTES // limits.GIB} GiB", source=name)
