"""Model matrices as users save them."""

import numpy as np
import pandas as pd
import pytest

from voxdecode.errors import InputError
from voxdecode.inputs.models import predictions, read_model

NAMES = ["face", "house", "left hand", "shoe"]
PAIRS = np.array([1.5, 2, 3, 4, 5, 6.25])
FULL = pd.DataFrame(
    [[0, 1.5, 2, 3], [1.5, 0, 4, 5], [2, 4, 0, 6.25], [3, 5, 6.25, 0]], NAMES, NAMES, float
)
LOWER = np.tril(np.ones((4, 4), bool), -1)
SAVED = {
    "named corner": FULL.to_csv(sep="\t", index_label="condition"),
    "empty corner": FULL.to_csv(sep="\t"),
    "from R": FULL.to_csv(sep=" ", index_label=False),
    "shuffled": FULL.iloc[[2, 0, 3, 1], [3, 2, 1, 0]].to_csv(),
    "lower triangle": FULL.where(LOWER).to_csv(sep="\t"),
    "upper triangle": FULL.where(LOWER.T).to_csv(na_rep="n/a"),
    "triangle of zeros": FULL.where(LOWER, 0).to_csv(),
    "trimmed triangle": FULL.where(LOWER).iloc[1:, :-1].to_csv(),
    "German": FULL.to_csv(sep=";", decimal=","),
    "remarks": FULL.assign(Remarks="checked").to_csv(),
    "respelled": FULL.rename(columns=str.title).to_csv(),
    "title and note": f"Model of shape\n\n{FULL.to_csv()}\nMade in 2024\n",
    "more conditions": FULL.reindex(index=[*NAMES, "cat"], columns=["cat", *NAMES]).to_csv(),
}
REFUSED = {
    "similarities": (1 - FULL / 7).to_csv(),
    "one way": FULL.where(FULL != 5, LOWER * 5.0 + 1).to_csv(),
    "no row names the conditions": FULL.to_csv(header=False, index=False),
    "first column": FULL.to_csv(index=False),
    "Did you mean 'house'": FULL.rename(index={"house": "huose"}).to_csv(),
    "Did you mean 'huose'": FULL.where(LOWER).rename(columns={"house": "huose"}).to_csv(),
    "'face' twice": FULL.rename(index={"house": "face"}).to_csv(),
    "not a finite number": FULL.astype(object).replace(4.0, "far").to_csv(),
    "lacks the condition 'shoe'": FULL.iloc[:3, :3].to_csv(),
    "equally far apart": FULL.clip(upper=1).to_csv(),
}


def read(tmp_path, text, sets=None):
    (tmp_path / "model.txt").write_text(text)
    model = read_model(tmp_path / "model.txt", NAMES)
    return predictions({"m": model}, sets or {"all": NAMES})


@pytest.mark.parametrize("name", SAVED)
def test_every_way_to_save_a_model_gives_the_same_predictions(tmp_path, name):
    np.testing.assert_array_equal(read(tmp_path, SAVED[name])["all"]["m"], PAIRS)


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_wrong_or_ambiguous_is_refused(tmp_path, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, REFUSED[message])


def test_a_centred_model_is_not_taken_for_similarities(tmp_path):
    centred = (FULL - 4).where(FULL > 0, 0)
    np.testing.assert_array_equal(read(tmp_path, centred.to_csv())["all"]["m"], PAIRS - 4)


def test_conditions_may_be_numbers(tmp_path):
    (tmp_path / "model.csv").write_text(pd.DataFrame(FULL.to_numpy()).to_csv())
    np.testing.assert_array_equal(read_model(tmp_path / "model.csv", "0123").pairs("0123"), PAIRS)


def test_a_model_is_fitted_to_the_sets_that_it_can_be(tmp_path):
    sets = {"two": NAMES[:2], "three": NAMES[1:], "other": ["face", "house", "cat"]}
    assert list(read(tmp_path, FULL.to_csv(), sets)) == ["three"]
