"""A question answered by rounds of trials, on workers and in a process pool."""

import pytest

from dispatch import tasks
from dispatch.analysis import questions
from dispatch.analysis.questions import Question, Round, answer
from dispatch.analysis.run import RunOptions, simulate
from dispatch.inquiries import ask, cancel_inquiry
from dispatch.models import Inquiry
from queues.manifests.errors import InputError
from queues.manifests.reading import from_documents
from tests.builders import dump_of, flat, job, queue
from tests.support.work import import_snapshot, run_queued

CLUSTER = (queue("a", 1), job("a/big", 23))


class LeastQuota(Question, frozen=True):
    kind = "least-quota"
    start: int = 0

    def rounds(self, dump):
        tens = range(self.start, 100, 10)
        fits = yield Round("Tens", 0.5, list(tens))
        ones = range(tens[fits.index(True)] - 9, 100)[:10]
        fits = yield Round("Ones", 1, list(ones))
        return {"gpus": ones[fits.index(True)]}

    def trial(self, dump, trial, progress):
        outcome = simulate(dump, from_documents(queue("a", trial), "trial"), RunOptions())
        return all(each.state == "running" for _, each in outcome.workloads())


@pytest.fixture
def snapshot(db, monkeypatch):
    monkeypatch.setitem(questions.KINDS, LeastQuota.kind, f"{__name__}:LeastQuota")
    return import_snapshot(flat(CLUSTER))


def fresh(inquiry):
    return Inquiry.objects.get(pk=inquiry.pk)


def step(inquiry):
    tasks.app.tasks["dispatch.batch"](inquiry.batches.filter(state="queued").order_by("pk")[0].pk)


def test_workers_and_a_pool_give_the_same_answer(snapshot):
    inquiry = ask(snapshot, LeastQuota())
    run_queued()
    assert fresh(inquiry).answer == answer(LeastQuota(), dump_of(*CLUSTER), processes=2) == {"gpus": 23}


def test_progress_only_grows_and_the_next_round_waits_for_the_last_batch(snapshot):
    inquiry, seen = ask(snapshot, LeastQuota()), []
    while not fresh(inquiry).finished:
        seen.append(fresh(inquiry).progress)
        assert inquiry.batches.filter(state="queued").values("round", "plans").distinct().count() == 1
        step(inquiry)
    assert seen == sorted(seen)
    assert len(set(seen)) > 8


def test_the_same_question_is_answered_once(snapshot):
    assert ask(snapshot, LeastQuota()) == ask(snapshot, LeastQuota()) != ask(snapshot, LeastQuota(start=10))


def test_a_cancelled_question_stops_and_can_be_asked_again(snapshot):
    inquiry = ask(snapshot, LeastQuota())
    step(inquiry)
    step(inquiry)
    cancel_inquiry(inquiry)
    again = ask(snapshot, LeastQuota())
    run_queued()
    assert (fresh(inquiry).state, fresh(inquiry).error) == ("failed", "Cancelled.")
    assert fresh(again).answer == {"gpus": 23}


def test_a_failed_trial_fails_the_question_with_its_cause(snapshot):
    inquiry = ask(snapshot, LeastQuota(start=-10))
    run_queued()
    assert "must not be negative" in fresh(inquiry).error
    with pytest.raises(InputError, match="must not be negative"):
        answer(LeastQuota(start=-10), dump_of(*CLUSTER), processes=2)
