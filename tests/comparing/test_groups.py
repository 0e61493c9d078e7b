"""Who gains and who loses, where a scenario changes the workloads themselves."""

import pytest

from dispatch.analysis.comparing.layout import group_rows
from dispatch.reviews import review_of
from tests.builders import edits, flat, job, local_queue, queue
from tests.support.work import compare, import_snapshot

CLUSTER = flat([queue("a", 2), local_queue("b", "a"), job("a/one", 2), job("a/two", 2, at=1), job("b/three", 2, at=2)])
URGENT = {"setPriority": {"workloads": {"names": ["three"]}, "priority": 9}}
GONE = {"deleteWorkloads": {"workloads": {"names": ["two"]}}}
SECOND_QUEUE = local_queue("b", "a", "spare") + job("b/new", spec={"queueName": "spare"})


def groups(scenario, grouping):
    phase = review_of(compare(import_snapshot(CLUSTER), {"Edit": scenario}, "forecast")).timed
    return dict(phase.groups(grouping).filter(position=1)["group", "workloads"].rows())


@pytest.mark.parametrize(
    ("scenario", "grouping", "expected"),
    [
        (edits(URGENT), "priority", {"0": 3}),
        (edits(URGENT, GONE), "priority", {"0": 2}),
        (edits(URGENT) + job("b/new", 1, priority=5), "priority", {"5": 1, "0": 3}),
        (edits(GONE) + job("b/new", 1), "size", {"1 GPU": 1, "2 GPUs": 2}),
        (SECOND_QUEUE, "team", {"a": 2, "b/main": 1, "b/spare": 1}),
    ],
)
def test_a_workload_stays_in_its_group_and_a_new_one_joins_its_own(db, scenario, grouping, expected):
    assert groups(scenario, grouping) == expected


def test_one_workload_in_place_of_another_is_not_taken_for_it(db):
    swapped = edits({"deleteWorkloads": {"workloads": {"names": ["three"]}}}) + job("b/other", 2, at=2)
    phase = review_of(compare(import_snapshot(CLUSTER), {"Edit": swapped}, "forecast")).timed
    assert dict(phase.changes["name", "change"].rows()) == {"three": "removed", "other": "added"}


def beside_a_job_too_large(scenario):
    return review_of(compare(import_snapshot(CLUSTER + job("a/huge", 4)), {"Edit": scenario}, "forecast"))


def cells_of_a(review):
    cells = next(cells for name, _, cells in group_rows(review.timed, "team", 12) if name == "a")
    return [(cell.figure.text, cell.figure.difference, cell.detail) for cell in cells]


def test_a_job_that_never_starts_either_way_does_not_hide_what_its_team_loses(db):
    review = beside_a_job_too_large(edits(URGENT))
    note = "leaving out 1 that never starts"
    assert cells_of_a(review) == [("52 s", "", note), ("2 min 32 s", "+1 min 40 s", note)]
    assert f"raises the mean wait of a from 52 s to 2 min 32 s, {note}" in review.verdict.scenarios[0].costs


def test_waits_are_not_compared_where_another_job_never_starts(db):
    swapped = edits({"deleteWorkloads": {"workloads": {"names": ["huge"]}}}) + job("a/larger", 8)
    assert cells_of_a(beside_a_job_too_large(swapped))[1][:2] == ("1 never starts", "")
