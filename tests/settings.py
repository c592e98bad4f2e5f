"""The product's settings, on a data folder that is thrown away."""

import os
from tempfile import TemporaryDirectory

_folder = TemporaryDirectory(prefix="fcweb-tests-")
os.environ["FCWEB_DATA"] = _folder.name
# Tests empty their database and queue, so they must never reach the ones that the shell points to.
os.environ.pop("DATABASE_URL", None)
os.environ.pop("REDIS_URL", None)

from fcweb.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise each test client would index every static file.
WHITENOISE_AUTOREFRESH = True
# A file where `fcweb serve` will look, so that a test can share its database with real workers.
DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}  # noqa: F405
