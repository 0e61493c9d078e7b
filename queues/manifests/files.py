"""Folders and archives as a flat series of named files. Nothing is ever unpacked to disk."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path, PurePosixPath

from queues.manifests import limits
from queues.manifests.errors import InputError

File = tuple[str, bytes]

MANIFEST_SUFFIXES = (".yaml", ".yml", ".json")
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz")
_TABLE_SUFFIXES = (".csv", ".tsv")
_PLAIN_SUFFIXES = (*MANIFEST_SUFFIXES, *_TABLE_SUFFIXES)
_READ_SUFFIXES = (*_PLAIN_SUFFIXES, *ARCHIVE_SUFFIXES, *(f"{suffix}.gz" for suffix in _PLAIN_SUFFIXES))
_GZIP_MAGIC = b"\x1f\x8b"


def is_table(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(_TABLE_SUFFIXES)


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
    except MemoryError:
        raise InputError("is larger than the memory that this process may use", source=str(path)) from None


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


def folder_files(folder: Path, *, tables: bool = False) -> Iterator[File]:
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if is_read(name, _PLAIN_SUFFIXES if tables else MANIFEST_SUFFIXES) and path.is_file():
            yield name, read_file(path)


class Unpacker:
    """Opens archives and `.gz` files, within one budget for the whole input. Sizes are counted before any is held."""

    def __init__(self) -> None:
        self._packed = self._unpacked = self._files = 0

    def unpack(self, files: Iterable[File]) -> Iterator[File]:
        for name, data in files:
            self._count_files(name, 1)
            self._packed += len(data)
            if is_archive(name) or name.lower().endswith(".gz"):
                yield from sorted(self._open(name, data), key=lambda file: file[0])
            else:
                self._spend(name, len(data))
                yield name, data

    def _open(self, name: str, data: bytes) -> list[File]:
        import tarfile
        import zipfile
        import zlib

        try:
            if name.lower().endswith(".zip"):
                return list(self._unzip(name, data))
            # Browsers unpack a `.gz` as they download it, and keep the name.
            plain = self._gunzip(name, data) if data.startswith(_GZIP_MAGIC) else data
            return list(self._untar(name, plain)) if is_archive(name) else [(name, plain)]
        except (zipfile.BadZipFile, tarfile.TarError, zlib.error, OSError, EOFError, RuntimeError, ValueError) as error:
            raise InputError(f"cannot be unpacked: {error}", source=name) from None

    def _gunzip(self, name: str, data: bytes) -> bytes:
        import gzip

        packed = BytesIO(data)
        with gzip.open(packed) as stream:
            while block := stream.read(1 << 22):
                self._spend(name, len(block), unread=len(data) - packed.tell())
            size = stream.tell()
            stream.seek(0)
            return stream.read(size)

    def _unzip(self, name: str, data: bytes) -> Iterator[File]:
        import zipfile

        with zipfile.ZipFile(BytesIO(data)) as zipped:
            self._count_files(name, len(zipped.infolist()))
            entries = [(entry.filename.replace("\\", "/"), entry) for entry in zipped.infolist()]
            entries = [(inner, entry) for inner, entry in entries if is_read(inner, _PLAIN_SUFFIXES)]
            self._spend(name, sum(entry.file_size for _, entry in entries))
            for inner, entry in entries:
                # The other methods unpack all at once, whatever size the entry states.
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InputError("cannot be unpacked: use ordinary (deflate) compression", source=name)
                with zipped.open(entry) as stream:
                    yield f"{name}/{inner}", stream.read(entry.file_size + 1)

    def _untar(self, name: str, data: bytes) -> Iterator[File]:
        import tarfile

        with tarfile.open(fileobj=BytesIO(data), mode="r:") as tar:
            for member in tar:
                self._count_files(name, 1)
                if member.issparse():
                    self._spend(name, member.size)
                if member.isfile() and is_read(member.name, _PLAIN_SUFFIXES) and (stream := tar.extractfile(member)):
                    yield f"{name}/{PurePosixPath(member.name)}", stream.read()
            # The library takes an archive that stops between two files for a whole one.
            if not data.startswith(bytes(tarfile.BLOCKSIZE), tar.offset):
                raise InputError("cannot be unpacked: it was cut short, or is damaged", source=name)

    def _count_files(self, name: str, count: int) -> None:
        self._files += count
        if self._files > limits.MAX_FILES:
            raise InputError(f"the input has more than {limits.MAX_FILES:,} files", source=name)

    def _spend(self, name: str, size: int, unread: int = 0) -> None:
        self._unpacked += size
        if self._unpacked > limits.MAX_UNPACKED_BYTES:
            raise InputError(f"unpacks to more than {limits.MAX_UNPACKED_BYTES // limits.GIB} GiB", source=name)
        if self._unpacked > max(64 << 20, (self._packed - unread) * limits.MAX_COMPRESSION):
            raise InputError(f"unpacks to more than {limits.MAX_COMPRESSION} times its size", source=name)
