"""The real settings, on a scratch data folder."""

import atexit
import os
import shutil
import tempfile

scratch = tempfile.mkdtemp(prefix="reviewplatform-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)
os.environ["REVIEWPLATFORM_DATA"] = scratch
os.environ["REVIEWPLATFORM_ENCODER"] = "off"  # Its own tests turn it on.

from reviewplatform.settings import *  # noqa: E402, F403
from reviewplatform.settings import DATA_FOLDER, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": DATA_FOLDER / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
