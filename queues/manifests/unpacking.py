"""Archives as a flat series of named files. Nothing is ever unpacked to disk.

Most inputs are plain files, so the archive modules are imported on use and commands start without them.
"""

import zlib
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import PurePosixPath
lazy import gzip
lazy import tarfile
lazy import zipfile

from queues.manifests import limits
from queues.manifests.errors import InputError
from queues.manifests.files import PLAIN_SUFFIXES, File, is_archive, is_read

_GZIP_MAGIC = b"\x1f\x8b"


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
        try:
            if name.lower().endswith(".zip"):
                return list(self._unzip(name, data))
            # Browsers unpack a `.gz` as they download it, and keep the name.
            plain = self._gunzip(name, data) if data.startswith(_GZIP_MAGIC) else data
            return list(self._untar(name, plain)) if is_archive(name) else [(name, plain)]
        except (zipfile.BadZipFile, tarfile.TarError, zlib.error, OSError, EOFError, RuntimeError, ValueError) as error:
            raise InputError(f"cannot be unpacked: {error}", source=name) from None

    def _gunzip(self, name: str, data: bytes) -> bytes:
        packed = BytesIO(data)
        with gzip.open(packed) as stream:
            while block := stream.read(1 << 22):
                self._spend(name, len(block), unread=len(data) - packed.tell())
            size = stream.tell()
            stream.seek(0)
            return stream.read(size)

    def _unzip(self, name: str, data: bytes) -> Iterator[File]:
        with zipfile.ZipFile(BytesIO(data)) as zipped:
            self._count_files(name, len(zipped.infolist()))
            entries = [(entry.filename.replace("\\", "/"), entry) for entry in zipped.infolist()]
            entries = [(inner, entry) for inner, entry in entries if is_read(inner, PLAIN_SUFFIXES)]
            self._spend(name, sum(entry.file_size for _, entry in entries))
            for inner, entry in entries:
                # The other methods unpack all at once, whatever size the entry states.
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InputError("cannot be unpacked: use ordinary (deflate) compression", source=name)
                with zipped.open(entry) as stream:
                    yield f"{name}/{inner}", stream.read(entry.file_size + 1)

    def _untar(self, name: str, data: bytes) -> Iterator[File]:
        with tarfile.open(fileobj=BytesIO(data), mode="r:") as tar:
            for member in tar:
                self._count_files(name, 1)
                if member.issparse():
                    self._spend(name, member.size)
                if member.isfile() and is_read(member.name, PLAIN_SUFFIXES) and (stream := tar.extractfile(member)):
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
