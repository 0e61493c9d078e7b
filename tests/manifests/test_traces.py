import pytest
from django.core.management import call_command

from dispatch.analysis import run
from dispatch.scenarios.edits import quotas_of
from queues.manifests.errors import InputError
from queues.manifests.reading import read_dump, read_paths
from tests.builders import GPU, Result, kube, local_queue, queue
from tests.manifests.inputs import as_yaml, contents

QUEUES = as_yaml(queue("team", 8), kube("WorkloadPriorityClass", "high", value=100))
TRACE = """name,submit_time,runtime,queue,priority,pods,gpu
a,2026-01-01T00:00:00Z,1h,main,,2,4
b,2026-01-01T00:00:10Z,10m,main,5,1,8
c,2026-01-01T00:00:20Z,90s,main,high,1,8
"""


def read(trace, queues=QUEUES, encoding="utf-8"):
    return read_dump([("jobs.csv", trace.encode(encoding)), ("queues.yaml", queues)], redact=True)


def test_a_trace_is_replayed_on_the_queues_beside_it(tmp_path):
    (tmp_path / "jobs.csv").write_text(TRACE)
    (tmp_path / "costs.csv").write_text("month,dollars\n1,2\n")
    (tmp_path / "queues.yaml").write_bytes(QUEUES)
    for paths in ([tmp_path], [tmp_path / "jobs.csv", tmp_path / "queues.yaml"]):
        result = Result(run.simulate(read_paths(paths), [], run.RunOptions(mode="replay")))
        assert {name: each.starts for name, each in result.items()} == {"a": [0], "b": [3690], "c": [3600]}
    with pytest.raises(InputError, match=r"costs\.csv: is not a job trace: its header has no submit_time"):
        read_paths([tmp_path / "costs.csv"])


@pytest.mark.parametrize(
    "variant",
    [
        TRACE.replace(",", ";").replace("\n", "\r\n"),
        TRACE.replace(",", "\t"),
        TRACE.replace("1h", "3.600E+03"),
        TRACE.replace("1h", "1 Hour").replace("10m", "10 min").replace("90s", "1 min 30 s"),
        TRACE.replace("2026-01-01T00", "2026/1/1 0").replace("Z", ""),
        TRACE.replace("2026-01-01T00", "01.01.2026 00").replace("Z", ""),
        TRACE.replace(",", ", ").replace("\n", ",\n"),
        f"Jobs of January\n\n{TRACE},,,,,,\n\n",
        TRACE.replace("name,submit_time,runtime,queue", '"Name",Submit Time,DURATION,Queue').replace("gpu", GPU),
        TRACE.replace("2026-01-01T00:00:", "").replace("Z", ""),
        TRACE.replace("2026-01-01T00:00:", "17672256").replace("Z", ".25"),
        TRACE.replace("T00", " 01").replace("Z", "+01:00"),
        TRACE.replace("1h", "0-01:00:00").replace("10m", "600").replace(",2,", ",2.0,").replace("main", "team/main"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_other_spellings_give_the_same_workloads(variant, encoding):
    assert contents(read(variant, encoding=encoding)) == contents(read(TRACE))


def test_requests_selectors_and_repeated_names():
    row = '0,1s,main,Train BERT,"cpu=500m,gpu=2",64Gi,pool=a,spot;gpu,ann\n'
    dump = read("submit_time,runtime,queue,name,requests,memory,node_selector,tolerations,user\n" + row * 2)
    first, second = dump.home.manifests("Workload")
    assert (first.name, second.name) == ("train-bert", "train-bert-2")
    pod = first.document()["spec"]["podSets"][0]["template"]["spec"]
    assert pod["containers"][0]["resources"]["requests"] == {"cpu": "500m", GPU: "2", "memory": "64Gi"}
    assert (pod["nodeSelector"], [each["key"] for each in pod["tolerations"]]) == ({"pool": "a"}, ["spot", "gpu"])
    assert dump.warnings == ["jobs.csv: columns that are not read: user"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2026-01-01T00:00:10Z", "01/02/2026", "jobs.csv: line 3: submit_time: '01/02/2026' is not a time"),
        ("2026-01-01T00:00:10Z", "1767225610000", "line 3: submit_time"),
        ("10m", "10:00", "line 3: runtime: '10:00' is not a duration"),
        ("10m", "", "line 3: runtime: is empty"),
        ("high", "urgent", "line 4: priority: 'urgent' is neither"),
        (",2,4", ",1.000,4", "line 2: pods"),
        (",2,4", ",2,0,5", "line 2: has 8 values, and the header 7"),
        (",2,4", ",2,-1", "must not be negative"),
        ("gpu", "memory", "line 2: memory: memory would be 4 bytes: give a unit"),
        ("gpu", "gpu_milli", "column gpu_milli: is not read"),
        ("gpu", "user", "needs a column for what the jobs ask"),
        ("pods", "gpus", f"more than one {GPU} column"),
        (TRACE.partition("\n")[2], "", "no jobs"),
        (TRACE.partition("\n")[2], "a,46023.5,1h,main,,1,1\n", "day numbers"),
    ],
)
def test_what_is_unclear_is_refused_with_its_line(old, new, message):
    with pytest.raises(InputError) as caught:
        read(TRACE.replace(old, new))
    assert message in str(caught.value)


def submitted(*times):
    rows = "".join(f"{time},1h,main,1\n" for time in times)
    workloads = read(f"submit_time,runtime,queue,gpu\n{rows}").home.manifests("Workload")
    return ", ".join(f"{each.value.metadata.creation_timestamp:%m-%d %H:%M}" for each in workloads)


def test_one_date_tells_whether_the_day_comes_first():
    assert submitted("3/2/2026 12:05 AM", "3/14/2026 12:05 PM") == "03-02 00:05, 03-14 12:05"
    assert submitted("03/02/2026 9:00 pm", "14/03/2026") == "02-03 21:00, 03-14 00:00"
    for unclear in (["3/2/2026", "3/4/2026"], ["3/14/2026", "14/3/2026"]):
        with pytest.raises(InputError, match="whether the day or the month comes first"):
            submitted(*unclear)


SACCT = """JobID|Account|Submit|Elapsed|NNodes|NCPUS|ReqMem|ReqTRES|AllocTRES
7|ml|2026-01-01T00:00:00|1-00:00:10|2|65|1G|cpu=1|billing=9,cpu=65,gres/gpu:a100=8,gres/gpu=8,mem=62.50G,node=2
8|ml|2026-01-01T00:00:05|00:00:00|1|4|1G|cpu=4|
9|ml|2026-01-01T00:00:09|00:10:00|1|4|1G|cpu=4|cpu=4,mem=4000M,node=1
"""


def test_a_slurm_job_is_a_pod_for_each_node():
    dump = read_dump([("jobs.csv", SACCT.encode())], redact=True)
    pod_sets = [each.document()["spec"]["podSets"][0] for each in dump.home.manifests("Workload")]
    pods = [each["template"]["spec"] for each in pod_sets]
    assert [each["count"] for each in pod_sets] == [2, 1]
    assert [each["containers"][0]["resources"]["requests"] for each in pods] == [
        {"cpu": "32500m", "memory": "32000Mi", GPU: "4"},
        {"cpu": "4", "memory": "4000Mi"},
    ]
    assert [*pods[0]["nodeSelector"].values()] == ["a100"]
    assert any("1 of 3 jobs never ran" in each for each in dump.warnings)
    with pytest.raises(InputError, match="line 4: tres: mem=lots is not an amount"):
        read_dump([("jobs.csv", SACCT.replace("4000M", "lots").encode())], redact=True)
    with pytest.raises(InputError, match="column PrioClass: is not read"):
        read_dump([("jobs.csv", SACCT.replace("ReqMem", "PrioClass").encode())], redact=True)


def test_a_queue_name_that_two_namespaces_have_is_not_guessed():
    with pytest.raises(InputError, match="LocalQueue main in other, team"):
        read(TRACE, QUEUES + b"---\n" + as_yaml(local_queue("other", "team")))


def test_a_table_that_is_nearly_a_trace_is_mentioned():
    assert "no runtime column" in read(TRACE.replace("runtime", "length")).warnings[0]


TEAMS = """Job ID,User,Team,Submitted,Started,Ended,GPUs,Memory (GiB),GPU type
1,ann,Speech Lab,2026-01-01 00:00:00,2026-01-01 00:30:00,2026-01-01 01:30:00,4,64,H100
2,bob,Vision,2026-01-01 00:00:00,2026-01-01 02:00:00,2026-01-01 03:00:00,4,64,H100
3,bob,Vision,2026-01-01 00:30:00,2026-01-01 03:00:00,2026-01-01 03:10:00,2,32,A100 80GB
4,bob,Vision,2026-01-01 00:40:00,Unknown,,8,32,H100
"""


def test_a_teams_own_export_is_replayed_on_the_least_quota_that_could_keep_up():
    dump = read_dump([("jobs.csv", TEAMS.encode())], redact=True)
    (made,) = dump.home.manifests("ClusterQueue")
    assert {(flavor, each["name"]): each["nominalQuota"] for flavor, each in quotas_of(made.document())} == {
        ("a100-80gb", GPU): "2",
        ("a100-80gb", "memory"): "32Gi",
        ("h100", GPU): "8",
        ("h100", "memory"): "128Gi",
    }
    assert [each.namespace for each in dump.home.manifests("Workload")] == ["speech-lab", "vision", "vision"]
    result = Result(run.simulate(dump, [], run.RunOptions(mode="replay")))
    assert {name: each.starts for name, each in result.items()} == {"1": [0], "2": [0], "3": [1800]}
    assert dump.is_trace and "1 of 4 jobs never ran or have not ended" in dump.warnings[1]


def test_the_stand_in_has_the_memory_to_use_its_last_gpu():
    trace = "submit,runtime,gpu,memory\n" + "0,60,1,64Gi\n" * 2 + "0,30,1,64Gi\n"
    (made,) = read_dump([("jobs.csv", trace.encode())], redact=True).home.manifests("ClusterQueue")
    assert [each["nominalQuota"] for _, each in quotas_of(made.document())] == ["192Gi", "3"]


def test_a_unit_in_a_columns_name_is_that_of_its_numbers():
    loose = "job_name,created_at,Duration (min),queue,cpu_milli,mem_mib\na,0,1.5,main,500,2048\n"
    assert contents(read(loose)) == contents(read("name,submit,runtime,queue,cpu,memory\na,0,90,main,500m,2Gi\n"))


def test_a_loose_name_never_displaces_a_columns_own():
    more = TRACE.replace("gpu\n", "gpu,team,created,job_id\n").replace("4\n", "4,x,5,y\n").replace("8\n", "8,x,5,y\n")
    assert contents(read(more)) == contents(read(TRACE))


def test_beside_real_queues_neither_a_queue_nor_a_flavor_is_guessed(tmp_path):
    (tmp_path / "jobs.csv").write_text(TEAMS)
    (tmp_path / "queues.yaml").write_bytes(QUEUES)
    with pytest.raises(InputError, match="no queue column"):
        read_paths([tmp_path / "jobs.csv", tmp_path / "queues.yaml"])
    with pytest.raises(InputError, match="column GPU type: is not read"):
        read(TEAMS.replace("User", "queue"))


def test_a_job_that_ends_before_it_starts_is_refused():
    with pytest.raises(InputError, match="line 2: end_time: is before its start"):
        read_dump([("jobs.csv", TEAMS.replace("01:30:00", "00:10:00").encode())], redact=True)


@pytest.mark.parametrize(
    ("trace", "message"),
    [
        ("created,submitted,runtime,gpu\n0,500,60,1", "more than one submit_time column: keep one of created"),
        ("submit,runtime,gpu,num_nodes\n0,60,8,4", "column num_nodes: may multiply"),
        ("submit,runtime,gpu\n20260105,60,1\n20260106,60,1", "20260105 may be a date or seconds"),
        ("JobID|Submit|Elapsed|NCPUS\n7|0|01:00:00|4\n7.batch|0|01:00:00|4", "line 3: name: is a step"),
        ("submit,start,end,gpu\n1799000000,0,1799000060,1", "line 2: start_time: and end_time must both"),
    ],
)
def test_what_would_change_the_load_is_not_guessed(trace, message):
    with pytest.raises(InputError, match=message):
        read_dump([("jobs.csv", trace.encode())], redact=True)


@pytest.mark.parametrize(
    "trace",
    ["submit,scheduled,start_time,deletion_time,end_time,gpu\n0,0,64,900,100,1", "submit,runtime (h),gpu\n0,1e-2,1"],
)
def test_the_runtime_is_from_the_columns_and_the_unit_that_are_meant(trace):
    (job,) = read_dump([("jobs.csv", trace.encode())], redact=True).home.manifests("Workload")
    assert job.document()["metadata"]["annotations"] == {"kueueui/runtime": "36s"}


def test_several_traces_without_queues_share_one_stand_in():
    dump = read_dump([("january.csv", TEAMS.encode()), ("february.csv", TEAMS.encode())], redact=True)
    assert [len(dump.home.manifests(kind)) for kind in ("Workload", "ClusterQueue")] == [6, 1]


def test_a_trace_under_pseudonyms_is_still_a_trace(tmp_path):
    (tmp_path / "jobs.csv").write_text(TEAMS)
    call_command("redact", tmp_path / "jobs.csv", "--pseudonyms", "-o", tmp_path / "out.yaml")
    assert read_paths([tmp_path / "out.yaml"]).is_trace


def alone(*teams, gpu_type="h100"):
    rows = "".join(f"0,1h,1,{team},{gpu_type}\n" for team in teams)
    return read_dump([("jobs.csv", f"submit_time,runtime,gpu,team,gpu_type\n{rows}".encode())], redact=True)


def test_teams_that_differ_only_in_letters_that_no_namespace_may_have_stay_apart():
    dump = alone("ml-视觉", "ml-语音", "ml-视觉", "Зрение", "Équipe A", "x" * 70 + "1", "x" * 70 + "2")
    namespaces = {each.namespace for each in dump.home.manifests("Workload")}
    assert len(namespaces) == 6
    assert "equipe-a" in namespaces


def test_a_choice_of_gpu_types_is_not_taken_for_one_type():
    with pytest.raises(InputError, match=r"gpu_type.*several types"):
        alone("vision", gpu_type="V100|T4")
