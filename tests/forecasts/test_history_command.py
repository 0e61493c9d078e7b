"""Dumps of one cluster, followed with no server."""

import json
from datetime import UTC, datetime

import msgspec
import pytest
from django.core.management import CommandError

from dispatch.analysis.run import RunOptions, simulate
from queues.manifests.reading import read_paths
from queues.manifests.schema.info import dump_info
from tests.builders import Result, flat, job, running
from tests.forecasts.clusters import live_queue
from tests.support.output import printed


@pytest.fixture
def dumps(tmp_path):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "key"}, "stringData": {"key": "hunter2"}}
    contents = {
        "early": [live_queue(1), running("a/first", at=-100, runtime=None), job("a/second", runtime=None)],
        "late": [live_queue(2), running("a/second", at=200, runtime=None), [secret]],
        "elsewhere": [live_queue(uid="another"), job("a/third", at=900)],
    }
    for name, objects in contents.items():
        (tmp_path / f"{name}.json").write_text(json.dumps({"kind": "List", "items": flat(objects)}))
    return {name: tmp_path / f"{name}.json" for name in contents}


def history(*arguments):
    return printed("history", *arguments)


def test_it_orders_the_dumps_and_says_what_changed(dumps):
    answer = json.loads(history(dumps["late"], dumps["early"], "--format=json"))
    assert [(each["waiting"], each["utilisation"]) for each in answer["snapshots"]] == [(1, 1), (0, 0.5)]
    assert answer["workloads"] == {"started": 1, "vanished": 1}
    assert [(each["before"], each["after"]) for each in answer["settings"]] == [("1", "2")]
    assert "In 3 min 20 s, 1 workload vanished and 1 started." in history(dumps["early"], dumps["late"])


def test_it_says_why_more_run_where_no_workload_changed_its_state(tmp_path):
    waiting = [running("a/first", at=-100, runtime=None), job("a/second", runtime=None)]
    for quota in (1, 2):
        items = flat([live_queue(quota), *waiting, [dump_info(datetime(2030, 1, quota, tzinfo=UTC))]])
        (tmp_path / f"{quota}.json").write_bytes(msgspec.json.encode({"kind": "List", "items": items}))
    said = history(tmp_path / "1.json", tmp_path / "2.json")
    assert "no workload changed its state" in said and "count as running 1 waiting workload that" in said


def test_the_merged_trace_replays_what_was_deleted_and_holds_no_secret(dumps, tmp_path):
    history(dumps["early"], dumps["late"], "-o", merged := tmp_path / "merged.yaml")
    dump = read_paths([merged])
    assert not dump.warnings
    result = Result(simulate(dump, [], RunOptions(mode="replay")))
    assert result["first"].ends == [(200, "finished")]
    assert "MergedHistory" in result.caveats
    assert "hunter2" not in merged.read_text()


def test_it_refuses_one_moment_another_cluster_and_to_overwrite_a_dump(dumps):
    with pytest.raises(CommandError, match="two different moments"):
        history(dumps["early"], dumps["early"])
    with pytest.raises(CommandError, match=r"elsewhere\.json.*another cluster"):
        history(dumps["early"], dumps["elsewhere"])
    with pytest.raises(CommandError, match="would be lost"):
        history(dumps["early"], dumps["late"], "-o", dumps["late"])
