"""Which files are read, reading them from disk, and writing one."""

import tempfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from queues.manifests import limits
from queues.manifests.errors import InputError

File = tuple[str, bytes]

MANIFEST_SUFFIXES = (".yaml", ".yml", ".json")
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz")
_TABLE_SUFFIXES = (".csv", ".tsv")
PLAIN_SUFFIXES = (*MANIFEST_SUFFIXES, *_TABLE_SUFFIXES)
_READ_SUFFIXES = (*PLAIN_SUFFIXES, *ARCHIVE_SUFFIXES, *(f"{suffix}.gz" for suffix in PLAIN_SUFFIXES))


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
        if is_read(name, PLAIN_SUFFIXES if tables else MANIFEST_SUFFIXES) and path.is_file():
            yield name, read_file(path)
