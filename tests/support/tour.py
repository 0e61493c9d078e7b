"""Opens every page, export and API view of a server, by following its links."""

import re
from html import unescape
from io import BytesIO
from typing import NamedTuple
from urllib.parse import parse_qs, urldefrag, urljoin, urlsplit
from zipfile import ZipFile

from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.urls import get_resolver, resolve

from tests.support.server import rows

LINK = re.compile(r'\b(?:href|hx-get)="([/?][^"]*)"')
EXPORTING = {"format", "download"}
TABLES = {"snapshots": "queues_snapshot", "comparisons": "dispatch_comparison", "sweeps": "dispatch_sweep"}
TABLES |= {"scenarios": "dispatch_savedscenario", "fixes": "dispatch_inquiry", "advice": "dispatch_inquiry"}
LATEST_RUNS = "SELECT max(id) FROM dispatch_run GROUP BY snapshot_id"


class Seen(NamedTuple):
    type: str
    is_download: bool
    text: str


def every_url():
    """One address for each pattern, with 1 in each of its blanks."""
    patterns = [pattern for _, pattern, _, _ in extract_views_from_urlpatterns(get_resolver().url_patterns)]
    return {re.sub(r"<[^>]+>", "1", simplify_regex(pattern)) for pattern in patterns}


def tour(server):
    """{address: Seen}, of one address for each view of each stored thing. A link must lead to a page."""
    seen, tried = {}, set()
    linked = ["/", *(f"/snapshots/{pk}/" for [pk] in rows(server, "SELECT id FROM queues_snapshot"))]
    for address in linked:
        if (view := view_of(address)) not in tried:
            tried.add(view)
            status, seen[address] = fetch(server, address)
            assert status == 200, f"{address}: {status}\n{server.log[-3000:]}"
            if seen[address].type == "text/html" and not seen[address].is_download:
                found = (urldefrag(urljoin(address, unescape(link))).url for link in LINK.findall(seen[address].text))
                linked += [each for each in found if not each.startswith("/static/")]

    for address in api_addresses(server, dict(seen)):
        status, answer = fetch(server, address)
        assert status < 500, f"{address}: {status}\n{server.log[-3000:]}"
        seen |= {address: answer} if status == 200 else {}
    return seen


def view_of(address):
    path, query = urlsplit(address).path, parse_qs(urlsplit(address).query)
    match = resolve(path)
    return match.route, match.kwargs.get("pk"), match.kwargs.get("file"), "saved" in query, *EXPORTING & set(query)


def api_addresses(server, pages):
    """Each call for each thing of its kind. Those that name an object, or take a query, follow the pages."""
    for url in sorted(each for each in every_url() if each.startswith("/api/")):
        kind = url.split("/")[2]
        query = f"SELECT id FROM {TABLES[kind]}" if kind in TABLES else LATEST_RUNS
        yield from dict.fromkeys(url.replace("/1/", f"/{pk}/", 1) for [pk] in rows(server, query))
    yield from (f"/api{page}" for page, seen in pages.items() if "planted" in seen.text and page.count("/") > 3)


def fetch(server, address):
    with server.open("GET", address) as response:
        body, kind = response.read(), response.headers.get_content_type()
        if kind == "application/zip":
            body = b"\n".join(map((archive := ZipFile(BytesIO(body))).read, archive.namelist()))
        return response.status, Seen(kind, response.headers.get_content_disposition() == "attachment", body.decode())
