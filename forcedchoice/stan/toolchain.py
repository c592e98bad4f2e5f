"""Finding or installing CmdStan, and compiling Stan programs once into the user's cache folder."""

import asyncio
import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from forcedchoice.errors import InputError

# cmdstanpy needs this version or a later one.
OLDEST = (2, 37)
HOW_TO_ADD = (
    "Run `python -m forcedchoice.stan` in fcweb's environment to install it (a download of about 210 MB), "
    "or set CMDSTAN to the folder of your own CmdStan 2.37 or later. The fast engine works without it."
)
COMPILE = "import cmdstanpy, json, sys; cmdstanpy.compile_stan_file(sys.argv[1], **json.loads(sys.argv[2]))"


@dataclass(frozen=True)
class CmdStan:
    """`environment` is the conda environment that holds its compiler, if we installed it."""

    folder: Path
    environment: Path | None = None

    @property
    def version(self) -> tuple[int, ...]:
        """Empty unless the folder holds a CmdStan."""
        makefile = self.folder / "makefile"
        found = makefile.is_file() and re.search(r"CMDSTAN_VERSION := (\d+)\.(\d+)", makefile.read_text())
        return tuple(map(int, found.groups())) if found else ()


def cache_folder() -> Path:
    return user_cache_path("fcweb", ensure_exists=True)


def find_cmdstan() -> CmdStan | None:
    """The first that is recent enough of: CMDSTAN, those that cmdstanpy's installer keeps, and ours."""
    named = [Path(folder) for folder in [os.environ.get("CMDSTAN")] if folder]
    installed = sorted((Path.home() / ".cmdstan").glob("cmdstan-*"), reverse=True)
    candidates = [CmdStan(folder) for folder in named + installed]
    environment = cache_folder() / "cmdstan"
    if (environment / "complete").exists():
        candidates.append(CmdStan(environment / "bin" / "cmdstan", environment))
    return next((cmdstan for cmdstan in candidates if cmdstan.version >= OLDEST), None)


def require_cmdstan() -> CmdStan:
    if cmdstan := find_cmdstan():
        return cmdstan
    raise InputError(f"The Stan engine needs CmdStan, which is not installed. {HOW_TO_ADD}")


def install_cmdstan() -> CmdStan:
    """Fetch conda-forge's CmdStan with its compiler, unless there is a CmdStan already."""
    import rattler

    async def fetch(environment: Path) -> None:
        wanted = "cmdstan >={}.{}".format(*OLDEST)
        packages = await rattler.solve(
            ["conda-forge"], [wanted], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(packages, environment, show_progress=sys.stderr.isatty())

    with FileLock(cache_folder() / "cmdstan.lock"):
        if not find_cmdstan():
            environment = cache_folder() / "cmdstan"
            try:
                asyncio.run(fetch(environment))
            except Exception as error:  # rattler's errors share no base class
                raise InputError(f"CmdStan could not be fetched ({error}). {HOW_TO_ADD}") from error
            # Written last, so that an interrupted download is not taken for an installation.
            (environment / "complete").touch()
    return require_cmdstan()


def executable(source: Path, **options: dict[str, int]) -> Path:
    """The program, compiled with cmdstanpy's options, such as `stanc_options`.

    The cache is keyed by content, because cmdstanpy only compares modification times.
    """
    cmdstan = require_cmdstan()
    recipe = (source.read_text(), options, cmdstan.folder, cmdstan.version, platform.machine())
    programs = cache_folder() / "programs"
    target = programs / f"{source.stem}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]}"
    if target.exists():
        return target
    programs.mkdir(exist_ok=True)
    # One lock for all programs, because make also writes into CmdStan's own folder.
    with FileLock(programs / "lock"):
        if not target.exists():
            with tempfile.TemporaryDirectory(dir=programs) as scratch:
                copy = Path(shutil.copy(source, scratch))
                _compile(cmdstan, copy, json.dumps(options))
                copy.with_suffix("").rename(target)
    return target


def _compile(cmdstan: CmdStan, source: Path, options: str) -> None:
    """In a child process, so that the compiler's environment never leaks into ours."""
    command = [sys.executable, "-c", COMPILE, str(source), options]
    if cmdstan.environment:
        from rattler.shell import ActivationVariables, Shell, activate

        script = activate(cmdstan.environment, ActivationVariables(), Shell.bash).script
        command = ["bash", "-c", f'{script}\nexec "$@"', "bash", *command]
    variables = os.environ | {"CMDSTAN": str(cmdstan.folder)}
    done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    if done.returncode:
        raise InputError(
            f"The CmdStan in {cmdstan.folder} could not compile the Stan program. It needs make and a C++ "
            f"compiler. Its last words were:\n{done.stderr[-1500:].strip()}"
        )
