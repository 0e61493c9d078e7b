"""A server that holds one of everything, looked at from every side."""

import csv
import json
import re
from io import BytesIO, StringIO
from urllib.parse import unquote, urlsplit

import polars as pl
import pytest
from django.urls import resolve

from dispatch.models import RunBlob
from tests.support.everything import SECRET, store_everything
from tests.support.server import Server, rows
from tests.support.tour import every_url, tour

pytestmark = pytest.mark.timeout(600)

NEVER_LINKED = {"/sign-in/", "/sign-in/link/", "/comparisons/1/progress/"}
NOT_DRAWN = ("legendgroup", "meta")


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("everything"), KUEUEUI_LOG_LEVEL="INFO") as server:
        store_everything(server)
        yield server


@pytest.fixture(scope="module")
def seen(full):
    return tour(full)


def planted(seen, *types):
    found = {address: each.text for address, each in seen.items() if each.type in types and "planted" in each.text}
    assert found
    return found.items()


def test_the_tour_reaches_every_page(full, seen):
    reached = {resolve(urlsplit(address).path).route for address in seen}
    missed = {url for url in every_url() if resolve(url).route not in reached and not url.startswith("/api/")}
    assert {url for url in missed - NEVER_LINKED if full.call("GET", url)[0] != 405} == set()


def test_no_secret_is_in_a_page_an_export_the_log_or_the_data_folder(full, seen):
    assert [address for address, each in seen.items() if SECRET in each.text] == []
    files = {path.name: path.read_bytes() for path in full.folder.rglob("*") if path.is_file()}
    assert files.keys() >= {"log", "kueueui.sqlite3", "kueueui.sqlite3-wal"}
    assert [name for name, content in files.items() if SECRET.encode() in content] == []


def test_no_secret_is_in_what_is_stored_compressed(full):
    def text(version, data):
        content = RunBlob(version=version, data=data).content()
        return str(pl.read_parquet(BytesIO(content)).rows()).encode() if content.startswith(b"PAR1") else content

    tables = rows(full, "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE c.name = 'version'")
    stored = b"".join(text(*row) for [table] in tables for row in rows(full, f"SELECT version, data FROM {table}"))
    assert b"planted" in stored
    assert SECRET.encode() not in stored


def test_markup_stays_text_in_pages_and_reports(seen):
    assert [address for address, text in planted(seen, "text/html") if "<planted" in text] == []


def test_markup_stays_text_in_charts(seen):
    def drawn(pairs):
        return {key: value for key, value in pairs if key not in NOT_DRAWN}

    for address, text in planted(seen, "text/html"):
        for figure in re.findall(r'data-chart><script type="application/json">(.*?)</script>', text):
            assert not re.search(r"(<|%\{)planted", str(json.loads(figure, object_pairs_hook=drawn))), address
    assert any("\\u0026lt;planted" in text for _, text in planted(seen, "text/html"))


def test_markup_stays_text_in_markdown(seen):
    for address, text in planted(seen, "text/markdown", "application/zip"):
        prose = [line for line in text.splitlines() if not re.match(r"[ -]*\w+: ", line)]  # the rest is YAML
        assert not re.search(r"(?<!\\)<planted|(?<!\\)\]\(planted", "\n".join(prose)), address


def test_no_cell_of_a_csv_file_is_a_formula(seen):
    for address, text in planted(seen, "text/csv"):
        assert not [cell for row in csv.reader(StringIO(text)) for cell in row if cell.startswith("=")], address


def test_every_download_is_in_the_audit_log(full, seen):
    downloads = {unquote(address) for address, each in seen.items() if each.is_download}
    assert set() < downloads <= {unquote(subject) for [subject] in rows(full, "SELECT subject FROM kueueui_auditevent")}


def test_deleting_the_snapshots_leaves_only_saved_scenarios(full, seen):
    """Last, since it empties the server."""
    for [pk] in rows(full, "SELECT id FROM queues_snapshot"):
        assert full.call("DELETE", f"/api/snapshots/{pk}/")[0] == 204
    tables = rows(full, "SELECT name FROM sqlite_master WHERE type = 'table'")
    ours = [table for [table] in tables if table.startswith(("queues_", "dispatch_"))]
    assert [table for table in ours if rows(full, f"SELECT 1 FROM {table}")] == ["dispatch_savedscenario"]
