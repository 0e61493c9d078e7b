"""Real processes, really killed. Every accepted job must end exactly once."""

import os
import resource
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.server.inputs import cluster, queue
from tests.support.server import Server, descendants, eventually, multipart, processes, rows
from tests.support.work import as_bytes

LARGE = {"large.json": as_bytes(cluster(12_000))}
MORE = {"More": [queue(6)]}
SHORT_LEASE = {"KUEUEUI_LEASE_SECONDS": "4", "KUEUEUI_SECRET_KEY": "shared by the server and its workers"}


def shared_stack(request):
    postgres, redis = request.getfixturevalue("postgres"), request.getfixturevalue("redis")
    return {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url, **SHORT_LEASE}


@pytest.fixture(scope="module", params=["embedded", "shared"])
def stack(request, tmp_path_factory):
    """A server on SQLite with the filesystem broker, or on PostgreSQL with Redis."""
    environment = shared_stack(request) if request.param == "shared" else SHORT_LEASE
    with Server(tmp_path_factory.mktemp(request.param), **environment) as server:
        yield server


def only_on(name):
    return pytest.mark.parametrize("stack", [name], indirect=True)


def import_under_way(server):
    path = server.upload(LARGE)
    assert server.wait(path, ["running", "ready", "failed"])["state"] == "running"
    return path


def ends_once(server, path):
    """The number of attempts that a ready import took."""
    snapshot = server.wait(path)
    assert (snapshot["state"], snapshot["error"]) == ("ready", None)
    assert rows(server, f"SELECT count(*) FROM dispatch_run WHERE snapshot_id = {snapshot['id']}") == [(2,)]
    assert rows(server, f"SELECT count(*) FROM queues_uploadpart WHERE snapshot_id = {snapshot['id']}") == [(0,)]
    return rows(server, f"SELECT attempt FROM queues_snapshot WHERE id = {snapshot['id']}")[0][0]


def kill_workers(server, *, slots_only=False):
    parents, root = processes(), server.process.pid
    # The rest of a worker's family ends with it.
    victims = [pid for pid in descendants(root) if (parents[pid] != root) == slots_only]
    assert victims, "there is nothing to kill"
    for pid in victims:
        os.kill(pid, signal.SIGKILL)


def test_every_slot_killed_while_idle(stack):
    kill_workers(stack, slots_only=True)
    stack.import_snapshot(cluster())


def test_a_slot_killed_mid_import(stack):
    path = import_under_way(stack)
    kill_workers(stack, slots_only=True)
    assert ends_once(stack, path) > 1


def test_a_worker_killed_mid_run_and_then_a_backlog_that_holds_up_no_quick_comparison(stack):
    small, large = stack.import_snapshot(cluster()), stack.import_snapshot(LARGE)
    path = stack.start_comparison(large, {}, "replay")
    assert stack.wait(path, ["running", "ready", "failed"])["state"] == "running"
    kill_workers(stack)
    [run] = stack.wait(path)["runs"]
    assert len(stack.get(f"/api/runs/{run['id']}/result/")["workloads"]) == 12_000
    assert rows(stack, f"SELECT attempt FROM dispatch_run WHERE id = {run['id']}")[0][0] > 1

    backlog = stack.start_comparison(large, {f"{gpus} GPUs": [queue(gpus)] for gpus in range(6, 14)}, "forecast")
    assert stack.compare(small, MORE)["state"] == "ready"
    assert stack.get(backlog)["state"] in ("queued", "running")
    assert "Cancelled" in stack.call("POST", f"{backlog}cancel/")[1]["error"]


def test_the_server_killed_mid_upload(stack):
    accepted, before = import_under_way(stack), stack.get("/api/snapshots/")["count"]
    body = encode_multipart(BOUNDARY, multipart(LARGE))
    head = (
        f"POST /api/snapshots/ HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {stack.token}\r\n"
        f"Content-Type: {MULTIPART_CONTENT}\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", stack.port)) as connection:
        connection.sendall(head.encode() + body[: len(body) // 2])
        stack.stop(signal.SIGKILL)
    stack.start()
    assert ends_once(stack, accepted) > 1
    assert stack.get("/api/snapshots/")["count"] == before


def test_twenty_users_at_once(stack):
    def user(number):
        snapshot = stack.import_snapshot(cluster(3 + number))
        comparison = stack.compare(snapshot, MORE, "forecast")
        pages = [stack.call("GET", each["url"].removeprefix(stack.url))[0] for each in (snapshot, comparison)]
        return comparison["state"], pages

    stack.get("/api/snapshots/")
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(user, range(20))) == [("ready", [200, 200])] * 20
    assert "locked" not in stack.log


@only_on("embedded")
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_data_folder_that_takes_no_more(stack):
    def limit_files_to(size):
        for pid in [stack.process.pid, *descendants(stack.process.pid)]:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    path = import_under_way(stack)
    limit_files_to(0)
    try:
        status, refusal = stack.call("POST", "/api/snapshots/", multipart(cluster()))
        assert (status, "full" in refusal["detail"]) == (503, True)
        lapsed = "SELECT 1 FROM queues_snapshot WHERE state = 'running' AND due_at < datetime('now')"
        eventually(lambda: rows(stack, lapsed), "the lease to run out")
        assert stack.get(path)["state"] != "ready"
    finally:
        limit_files_to(resource.RLIM_INFINITY)
    ends_once(stack, path)


@only_on("shared")
def test_redis_restarted_with_its_messages_lost(stack, redis):
    running, waiting = import_under_way(stack), stack.upload(LARGE)
    redis.crash()
    try:
        unsent = stack.upload(cluster())
    finally:
        redis.start()
    assert [ends_once(stack, path) for path in (running, waiting, unsent)] == [1, 1, 1]


@only_on("shared")
def test_postgresql_restarted_mid_import(stack, postgres):
    path = import_under_way(stack)
    postgres.crash()
    try:
        assert [stack.call("GET", each)[0] for each in ("/healthz", path)] == [503, 503]
    finally:
        postgres.start()
    ends_once(stack, path)
    assert stack.compare(stack.import_snapshot(cluster()), MORE)["state"] == "ready"


def test_workers_that_share_no_disk_take_over_from_each_other(request, tmp_path):
    environment = shared_stack(request)
    environment["REDIS_URL"] = environment["REDIS_URL"].replace("/0", "/1")
    web, first, second = (Server(tmp_path / name, **environment) for name in ("web", "first", "second"))
    with web.start("--no-worker", "--no-link"), first.launch("worker"):
        assert (descendants(web.process.pid), "key=" in web.log) == ([], False)
        path = import_under_way(web)
        first.stop(signal.SIGKILL)
        with second.launch("worker"):
            assert ends_once(web, path) == 2
    assert not list(tmp_path.glob("*/data"))


@pytest.mark.parametrize(("limit", "value"), [("KUEUEUI_MEMORY_LIMIT_MIB", "256"), ("KUEUEUI_TIME_LIMIT_SECONDS", "1")])
def test_a_job_past_a_limit_is_stopped_and_the_next_one_runs(tmp_path, limit, value):
    with Server(tmp_path, **{limit: value}) as server:
        assert limit in server.wait(server.upload(cluster(100_000)))["error"]
        server.import_snapshot(cluster())


@only_on("embedded")
def test_workers_yield_the_cores_to_pages(stack):
    server, workers = stack.process.pid, descendants(stack.process.pid)
    assert min(os.getpriority(os.PRIO_PROCESS, each) for each in workers) > os.getpriority(os.PRIO_PROCESS, server)
    assert set(map(os.getsid, workers)) == {os.getsid(server)}
