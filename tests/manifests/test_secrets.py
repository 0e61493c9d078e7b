"""A secret is planted in every free-text place of every kind that is read."""

import pytest

from queues.manifests.allowlist import describe
from queues.manifests.decoding import fingerprint
from queues.manifests.jobs.reconciling import workloads_from_jobs
from queues.manifests.kinds import KIND_NAMES
from tests.manifests.inputs import SECRET, as_yaml, contents, every_kind, read, refusal


def test_nothing_planted_is_kept():
    text = as_yaml(every_kind(SECRET))
    dump = read(text, redact=True)
    assert dump.home.by_kind.keys() == {*KIND_NAMES, "Controller"}
    assert SECRET in str(contents(read(text)))
    assert SECRET not in f"{contents(dump)} {dump.warnings} {[manifest.value for manifest in dump.home]}"


def test_what_is_kept_makes_the_same_workloads_and_is_kept_again():
    def made(dump):
        workloads = workloads_from_jobs(dump.home).workloads
        return {each.name: fingerprint(each.value.spec.pod_sets) for each in workloads}

    text = as_yaml(every_kind(SECRET))
    kept = read(text, redact=True)
    assert made(kept) == made(read(text)) != {}
    assert contents(read(as_yaml(contents(kept).values()), redact=True)) == contents(kept)


@pytest.mark.parametrize("value", ["*{}", "!{} a", "!!int {}", "!!bool {}", "@{}", "{}: a", '"\\q{}"', "'{}", "[{}"])
@pytest.mark.parametrize("anchor", ["", "&counted "])
def test_an_error_does_not_quote_the_text_around_it(value, anchor):
    assert SECRET not in refusal(f"kind: {anchor}Secret\nstringData:\n  password: {value.format(SECRET)}\n".encode())


def test_the_list_for_people_covers_every_kind():
    words = {word for title, entries in describe() for word in (title, *entries)}
    assert words >= KIND_NAMES.keys()
