"""Sizing a cluster from nothing but a table of jobs."""

import json

import pytest
import yaml

from dispatch.analysis.run import RunOptions, simulate
from dispatch.models import Comparison
from dispatch.scenarios.export import export
from dispatch.what_if import export_of
from kueueui.pages.home import TRACE_EXAMPLE
from queues.manifests.reading import from_documents, read_paths
from tests.builders import Result, flavor
from tests.support.output import printed
from tests.support.work import import_snapshot, run_queued


@pytest.fixture
def trace(tmp_path):
    """Three jobs at once, then a quiet day."""
    path = tmp_path / "jobs.csv"
    path.write_text("submit_time,runtime,team,gpu\n0,1h,a,4\n0,1h,b,4\n0,1h,b,4\n86400,1h,a,1\n")
    return path


def test_the_overview_of_a_trace_leads_to_the_least_quota(operator, trace):
    snapshot = import_snapshot(trace)
    overview = operator.get(snapshot.get_absolute_url()).text
    assert "A trace of 4 jobs, submitted over 1 d" in overview and "<td>4 GPUs</td>" in overview
    asked = operator.post(f"/snapshots/{snapshot.pk}/advisor/", {"goal": "max-wait<=1m", "add_quota": "on"})
    run_queued()
    answer = operator.get(asked.url).text
    assert "12 GPUs of default in stand-in" in answer and "kind: LocalQueue" in answer
    assert "With the least extra quota found, it is" in answer


def test_the_manifests_of_a_sizing_are_all_that_an_empty_cluster_needs(trace, tmp_path):
    options = {"goal": "max-wait<=1m", "add_quota": True, "manifests": 1, "processes": 1}
    out = printed("advise", trace, **options)
    manifests = list(yaml.safe_load_all(out))
    assert [each["kind"] for each in manifests] == ["ResourceFlavor", "ClusterQueue", "LocalQueue", "LocalQueue"]
    assert "kueueui/" not in out

    exported = export(read_paths([trace], redact=True), from_documents([manifests[1]], "scenario"))
    assert list(yaml.safe_load_all(exported.files["apply.yaml"])) == manifests
    assert exported.undo == ["Run `kubectl delete -f undo-delete.yaml`."]
    assert "namespaces to exist: a and b" in exported.warnings[0]

    (tmp_path / "apply.yaml").write_text(exported.files["apply.yaml"])
    trace.write_text(
        trace.read_text().replace("team,", "namespace,queue,").replace("h,a", "h,a,main").replace("h,b", "h,b,main")
    )
    result = Result(simulate(read_paths([trace, tmp_path / "apply.yaml"]), [], RunOptions(mode="replay")))
    assert [each.starts for each in result.values()].count([0]) == 3


def test_the_export_for_a_trace_does_not_warn_of_running_work(db, trace):
    assert not any(
        "evict" in each for each in export_of(import_snapshot(trace), from_documents(flavor("new"), "s")).warnings
    )


def test_a_trace_is_replayed_unless_another_mode_is_chosen(operator, trace):
    snapshot = import_snapshot(trace)
    replayed = operator.post(f"/snapshots/{snapshot.pk}/what-if/replay/")
    operator.post(f"/snapshots/{snapshot.pk}/what-if/preset/", {"preset": "shares"})
    run_queued()
    assert [each.mode for each in Comparison.objects.all()] == ["replay", "replay"]
    assert "the mean wait is 45 min" in operator.get(replayed.url).text.replace("\xa0", " ")
    assert 'value="replay" checked' in operator.get(f"/snapshots/{snapshot.pk}/what-if/edit/").text
    out = printed("compare", trace, preset="weighted-share", format="json")
    assert json.loads(out)["runs"][0]["summary"]["mode"] == "replay"


def test_the_example_on_the_import_page_is_read_whole(db, tmp_path):
    (tmp_path / "jobs.csv").write_text(TRACE_EXAMPLE)
    snapshot = import_snapshot(tmp_path / "jobs.csv")
    assert (snapshot.workload_count, len(snapshot.warnings)) == (2, 1)
