import pytest

from dispatch.scenarios import edits
from queues.manifests.errors import InputError
from queues.manifests.reading import from_documents
from queues.manifests.schema.configuration import ALL_AT_ONCE, INCREMENTAL
from queues.manifests.writing import to_yaml
from tests.builders import GPU, configuration, groups, kube


def cluster_queue(version="v1beta2", **spec):
    spec = {"resourceGroups": groups(8)} | spec
    return kube("ClusterQueue", "a", f"kueue.x-k8s.io/{version}", {"uid": "1"}, spec=spec, status={"conditions": []})[0]


@pytest.mark.parametrize(
    ("version", "field", "word"), [("v1beta1", "cohort", "Preempt"), ("v1beta2", "cohortName", "MayStopSearch")]
)
def test_an_edit_speaks_the_version_of_its_object(version, field, word):
    edited = edits.set_fungibility(edits.set_cohort(cluster_queue(version), "all"), can_preempt="MayStopSearch")
    assert (edited["spec"][field], edited["spec"]["flavorFungibility"]) == ("all", {"whenCanPreempt": word})
    assert from_documents([edited], "")[0].value.spec.parent == "all"


def test_an_edit_keeps_the_other_fields_and_leaves_its_input_alone():
    original = cluster_queue(concurrentAdmissionPolicy={"x": 1})
    edited = edits.set_quota(original, "default", GPU, 16)
    assert edited["spec"] == {"resourceGroups": groups("16"), "concurrentAdmissionPolicy": {"x": 1}}
    assert (edited["metadata"], "status" in edited) == ({"name": "a"}, False)
    assert original == cluster_queue(concurrentAdmissionPolicy={"x": 1})


def test_leaving_a_cohort_drops_the_limits_that_need_one():
    member = cluster_queue(cohortName="all", resourceGroups=groups(8, borrowingLimit=2))
    assert edits.set_cohort(member, None)["spec"] == {"resourceGroups": groups(8)}


def test_a_quota_that_is_not_listed_is_refused():
    with pytest.raises(InputError, match="ClusterQueue a: has no quota of cpu in default"):
        edits.set_quota(cluster_queue(), "default", "cpu", 1)


def test_a_configuration_is_edited_inside_its_config_map():
    text = to_yaml(configuration(health={"healthProbeBindAddress": ":8081"}))
    (config_map,) = kube("ConfigMap", "by-helm", "v1", data={"config.yaml": text})
    stepped = edits.set_dispatcher(config_map, INCREMENTAL, step_size=1)
    assert from_documents([stepped], "")[0].value.multi_kueue.incremental_dispatcher_config.step_size == 1
    settings = edits.settings_in(edits.set_dispatcher(stepped, ALL_AT_ONCE))
    assert (settings["multiKueue"], settings["health"]) == (
        {"dispatcherName": ALL_AT_ONCE},
        {"healthProbeBindAddress": ":8081"},
    )
