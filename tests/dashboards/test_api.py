"""What the dashboards show, through the API."""

import pytest

from tests.builders import configuration, job, local_queue, queue
from tests.dashboards.inputs import HEAD_OF_LINE, RACKS, TEAMS
from tests.support.work import import_snapshot, upload

pytestmark = pytest.mark.django_db


@pytest.fixture
def api(viewer):
    def opening(source):
        base = f"/api/snapshots/{import_snapshot(source).pk}/"
        return lambda path: viewer.get(path if path.startswith("/") else base + path)

    return opening


def test_the_overview(api):
    found = api(HEAD_OF_LINE)("overview/").json()
    assert found["conclusion"]["sentence"] == "2 workloads wait behind gpu/head while 16 b200 GPUs are idle."
    assert found["agreement"]["differences"] == []
    assert [(each["flavor"], each["idle"]) for each in found["flavors"]] == [("b200", 16), ("b300", 2)]


def test_each_list_and_its_details(api):
    get = api(TEAMS + RACKS)
    counts = {"workloads": 4, "cluster-queues": 4, "local-queues": 4, "cohorts": 2, "flavors": 2}
    for kind, count in counts.items():
        listed = get(f"{kind}/?sort=-name").json()
        assert listed["count"] == count
        first = listed["results"][0]
        key = "/".join(filter(None, [first.get("namespace"), first["name"]]))
        assert get(f"{kind}/default/{key}/").json()["manifest"]["metadata"]["name"] == first["name"]
    others = {"clusters": 1, "tree": 5, "ledger": 2, "domains": 5, "quotas": 6}
    assert {kind: get(f"{kind}/").json()["count"] for kind in others} == others
    assert get("clusters/default/").json()["queues"] == 4


def test_a_workloads_reason_and_holders(api):
    get = api(HEAD_OF_LINE)
    assert get("workloads/default/gpu/small/").json()["reason"]["blockedBy"] == "gpu/head"
    [holder] = get("holders/default/gpu/head/").json()["results"]
    assert (holder["name"], holder["amount"], holder["preemptible"]) == ("holder", 6, False)


def test_a_run_over_time(api):
    get = api(HEAD_OF_LINE)
    run = f"/api/runs/{get('overview/').json()['runs']['forecast']}"
    found = get(f"{run}/over-time/").json()
    assert (found["backlog"][0], found["quota"]) == ({"time": 0, "value": 4}, {"b200": 16, "b300": 8})
    assert sum(found["waits"].values()) == 5
    assert get(f"{run}/workloads/?state=finished").json()["count"] == 5
    assert get(f"{run}/workloads/default/gpu/tail/").json()["positions"][0] == {"time": 0, "value": 3}


def test_a_weight_of_zero_is_still_json(api):
    sharing = configuration(admissionFairSharing={"usageHalfLifeTime": "1h", "usageSamplingInterval": "5m"})
    shared = queue("a", 1, admissionScope={"admissionMode": "UsageBasedAdmissionFairSharing"})
    get = api(sharing + shared + local_queue("a", "a", fairSharing={"weight": 0}) + job("a/one"))
    assert get("local-queues/").json()["results"][0]["standing"] is None


def test_a_bad_request_names_its_cause(api, viewer):
    get = api(TEAMS)
    answers = [get(path) for path in ("workloads/?sort=colour", "flavors/?resource=tin", "cohorts/default/none/")]
    answers.append(viewer.get(f"/api/snapshots/{upload(TEAMS).pk}/workloads/"))
    assert [each.status_code for each in answers] == [400, 404, 404, 409]
    for each, words in zip(answers, ["priority", "nvidia.com/gpu", "no Cohort none", "still queued"], strict=True):
        assert words in each.json()["detail"]
