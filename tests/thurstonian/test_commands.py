import csv
import json

import numpy as np
import pytest

from fcweb.cli import main
from forcedchoice.simulation import SimulationOptions, random_form, simulate
from forcedchoice.tables import form_columns, response_columns, write_table


def rows(path):
    with path.open(newline="", encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))


def column(table, name):
    return np.array([float(row[name]) for row in table])


def run(*words):
    return main([str(word) for word in words])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, form = tmp_path_factory.mktemp("fit"), random_form(15, 3, 3, mixed=True)
    responses = simulate(form, SimulationOptions(people=200)).responses
    write_table(form_columns(form), folder / "form.csv")
    for layout in ("ranks", "pairwise"):
        write_table(response_columns(form, responses, layout), folder / f"{layout}.csv")
    assert (
        run("fit", folder / "form.csv", folder / "ranks.csv", "--layout", "ranks", "--out", folder / "fit")
        == 0
    )
    return folder


def test_fit_writes_the_documented_files(folder):
    summary = json.loads((folder / "fit/summary.json").read_text())
    traits = list(summary["reliability"])
    assert sorted(traits) == ["T1", "T2", "T3"]
    assert (summary["converged"], summary["warnings"]) == (True, [])
    assert list(rows(folder / "fit/scores.csv")[0])[:7] == [
        "id",
        *(t + end for t in traits for end in ("", "_se")),
    ]
    assert len(rows(folder / "fit/items.csv")) == 45
    assert [row["trait"] for row in rows(folder / "fit/correlations.csv")] == traits


def test_score_gives_the_fit_s_scores_from_another_layout(folder, tmp_path):
    assert run("score", folder / "fit", folder / "pairwise.csv", "--out", tmp_path) == 0
    for name in ("T1", "T3_se"):
        expected = column(rows(folder / "fit/scores.csv"), name)
        assert column(rows(tmp_path / "scores.csv"), name) == pytest.approx(expected, abs=1e-4)


def test_bad_input_exits_with_its_cause(folder, tmp_path, capsys):
    form, ranks = folder / "form.csv", folder / "ranks.csv"
    (tmp_path / "key.json").write_text("{}")
    for words, cause in (
        (("fit", form, folder / "absent.csv"), "absent.csv"),
        (("fit", form, ranks, "--seed", "-1"), "seed"),
        (("score", folder, ranks), "holds no key.json"),
        (("score", tmp_path, ranks), "damaged"),
    ):
        assert run(*words, "--out", tmp_path / "out") == 1
        assert cause in capsys.readouterr().err


def test_simulated_graded_pairs_come_close_to_the_ceiling(shared, tmp_path):
    data = shared / "data/sim_graded_pairs"
    assert run("fit", data / "form.csv", data / "responses.csv", "--layout", "graded", "--out", tmp_path) == 0
    scores, truth = rows(tmp_path / "scores.csv"), rows(data / "true_scores.csv")
    found = np.array([np.corrcoef(column(scores, t), column(truth, t))[0, 1] for t in list(truth[0])[1:]])
    assert np.all(found > 0)
    assert np.mean(found**2) > 0.766 - 0.02


@pytest.mark.parametrize(("group", "lavaan"), [("FC1", 0.689), ("FC2", 0.685)])
def test_hexaco_triplets_agree_with_the_likert_sums_better_than_lavaan(shared, tmp_path, group, lavaan):
    data = shared / "data/hexaco_fc_li2025"
    assert run("fit", data / f"form_{group}.csv", data / f"ranks_{group}.csv", "--out", tmp_path) == 0
    scores, sums = rows(tmp_path / "scores.csv"), {}
    likert = [row for row in rows(data / "likert.csv") if row["Group"] == group]
    assert [row["id"] for row in likert] == [row["id"] for row in scores]
    for item in rows(data / "items.csv"):
        sums[item["trait"]] = sums.get(item["trait"], 0) + int(item["keying"]) * column(likert, item["item"])
    found = [np.corrcoef(column(scores, trait), total)[0, 1] for trait, total in sums.items()]
    assert min(found) > 0.5
    assert np.mean(found) > lavaan
    assert np.abs(column(rows(tmp_path / "items.csv"), "loading")).max() < 0.95
