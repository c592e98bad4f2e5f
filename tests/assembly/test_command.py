import json

import pytest

from fcweb.cli import main
from forcedchoice import tables
from forcedchoice.assembly import predict
from tests.assembly.banks import make_ratings

pytestmark = pytest.mark.usefixtures("short_search")


@pytest.fixture
def run(content, tmp_path):
    tables.write_table(tables.bank_columns(content), tmp_path / "bank.csv")
    tables.write_table(tables.correlation_columns(content.correlations), tmp_path / "r.csv")
    return lambda flags, bank=tmp_path / "bank.csv": main(
        ["assemble", str(bank), "--out", str(tmp_path / "out"), *flags.split()]
    )


def written(folder):
    form = tables.form_from_table(tables.read_table(folder / "form.csv")).value
    return form, json.loads((folder / "summary.json").read_text())


def test_the_documented_flags(run, tmp_path):
    flags = "--blocks 8 --size 2 --categories 7 --max-gap 0.4 --mixed-share 0.25 --min-loading 0.3"
    flags += " --balance traits --objective reliability --seed 3 --bound"
    assert run(f"{flags} --correlations {tmp_path / 'r.csv'}") == 0
    form, summary = written(tmp_path / "out")
    assert summary["reliability"] == pytest.approx(predict(form, 7).reliability)
    assert summary["mean_reliability"] < summary["bound"] and summary["largest_gap"] <= 0.4
    assert form.correlations and sum(block.mixed_keyed for block in form.blocks) == 2


def test_a_refusal_writes_nothing(run, tmp_path, capsys):
    assert run("--blocks 40") == 1
    assert "Blocks: 24 in place of 40." in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_parallel_forms_matched_on_agreement(run, content, tmp_path):
    tables.write_table(tables.rating_columns(make_ratings(content)), tmp_path / "ratings.csv")
    assert run(f"--blocks 5 --size 3 --forms 2 --min-agreement 0.3 --ratings {tmp_path / 'ratings.csv'}") == 0
    one, other = (set(written(tmp_path / "out" / letter)[0].statements) for letter in "AB")
    assert len(one | other) == 30


def test_a_decision_chart(run, tmp_path):
    assert run("--blocks 8 --vary categories") == 0
    assert len((tmp_path / "out/curve.csv").read_text().splitlines()) == 8
    assert written(tmp_path / "out/categories-9")[1]["categories"] == 9


@pytest.mark.parametrize(("trait", "traits"), [("domain", 5), ("facet", 30)])
def test_a_real_bank_without_loadings(run, shared, tmp_path, trait, traits):
    columns = f"--bank-columns trait={trait},desirability=desirability_z"
    assert run(f"--blocks 90 {columns}", shared / "data/ipip_neo_300_bank/items.csv") == 0
    summary = written(tmp_path / "out")[1]
    assert list(summary["statements_per_trait"].values()) == [180 // traits] * traits
    assert "no loading" in summary["notes"][0]


def test_a_target_is_not_silently_ignored(run, capsys):
    assert run("--blocks 8 --target 0.7") == 1
    assert "--target needs --vary" in capsys.readouterr().err
