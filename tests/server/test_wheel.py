import re
import subprocess
import sys
import sysconfig
import venv

from tests.server.inputs import queue
from tests.support.server import ROOT, Server


def test_the_wheel_does_the_main_job_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    venv.create(home := tmp_path / "venv")
    install = ["--python", home / "bin/python", "install", "--no-deps", "--no-index", "--no-compile", wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    # The dependencies are borrowed, to stay off the network. A path given so does not bring the checkout along.
    [packages] = home.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    with Server(tmp_path / "elsewhere", program=[home / "bin/kueueui"]) as server:
        first_page = server.get("/")
        for address in re.findall(r'(?:src|href)="(/static/[^"]+)"', first_page):
            assert server.get(address)
        assert server.call("POST", re.search(r"/samples/[\w-]+/", first_page)[0])[0] == 200
        snapshot = server.wait("/api/snapshots/1/")
        comparison = server.compare(snapshot, {"One more queue": [queue()]})
        assert (snapshot["state"], comparison["state"]) == ("ready", "ready")
        for each in (snapshot, comparison):
            assert server.get(each["url"].removeprefix(server.url))
