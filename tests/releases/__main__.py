"""Writes this release's database into this folder. Run `make release-database` once, as the release is made."""

import lzma
import os
import sqlite3
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from kueueui.access.credentials import digest  # noqa: E402
from tests.releases import FOLDER, TOKEN  # noqa: E402
from tests.support.everything import store_everything  # noqa: E402
from tests.support.server import ROOT, Server  # noqa: E402

version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
    store_everything(server)
    server.command("backup", str(copy := Path(folder, "copy")))
    with closing(sqlite3.connect(copy)) as database, database:
        database.execute("UPDATE kueueui_token SET digest = ? WHERE name = 'tests'", [digest(TOKEN)])
    (FOLDER / f"{version}.sqlite3.xz").write_bytes(lzma.compress(copy.read_bytes()))
