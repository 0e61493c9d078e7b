"""Addresses of static files."""

import os
from functools import cache

from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage


class VersionedStorage(StaticFilesStorage):
    """Changes a file's address when the file changes, so that browsers can keep it for long."""

    def url(self, name: str | None) -> str:
        return super().url(name) + version_query(name or "")


@cache
def version_query(name: str) -> str:
    path = finders.find(name)
    if not path or not os.path.isfile(path):
        return ""
    stat = os.stat(path)
    return f"?v={int(stat.st_mtime):x}-{stat.st_size:x}"
