from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from voxdecode.errors import InputError
from voxdecode.inputs.maps.features import open_features
from voxdecode.inputs.maps.roster import Roster
from voxdecode.plan import make_plan

IDS = [f"{number:02}" for number in range(12)]
PEOPLE = pd.DataFrame(
    {
        "participant_id": [f"sub-{name}" for name in IDS],
        "group": ["patient", "control"] * 6,
        "age": [str(20 + 3 * number) for number in range(12)],
        "medication": ["none", "some", "None"] * 4,
    }
)
VALUES = np.random.default_rng(0).standard_normal((12, 3)).round(3)
FEATURES = pd.DataFrame(VALUES, columns=["a", "b", "c"]).assign(id=IDS)[["id", "a", "b", "c"]]


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def planned(people=PEOPLE, features=FEATURES, **keys):
    people.to_csv("participants.tsv", sep="\t", index=False)
    features.to_csv("features.tsv", sep="\t", index=False)
    usual = {"name": "a", "kind": "classification", "target": "group"}
    files = {"samples": "participants.tsv", "features": "features.tsv"}
    plan = make_plan({"analyses": [usual | files | keys]})
    return Roster.open(plan.analyses["a"]), plan.surveys["a"]


def changed(table, column, row, cell):
    table = table.astype({column: object})
    table.loc[row, column] = cell
    return table


@pytest.mark.parametrize(
    "header", ["id", "participant_id", "lh.aparc.thickness", "Measure:volume", "Subject"]
)
def test_features_are_joined_by_id_in_any_order(header):
    extra = pd.concat([FEATURES[1:], FEATURES[:1].assign(id="77")])[::-1]
    roster, survey = planned(features=extra.rename(columns={"id": header}))
    assert roster.rows == list(range(1, 12))
    np.testing.assert_allclose(list(roster.features.rows(roster.rows)), VALUES[1:])
    assert roster.features.space.names.tolist() == ["a", "b", "c"]
    assert survey.notes == ["Left out, of 12 samples: 1 without features."]


def test_any_column_that_starts_the_features_and_names_the_samples_joins_them():
    people = PEOPLE.drop(columns="participant_id").assign(scan=IDS)
    roster, _ = planned(people, FEATURES.rename(columns={"id": "scan"})[::-1])
    np.testing.assert_allclose(list(roster.features.rows(roster.rows)), VALUES)


def test_an_empty_last_cell_is_missing_unless_the_file_was_cut_off():
    roster, _ = planned(features=changed(FEATURES, "c", 11, ""))
    Path("features.tsv").write_text(Path("features.tsv").read_text().rstrip())
    with pytest.raises(InputError, match="cut off"):
        open_features("features.tsv", roster.listed, ["group"])


def test_missing_targets_and_covariates_are_counted_and_missing_features_kept():
    people = changed(changed(changed(PEOPLE, "group", 0, "n/a"), "age", 1, "NA"), "age", 2, "")
    roster, survey = planned(
        people, changed(FEATURES, "b", 5, ""), covariates=["age", "medication"]
    )
    assert survey.notes == ["Left out, of 12 samples: 1 without 'group' and 2 without 'age'."]
    assert roster.cohort.covariates["age"].tolist() == list(range(29, 56, 3))
    assert set(roster.cohort.covariates["medication"]) == {"none", "some"}
    assert np.isnan(list(roster.features.rows(roster.rows))).sum() == 1


def test_the_target_and_covariates_are_never_features():
    features = FEATURES.assign(Age=PEOPLE["age"], score=range(12))
    people = PEOPLE.assign(score=range(12))
    roster, _ = planned(people, features, kind="regression", target="score", covariates=["age"])
    assert roster.features.width == 3


def test_a_study_is_a_confound_unless_it_is_the_target():
    people = PEOPLE.assign(Study=["a", "a", "b"] * 4)
    assert list(planned(people)[0].cohort.confounds) == ["study"]
    assert not planned(people, target="study")[0].cohort.confounds


def test_a_site_is_a_split_and_a_confound_unless_it_is_the_target():
    people = PEOPLE.assign(SITE_ID=[1, 1, 2] * 4)
    roster, survey = planned(people)
    assert (survey.splits, list(roster.cohort.confounds)) == (["subject", "site"], ["site"])
    roster, survey = planned(people, target="site")
    assert (survey.splits, roster.cohort.confounds) == (["subject"], {})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"target": "gruop"}, "Did you mean 'group'"),
        ({"target": "age"}, "set `kind: regression`"),
        ({"kind": "regression"}, "Set `kind: classification`"),
        ({"covariates": ["group"]}, "cannot be among the 'covariates'"),
        ({"splits": ["site"]}, "needs a column 'site'"),
        ({"atlas": "atlas.nii"}, "'atlas' needs maps"),
        ({"folds": 1}, "a number of folds from 2"),
        ({"kind": "regression", "target": "age", "models": ["svm"]}, "needs classes"),
        ({"people": changed(PEOPLE, "group", 0, "patinet")}, "fewer than 3 people have 'patinet'"),
        ({"people": changed(PEOPLE, "age", 0, "89+"), "covariates": ["age"]}, r"line 2.*'89\+'"),
        ({"people": changed(PEOPLE, "age", 0, "-9999"), "covariates": ["age"]}, "code for a miss"),
        ({"features": changed(FEATURES, "id", 3, "02")}, "'02' is also on line 4"),
        ({"features": FEATURES.assign(id=list("abcdefghijkl"))}, "no name under 'id'"),
        ({"features": FEATURES[:0]}, "only a header"),
        ({"people": PEOPLE.drop(columns="participant_id")}, "has no column 'id'"),
    ],
)
def test_problems_are_named_before_any_job(changes, message):
    with pytest.raises(InputError, match=message):
        planned(**changes)


def test_freesurfers_own_table(shared):
    folder = shared / "data/abide"
    files = {"samples": "samples.tsv", "features": "lh.aparc_table_thickness.tsv"}
    keys = {"name": "a", "kind": "regression", "target": "iq"}
    plan = make_plan(
        {"analyses": [keys | {key: str(folder / name) for key, name in files.items()}]}
    )
    assert plan.surveys["a"].n_samples == 966


def test_the_multilabel_analysis_refuses_scores_and_points_classes_here():
    np.save("features.npy", VALUES)
    pd.DataFrame({"id": IDS, "subject": IDS, "contrast": "c"}).to_csv("samples.csv", index=False)
    files = {"samples": "samples.csv", "features": "features.npy", "labels": "labels.csv"}

    def survey(labels):
        Path("labels.csv").write_text(
            pd.DataFrame({"id": IDS, "labels": labels}).to_csv(index=False)
        )
        return make_plan({"analyses": [{"name": "a", "kind": "multilabel"} | files]}).surveys["a"]

    with pytest.raises(InputError, match="kind: regression"):
        survey(PEOPLE["age"])
    assert "kind: classification" in survey([1, 2] * 6).notes[0]
    assert not survey(["a", "a;b"] * 6).notes
