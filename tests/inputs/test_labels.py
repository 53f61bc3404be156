from dataclasses import asdict

import numpy as np
import pytest
from support.maps import LABELS, Lab

from voxdecode.across.shuffles import permutations
from voxdecode.inputs.maps.labels import make_design, read_labels
from voxdecode.inputs.maps.samples import read_chosen_samples


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


def design_of(lab, subjects=None):
    given, problems = lab.analysis(), []
    samples = read_chosen_samples(given["samples"], subjects)
    design = make_design(samples, read_labels(given["labels"]), problems)
    assert not problems
    return design


def in_studies(lab, studies):
    lab.samples = [row | {"study": studies[row["subject"]]} for row in lab.samples]


def test_design_keeps_the_order_of_samples_and_ranks_labels(lab):
    design = design_of(lab)
    assert list(design.labels) == ["vision", "action", "audition", "inhibition"]
    assert design.truth[:4].tolist() == [[1, 1, 0, 0], [1, 0, 0, 1], [0, 0, 1, 0], [0, 0, 0, 0]]
    assert list(design.subjects[::4]) == ["01", "02", "03"]
    assert list(design_of(lab, ["03", "01"]).subjects[::4]) == ["01", "03"]


def test_equivalent_tables_give_one_design(lab):
    clean = asdict(design_of(lab))
    lab.labels[1]["labels"] = " inhibition ; VISION;vision;"
    lab.labels += [{"contrast": "unused", "labels": "taste"}, lab.labels[0]]
    lab.samples[4]["contrast"] = "GO "
    np.testing.assert_equal(asdict(design_of(lab)), clean)

    lab.samples[4]["contrast"] = "go"
    lab.labels = [{"id": s["id"], "labels": LABELS[s["contrast"]]} for s in reversed(lab.samples)]
    np.testing.assert_equal(asdict(design_of(lab)), clean)


def test_a_contrast_that_studies_share_stays_one_group(lab):
    in_studies(lab, {"01": "a", "02": "a", "03": "b"})
    del lab.samples[-1]
    design = design_of(lab)
    assert set(design.contrasts) == set(LABELS)
    givers = design.contrasts[permutations(design, "contrast", 0, range(30))]
    assert set(givers[:, design.contrasts == "go"].ravel()) == {"go", "stop", "listen"}


def test_a_name_that_studies_label_differently_is_two_contrasts(lab):
    in_studies(lab, {"01": "a", "02": "a", "03": "b"})
    lab.labels = [row | {"study": "a"} for row in lab.labels]
    lab.labels.append({"contrast": "go", "labels": "walking", "study": "b"})
    design = design_of(lab)
    assert list(design.contrasts[::4]) == ["go (a)", "go (a)", "go (b)"]
    assert list(design.labels[design.truth[8]]) == ["walking"]
    assert lab.survey().splits == ["subject", "contrast", "study"]


def test_labels_that_vary_within_a_contrast_rule_out_its_null(lab):
    lab.labels = [s | {"labels": "old" if s["subject"] == "01" else "young"} for s in lab.samples]
    assert lab.survey().splits == ["subject"]
    assert "moves a contrast's labels as one" in lab.refusal(splits=["contrast"])
    for row in lab.samples:
        del row["subject"]
    assert "no grouped split can run" in lab.refusal()
    assert not lab.survey(splits=["image"]).problems


def test_splits_that_the_table_cannot_support(lab):
    assert lab.survey().splits == ["subject", "contrast"]
    assert "there is no column 'study'" in lab.refusal(splits=["study"])
    in_studies(lab, dict.fromkeys(["01", "02", "03"], "a"))
    assert "only one study. Set 'splits' to some of: subject" in lab.refusal(splits=["study"])


def test_a_missing_contrast_is_named(lab):
    lab.labels[1]["contrast"] = "stpo"
    problem = lab.refusal()
    assert "labels.tsv: the contrast 'stop' is missing" in problem
    assert "Did you mean 'stpo'?" in problem


def test_labels_that_cannot_be_right(lab):
    lab.labels.append({"contrast": "Go", "labels": "taste"})
    assert "line 6: the contrast 'go' has other labels on line 2" in lab.refusal()
    lab.labels = [{"contrast": c, "labels": text.replace(";", ", ")} for c, text in LABELS.items()]
    assert "line 2: 'action, vision' may be one label or several" in lab.refusal()
    lab.labels = [{"contrast": name, "labels": "vision"} for name in LABELS]
    assert "all samples have the same labels" in lab.refusal()
    lab.labels[0]["labels"] = ";".join(map(str, range(1000)))
    assert "1,001 labels; the limit is 1,000" in lab.refusal()
