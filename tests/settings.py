"""The product's settings, cut off from the data folder and servers of whoever runs the tests."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("KUEUEUI_") or name in ("DATABASE_URL", "REDIS_URL")]:
    del os.environ[name]
os.environ["KUEUEUI_DATA_DIR"] = tempfile.mkdtemp(prefix="kueueui-tests-")
atexit.register(shutil.rmtree, os.environ["KUEUEUI_DATA_DIR"], ignore_errors=True)

from kueueui.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # otherwise every test client scans all static files
