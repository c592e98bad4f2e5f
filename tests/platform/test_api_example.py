import re
import runpy
from pathlib import Path

import numpy as np
from django.contrib.auth.models import User

from apps.demo.content import simulated_bank
from apps.projects.actions import create_token
from forcedchoice.tables import bank_columns, write_table

MANUAL = Path(__file__).parents[2] / "docs" / "api.md"


def test_the_manuals_script_runs_against_the_real_server(server, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FCWEB_ADDRESS", server.address)
    monkeypatch.setenv("FCWEB_TOKEN", create_token(User.objects.create_user("ada"), "Script"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    write_table(bank_columns(simulated_bank(np.random.default_rng(1))), tmp_path / "bank.csv")
    Path("example.py").write_text(re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1])
    runpy.run_path("example.py")
    assert len(Path("scores.csv").read_text().splitlines()) == 501
    assert "'sten'" in capsys.readouterr().out
