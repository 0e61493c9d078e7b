"""Programs that some tests need. Without one they are skipped, except in CI."""

import os
import shutil
from glob import glob

import pytest


def find_program(*names, package="", also_in="", how=""):
    search = os.pathsep.join([os.environ["PATH"], *sorted(glob(also_in), reverse=True)])
    for name in names:
        if path := shutil.which(name, path=search):
            return path
    how = how or f"apt-get install {package}, or brew install {package}"
    message = f"{names[0]} is not installed. Get it with: {how}"
    return pytest.fail(message) if os.environ.get("CI") == "true" else pytest.skip(message)
