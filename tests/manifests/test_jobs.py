import pytest

from queues.manifests.jobs.origin import is_bare_pod, is_service, job_of
from queues.manifests.jobs.reconciling import workloads_from_jobs
from queues.manifests.quantities import NANO, parse_quantity
from tests.builders import GPU, condition, configuration, dump_of, job, kube, local_queue, queue, simulate, when
from tests.manifests.inputs import batch_job, deployment, owned_by, pod, ray_cluster, runnable, template

GROUP = "kueue.x-k8s.io/pod-group-name"
SIZE = "kueue.x-k8s.io/pod-group-total-count"


def made(*parts):
    return workloads_from_jobs(dump_of(*parts).home)


def only(*parts):
    (workload,) = made(*parts).workloads
    return workload.value


def counts(workload):
    return [(each.name, each.count) for each in workload.spec.pod_sets]


def head_requests(workload, resource):
    return [each.resources.requests[resource] for each in workload.spec.pod_sets[0].template.spec.containers]


def roles(**replicas):
    return {name: {"replicas": count, "template": template()} for name, count in replicas.items()}


def replicated(name, replicas, **spec):
    return {"name": name, "replicas": replicas, "template": {"spec": {"template": template(), **spec}}}


def priority_class(name, value, **fields):
    return kube("PriorityClass", name, "scheduling.k8s.io/v1", value=value, **fields)


def test_a_job_gets_the_workload_that_kueue_gave_it():
    uid = "6b67ad0d-d4e2-4210-ab7e-01737bf834a6"
    labels = {"kueue.x-k8s.io/max-exec-time-seconds": "60"}
    annotations = {"kueueui/runtime": "5m", "note": "x"}
    workload = only(
        batch_job("calibration-1", uid=uid, creationTimestamp=when(5), labels=labels, annotations=annotations)
    )
    assert workload.metadata.name == "job-calibration-1-eeff3"
    assert (job_of(workload).kind, job_of(workload).uid) == ("Job", uid)
    assert workload.metadata.annotations == {"kueueui/runtime": "5m"}
    assert workload.metadata.creation_timestamp.second == 5
    assert (workload.spec.queue_name, workload.spec.maximum_execution_time_seconds) == ("main", 60)


@pytest.mark.parametrize(
    ("kind", "spec", "expected"),
    [
        ("Job", {"template": template(), "parallelism": 8, "completions": 3}, [("main", 3)]),
        ("Job", {"template": template(), "completions": 3}, [("main", 1)]),
        ("JobSet", {"replicatedJobs": [replicated("B", 2, parallelism=4), replicated("a", 1)]}, [("b", 8), ("a", 1)]),
        ("PyTorchJob", {"pytorchReplicaSpecs": roles(Worker=3, Master=1)}, [("master", 1), ("worker", 3)]),
        ("TFJob", {"tfReplicaSpecs": roles(Worker=3, PS=2, Chief=1)}, [("chief", 1), ("ps", 2), ("worker", 3)]),
        ("XGBoostJob", {"xgbReplicaSpecs": roles(Worker=2, Master=1)}, [("master", 1), ("worker", 2)]),
        ("PaddleJob", {"paddleReplicaSpecs": roles(Worker=2)}, [("worker", 2)]),
        ("JAXJob", {"jaxReplicaSpecs": roles(Worker=4)}, [("worker", 4)]),
        ("MPIJob", {"mpiReplicaSpecs": roles(Worker=2, Launcher=1)}, [("launcher", 1), ("worker", 2)]),
        ("RayCluster", ray_cluster(), [("head", 1), ("gpus", 6)]),
        ("RayJob", {"rayClusterSpec": ray_cluster()}, [("head", 1), ("gpus", 6), ("submitter", 1)]),
        ("RayJob", {"rayClusterSpec": ray_cluster(), "submissionMode": "HTTPMode"}, [("head", 1), ("gpus", 6)]),
        ("StatefulSet", {"template": template(), "replicas": 3}, [("main", 3)]),
        ("Pod", template()["spec"], [("main", 1)]),
    ],
)
def test_pod_sets(kind, spec, expected):
    workload = only(runnable(kind, "a", spec))
    assert counts(workload) == expected
    assert is_service(workload) == (kind in ("RayCluster", "StatefulSet", "Pod"))
    assert is_bare_pod(workload) == (kind == "Pod")


def test_ray_adds_to_the_head():
    spec = {"rayClusterSpec": ray_cluster(enableInTreeAutoscaling=True), "submissionMode": "SidecarMode"}
    workload = only(runnable("RayJob", "a", spec, annotations={"ray.io/ft-enabled": "true"}))
    assert head_requests(workload, "cpu") == [NANO // 5, NANO // 2, NANO // 2]
    assert head_requests(workload, "memory") == list(map(parse_quantity, ["1Gi", "512Mi", "200Mi"]))


def test_partial_admission_topology_and_pods_that_are_done():
    topology = {"required-topology": "block", "slice-required-topology": "rack", "slice-size": "2"}
    pods = template(annotations={f"kueue.x-k8s.io/podset-{key}": value for key, value in topology.items()})
    spec = {"template": pods, "parallelism": 4, "completions": 6}
    workload = only(
        batch_job(spec=spec, annotations={"kueue.x-k8s.io/job-min-parallelism": "2"}, status={"succeeded": 3})
    )
    (pod_set,) = workload.spec.pod_sets
    assert (pod_set.min_count, pod_set.topology_request.required) == (2, "block")
    assert [(each.topology, each.size) for each in pod_set.topology_request.layers] == [("rack", 2)]
    assert [each.count for each in workload.status.reclaimable_pods] == [1]


def test_priority_comes_from_the_first_source_that_applies():
    defaults = priority_class("low", 1, globalDefault=True) + priority_class("other", 2, globalDefault=True)
    classes = (
        defaults + priority_class("pod", 3) + priority_class("gang", 4) + kube("WorkloadPriorityClass", "w", value=5)
    )
    spec = {"pytorchReplicaSpecs": {"Worker": {"template": template(priorityClassName="pod", priority=9)}}}
    with_policy = spec | {"runPolicy": {"schedulingPolicy": {"priorityClass": "gang"}}}
    jobs = [
        batch_job(),
        runnable("PyTorchJob", "a", spec),
        runnable("PyTorchJob", "a", with_policy),
        runnable("PyTorchJob", "a", with_policy, labels={"kueue.x-k8s.io/priority-class": "w"}),
    ]
    assert [only(classes, each).spec.priority for each in jobs] == [1, 3, 4, 5]
    assert only(batch_job()).spec.priority == 0


@pytest.mark.parametrize(
    ("objects", "code", "words"),
    [
        (batch_job(queue=None), "JobWithoutQueue", "Job team/train"),
        (batch_job(namespace="kube-system"), "JobNotManaged", "jobs in kube-system"),
        (batch_job() + configuration(managedJobsNamespaceSelector={"matchLabels": {"a": "b"}}), "JobNotManaged", "Sel"),
        (pod("a") + configuration(), "JobNotManaged", "integrations.frameworks lists pod"),
        (runnable("RayJob", "a", {"clusterSelector": {"a": "b"}}), "JobNotManaged", "clusterSelector"),
        (batch_job(labels={"kueue.x-k8s.io/priority-class": "gone"}), "PriorityClassMissing", "gone"),
        (batch_job(labels={"kueue.x-k8s.io/prebuilt-workload-name": "w"}), "PrebuiltWorkloadMissing", "Workload w"),
        (pod("a", labels={GROUP: "g"}, annotations={SIZE: "2"}), "PodGroupIncomplete", "team/g (1 of 2)"),
    ],
)
def test_a_job_that_gets_no_workload_is_explained(objects, code, words):
    result = made(objects)
    ((found, message),) = result.notes
    assert (result.workloads, found) == ([], code)
    assert words in message


def test_notes_are_aggregated():
    (note,) = made(*(batch_job(f"j{n}", queue=None) for n in range(50))).notes
    assert note[1].endswith("and 47 more.")


def test_jobs_without_a_label():
    default = local_queue("team", "gpu", "default")
    assert only(default, batch_job(queue=None)).spec.queue_name == "default"
    assert made(default, batch_job(queue=None, generation=1)).workloads == []
    assert only(configuration(manageJobsWithoutQueueName=True), batch_job(queue=None)).spec.queue_name == ""


def test_finished_jobs_and_running_strangers_get_none():
    done = batch_job(status={"conditions": [condition("Complete")]})
    stranger = runnable("Pod", "a", template(nodeName="n")["spec"], status={"phase": "Running"})
    assert made(done, stranger).workloads == []


def test_a_job_counts_once_and_its_pods_lead_to_its_workload():
    result = made(
        job("team/w", meta=owned_by("JobSet", "set", "u")),
        runnable(
            "JobSet", "set", {"replicatedJobs": [replicated("a", 1)]}, uid="u", annotations={"kueueui/runtime": "1m"}
        ),
        batch_job("set-a-0", **owned_by("JobSet", "set")),
        pod("set-a-0-0", **owned_by("Job", "set-a-0")),
    )
    link = result.jobs["team", "w"]
    assert (result.workloads, result.notes) == ([], [])
    assert (link.kind, link.name, link.runtime, link.pods) == ("JobSet", "set", 60, ["set-a-0-0"])


def test_what_a_new_job_owns_gets_no_workload_of_its_own():
    result = made(batch_job(), pod("train-x", **owned_by("Job", "train")))
    (workload,) = result.workloads
    assert result.jobs["team", workload.name].pods == ["train-x"]


def test_a_job_made_again_is_not_its_namesake():
    assert only(job("team/old", meta=owned_by("Job", "train", "first")), batch_job(uid="second"))


def test_each_missing_replica_of_a_deployment_is_a_workload():
    name = "web-7d4b9c8f6d-x2x9k"
    objects = dump_of(deployment(3), job("team/w", meta=owned_by("Pod", name))).home
    workloads = [each.value for each in workloads_from_jobs(objects).workloads + objects.manifests("Workload")]
    assert [counts(each) for each in workloads] == [[("main", 1)]] * 3
    assert all(is_service(each) and not is_bare_pod(each) for each in workloads)


def test_a_pod_group_has_a_pod_set_for_each_shape():
    fields = {"labels": {GROUP: "g"}, "annotations": {SIZE: "3"}}
    workload = only(pod("a", **fields), pod("b", {"cpu": 1}, **fields), pod("c", **fields))
    assert (workload.metadata.name, sorted(count for _, count in counts(workload))) == ("g", [1, 2])
    assert not is_service(workload) and not is_bare_pod(workload)
    fields["annotations"] |= {"kueue.x-k8s.io/pod-group-fast-admission": "true", "kueue.x-k8s.io/role-hash": "r"}
    assert counts(only(pod("a", **fields))) == [("r", 3)]


def test_would_this_job_start():
    jobs = batch_job("fits", {"parallelism": 4}), batch_job("large", {"template": template({GPU: 9})})
    states = {name.split("-")[1]: each.state for name, each in simulate(queue("team", 8), *jobs).items()}
    assert states == {"fits": "running", "large": "pending"}


def test_a_queue_label_on_the_pod_template_queues_a_deployment_and_is_pointed_out_on_a_job():
    web, batch = deployment(2), batch_job("j")
    for (each,) in (web, batch):
        each["spec"]["template"]["metadata"] = {"labels": each["metadata"].pop("labels")}
    assert [each.value.spec.queue_name for each in made(web).workloads] == ["main"] * 2
    assert "frameworks lists pod" in dict(made(web, configuration()).notes)["JobNotManaged"]
    assert "on the pods, not on the job" in dict(made(batch).notes)["JobWithoutQueue"]
