import re
import subprocess
import sys
from pathlib import Path

import nibabel
import numpy as np
import pytest
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score
from sklearn.utils.estimator_checks import check_estimator
from support.label_sets import labelled_maps

from voxdecode import (
    BrainClassifier,
    BrainRegressor,
    MultilabelDecoder,
    PatternClassifier,
    permutation_test,
    voxel_sweep,
)
from voxdecode.errors import InputError

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"
MAPS, TRUTH, CONTRASTS, SUBJECTS = labelled_maps(n=60)
RUNS, CONDITIONS = np.arange(72) // 12, np.tile(np.repeat(["a", "b", "c"], 4), 6)
PATTERNS = np.random.default_rng(0).standard_normal((72, 30))
PATTERNS[:, :3] += 2 * (CONDITIONS[:, None] == ["a", "b", "c"])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        *map(MultilabelDecoder, ["joint", "ridge", "logistic", "svm", "hybrid"]),
        *map(PatternClassifier, ["svm", "logistic", "ridge", "lda", "correlation"]),
        *map(BrainClassifier, ["auto", "ridge", "logistic"]),
        *map(BrainRegressor, ["auto", "ridge"]),
    ],
    ids=repr,
)
def test_scikit_learns_estimator_checks(estimator):
    check_estimator(estimator)


def test_importing_the_package_imports_nothing_heavy():
    code = "import sys, voxdecode; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = {}
    for example in re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL):
        exec(example, found)
    assert isinstance(found["images"], nibabel.Nifti1Image)
    assert (found["predicted"] == found["labels"][60:]).mean() > 0.9
    assert found["result"].p["auc"] == 1 / 20
    assert found["beyond"].score["auc"] > 0.75
    assert found["beyond"].finding.outcome == "no"
    assert found["accuracy"].mean() > 0.8
    assert found["curve"].is_monotonic_increasing


def test_the_sweep_the_test_and_the_estimator_agree_on_all_voxels():
    by_run = cross_val_score(
        PatternClassifier(), PATTERNS, CONDITIONS, groups=RUNS, cv=LeaveOneGroupOut()
    )
    table = voxel_sweep(PATTERNS, CONDITIONS, RUNS, fractions=[0.1, 1], draws=3)
    result = permutation_test(
        PatternClassifier(), PATTERNS, CONDITIONS, {"run": RUNS}, split="run", permutations=150
    )
    assert table["n_voxels"].tolist() == [3, 3, 3, 30]
    assert table["accuracy"].iloc[-1] == result.score["accuracy"] == pytest.approx(by_run.mean())
    assert len(result.null) == 150
    assert result.null["accuracy"].mean() == pytest.approx(1 / 3, abs=0.03)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"split": "subjects"}, "Did you mean 'subject'"),
        ({"split": "study"}, "each sample's 'study'"),
        ({"split": "contrast", "y": TRUTH[::-1]}, "same labels on all of a contrast's maps"),
        ({"y": 2 * TRUTH}, "table of 0 and 1"),
        ({"estimator": MultilabelDecoder("rigde")}, "Did you mean 'ridge'"),
        ({"estimator": "ridge"}, "needs a method"),
    ],
)
def test_the_permutation_test_names_what_is_wrong(changes, message):
    arguments = {"estimator": MultilabelDecoder(), "X": MAPS, "y": TRUTH, "split": "subject"}
    with pytest.raises(InputError, match=message):
        permutation_test(groups={"subject": SUBJECTS, "contrast": CONTRASTS}, **arguments | changes)


def test_the_permutation_test_refuses_when_no_shuffle_can_change_anything():
    groups = {"subject": range(60), "site": TRUTH[:, 0]}
    with pytest.raises(InputError, match="labels follow the sites"):
        permutation_test(MultilabelDecoder("ridge"), MAPS, TRUTH[:, :1], groups, split="subject")


def test_patterns_that_no_relabelling_can_test_are_refused():
    rng, runs = np.random.default_rng(0), np.arange(6).repeat(8)
    X, onsets = rng.normal(size=(48, 20)), np.tile(np.arange(8), 6)

    def test(y, **groups):
        keys = {"split": "run", "permutations": 39}
        return permutation_test(PatternClassifier(), X, y, {"run": runs} | groups, **keys)

    with pytest.raises(InputError, match="no relabelling"):
        test(runs % 2)
    with pytest.raises(InputError, match="one order"):
        test(np.tile([*"abbabaab"], 6))
    with pytest.raises(InputError, match="one order"):
        test(onsets % 2, onset=onsets)
    X += 3 * (onsets % 2)[:, None]
    assert test(onsets % 2).finding.outcome == "yes"
    shuffled = rng.permuted(onsets.reshape(6, 8), axis=1).ravel()
    assert test(onsets % 2, onset=shuffled).finding.outcome == "yes"
