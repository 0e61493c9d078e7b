import json
import random
import re
import subprocess

import pytest
from django.core.management import CommandError

from dispatch.analysis import run
from dispatch.core.fleet.karmada import schedule
from queues.manifests.jobs.origin import is_bare_pod, is_service
from queues.manifests.pseudonyms import Table, pseudonymise
from queues.manifests.reading import read_paths
from tests import builders
from tests.builders import Result, condition, dump_of, flavor, job, kube, manager, node, queue, running
from tests.fleets.karmada import member
from tests.manifests.inputs import SECRET, as_yaml, batch_job, contents, every_kind, full_binding, owned_by, read
from tests.support.output import printed
from tests.support.server import MANAGE


def redact(*arguments):
    return printed("redact", *arguments)


@pytest.fixture
def cluster(tmp_path):
    (tmp_path / "in.yaml").write_bytes(as_yaml([each for each in every_kind(SECRET) if "Multi" not in each["kind"]]))
    return tmp_path / "in.yaml"


@pytest.fixture
def fleet(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/hub.yaml").write_bytes(as_yaml(manager("vision", ["osaka"]), job("vision/a")))
    (tmp_path / "in/osaka.yaml").write_bytes(as_yaml(queue("vision", 8)))
    return tmp_path / "in"


@pytest.mark.parametrize("name", ["out.yaml", "out.json", "out.yaml.gz", "out.zip", "new/"])
def test_it_writes_what_an_import_keeps(cluster, tmp_path, name):
    redact(cluster, "-o", f"{tmp_path}/{name}")
    assert contents(read_paths([tmp_path / name])) == contents(read_paths([cluster], redact=True))


def test_it_runs_without_settings_and_prints_by_default(cluster):
    done = subprocess.run([*MANAGE, "redact", cluster], capture_output=True, text=True, check=True)
    assert read(done.stdout.encode()).home.manifests("Job")
    assert SECRET not in done.stdout + done.stderr
    assert "1 Secret" in done.stderr


@pytest.mark.parametrize("name", ["out.zip", "out.tar.gz", "out.tar", "out"])
@pytest.mark.parametrize("options", [[], ["--pseudonyms"]])
def test_a_fleet_reads_back_as_a_fleet(fleet, tmp_path, name, options):
    redact(fleet, "-o", tmp_path / name, *options)
    dump = read_paths([tmp_path / name])
    (worker,) = dump.home.manifests("MultiKueueCluster")
    assert list(dump.clusters) == ["manager", worker.name]
    assert (worker.name == "osaka") != bool(options)


def test_nothing_is_lost_or_mixed_up(cluster, fleet, tmp_path):
    (tmp_path / "used").mkdir()
    (tmp_path / "used/old.yaml").touch()
    for arguments, cause in [
        ((fleet, "-o", tmp_path / "out.yaml"), "a fleet does not fit in one file"),
        ((cluster, "-o", cluster), "part of the input"),
        ((fleet, "-o", fleet / "osaka.yaml"), "part of the input"),
        ((fleet, "-o", tmp_path / "used"), "already holds old.yaml"),
        ((fleet, "-o", tmp_path / "new", "--pseudonym-table", tmp_path / "new/table"), "holds the real names"),
        ((fleet, "--pseudonym-table", cluster), "not a table of pseudonyms"),
    ]:
        with pytest.raises(CommandError, match=cause):
            redact(*arguments)
    assert SECRET in cluster.read_text()


def test_a_table_keeps_pseudonyms_from_one_dump_to_the_next(tmp_path):
    def renamed(*names):
        (tmp_path / "in.yaml").write_bytes(as_yaml(*(kube("Namespace", name, "v1") for name in names)))
        text = redact(tmp_path / "in.yaml", "--pseudonym-table", tmp_path / "table")
        return [manifest.name for manifest in read(text.encode()).home]

    first, later = renamed("genomics", "jaguar"), renamed("genomics", "imaging", "jaguar")
    assert later[::2] == first and later == sorted(later)
    assert (tmp_path / "table").stat().st_mode & 0o077 == 0


def test_pseudonyms_sort_as_the_names_do_however_they_arrive():
    rng, table, names = random.Random(5), Table(), set()
    pieces = [*"abdkz019-./_A", "default", "kube", "kueue", "system", "10"]
    for _ in range(30):
        known = {name: table.rename(name) for name in names}
        names |= {"".join(rng.choices(pieces, k=rng.randint(1, 5))) for _ in range(rng.choice([1, 60]))}
        table.learn(names)
        renamed = [table.rename(name) for name in sorted(names)]
        assert renamed == sorted(set(renamed))
        assert known == {name: table.rename(name) for name in known}


def secretive_cluster():
    """Every name has `acme` in it. Ties, selectors, taints and a topology decide what runs where."""
    taint = {"key": "acme.io/acme", "value": "acme", "effect": "NoSchedule"}
    levels = {"levels": [{"nodeLabel": "acme.io/rack"}, {"nodeLabel": "kubernetes.io/hostname"}]}
    short = (
        "couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor acme-old, 2 more needed"
    )
    waited = {"conditions": [condition("QuotaReserved", 0, "False", message=short), condition("X", message="acme")]}
    return [
        queue("acme", {"acme-a": 4, "acme-b": 9}, namespaceSelector={"matchLabels": {"acme": "acme-yes"}}),
        kube("Namespace", "acme", "v1", {"labels": {"acme": "acme-yes"}}),
        flavor("acme-a", nodeTaints=[taint]),
        flavor("acme-b", topologyName="acme"),
        kube("Topology", "acme", spec=levels),
        *(node(f"acme-{n}", 3, "acme-b", **{"acme.io/rack": f"acme{n % 2}"}) for n in (9, 10, 11)),
        running("acme/acme-old", 2, on="acme-a"),
        job("acme/acme-tolerant", 2, pod={"tolerations": [taint]}, status=waited),
        *(
            job(f"acme/acme-{n}", 2, count=1 + n % 2, topologyRequest={"required": "acme.io/rack"})
            for n in range(8, 13)
        ),
        *(batch_job(name, namespace="acme", annotations={"kueueui/runtime": "9s"}) for name in ("acme", "acme-1")),
    ]


@pytest.mark.parametrize("mode", ["now", "forecast", "replay"])
def test_a_renamed_cluster_gives_the_same_answers(mode):
    def answers(dump, rename):
        result = Result(run.simulate(dump, [], run.RunOptions(mode=mode)))
        return {
            rename(name): (each.state, each.position, each.starts, each.ends, each.flavor and rename(each.flavor))
            for name, each in result.items()
        }

    dump, table = dump_of(*secretive_cluster()), Table()
    renamed = pseudonymise(dump, table)
    assert answers(renamed, str) == answers(dump, table.rename)
    text = json.dumps(list(contents(renamed).values()))
    assert "acme" not in text
    assert re.search(r"insufficient unused quota for cpu in flavor \w+-\w+, 2 more needed", text)


def test_renamed_clusters_win_the_same_ties():
    held = {"member2": 3}
    parts = [member("member2", 5), member("member10", 5), full_binding(3, {}, name="settled", held=held)]
    dump, table = dump_of(*parts, *(full_binding(1, {}, name=f"web{n}", uid=f"uid-{n}") for n in range(12))), Table()
    renamed = pseudonymise(dump, table).home
    expected = [{table.rename(name): n for name, n in each.clusters.items()} for each in schedule(dump.home, dump.home)]
    assert [each.clusters for each in schedule(renamed, renamed)] == expected


def test_what_a_scenario_applies_is_renamed_too():
    edits = [{"delete": {"kind": "LocalQueue", "name": "acme"}}, {"apply": {"manifests": queue("acme", 8)}}]
    table = Table()
    (scenario,) = pseudonymise(dump_of(kube("Scenario", "s", "kueueui/v1", spec={"edits": edits})), table).home
    assert scenario.value.spec.edits[1].apply.manifests[1]["metadata"]["name"] == table.rename("acme")
    assert b"acme" not in scenario.raw


def test_a_deployments_pod_is_still_known_for_one():
    dump = dump_of(job("a/b", meta=owned_by("Pod", "web-7d4b9c8f6d-x2x9k")))
    (workload,) = pseudonymise(dump, Table()).home
    assert is_service(workload.value) and not is_bare_pod(workload.value)


def test_a_scenario_and_a_time_are_written_into_the_dump(tmp_path):
    for name, objects in (("dump", builders.queue("q", 0) + builders.job("q/a")), ("more", builders.queue("q", 1))):
        (tmp_path / f"{name}.json").write_bytes(builders.files_of(objects)[0][1])
    options = ["--scenario", tmp_path / "more.json", "--at", builders.when(60), "-o", tmp_path / "out.yaml"]
    redact(tmp_path / "dump.json", *options)
    result = json.loads(printed("simulate", tmp_path / "out.yaml", "--format", "json"))
    assert (result["start"], result["workloads"][0]["state"]) == (builders.when(60), "running")
