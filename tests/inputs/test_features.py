import numpy as np
import pandas as pd
import pytest
from support.maps import Lab

from voxdecode.errors import InputError
from voxdecode.inputs.maps import features
from voxdecode.inputs.maps.samples import read_samples
from voxdecode.plan import make_plan

MATRIX = np.random.default_rng(0).integers(-99, 99, (12, 3)) / 4


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


def rows_of(lab, path, wanted=range(12)):
    opened = features.open_features(path, read_samples(lab.analysis()["samples"]))
    return np.array(list(opened.rows(list(wanted))))


@pytest.mark.parametrize("stored", [MATRIX, np.asfortranarray(MATRIX), MATRIX.astype(">f4")])
def test_npy_is_read_in_blocks(lab, monkeypatch, stored):
    monkeypatch.setattr(features, "BLOCK_VALUES", 15)
    np.save(lab.folder / "x.npy", stored)
    np.testing.assert_array_equal(
        rows_of(lab, lab.folder / "x.npy", [0, 6, 11]), MATRIX[[0, 6, 11]]
    )


WRITERS = {
    "savetxt": lambda frame, path: np.savetxt(path, frame),
    "no header": lambda frame, path: frame.to_csv(path, header=False, index=False),
    "counted header": lambda frame, path: frame.to_csv(path, index=False),
    "counted index": lambda frame, path: frame.reset_index(drop=True).to_csv(path),
    "ids, no header": lambda frame, path: frame[::-1].to_csv(path, header=False),
    "unnamed ids": lambda frame, path: frame[::-1].to_csv(path),
    "european": lambda frame, path: frame.add_prefix("x").to_csv(path, sep=";", decimal=","),
    "with answers": lambda frame, path: frame.assign(Label=1, participant_id=2, run=3).to_csv(path),
    "with subjects": lambda frame, path: frame.assign(Subject=7, note="ok").to_csv(
        path, index_label="ID"
    ),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_tables_as_people_save_them(lab, kind):
    frame = pd.DataFrame(MATRIX, index=[row["id"] for row in lab.samples])
    WRITERS[kind](frame, lab.folder / "x.csv")
    np.testing.assert_array_equal(rows_of(lab, lab.folder / "x.csv"), MATRIX)


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        (MATRIX[1:], "x.npy: 11 rows, but"),
        (MATRIX.T, "has 12. Transpose it."),
        (MATRIX[:, 0], "in the shape (12,)"),
        (MATRIX.astype(object), "pickled objects, which are never opened"),
    ],
)
def test_matrices_that_cannot_be_right(lab, stored, message):
    np.save(lab.folder / "x.npy", stored)
    assert message in lab.refusal(features=str(lab.folder / "x.npy"))


def test_truncated_matrix(lab):
    path = lab.folder / "x.npy"
    np.save(path, MATRIX)
    path.write_bytes(path.read_bytes()[:-8])
    assert "truncated" in lab.refusal(features=str(path))


def test_tables_that_cannot_be_right(lab):
    path = lab.folder / "x.csv"
    pd.DataFrame(MATRIX[1:]).to_csv(path, index=False)
    assert "11 rows, but" in lab.refusal(features=str(path))
    ids = ["other", *(row["id"] for row in lab.samples[1:])]
    pd.DataFrame(MATRIX, index=ids).to_csv(path, index_label="id")
    assert "no row with the id 'go_01'" in lab.refusal(features=str(path))
    path.write_text("4,5,6\n" * 11 + "1,2\n")
    assert "line 12: 'column 3' is empty" in lab.refusal(features=str(path))


@pytest.mark.parametrize(("header", "column"), [("participant_id", "id"), ("subject", "subject")])
def test_names_in_another_order_are_not_passed_over(lab, header, column):
    frame = pd.DataFrame(MATRIX).add_prefix("x")
    frame[header] = [row[column] for row in lab.samples]
    frame.to_csv(lab.folder / "x.csv", index=False)
    np.testing.assert_array_equal(rows_of(lab, lab.folder / "x.csv"), MATRIX)
    frame[::-1].to_csv(lab.folder / "x.csv", index=False)
    assert "Put both tables in one order" in lab.refusal(features=str(lab.folder / "x.csv"))


@pytest.mark.parametrize("kind", ["classification", "regression"])
def test_the_target_under_another_name_is_no_feature(tmp_path, kind):
    rng = np.random.default_rng(0)
    code = np.arange(30) % 2 + 1 if kind == "classification" else rng.uniform(8, 40, 30).round(2)
    people = pd.DataFrame({"id": [f"p{row}" for row in range(30)], "y": code})
    table = people[["id"]].assign(close=code + rng.normal(0, 0.01, 30), sex=np.arange(30) // 15)
    people.to_csv(tmp_path / "people.csv", index=False)
    keys = {"samples": str(tmp_path / "people.csv"), "features": str(tmp_path / "x.csv")}
    config = {"analyses": [{"name": "a", "kind": kind, "target": "y"} | keys]}
    table.to_csv(tmp_path / "x.csv", index=False)
    assert make_plan(config).surveys["a"].n_voxels == 2
    table.assign(coded=12 * code)[::-1].to_csv(tmp_path / "x.csv", index=False)
    with pytest.raises(InputError, match="'coded' repeats the target"):
        make_plan(config)
