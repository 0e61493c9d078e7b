import pytest

from dispatch.analysis import run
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


def test_a_queue_name_that_two_namespaces_have_is_not_guessed():
    with pytest.raises(InputError, match="LocalQueue main in other, team"):
        read(TRACE, QUEUES + b"---\n" + as_yaml(local_queue("other", "team")))


def test_a_table_that_is_nearly_a_trace_is_mentioned():
    assert "no runtime column" in read(TRACE.replace("runtime", "length")).warnings[0]
