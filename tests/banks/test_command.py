import csv
import json

import numpy as np
import pytest

from fcweb.cli import main
from forcedchoice.tables import (
    bank_from_table,
    correlations_from_table,
    rating_columns,
    read_table,
    write_table,
)


def test_ipip50_agrees_with_lavaan(shared, tmp_path):
    data = shared / "data/ipip50"
    pilot = tmp_path / "pilot.csv"
    pilot.write_text("\n".join((data / "responses.csv").read_text().splitlines()[:5001]))
    assert (
        main(
            [
                "calibrate",
                str(data / "items.csv"),
                str(pilot),
                "--out",
                str(tmp_path),
                "--model",
                "thurstonian",
            ]
        )
        == 0
    )
    with (shared / "reference/cfa_ipip50_items.csv").open() as stream:
        reference = {
            row["item"]: float(row["loading"]) * int(row["keying"]) for row in csv.DictReader(stream)
        }
    bank = bank_from_table(read_table(tmp_path / "bank.csv")).value
    differences = np.abs([one.loading - reference[one.item] for one in bank.statements])
    assert differences.mean() <= 0.05
    assert differences.max() <= 0.15
    assert correlations_from_table(read_table(tmp_path / "correlations.csv")).value.traits == bank.traits


@pytest.fixture
def files(tmp_path, true_bank, pilot_of):
    write_table({"item": [one.item for one in true_bank.statements]}, tmp_path / "pool.csv")
    write_table(rating_columns(pilot_of(true_bank, 500)), tmp_path / "pilot.csv")
    return str(tmp_path / "pool.csv"), str(tmp_path / "pilot.csv")


def test_a_pool_goes_from_exploration_to_a_calibrated_bank(files, tmp_path):
    scales, calibrated = tmp_path / "scales", tmp_path / "calibrated"
    assert main(["calibrate", *files, "--explore", "--names", "F1=Calm,F3=", "--out", str(scales)]) == 0
    assert json.loads((scales / "summary.json").read_text())["suggested_factors"] == 3
    assert main(["calibrate", str(scales / "bank.csv"), files[1], "--out", str(scales)]) == 1
    assert main(["calibrate", str(scales / "bank.csv"), files[1], "--out", str(calibrated)]) == 0
    bank = bank_from_table(read_table(calibrated / "bank.csv")).value
    assert bank.traits == ("Calm", "F2")
    assert all(one.loading * one.keying > 0.35 for one in bank.statements)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--factors", "3"], "needs --explore"),
        (["--min-loading", "2"], "min_loading"),
        ([], "no trait column"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(files, tmp_path, capsys, flags, cause):
    assert main(["calibrate", *files, *flags, "--out", str(tmp_path / "out")]) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
