"""The product's settings, on a data folder that is thrown away."""

import os
from tempfile import TemporaryDirectory

_folder = TemporaryDirectory(prefix="fcweb-tests-")
os.environ["FCWEB_DATA"] = _folder.name

from fcweb.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise each test client would index every static file.
WHITENOISE_AUTOREFRESH = True
