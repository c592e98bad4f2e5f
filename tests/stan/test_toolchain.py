import subprocess
from pathlib import Path

import pytest
import rattler

from forcedchoice.errors import InputError
from forcedchoice.stan import toolchain
from forcedchoice.stan.toolchain import executable, find_cmdstan, install_cmdstan, require_cmdstan


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    (tmp_path / "cache").mkdir()
    monkeypatch.delenv("CMDSTAN", raising=False)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(toolchain, "cache_folder", lambda: tmp_path / "cache")

    async def offline(*arguments, **options):
        raise OSError("no network")

    monkeypatch.setattr(rattler, "solve", offline)


def cmdstan_in(folder, version="2.39.0"):
    folder.mkdir(parents=True)
    (folder / "makefile").write_text(f"CMDSTAN_VERSION := {version}\n")
    return folder


def test_an_absent_cmdstan_says_how_to_add_it():
    with pytest.raises(InputError, match=r"python -m forcedchoice\.stan"):
        require_cmdstan()


def test_a_failed_download_names_its_cause_and_leaves_no_installation(tmp_path):
    cmdstan_in(tmp_path / "cache" / "cmdstan" / "bin" / "cmdstan")
    with pytest.raises(InputError, match="no network"):
        install_cmdstan()
    assert find_cmdstan() is None


def test_the_users_own_cmdstan_comes_first_and_nothing_is_fetched(tmp_path, monkeypatch):
    cmdstan_in(tmp_path / ".cmdstan" / "cmdstan-2.37.0", "2.37.0")
    newest = cmdstan_in(tmp_path / ".cmdstan" / "cmdstan-2.39.0")
    assert install_cmdstan().folder == newest
    monkeypatch.setenv("CMDSTAN", str(cmdstan_in(tmp_path / "mine")))
    assert install_cmdstan().folder == tmp_path / "mine"


def test_a_cmdstan_that_is_too_old_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setenv("CMDSTAN", str(cmdstan_in(tmp_path / "mine", "2.30.1")))
    assert find_cmdstan() is None


def test_programs_are_compiled_once_for_each_content(tmp_path, monkeypatch):
    monkeypatch.setenv("CMDSTAN", str(cmdstan_in(tmp_path / "mine")))
    compiled = []

    def compile_(cmdstan, source, options):
        compiled.append(source.read_text())
        source.with_suffix("").touch()

    monkeypatch.setattr(toolchain, "_compile", compile_)
    source = tmp_path / "model.stan"
    for text in ("one", "one", "two", "one"):
        source.write_text(text)
        assert executable(source).exists()
    assert compiled == ["one", "two"]


def test_a_failed_compilation_shows_the_compilers_words(tmp_path, monkeypatch):
    monkeypatch.setenv("CMDSTAN", str(cmdstan_in(tmp_path / "mine")))
    failure = subprocess.CompletedProcess([], 2, "", "g++: not found")
    monkeypatch.setattr(subprocess, "run", lambda *arguments, **options: failure)
    (tmp_path / "model.stan").touch()
    with pytest.raises(InputError, match=r"g\+\+: not found"):
        executable(tmp_path / "model.stan")
    assert [path.name for path in (tmp_path / "cache" / "programs").iterdir() if path.name != "lock"] == []
