import pytest

from dispatch import snapshots
from dispatch.models import Comparison
from kueueui.pages import home
from queues.models import Snapshot
from tests.server.inputs import MISINDENTED, cluster, queue
from tests.support.work import compare, import_snapshot, run_queued, upload

MARKUP = "<script>alert(1)</script>"


def test_every_sample_imports_in_one_click(operator):
    assert home.samples()
    for slug, sample in home.samples().items():
        assert f"/samples/{slug}/" in operator.get("/").text
        address = operator.post(f"/samples/{slug}/").url
        run_queued()
        snapshot = Snapshot.objects.first()
        assert (snapshot.state, snapshot.error, snapshot.name) == ("ready", "", f"Sample: {sample.title}")
        assert operator.get(address).status_code == 200


def test_progress_is_shown_until_the_import_ends(operator):
    snapshot = upload(cluster())
    poll = f"/progress/snapshot/{snapshot.pk}/"
    assert poll in operator.get(snapshot.get_absolute_url()).text
    assert "Waiting for a worker" in operator.get(poll).text
    run_queued()
    assert operator.get(poll).headers["HX-Refresh"] == "true"


def test_a_refused_upload_shows_its_cause(operator):
    page = operator.get(import_snapshot(MISINDENTED).get_absolute_url()).text
    assert "ClusterQueue gpu: metadata.queueingStrategy" in page


def test_the_kept_page_counts_what_stayed_and_what_went(operator):
    page = operator.get(f"/snapshots/{import_snapshot(cluster()).pk}/kept/").text
    assert "6 objects were kept" in page
    assert "1 of other kinds was left out" in page


def test_an_edit_changes_only_the_fields_it_posts(operator):
    snapshot = import_snapshot(cluster(), name="prod", kueue_version="v0.19.2")
    assert "Write a duration" in operator.post(f"/snapshots/{snapshot.pk}/edit/", {"typical_runtime": "soon"}).text
    operator.post(f"/snapshots/{snapshot.pk}/edit/", {"typical_runtime": "2h"})
    run_queued()
    snapshot.refresh_from_db()
    assert (snapshot.name, snapshot.kueue_version, snapshot.state) == ("prod", "v0.19.2", "ready")
    assert snapshots.baseline(snapshot, "forecast").options["default_runtime"] == 7200


def test_after_an_upgrade_a_snapshot_is_analysed_anew_when_opened(operator):
    snapshot = import_snapshot(cluster())
    old = snapshots.baseline(snapshot, "now")
    Snapshot.objects.update(engine="last release")
    assert "anew" in operator.get(snapshot.get_absolute_url()).text
    run_queued()
    assert "anew" not in operator.get(snapshot.get_absolute_url()).text
    assert snapshots.baseline(snapshot, "now") != old


def test_a_comparison_is_renamed_and_deleted(operator):
    comparison = compare(import_snapshot(cluster()), {"More": [queue(6)]})
    operator.post(f"/comparisons/{comparison.pk}/rename/", {"name": "Q3 plan"})
    assert Comparison.objects.get().name == "Q3 plan"
    operator.post(f"/comparisons/{comparison.pk}/delete/")
    assert not Comparison.objects.exists()


@pytest.mark.parametrize("path", ["/", "/snapshots/", "/snapshots/{pk}/", "/snapshots/{pk}/kept/"])
def test_a_name_stays_text(operator, path):
    page = operator.get(path.format(pk=import_snapshot(cluster(), name=MARKUP).pk)).text
    assert MARKUP not in page
    assert "&lt;script&gt;" in page


def test_the_list_is_searched_and_paged_in_a_fixed_number_of_queries(operator, django_assert_num_queries):
    Snapshot.objects.bulk_create(Snapshot(name=f"{('prod', 'test')[number % 2]}-{number}") for number in range(120))
    with django_assert_num_queries(4):
        page = operator.get("/snapshots/?q=PROD&page=2").text
    assert "51–60 of 60" in page
    assert "test-" not in page
