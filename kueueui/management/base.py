from typing import Any

from django.core.management import BaseCommand

from kueueui.serving.database import migrate

COMMAND_LINE = "command line"  # the actor in the audit log


class DatabaseCommand(BaseCommand):
    """A command that works on a fresh data folder or database as well as on a used one."""

    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        self.check(tags=["kueueui"])
        migrate()
        return super().execute(*args, **options)
