"""Lists are in the right order on every page, and cost the same queries whatever their length."""

import csv
import random
from io import StringIO

import polars as pl
import pytest
from django.db import connection
from django.http import QueryDict
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from kueueui.links import Links
from kueueui.queries.listing import Listing, csv_response
from queues.models import Snapshot
from tests.builders import flat, job, queue, running
from tests.support.work import import_snapshot


@pytest.mark.parametrize("sort", ["", "word", "-word,number", "-number,word", "number,-word"])
def test_pages_follow_one_stable_order_with_blanks_last(sort):
    rng = random.Random(1)
    rows = [{"word": rng.choice(["a", "b", None]), "number": rng.choice([1, 2, None]), "id": n} for n in range(500)]
    listing = Listing(pl.DataFrame(rows), QueryDict(f"sort={sort}"))
    for key in filter(None, reversed(sort.split(","))):
        name = key.removeprefix("-")
        known = sorted((each for each in rows if each[name]), key=lambda each: each[name], reverse=key != name)
        rows = known + [each for each in rows if not each[name]]
    assert flat(listing.slice(start, 70) for start in range(0, 500, 70)) == listing.matching.to_dicts() == rows


def test_a_link_is_the_one_that_django_would_make():
    cluster, name = "eu west%", "a b/ü?#%20&=+:@~'\"<-/"
    assert Links(Snapshot(pk=3)).workload(cluster, name) == reverse("workload", args=[3, cluster, name])


def test_queries_do_not_grow_with_the_snapshot(operator):
    def queries(teams):
        names = [f"team-{number}" for number in range(teams)]
        objects = flat(
            queue(name, 4, cohort=name[:6]) + running(f"{name}/a", 4) + job(f"{name}/b", 4) for name in names
        )
        pk, counts = import_snapshot(objects).pk, {}
        lists = ("workloads", "cluster-queues", "local-queues", "cohorts", "flavors", "clusters", "ledger", "findings")
        addresses = [f"{door}/snapshots/{{}}/{name}/" for name in lists for door in ("", "/api")]
        for address in ("/snapshots/{}/", "/snapshots/{}/over-time/", "/snapshots/{}/what-if/", *addresses):
            with CaptureQueriesContext(connection) as made:
                assert operator.get(address.format(pk)).status_code == 200
            counts[address] = len(made)
        return counts

    assert queries(3) == queries(70)


def test_only_text_that_a_spreadsheet_would_run_gets_an_apostrophe():
    risky = [*(f"{sign}1" for sign in "=+-@＝＋－＠\t\r\n"), " =1", "\N{NO-BREAK SPACE}@a"]
    harmless = ["", "0", "9=", "A", "z-", "_a", " a", "é", "{", ":"]
    # A column for each, since a column is looked at as a whole.
    table = pl.DataFrame({str(place): ["plain", text] for place, text in enumerate(risky + harmless)})
    *_, written = csv.reader(StringIO(csv_response(table, "all").text, newline=""))
    assert written == [*(f"'{text}" for text in risky), *harmless]
