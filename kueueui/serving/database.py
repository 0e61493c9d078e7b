import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from kueueui.storage.datadir import private_folder

MIGRATION_LOCK = 0x6B75657565  # any number that other users of the database do not lock


def migrate() -> None:
    """Bring the database up to date. Processes that start together take turns."""
    try:
        with exclusively():
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except (OperationalError, OSError) as error:
        raise CommandError(f"Cannot open the database: {error}") from error


@contextmanager
def exclusively() -> Iterator[None]:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
    else:
        with (private_folder(settings.DATA_DIR) / "migrate.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
