"""The data folder: made on first use, and private to its owner."""

import os
import secrets
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

RESERVE_BYTES = 4 * 2**20


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def stored_secret_key(data_dir: Path) -> str:
    path = data_dir / "secret-key"
    if not path.exists():
        # Linking a finished file means that processes which start together agree on one whole key.
        with tempfile.NamedTemporaryFile("w", dir=private_folder(data_dir)) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


def tend_reserve(data_dir: Path) -> bool:
    """Hold some space back and give it up when the disk is full, so that a job can still record that it failed.

    Returns whether the disk was full.
    """
    reserve, free = data_dir / "reserve", shutil.disk_usage(data_dir).free
    if free < RESERVE_BYTES // 16:
        reserve.unlink(missing_ok=True)
        return True
    if free > RESERVE_BYTES * 2 and not reserve.exists():
        reserve.write_bytes(os.urandom(RESERVE_BYTES))  # zeros would take no space on a disk that compresses
    return False
