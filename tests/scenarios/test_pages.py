"""The what-if page, the editor and their API."""

import html
import re
from io import BytesIO
from zipfile import ZipFile

import pytest
import yaml
from axe_playwright_python.sync_playwright import Axe
from django import forms
from playwright.sync_api import expect
from pytest_django.asserts import assertHTMLEqual

from dispatch.comparisons import delete_comparison
from dispatch.models import Comparison, SavedScenario
from dispatch.scenarios.text import with_comments
from dispatch.snapshots import delete_snapshot
from kueueui.pages.home import SAMPLES_DIR
from kueueui.pages.what_if.object_forms import LongSelect
from queues import store
from queues.manifests.writing import to_yaml
from queues.models import Snapshot
from tests.builders import edits, flavor, job, kube, node, queue, running
from tests.scenarios.inputs import add, newest, of, url
from tests.support.work import import_snapshot

JSON = "application/json"


@pytest.fixture
def snapshot(db):
    return import_snapshot(SAMPLES_DIR / "head-of-line")


@pytest.mark.parametrize(
    ("fields", "mode", "arrives"),
    [({}, "forecast", 28800), ({"keep_arriving": 0}, "forecast", None), ({"mode": "replay"}, "replay", None)],
)
def test_one_click_starts_a_study(operator, snapshot, fields, mode, arrives):
    for page in (snapshot.get_absolute_url(), url(snapshot)):
        assert 'name="preset" value="head-of-line"' in operator.get(page).text
    response = operator.post(url(snapshot, "preset/"), {"preset": "head-of-line"} | fields)
    comparison = newest()
    assert (response.url, comparison.mode, len(comparison.columns)) == (comparison.get_absolute_url(), mode, 4)
    assert {column.run.options.get("keep_arriving") for column in comparison.columns} == {arrives}


def test_a_study_that_does_not_apply_is_not_offered_and_is_refused(operator, snapshot):
    response = operator.post(url(snapshot, "preset/"), {"preset": "dispatchers"}, follow=True)
    assert "would change nothing" in response.text
    assert 'value="dispatchers"' not in response.text


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("kind: [", 2, "YAML"),
        (to_yaml(queue("a", 1, queueingStrategy="Strict")), 25, "spec.queueingStrategy"),
        (to_yaml(edits({"hold": of("vision")}, {"loseFlavor": {"name": "b20"}})), 12, "did you mean b200?"),
    ],
)
def test_a_mistake_is_shown_at_its_line_and_the_text_is_kept(operator, snapshot, text, line, words):
    response = operator.post(url(snapshot, "edit/"), {"name": "x", "manifests": text})
    assert (response.status_code, response.context["text"], response.context["line"]) == (400, text, line)
    assert words in response.context["problem"]
    assert not Comparison.objects.exists()


def test_forms_build_on_each_other_and_change_only_what_was_changed(operator, snapshot):
    text = add(operator, snapshot, "ClusterQueueForm", strategy="BestEffortFIFO")
    text = add(operator, snapshot, "ClusterQueueForm", text, **{"quota-5-nominalQuota": "64"})
    (change,) = operator.post(url(snapshot, "edit/preview/"), {"manifests": text}).context["changes"]
    assert [line.replace(" ", "") for line in change.diff() if line[0] in "+-"] == [
        *("-queueingStrategy:StrictFIFO", "+queueingStrategy:BestEffortFIFO"),
        *("-nominalQuota:'32'", "+nominalQuota:'64'"),
    ]


def test_a_form_keeps_the_comments(operator, snapshot):
    plain = add(operator, snapshot, "ClusterQueueForm", target="gpu-training", strategy="BestEffortFIFO")
    text = "# Ticket 12\n" + plain.replace("spec:\n", "spec:  # agreed\n  # not for long\n") + "# the end\n"
    after = add(operator, snapshot, "ClusterQueueForm", text, target="gpu-training", strategy="StrictFIFO")
    assert after == text.replace("BestEffortFIFO", "StrictFIFO")


def test_only_comments_are_carried_over():
    old = "a: 'x # y'\nb: |\n  # text\n# why\nc: [1, 2]  # both\ngone: 1  # kept\n"
    new = with_comments(to_yaml([wanted := {"a": "x # y", "b": "# text\n", "c": [1, 2]}]), old)
    assert yaml.safe_load(new) == wanted
    assert re.findall("# (\\w+)", new) == ["y", "kept", "text", "why", "both"]


def test_a_change_of_configuration_is_previewed_without_the_workloads(operator, snapshot, monkeypatch):
    monkeypatch.delattr(store, "load")
    text = add(operator, snapshot, "ClusterQueueForm", target="gpu-training", strategy="BestEffortFIFO")
    assert len(operator.post(url(snapshot, "edit/preview/"), {"manifests": text}).context["changes"]) == 1


def test_a_preset_is_listed_with_what_kubectl_apply_cannot_do(operator, snapshot):
    loose, split, _ = operator.get(f"/api/snapshots/{snapshot.pk}/presets/").json()[0]["presets"]
    assert (loose["steps"], len(split["steps"])) == ([], 2)
    assert "queue-name=gpu-b200" in operator.get(url(snapshot)).text


def test_a_form_refuses_what_the_api_would(operator, snapshot):
    assert "needs a cohort" in str(add(operator, snapshot, "ClusterQueueForm", **{"quota-0-lendingLimit": "1"}))
    assert "is not a duration" in str(add(operator, snapshot, "HoldForm", at="soon"))


def topology():
    levels = kube("Topology", "hosts", spec={"levels": [{"nodeLabel": "kubernetes.io/hostname"}]})
    return [
        *queue("a", 9, cohort="c"),
        *kube("Cohort", "c"),
        *flavor("default", topologyName="hosts"),
        *levels,
        *node("n1", 1),
    ]


@pytest.mark.parametrize(
    ("source", "steps"),
    [
        (
            SAMPLES_DIR / "fleet",
            {
                "DispatcherForm": (
                    {"dispatcher": "kueueui/ordered", "timeout": "1m", "workers": "sg-001, jp-osa"},
                    "kueueui/timeout: 1m",
                ),
                "ClusterQueueForm": ({"target": "us-002: training", "within": "LowerPriority"}, "on us-002"),
                "LocalQueueForm": ({"weight": "3"}, "weight: '3'"),
                "SubmitForm": (
                    {"requests": "nvidia.com/gpu=8", "flavor": "h100", "at": "1h"},
                    "Apply Job my-job after 1 h.",
                ),
                "PriorityForm": ({"queue": "search/gpu", "priority": 9}, "in search the priority 9."),
                "HoldForm": ({"names": "sweep-1", "for": "5m"}, "Hold sweep-1 for 5 min."),
                "DeleteForm": ({"names": "sweep-2"}, "Delete sweep-2."),
                "RerouteForm": ({"to": "gpu"}, "Send all workloads to LocalQueue gpu."),
                "ScaleForm": ({}, "Multiply all workloads by 2."),
                "ShiftForm": ({}, "arrive 1 h later."),
                "DelaysForm": ({"podStartup": "30s"}, "Pods take 30 s"),
                "LoseFlavorForm": ({"flavor": "jp-osa: h100"}, "Lose the flavor h100 on jp-osa."),
                "AddClusterForm": ({"name": "eu-1"}, "eu-1, a copy of jp-osa."),
                "LoseClusterForm": ({"which": "sg-001", "at": "2h"}, "Lose the cluster sg-001 after 2 h."),
                "PriceForm": ({"flavor": "us-002: h100", "price": "nvidia.com/gpu=1.5"}, "Put a price on"),
            },
        ),
        (
            topology(),
            {
                "CohortForm": ({"parent": "root"}, "parentName: root"),
                "AddNodesForm": ({"like": "n1", "count": 2, "labels": "rack=9"}, "Add 2 Nodes like n1."),
                "LoseNodesForm": ({"labels": "rack=9", "count": 1}, "Lose 1 of the Nodes that match."),
            },
        ),
        (SAMPLES_DIR / "karmada", {"RebalanceForm": ({}, "Rebalance every")}),
    ],
)
def test_every_form_writes_a_scenario_that_runs(operator, source, steps):
    snapshot, text = import_snapshot(source), ""
    for form, (fields, words) in steps.items():
        text = add(operator, snapshot, form, text, **fields)
        assert isinstance(text, str), (form, text)
        assert words in html.unescape(operator.post(url(snapshot, "edit/preview/"), {"manifests": text}).text)
    operator.post(url(snapshot, "edit/"), {"name": "All", "manifests": text})
    assert newest().columns[1].name == "All"


def test_workloads_of_a_missing_local_queue_can_be_sent_to_one_that_exists(operator):
    snapshot = import_snapshot([*queue("a", 2), *job("a/lost", spec={"queueName": "mian"})])
    text = add(operator, snapshot, "RerouteForm", queue="a/mian (missing)", to="a/main")
    operator.post(url(snapshot, "edit/"), {"name": "Mended", "manifests": text, "mode": "now"})
    assert [column.run.summary["running"] for column in newest().columns] == [0, 1]


def test_a_large_snapshot_is_previewed_from_its_configuration(operator, snapshot):
    Snapshot.objects.update(quick=False)
    response = operator.post(url(snapshot, "edit/preview/"), {"manifests": to_yaml(edits({"hold": of("vision", "x")}))})
    assert "checked when the scenario runs" in response.text


def test_a_saved_scenario_outlives_its_snapshot_and_runs_on_a_newer_one(operator):
    old, text = import_snapshot([*queue("a", 1), *job("a/x")]), to_yaml(queue("a", 2))
    page = operator.post(url(old, "edit/"), {"name": "More", "manifests": text, "action": "save"}).url
    operator.post(page, {"name": "<b>Two</b>", "manifests": text, "action": "save"})
    saved = SavedScenario.objects.get()
    operator.post(url(old, "saved/"), {"saved": saved.pk})
    delete_comparison(newest())
    delete_snapshot(old)

    new = import_snapshot([*queue("a", 1), *job("a/x"), *job("a/y")])
    operator.post(url(new, f"saved/{saved.pk}/clone/"))
    operator.post(url(new, f"saved/{saved.pk}/delete/"))
    assert "&lt;b&gt;Two&lt;/b&gt; (copy)" in operator.get(url(new)).text
    operator.post(url(new, "saved/"), {"saved": SavedScenario.objects.get().pk, "mode": "now"})
    assert [column.run.summary["running"] for column in newest().columns] == [1, 2]


def test_an_export_names_the_work_that_it_evicts(operator):
    snapshot = import_snapshot([*queue("a", 1), *running("a/low"), *job("a/high", priority=9)])
    text = to_yaml(queue("a", 1, preemption={"withinClusterQueue": "LowerPriority"}))
    page = operator.post(url(snapshot, "edit/"), {"name": "Preempt", "manifests": text, "action": "export"}).url
    assert "has not been simulated" in operator.get(page).text
    operator.post(url(snapshot, "saved/"), {"saved": SavedScenario.objects.get().pk})
    for each in (page, url(snapshot, f"export/?scenario={newest().columns[1].scenario_id}")):
        assert "This evicts 1 running workload at once: a/low." in operator.get(each).text
    files = ZipFile(BytesIO(operator.get(f"{page}&download=1").content))
    assert b"a/low" in files.read("README.md")
    assert b"withinClusterQueue: LowerPriority" in files.read("apply.yaml")


def test_a_viewer_can_look_but_not_start_or_save(viewer, snapshot):
    assert "StrictFIFOPerFlavor" in viewer.get(url(snapshot, "edit/?preset=strict-fifo-per-flavor")).context["text"]
    assert "BestEffortFIFO" in viewer.get(url(snapshot, "edit/?preset=strict-fifo-per-flavor&nearest")).context["text"]
    assert {viewer.post(url(snapshot, rest), {"preset": "shares"}).status_code for rest in ("preset/", "edit/")} == {
        403
    }


def test_the_api_lists_starts_and_exports_presets(operator, snapshot):
    study = operator.get(f"/api/snapshots/{snapshot.pk}/presets/").json()[0]
    assert [each["proposed"] for each in study["presets"]] == [False, False, True]
    assert "BestEffortFIFO" in study["presets"][2]["proposals"][0]["nearest"]
    assert (
        operator.post("/api/comparisons/", {"snapshot": snapshot.pk, "preset": study["name"]}, JSON).status_code == 202
    )
    assert newest().columns[1].run.document("about")["arrivalsEnd"] == 28800
    exported = operator.post(
        f"/api/snapshots/{snapshot.pk}/scenario-export/", {"preset": "queue-per-flavor"}, JSON
    ).json()
    assert ("gpu-training-b300" in exported["files"]["apply.yaml"], exported["warnings"]) == (True, [])
    assert operator.post("/api/comparisons/", {"snapshot": snapshot.pk}, JSON).status_code == 400


def test_the_api_keeps_scenarios(operator, snapshot):
    text = to_yaml(edits({"hold": of("vision")}))
    saved = operator.post("/api/scenarios/", {"name": "Hold", "manifests": text}, JSON).json()
    assert operator.patch(f"/api/scenarios/{saved['id']}/", {"name": "Pause"}, JSON).json()["manifests"] == text
    assert operator.patch(f"/api/scenarios/{saved['id']}/", {"manifests": "kind: ["}, JSON).status_code == 400
    copy = operator.post(f"/api/scenarios/{saved['id']}/clone/").json()
    assert operator.delete(f"/api/scenarios/{saved['id']}/").status_code == 204
    preview = operator.post(f"/api/snapshots/{snapshot.pk}/scenario-preview/", {"saved": copy["id"]}, JSON).json()
    assert preview["events"] == ["Hold the workloads in vision."]
    operator.post("/api/comparisons/", {"snapshot": snapshot.pk, "saved": [copy["id"]]}, JSON)
    assert newest().columns[1].name == "Pause (copy)"


def assert_accessible(page):
    for theme in ("dark", "light"):
        page.emulate_media(color_scheme=theme, reduced_motion="reduce")
        page.wait_for_selector(f"html[data-bs-theme={theme}]")
        found = [each for each in Axe().run(page).response["violations"] if each["impact"] in ("serious", "critical")]
        assert not [(theme, each["id"], node["html"][:150]) for each in found for node in each["nodes"][:3]]


def test_from_a_sample_through_the_editor_to_a_comparison(page):
    page.goto("/")
    page.get_by_role("button", name=re.compile("Head-of-line blocking")).click()
    page.get_by_role("link", name="Write a scenario").click(timeout=30_000)
    page.get_by_label("Queueing strategy").select_option("BestEffortFIFO")
    page.get_by_role("button", name="Add to the scenario").click()
    expect(page.locator(".diff ins")).to_contain_text("queueingStrategy: BestEffortFIFO")

    assert_accessible(page)
    page.locator(".ace_content").click()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text("oops: 1")
    expect(page.locator("[data-problem]")).to_contain_text("oops")
    expect(page.locator(".yaml-editor .faulty")).to_be_attached()
    page.keyboard.press("Control+z")
    expect(page.locator(".diff ins")).to_be_visible()
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("region", name="Verdict")).to_contain_text("at once", timeout=30_000)
    page.get_by_role("link", name="What if", exact=True).click()
    assert_accessible(page)
    page.get_by_role("link", name="Export StrictFIFOPerFlavor").click()
    assert_accessible(page)


@pytest.mark.parametrize("value", ["", "b", '"><i>&', "absent"])
def test_a_long_select_is_the_one_that_django_draws(value):
    choices, attrs = [("", "Any"), ("b", "b (proposed)"), ('"><i>&', '"><i>&')], {"id": "x", "required": True}
    ours, theirs = (each({"class": "y"}, choices).render("target", value, attrs) for each in (LongSelect, forms.Select))
    assertHTMLEqual(ours, theirs)
