import os
import signal
import socket
import stat
import subprocess
import sys

import pytest

from tests.server.inputs import SECRET, cluster
from tests.support.server import MANAGE, ROOT, Server, descendants, eventually, processes
from tests.support.work import as_bytes

HEAVY = {"celery", "rest_framework", "polars", "plotly"}


def modules_after(code, environment):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], env=environment, cwd=ROOT, text=True).split())


def test_setting_django_up_loads_nothing_heavy_and_makes_no_file(tmp_path):
    environment = Server(tmp_path).environment | {"DJANGO_SETTINGS_MODULE": "kueueui.settings"}
    loaded = modules_after("import django; django.setup()", environment)
    assert "dispatch.models" in loaded
    assert not loaded & HEAVY
    assert not list(tmp_path.iterdir())


def test_an_offline_command_runs_without_settings(tmp_path):
    (dump := tmp_path / "dump.json").write_bytes(as_bytes(cluster()))
    code = f"sys.argv = ['kueueui', 'simulate', {str(dump)!r}]; from kueueui.cli import main; main()"
    loaded = modules_after(code, Server(tmp_path).environment)
    assert "dispatch.management.commands.simulate" in loaded
    assert not loaded & {"kueueui.settings", "celery", "rest_framework"}
    assert list(tmp_path.iterdir()) == [dump]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_server(tmp_path, ending):
    with Server(tmp_path) as server:
        family = descendants(server.process.pid)
        assert len(family) == 4  # two workers, each with one slot
        assert server.stop(ending) == (0 if ending == signal.SIGINT else -ending)
        eventually(lambda: not processes().keys() & family, "the workers to end")
        assert "Traceback" not in server.log


def test_the_data_folder_is_private_and_holds_no_secret_in_the_clear(server):
    server.import_snapshot(cluster())
    data = server.folder / "data"
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (data, data / "secret-key", data / "kueueui.sqlite3")]
    assert modes == [0o700, 0o600, 0o600]
    stored = b"".join(path.read_bytes() for path in data.glob("kueueui.sqlite3*"))
    assert b"cluster.json" in stored
    assert not any(secret.encode() in stored or secret in server.log for secret in (SECRET, server.token))


def test_help_lists_our_own_commands_and_makes_no_file(tmp_path):
    listed = {line.split()[0] for line in Server(tmp_path).command("--help").splitlines() if line.startswith("  ")}
    assert {"serve", "token", "simulate"} <= listed
    assert "startapp" not in listed
    assert not list(tmp_path.iterdir())


def test_a_taken_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        done = subprocess.run(
            [*MANAGE, "--port", port], env=Server(tmp_path).environment, capture_output=True, text=True
        )
    assert done.returncode == 1
    assert f"Cannot listen on 127.0.0.1, port {port}" in done.stderr


def test_the_production_set_up_passes_djangos_deployment_checks(tmp_path):
    server = Server(tmp_path, KUEUEUI_URL="https://kueueui.example.com")
    assert "no issues (0 silenced)" in server.command("check", "--deploy", "--fail-level", "WARNING")


def test_the_migrations_match_the_models(tmp_path):
    assert "No changes" in Server(tmp_path).command("makemigrations", "--check", "--dry-run")


def test_a_worker_forks_before_polars_starts_its_threads(tmp_path):
    environment = Server(tmp_path).environment | {"DJANGO_SETTINGS_MODULE": "kueueui.settings"}
    assert "polars" not in modules_after("import django; django.setup(); import dispatch.tasks", environment)


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    ("line", "status"),
    [("compare --preset best-effort-fifo --fail-if waiting>0", 3), ("diagnose --fail-on warning", 3), ("diagnose", 0)],
)
@pytest.mark.parametrize("errors", [subprocess.PIPE, subprocess.STDOUT])
def test_a_reader_that_leaves_early_changes_no_exit_status(line, status, unbuffered, errors):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*MANAGE, *line.split(), ROOT / "kueueui/samples/head-of-line"]
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    done = subprocess.run(command, stdout=writer, stderr=errors, env=environment, text=True)
    os.close(writer)
    assert (done.returncode, "BrokenPipe" in (done.stderr or "")) == (status, False)
