import lzma

import pytest

from tests.releases import FOLDER, TOKEN
from tests.support.everything import settle
from tests.support.server import Server, rows
from tests.support.tour import tour

KEEP_ALL = {"KUEUEUI_KEEP_COMPARISONS_DAYS": "0", "KUEUEUI_KEEP_AUDIT_DAYS": "0"}
DATABASES = sorted(path.name for path in FOLDER.glob("*.sqlite3.xz"))
PAGES = {
    "queues_snapshot": "/snapshots/{}/",
    "dispatch_comparison": "/comparisons/{}/",
    "dispatch_sweep": "/sweeps/{}/",
    "dispatch_inquiry WHERE kind = 'advice'": "/advice/{}/",
    "dispatch_inquiry WHERE kind = 'fixes'": "/api/fixes/{}/",
    "dispatch_savedscenario": "/api/scenarios/{}/",
}


def test_the_first_release_is_among_them():
    assert "0.1.0.sqlite3.xz" in DATABASES


@pytest.mark.timeout(600)
@pytest.mark.parametrize("name", DATABASES)
def test_it_is_migrated_and_every_page_of_it_opens(name, tmp_path):
    (backup := tmp_path / "backup").write_bytes(lzma.decompress((FOLDER / name).read_bytes()))
    server = Server(tmp_path, **KEEP_ALL)
    server.command("restore", str(backup))
    server.token = TOKEN
    failed = "SELECT id FROM queues_snapshot WHERE state = 'failed'"
    failed_before = rows(server, failed)
    stored = [[page.format(pk) for [pk] in rows(server, f"SELECT id FROM {table}")] for table, page in PAGES.items()]
    assert all(stored)

    with server:
        for page in stored[0]:  # the first look has this release's engine work it out anew
            server.get(page)
        settle(server)
        assert {page for pages in stored for page in pages} <= tour(server).keys()
        assert rows(server, failed) == failed_before
        assert "grace\tviewer" in server.command("account", "list")
        again = server.submit("comparisons", {"snapshot": 1, "saved": [1], "mode": "forecast"})
        assert server.wait(again)["state"] == "ready"
    assert "Traceback" not in server.log
