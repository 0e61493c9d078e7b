"""Copies of the embedded database. PostgreSQL has its own tools for this."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from django.core.management import CommandError
from django.db import connection

from kueueui.storage.datadir import private_folder


def back_up(target: Path) -> None:
    copy(embedded_database("pg_dump --format=custom"), target)


def restore(source: Path) -> None:
    database = embedded_database("pg_restore")
    # A journal left from another database would be played into this one.
    if database.parent.is_dir() and any(database.parent.glob(f"{database.name}*")):
        raise CommandError(f"{database.parent} has a database. Move it away, or restore to another KUEUEUI_DATA_DIR.")
    private_folder(database.parent)
    copy(source, database)


def embedded_database(instead: str) -> Path:
    if connection.vendor != "sqlite":
        raise CommandError(f"This is for the embedded database. With PostgreSQL, use {instead}.")
    return Path(connection.settings_dict["NAME"])


def copy(source: Path, target: Path) -> None:
    """A consistent copy, even while the source is in use. The target appears whole or not at all."""
    if target.exists():
        raise CommandError(f"{target} exists already.")
    try:
        with (
            closing(sqlite3.connect(f"{source.absolute().as_uri()}?mode=ro", uri=True, timeout=60)) as original,
            tempfile.TemporaryDirectory(dir=target.parent) as folder,
        ):
            original.execute("SELECT count(*) FROM queues_snapshot")  # or it is some other program's
            draft = Path(folder) / "draft"
            draft.touch(mode=0o600)
            original.execute("VACUUM INTO ?", [str(draft)])
            draft.rename(target)
    except (sqlite3.Error, OSError) as error:
        raise CommandError(f"Cannot copy the database {source} to {target}: {error}") from error
