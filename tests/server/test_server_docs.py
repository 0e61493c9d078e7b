import json
import os
import re
import subprocess
import sys

from tests.server.inputs import cluster, queue
from tests.support.programs import find_program
from tests.support.server import ROOT
from tests.support.work import as_bytes


def test_every_setting_is_documented():
    variables = r"KUEUEUI_[A-Z_]+|DATABASE_URL|REDIS_URL"
    source, page = ((ROOT / path).read_text() for path in ("kueueui/settings.py", "docs/settings.md"))
    assert set(re.findall(variables, source)) == set(re.findall(variables, page))


def test_the_api_example_runs_as_printed(server, tmp_path):
    for program in ("curl", "jq"):
        find_program(program, package=program)
    (tmp_path / "cluster.yaml").write_bytes(as_bytes(cluster()))
    (tmp_path / "change.yaml").write_bytes(as_bytes([queue(6)]))
    example = re.search(r"```sh\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)[1]
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    environment = server.environment | {"server": server.url, "PATH": path, "no_proxy": "127.0.0.1"}
    script = f'kueueui() {{ python "{ROOT}/manage.py" "$@"; }}\n{example}'
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment, check=True)
    result = json.loads((tmp_path / "result.json").read_text())
    assert [each["state"] for each in result["workloads"]] == ["running"] * 3
