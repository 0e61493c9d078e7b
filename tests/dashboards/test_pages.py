"""The dashboards, as an operator reads them."""

import csv
import json
import re
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from dispatch.comparisons import read_draft, start_comparison
from tests.builders import condition, flat, job, kube, manager, pod_set, queue, running
from tests.dashboards.inputs import HEAD_OF_LINE, KUEUES_WORDS, LOOP, RACKS, TEAMS
from tests.support.work import as_bytes, compare, import_snapshot

pytestmark = pytest.mark.django_db
SCRIPT = re.compile(r"<script.*?</script>", re.S)
FLEET = {
    "manager.json": flat([manager("a", ["w", "absent"]), job("a/one", 8)]),
    "w.json": queue("a", 8) + running("a/local", 4),
}
LISTS = (
    "",
    "workloads/",
    "cluster-queues/",
    "local-queues/",
    "cohorts/",
    "ledger/",
    "flavors/",
    "clusters/",
    "over-time/",
)


@pytest.fixture
def visit(operator):
    def opening(source):
        base = import_snapshot(source).get_absolute_url()
        return lambda path="": operator.get(base + path, follow=True)

    return opening


def text(response):
    assert response.status_code == 200
    return " ".join(unescape(strip_tags(SCRIPT.sub("", response.text).replace("</t", " </t"))).split())


def traces(response):
    """Of every chart on the page, by name."""
    figures = re.findall(r'data-chart><script type="application/json">(.*?)</script>', response.text)
    return {trace.get("name", trace["type"]): trace for figure in figures for trace in json.loads(figure)["data"]}


def names(response):
    return [row["name"] for row in response.context["listing"].rows]


def test_the_overview_concludes_and_draws_quota_and_positions(visit):
    page = visit(HEAD_OF_LINE)()
    assert "2 workloads wait behind gpu/head while 16 b200 GPUs are idle." in text(page)
    assert "Agrees with Kueue on 2 of 2 workloads." in text(page)
    drawn = traces(page)
    assert [drawn[part]["x"] for part in ("used", "idle", "demand waiting")] == [[0, 6], [16, 2], [9, 13]]
    assert drawn["blocked, would fit"]["text"] == ["2", "8"]
    assert names(page) == ["head", "small", "medium", "tail"]


def test_the_overview_lists_where_kueue_differs_and_why_it_may(visit):
    tried = {"conditions": [condition("QuotaReserved", status="False")]}
    words = text(visit(queue("a", 8) + job("a/one", status=tried))())
    assert "Agrees with Kueue on 0 of 1 workload." in words
    assert "Kueue has it pending; the model admits it on default." in words
    assert "mid-change" in words


def test_of_equally_idle_flavors_the_first_by_name_is_named(visit):
    equals = queue("a", dict.fromkeys("mkzbqxdw", 4))
    assert "The most idle quota is on b: 4 GPUs." in text(visit(equals)("flavors/"))


def test_the_overview_names_a_livelock(visit):
    assert "Preemption goes in a circle" in text(visit(LOOP)())


def test_unknown_runtimes_and_version_are_asked_for_before_times_are_shown(visit, operator):
    snapshot = import_snapshot(queue("a", 1) + job("a/one", runtime=None) + job("a/two", runtime=None))
    base = snapshot.get_absolute_url()
    assert {"typical_runtime", "kueue_version"} <= set(re.findall(r'name="(\w+)"', operator.get(base).text))
    assert not traces(operator.get(f"{base}over-time/"))
    get = visit(queue("a", 1) + job("a/one"))
    assert "typical_runtime" not in get().text
    assert traces(get("over-time/"))


def test_a_workloads_page_sets_the_evidence_beside_kueues_message(visit):
    words = text(visit(HEAD_OF_LINE)("workloads/default/gpu/head/"))
    assert "Must wait It is 6 GPUs short on b300" in words
    assert "b300 Short of quota 8 GPUs 2 6 nominalQuota of gpu gpu 6" in words
    assert "b200 Cannot use it It selects example.com/pool=b300" in words
    assert "No. Same ClusterQueue, and withinClusterQueue is Never." in words
    assert "It holds up 3 other workloads." in words
    assert KUEUES_WORDS in words
    assert "kind: Workload" in words


def test_a_later_pod_set_is_said_to_ask_on_top_of_the_earlier(visit):
    both = [pod_set(2, name="master"), pod_set(4, name="worker")]
    words = text(visit(queue("a", 8) + running("a/old", 4) + job("a/x", pod_sets=both))("workloads/default/a/x/"))
    assert re.search(r"6 GPUs ?with earlier pod sets 4 2", words)


def test_a_difference_from_kueue_is_not_put_in_kueues_mouth(visit):
    refused = condition("QuotaReserved", status="False", message="insufficient quota")
    words = text(visit(queue("a", 8) + job("a/x", status={"conditions": [refused]}))("workloads/default/a/x/"))
    assert "Kueue has it pending, but the model admits it" in words


def test_never_is_told_from_must_wait(visit):
    words = text(visit(TEAMS)("workloads/default/ads/huge/"))
    assert "Can never be admitted" in words and "Must wait" not in words


def test_a_dispatched_workload_has_a_reason_on_each_worker(visit):
    words = text(visit(FLEET)("workloads/manager/a/one/"))
    assert "On w It is 4 GPUs short on default" in words
    assert "On absent The dump has nothing of this worker" in words


def test_a_workload_is_found_by_its_job_or_pod(visit):
    labels = {
        "namespace": "gpu",
        "labels": {"kueue.x-k8s.io/queue-name": "main", "kueue.x-k8s.io/pod-group-name": "ring"},
    }
    labels["annotations"] = {"kueue.x-k8s.io/pod-group-total-count": "1"}
    get = visit(HEAD_OF_LINE + kube("Pod", "rank-0", "v1", labels, spec={"containers": [{"name": "main"}]}))
    assert names(get("workloads/?q=PRETRAIN")) == ["head"]
    assert get("workloads/default/gpu/pretrain/").context["row"]["name"] == "head"
    assert get("workloads/default/gpu/rank-0/").context["row"]["name"] == "ring"
    assert get("workloads/default/gpu/nobody/").status_code == 404


def test_lists_are_filtered_sorted_and_paged_by_the_url(visit):
    get = visit(flat([queue("a", 1), *(job(f"a/j{n:02}", 1, at=n, priority=n % 2) for n in range(60))]))
    assert names(get("workloads/?state=running")) == ["j01"]
    assert names(get("workloads/?sort=-name&page=2")) == [f"j{n:02}" for n in range(9, -1, -1)]
    assert names(get("workloads/?sort=priority,-created"))[:2] == ["j58", "j56"]
    assert "Nothing matches" in text(get("workloads/?q=(.*"))
    assert names(get("workloads/?sort=flavors,,-&page=x&resource=%01")) == names(get("workloads/"))


def test_csv_has_every_match_and_no_formula(visit):
    tried = {"conditions": [condition("QuotaReserved", 0, "False", "Pending", "=HYPERLINK(1)")]}
    get = visit(flat([queue("a", 0), *(job(f"a/j{n}", priority=-1, status=tried) for n in range(60))]))
    rows = list(csv.DictReader(get("workloads/?format=csv").text.splitlines()))
    assert len(rows) == 60
    assert (rows[0]["kueue_message"], rows[0]["priority"]) == ("'=HYPERLINK(1)", "-1")


def test_a_users_text_stays_text(visit):
    tried = {"conditions": [condition("QuotaReserved", 0, "False", "Pending", "<i>hi</i>")]}
    get = visit(queue("a", 0) + job("a/one", status=tried))
    assert "&lt;i&gt;hi" in get("workloads/default/a/one/").text
    assert "<i>" not in get("workloads/default/a/one/").text + get("workloads/?q=<i>&other=<i>").text


def test_cohorts_add_up_and_the_ledger_balances(visit):
    get = visit(TEAMS)
    tree = get("cohorts/").context["listing"].rows
    assert [(row["name"], row["depth"], row["used"], row["nominal"]) for row in tree] == [
        ("company", 0, 8, 12),
        ("ads", 1, 0, 2),
        ("research", 1, 8, 10),
        ("nlp", 2, 8, 4),
        ("vision", 2, 0, 6),
    ]
    assert names(get("cohorts/default/research/")) == ["research", "nlp", "vision"]
    ledger = get("ledger/").context["listing"].rows
    assert [(row["name"], row["lent"], row["borrowed"]) for row in ledger] == [("nlp", 0, 4), ("vision", 4, 0)]
    assert traces(get("cluster-queues/?sort=name"))["heatmap"]["z"] == [[0, 200, 0]]


def test_a_flavor_shows_the_room_in_each_domain(visit):
    page = visit(RACKS)("flavors/default/fabric/")
    free = {row["domain"]: row["free"] for row in page.context["listing"].rows}
    assert free == {"r1": 4, "r1 / n1": 2, "r1 / n2": 2, "r2": 8, "r2 / n3": 8}
    assert traces(page)["free"]["y"] == [4, 8]


def test_a_comparisons_run_shows_its_preemptions(operator):
    snapshot = import_snapshot(queue("a", 8) + running("a/low", 8) + job("a/high", 8, at=40, priority=1))
    change = queue("a", 8, preemption={"withinClusterQueue": "LowerPriority"})
    column = compare(snapshot, {"Preempting": change}, "forecast").columns[1]
    page = operator.get(f"/runs/{column.run_id}/?workload=default/a/low")
    assert "Preempting" in text(page)
    drawn = traces(page)
    assert (drawn["preempted"]["x"], drawn["position"]["y"]) == ([0], [0, 0, None, None])
    assert "a/low" in text(operator.get(f"/runs/{column.now_run_id}/"))


ODD = flat(
    [
        queue("open", "8Ei", cohort="open"),
        kube("Cohort", "open"),
        kube("ClusterQueue", "broken", spec={"resourceGroups": queue("x", {"gone": 1})[1]["spec"]["resourceGroups"]}),
        kube("ClusterQueue", "bare", spec={"fairSharing": {"weight": 0}}),
        job("open/one"),
        job("open/off", spec={"active": False}),
        job("lost/one"),
    ]
)


@pytest.mark.parametrize("source", [TEAMS, FLEET, ODD, queue("a", 1), kube("ResourceFlavor", "alone"), job("a/alone")])
def test_every_link_between_objects_leads_to_a_page(operator, source):
    base = import_snapshot(source).get_absolute_url()
    own = re.compile(rf'href="({base}(?:{"|".join(LISTS[1:])})[^"?#]*)')
    todo = [base + path for path in LISTS]
    for url in todo:
        page = operator.get(url, follow=True)
        assert page.status_code == 200 or "has no LocalQueue" in page.text, url
        todo += sorted(set(own.findall(page.text)) - set(todo))


def test_queries_do_not_grow_with_the_snapshot(operator):
    def counts(teams):
        parts = [queue(f"q{n}", 1, cohort="c") + job(f"q{n}/one", 2) + job(f"q{n}/two", 1) for n in range(teams)]
        snapshot, found = import_snapshot(flat(parts)), {}
        pages = [f"/snapshots/{snapshot.pk}/{path}" for path in (*LISTS, "workloads/default/q1/one/")]
        for url in [*pages, f"/api/snapshots/{snapshot.pk}/workloads/"]:
            operator.get(url)  # a run's tables are read once
            with CaptureQueriesContext(connection) as queries:
                assert operator.get(url).status_code == 200
            found[url.replace(f"/{snapshot.pk}/", "/")] = len(queries)
        return found

    few = counts(2)
    assert counts(30) == few
    assert few["/snapshots/workloads/"] == few["/api/snapshots/workloads/"] == 4


def test_the_heat_map_has_every_queue_that_matches_and_not_only_a_page(visit):
    get = visit(flat([*(queue(f"team-{n:03}", 8) for n in range(120)), running("team-119/last", 4)]))
    chart = traces(get("cluster-queues/"))["heatmap"]
    assert chart["z"] == [[0] * 100, [0] * 19 + [50] + [None] * 80]
    assert chart["meta"]["links"]["1,19"].endswith("/team-119/")
    assert traces(get("cluster-queues/?q=team-11"))["heatmap"]["z"] == [[0] * 9 + [50]]
    flavor = get("flavors/default/default/?sort=-used")
    assert traces(flavor)["heatmap"]["z"] == chart["z"]
    assert flavor.context["listing"].rows[0]["node"] == "team-119"


def test_the_gantt_chart_tells_namesakes_apart(visit):
    get = visit(flat([queue("a", 8), queue("b", 8), job("a/train"), job("b/train", at=1, meta={"uid": "other"})]))
    assert get("over-time/").context["gantt_chart"]["layout"]["yaxis"]["ticktext"] == ["a/train", "b/train"]


def test_a_run_can_be_cancelled_from_its_page(operator):
    draft = read_draft("More", as_bytes(queue("a", 16)).decode())
    comparison = start_comparison(import_snapshot(queue("a", 8) + job("a/one")), "replay", [draft])
    address = f"/runs/{comparison.columns[1].run_id}/"
    operator.post(re.search(r'action="([^"]*cancel/)"', operator.get(address).text)[1])
    assert "This run did not finish. Cancelled." in text(operator.get(address))


def test_studies_are_offered_without_reading_the_snapshots_objects(visit, monkeypatch):
    get = visit(HEAD_OF_LINE)
    monkeypatch.delattr("queues.store.rows_of")
    assert 'name="preset"' in get().text
    assert 'name="preset"' in get("what-if/").text
