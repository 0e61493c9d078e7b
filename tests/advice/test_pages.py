"""Findings, fixes and advice through the pages and the API, each ending in a comparison."""

import re

import pytest
import yaml
from playwright.sync_api import expect

from dispatch.models import Comparison
from tests.advice.clusters import BLOCKED, LOPSIDED, blocked
from tests.builders import flat, queue
from tests.support.work import import_snapshot, run_queued


def waiting_in_latest_comparison():
    run_queued()
    return [column.now_run.summary["waiting"] for column in Comparison.objects.first().columns]


def test_a_finding_is_on_the_overview_and_its_fix_opens_a_comparison(operator):
    home = import_snapshot(flat(BLOCKED)).get_absolute_url()
    for address in (home, f"{home}findings/"):
        assert "Switch a to BestEffortFIFO" in operator.get(address).text
    assert operator.post(f"{home}findings/1/try/").url == Comparison.objects.get().get_absolute_url()
    assert waiting_in_latest_comparison() == [2, 1]
    assert operator.post(f"{home}findings/2/try/").status_code == 404
    assert operator.get(f"/api{home}findings/").json()["findings"][0]["code"] == "HeadOfLineBlocking"


def test_a_healthy_cluster_says_so(operator):
    assert "No findings." in operator.get(f"{import_snapshot(queue('a', 8)).get_absolute_url()}findings/").text


def test_a_viewer_reads_findings_and_tries_nothing(viewer):
    home = import_snapshot(flat(BLOCKED)).get_absolute_url()
    assert "Try the fix" not in viewer.get(f"{home}findings/").text
    assert viewer.post(f"{home}findings/1/try/").status_code == 403
    assert viewer.post(f"{home}advisor/", {"goal": "waiting<1"}).status_code == 403


def test_the_panel_of_fixes_can_be_cancelled_and_asked_again(operator):
    snapshot = import_snapshot(flat(BLOCKED))
    panel = f"{snapshot.get_absolute_url()}fixes/default/a/behind/"
    assert panel in operator.get(f"{snapshot.get_absolute_url()}workloads/default/a/behind/").text
    assert "<progress" in operator.get(panel).text
    assert "Cancelled." in operator.post(panel, {"cancel": 1}).text
    operator.post(panel)
    run_queued()
    assert "Raise its priority from 0 to 1" in operator.get(f"{panel}?poll").text
    operator.post(f"/advice/{snapshot.inquiries.first().pk}/try/", {"number": 2})
    assert waiting_in_latest_comparison() == [2, 1]


def test_the_advisor_answers_and_its_options_open_comparisons(operator):
    advisor = f"{import_snapshot(flat(LOPSIDED)).get_absolute_url()}advisor/"
    assert "did you mean p95-wait" in operator.post(advisor, {"goal": "p95-wiat<1m"}).text
    address = operator.post(advisor, {"goal": "p95-wait<=5m", "levers": ["quotas"]}).url
    assert "<progress" in operator.get(address).text
    run_queued()
    assert "Meets the goal" in operator.get(address).text
    operator.post(f"{address}try/", {"number": 1})
    run_queued()
    before, after = (column.run.summary["wait"]["p95"] for column in Comparison.objects.get().columns)
    assert before > 300 >= after
    operator.post(f"{address}delete/")
    assert operator.get(address).status_code == 404


@pytest.mark.parametrize("queues", [20, 21])
def test_an_option_downloads_whole_and_is_printed_while_it_is_short(operator, queues):
    names = {f"q{number}" for number in range(queues)}
    snapshot = import_snapshot(flat([each for name in sorted(names) for each in blocked(name)]))
    asked = {"goal": f"waiting<={queues}", "levers": "strategy", "mode": "now"}
    address = operator.post(f"{snapshot.get_absolute_url()}advisor/", asked).url
    assert operator.get(f"{address}options/1/").status_code == 404
    run_queued()
    first = operator.get(address).text.split('<section class="panel finding">')[1]
    assert f"Download {queues} objects" in first
    assert ("kind: ClusterQueue" in first) == (queues == 20)
    assert {each["metadata"]["name"] for each in yaml.safe_load_all(operator.get(f"{address}options/1/").text)} == names
    assert [operator.get(f"{address}options/{number}/").status_code for number in (0, 99)] == [404, 404]


def test_the_api_finds_fixes_and_advice_and_cancels(operator):
    api = f"/api{import_snapshot(flat(BLOCKED)).get_absolute_url()}"

    def ask(kind, **body):
        return operator.post(f"{api}{kind}/", body, "application/json")

    asked = [ask("fixes", workload="a/behind"), ask("advice", goal="waiting<=1"), ask("fixes", workload="a/gone")]
    stopped = ask("advice", goal="waiting<=0")["Location"]
    assert operator.post(f"{stopped}cancel/").json()["error"] == "Cancelled."
    run_queued()
    fixes, advice, unknown = (operator.get(each["Location"]).json() for each in asked)
    assert fixes["answer"]["fixes"][0]["title"] == "Switch a to BestEffortFIFO"
    assert advice["answer"]["options"][0]["meetsGoal"]
    assert "there is no workload" in unknown["error"]
    assert ask("advice", goal="faster").status_code == 400
    assert len(operator.get(f"{api}advice/").json()) == 2


def test_real_workers_bring_fixes_to_the_page_without_a_reload(server, page):
    snapshot = server.import_snapshot(flat(BLOCKED))
    page.goto(f"/snapshots/{snapshot['id']}/workloads/default/a/behind/")
    page.locator("#fixes").get_by_role("button", name="Try the fix").first.click()
    expect(page).to_have_title(re.compile("Switch a to BestEffortFIFO"), timeout=30_000)
