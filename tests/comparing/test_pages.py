import csv
import re
from datetime import timedelta

import pytest

from dispatch.analysis.comparing.sweeps import TIMEOUTS
from dispatch.comparisons import read_draft, start_comparison
from dispatch.models import Comparison, Inquiry, Run
from kueueui.charts.sweep import point_labels
from kueueui.pages import comparison as pages
from kueueui.pages.comparison_exports import FILES
from tests.builders import edits, job, kube, queue, running
from tests.comparing.inputs import BEST_EFFORT, LOOP, ORDERED, blocked, compared, fleet_files
from tests.support.work import as_bytes, compare, import_snapshot, run_queued


@pytest.fixture
def forecast(db):
    return compare(import_snapshot(blocked()), {"Loose": BEST_EFFORT}, "forecast")


def words(response):
    assert response.status_code == 200
    text = re.sub(r"<script.*?</script>|<[^>]+>", " ", response.content.decode(), flags=re.S)
    return " ".join(text.split())


def read(client, subject, query=""):
    return words(client.get(subject.get_absolute_url() + query))


def follow(client, url, **data):
    """Post, let the work be done, and read the page that it led to."""
    location = client.post(url, data).headers["Location"]
    run_queued()
    return words(client.get(location))


def test_the_page_tells_the_moment_first_and_then_what_follows(viewer, forecast):
    text = read(viewer, forecast)
    assert text.index("Loose starts small") < text.index("The moment it is applied") < text.index("Mean wait 10 min")
    assert "big team · 8 GPUs in 10 min in 20 min worse: 10 min later" in text
    assert "2 GPUs 1 workload 20 min 10 s" in read(viewer, forecast, "?by=size")
    assert "big team" not in read(viewer, forecast, "?change=sooner")
    assert "Forecast with arrivals" not in text


def test_each_run_shows_its_progress_and_can_be_cancelled(operator, forecast):
    drafts = [read_draft("More", as_bytes(queue("team", 9)).decode())]
    started = start_comparison(forecast.snapshot, "now", drafts)
    assert "As it is Done More Waiting for a worker" in read(operator, started)
    assert operator.get(f"/api/comparisons/{started.pk}/review/").status_code == 409
    assert "More has no result. Cancelled." in follow(operator, f"/comparisons/{started.pk}/cancel/")
    assert operator.get(f"/comparisons/{started.pk}/progress/").headers["HX-Refresh"]
    assert "has no result" not in follow(operator, f"/comparisons/{started.pk}/again/")
    assert Comparison.objects.first().state == "ready"


def test_the_switch_runs_another_mode_and_finds_its_way_back(operator, forecast):
    again = f"/comparisons/{forecast.pk}/again/"
    assert "The moment it is applied" not in follow(operator, again, mode="replay")
    assert "Starve while work arrives" in follow(operator, again, mode="forecast", keep_arriving="2h")
    assert "Let the clock run" in follow(operator, again, mode="now")
    back = operator.post(f"/comparisons/{Comparison.objects.first().pk}/again/", {"mode": "forecast"})
    assert back.headers["Location"] == forecast.get_absolute_url()
    assert "is not a duration" in follow(operator, again, keep_arriving="soon")
    assert "Only a forecast" in follow(operator, again, mode="now", keep_arriving="1h")
    assert Comparison.objects.count() == 4


def test_guessed_runtimes_are_asked_for_once(operator):
    guessed = compare(import_snapshot(blocked(runtime=None)), {"Loose": BEST_EFFORT}, "forecast")
    text = read(operator, guessed)
    assert "typically runs for" in text and "ean wait" not in text
    assert "mean-wait" not in operator.get(f"/comparisons/{guessed.pk}/export/figures.csv").content.decode()
    assert "Mean wait" in follow(operator, f"/comparisons/{guessed.pk}/again/", runtime="2h")
    guessed.snapshot.refresh_from_db()
    assert guessed.snapshot.typical_runtime == "2h"


def test_a_race_is_provisional_until_it_has_been_repeated(operator, monkeypatch):
    monkeypatch.setattr(pages, "SHORT_WAIT", timedelta(0))
    raced = compare(import_snapshot(fleet_files()), {"Ordered": ORDERED}, "replay")
    assert "repeated over 10 seeds" in read(operator, raced)
    Inquiry.objects.filter(kind="seeds").delete()
    assert "a small difference may be chance" in read(operator, raced)
    assert "Repeat them" in follow(operator, f"/comparisons/{raced.pk}/cancel/")
    follow(operator, f"/comparisons/{raced.pk}/again/")
    assert operator.get(f"/api/comparisons/{raced.pk}/review/").json()["verdict"]["provisional"] is False
    operator.post(f"/comparisons/{raced.pk}/delete/")
    assert not Inquiry.objects.filter(kind="seeds", repeated_runs=None).exists()


def test_a_proposal_is_marked_and_its_nearest_deployable_can_be_added(operator):
    proposed = compare(import_snapshot(fleet_files()), {"Ordered": ORDERED}, "replay")
    assert "the incremental dispatcher with stepSize: 1" in read(operator, proposed)
    follow(operator, f"/comparisons/{proposed.pk}/nearest/1/")
    runs = operator.get(f"/api/comparisons/{Comparison.objects.first().pk}/review/").json()["verdict"]["scenarios"]
    assert [each["name"] for each in runs] == ["Ordered (proposed)", "Nearest to Ordered"]


def test_one_click_plots_waiting_against_overflow(operator):
    snapshot = import_snapshot(fleet_files(gpus=4, workloads=8, runtime=7200))
    text = follow(operator, f"/snapshots/{snapshot.pk}/sweeps/timeout/")
    assert "Waiting against overflow" in text and "proposed" in text
    assert "Mean wait is best at 0s" in text


REORDERED = kube("MultiKueueConfig", "fleet", spec={"clusters": ["west", "east"]})
ENLARGED = edits({"addCluster": {"name": "north", "like": "east"}})


@pytest.mark.parametrize(("scenario", "workers"), [(REORDERED, 2), (ENLARGED, 4)])
def test_the_timeout_is_swept_from_the_chosen_run(operator, tmp_path, scenario, workers):
    fleet = fleet_files(gpus=1, workloads=4, runtime=7200)
    comparison = compare(import_snapshot(fleet), {"Mine": scenario}, "replay")
    assert "“Mine” under the ordered" in follow(operator, f"/comparisons/{comparison.pk}/sweeps/timeout/", run=1)
    points = comparison.sweeps.get().inquiry.answer
    assert (points[0]["seeds"][0]["wait"]["longest"] > 3600) == (workers < 4)
    sweep = ["--mode=replay", "--sweep", "MultiKueueConfig/fleet", "timeout", TIMEOUTS]
    assert points == compared(tmp_path, fleet, {"Mine": scenario + ORDERED}, *sweep)["points"]


def test_a_run_that_prefers_another_worker_says_so_and_its_report_can_draw(operator):
    comparison = compare(import_snapshot(fleet_files()), {"Mine": REORDERED}, "now")
    assert "Overflow is what runs outside east; in Mine, outside west" in read(operator, comparison)
    report = operator.get(f"/comparisons/{comparison.pk}/export/report.html").text
    assert " data-chart>" in report and "plotly.js v" in report


def test_a_group_that_a_scenario_resizes_says_so(operator):
    comparison = compare(import_snapshot(blocked()), {"More": job("team/new", 8, priority=5)}, "forecast")
    assert re.search(r"team 3 workloads .*? 4 workloads, P95", read(operator, comparison))
    assert "5 new – " in read(operator, comparison, "?by=priority")


def test_a_victim_that_starts_again_is_no_admission_gained(db):
    cluster = queue("team", 8, preemption={"withinClusterQueue": "LowerPriority"}) + running("team/old", 8)
    urgent = compare(import_snapshot(cluster), {"Urgent": job("team/new", 8, priority=5)}, "forecast").columns[1]
    assert [urgent.run.summary[name] for name in ("admitted", "preemptions", "finished")] == [1, 1, 2]


def test_a_sweep_from_the_form_to_csv_and_away(operator, forecast):
    new = f"/comparisons/{forecast.pk}/sweeps/new/"
    assert "default.nvidia.com/gpu.nominalQuota (8)" in words(operator.get(new))
    asked = {"run": 0, "object": "ClusterQueue/team", "number": "nominalQuota"}
    assert b"not a quantity" in operator.post(new, asked | {"range": "8..x"}).content
    assert "Mean wait is best at 14" in follow(operator, new, **asked, range="8,14")
    sweep = forecast.sweeps.get()
    rows = csv.DictReader(operator.get(f"/sweeps/{sweep.pk}/?format=csv").content.decode().splitlines())
    assert [(row["value"], float(row["mean-wait"])) for row in rows] == [("8", 610), ("14", 10)]
    follow(operator, f"/sweeps/{sweep.pk}/delete/")
    assert not Inquiry.objects.filter(kind="sweep").exists()


@pytest.mark.parametrize("mode", ["now", "forecast", "replay"])
@pytest.mark.parametrize("cluster", [blocked(), blocked(runtime=None), LOOP, queue("team", 8)], ids=range(4))
def test_every_page_and_export_opens_and_keeps_names_as_text(operator, cluster, mode):
    name = "=<img src=x>"
    comparison = compare(
        import_snapshot(cluster), {name: BEST_EFFORT + job("team/new"), "Less": queue("team", 1)}, mode
    )
    url = comparison.get_absolute_url()
    for suffix in ("", "?by=priority", "?by=size", *(f"export/{file}" for file in FILES)):
        response = operator.get(url + suffix)
        assert response.status_code == 200
        assert (b",=<img" if suffix.endswith(".csv") else b"<img src=x>") not in response.content


def test_the_api_has_what_the_page_shows(operator, forecast):
    api = f"/api/comparisons/{forecast.pk}"
    assert operator.get(f"{api}/review/").json()["verdict"]["headline"] in read(operator, forecast)
    assert [row["name"] for row in operator.get(f"{api}/changes/?change=later").json()["results"]] == ["big"]
    assert [row["change"] for row in operator.get(f"{api}/changes/?at_once=true").json()["results"]] == ["starts"]
    assert [row["mean_wait"] for row in operator.get(f"{api}/groups/?by=team").json()["results"]] == [610, 410]
    assert b"forecast,mean-wait,Loose,410.0" in operator.get(f"{api}/figures/?format=csv").content
    assert operator.get(f"{api}/markdown/").content.startswith(b"**Loose starts")
    assert operator.get(f"{api}/numbers/?object=ClusterQueue/team").json()["default.nvidia.com/gpu.nominalQuota"] == 8

    def post(path, **body):
        return operator.post(f"{api}/{path}/", body, content_type="application/json")

    sweep = post("sweeps", object="ClusterQueue/team", number="nominalQuota", values="8,14").json()
    assert post("again", mode="replay").json()["mode"] == "replay"
    assert (post("nearest", position=1).status_code, post("timeout-sweep").status_code) == (400, 400)
    run_queued()
    assert [point["value"] for point in operator.get(f"/api/sweeps/{sweep['id']}/").json()["points"]] == ["8", "14"]
    assert len(operator.get(f"{api}/sweeps/").json()) == 1


def test_the_list_costs_the_same_queries_for_any_length(operator, forecast, django_assert_max_num_queries):
    for gpus in range(9, 15):
        compare(forecast.snapshot, {f"{gpus} GPUs": queue("team", gpus)})
    follow(operator, f"/comparisons/{forecast.pk}/rename/", name="Kept")
    with django_assert_max_num_queries(6):
        assert "Kept cluster.json Forecast 1 ready" in words(operator.get("/comparisons/"))
    assert "Comparisons 6" in follow(operator, f"/comparisons/{forecast.pk}/delete/")
    assert not Run.objects.filter(scenario__name="Loose").exists()


def test_points_of_a_sweep_that_nearly_coincide_share_a_label():
    names = ["0s", "30s", "1m", "2m", "5m", "10m", "1h"]
    xs, ys = [0.9, 0.9, 0.9, 0.7, 0.7, 0.5, 0.4], [1, 1, 1, 8, 9, 100, None]
    assert point_labels(names, xs, ys) == ["0s – 1m", "", "", "2m, 5m", "", "10m", ""]
