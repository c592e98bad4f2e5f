"""The folder that holds the database, the secret key, uploads and results."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def data_folder() -> Path:
    # Banks are trade secrets and responses are personal data: no file of ours is for other users to read.
    os.umask(0o077)
    folder = Path(os.environ.get("FCWEB_DATA") or user_data_path("fcweb")).expanduser().resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def secret_key(folder: Path) -> str:
    """Made on first use, under a lock so that the server and its workers agree on one."""
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
