import argparse

import pytest

from fcweb.commands import inputs
from forcedchoice import tables
from forcedchoice.errors import InputError


@pytest.fixture
def run(tmp_path, monkeypatch, form_of):
    monkeypatch.chdir(tmp_path)
    tables.write_table(tables.form_columns(form_of(2)), tmp_path / "form.xlsx")
    (tmp_path / "r.csv").write_text("trait,t0,t1\nt0,1,\nt1,.3,1\n")
    (tmp_path / "answers.csv").write_text("id,B1,Group\np,4,A\nq,-99,A\nr,0,B\n")

    def read(*flags):
        parser = argparse.ArgumentParser()
        inputs.add_form(parser)
        inputs.add_responses(parser)
        arguments = parser.parse_args(["form.xlsx", "answers.csv", *flags])
        form = inputs.read_form(arguments)
        return form, inputs.read_responses(arguments, form).value

    return read


def test_flags_reach_the_reader(run, capsys):
    flags = "--categories 5 --lowest 0 --missing -99 --where Group=A --correlations r.csv --form-sheet Sheet1"
    form, responses = run(*flags.split())
    assert form.correlations.matrix(form.traits)[0, 1] == 0.3
    assert responses.answers.tolist() == [[5], [0]]
    notes = capsys.readouterr().err
    assert "answers.csv: Kept the 2 of 3 rows" in notes and "much more like me: I am b." in notes


def test_errors_name_the_file(run):
    with pytest.raises(InputError, match=r"(?s)^answers\.csv: .*row 3, B1"):
        run("--categories", "5")
    with pytest.raises(InputError, match=r"^form\.xlsx: The workbook has no sheet"):
        run("--form-sheet", "Other")
