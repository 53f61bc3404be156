from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from support.people import cohort_of, planted, validation_of

from voxdecode.across.prediction.conditional import Shuffles
from voxdecode.across.prediction.covariates import covariate_basis, span, without
from voxdecode.across.prediction.metrics import measure
from voxdecode.across.prediction.odds import fit_odds
from voxdecode.calibration import prediction
from voxdecode.data.cohort import Cohort
from voxdecode.data.groups import Groups, codes, straddles
from voxdecode.data.target import Classes
from voxdecode.inference.finding import Obstacle, Status
from voxdecode.inference.prediction.conditional import ConditionalTest
from voxdecode.inference.prediction.findings import Prospect

RNG = np.random.default_rng(0)


def finding(cohort, features):
    return ConditionalTest.run(
        validation_of(cohort, features).adjusted, cohort, 99, 0, 0.05
    ).finding


def test_free_shuffles_are_uniform_and_do_not_depend_on_their_batch():
    shuffles = Shuffles(cohort_of([0.0, 1.0, 2.0, 3.0]), 0)
    drawn = shuffles.labellings(range(2400))
    counts = Counter(map(tuple, drawn))
    assert len(counts) == 24
    assert 65 < min(counts.values()) < max(counts.values()) < 135
    assert (shuffles.labellings(range(1000, 1003)) == drawn[1000:1003]).all()


def test_weighed_shuffles_come_at_the_models_odds(monkeypatch):
    levels, basis = np.arange(4), np.column_stack([np.ones(4), [0, 1, 0.2, 0.7]])
    cohort = cohort_of(levels.astype(float))
    odds = fit_odds(cohort.target, levels, basis)
    monkeypatch.setattr(Shuffles, "_odds", odds)
    orders, logs = list(permutations(range(4))), []
    for order in orders:  # sum the gains of swaps that lead to it
        now, total = list(range(4)), 0.0
        for here in range(4):
            there = now.index(order[here])
            sides = [here], [there], [[now[here]]], [[now[there]]]
            total += odds.gain(*map(np.array, sides)).item()
            now[here], now[there] = now[there], now[here]
        logs.append(total)
    counts = Counter(map(tuple, Shuffles(cohort, 0).labellings(range(4000))))
    expected = np.exp(logs) / np.exp(logs).sum()
    assert expected.max() > 2 / 24
    assert [counts[order] / 4000 for order in orders] == pytest.approx(expected, abs=0.025)


def test_shuffles_stay_within_site_and_sex_and_keep_the_tie_to_age():
    site, sex, age = RNG.integers(3, size=300), RNG.choice(["f", "m"], 300), RNG.normal(size=300)
    patient = 2 * age**2 - 2 + RNG.logistic(size=300) > 0
    drawn = Shuffles(cohort_of(patient, {"age": age, "sex": sex}, site=site), 0).labellings(
        range(50)
    )
    cells = codes(site, sex)
    assert all((np.bincount(cells, row) == np.bincount(cells, patient)).all() for row in drawn)
    ties = [np.corrcoef(row, age**2)[0, 1] for row in (patient, *drawn)]
    assert np.mean(ties[1:]) == pytest.approx(ties[0], abs=0.03)
    assert np.mean(drawn != patient) > 0.2


def test_a_persons_maps_of_one_value_move_as_one():
    people = np.arange(12).repeat(RNG.integers(1, 5, 12))
    for row in Shuffles(cohort_of(people % 2, subject=people), 0).labellings(range(20)):
        assert not straddles(people, row)
        assert len(set(people[row == 1])) == 6
    people, ratings = np.arange(8).repeat(5), RNG.normal(size=40)
    drawn = Shuffles(cohort_of(ratings, subject=people), 0).labellings(range(40))
    orders = drawn.reshape(40, 8, 5).argsort(axis=-1)
    kept = (orders == ratings.reshape(8, 5).argsort()).all(axis=-1)
    assert (kept | (orders[..., ::-1] == ratings.reshape(8, 5).argsort()).all(axis=-1)).all()
    assert 0.4 < kept.mean() < 0.6


@pytest.mark.parametrize("by", ["site", "age"])
def test_a_target_that_the_covariates_fix_is_not_tested(by):
    patient = np.arange(60) < 30
    age = np.where(patient, 70, 25) + 3 * RNG.normal(size=60)
    cohort = cohort_of(patient, site=patient) if by == "site" else cohort_of(patient, {"age": age})
    assert finding(cohort, planted(patient, effect=3)).status is Status.CONFOUNDED


@pytest.mark.parametrize(("count", "reason"), [(4, Obstacle.FEW_RELABELLINGS), (8, None)])
def test_people_are_the_unit_however_many_trials_they_have(count, reason):
    people, condition = np.arange(count).repeat(20), np.arange(20 * count) % 2
    cohort = cohort_of(condition, subject=people)
    assert Prospect.of(Shuffles(cohort, 0)).smallest_p == pytest.approx(2 ** (1 - count), abs=0.02)
    found = finding(cohort, planted(condition, effect=2))
    assert (found.reason, found.found) == (reason, reason is None)


def test_a_confound_that_fools_the_plain_score_does_not_fool_the_verdict():
    studies = [prediction.curved_age(np.random.default_rng(seed), False) for seed in range(20)]
    assert np.mean([validation_of(*study).plain()[0][2] for study in studies[:5]]) > 0.7
    assert sum(finding(*study).found for study in studies) <= 3


@pytest.mark.parametrize("name", prediction.CASES)
def test_each_calibration_case_can_find_its_effect(name):
    assert any(prediction.CASES[name].decide(np.random.default_rng(n), True) for n in range(6))


def test_paired_classes_are_tested_within_people_and_no_one_outweighs_the_rest():
    people, classes = np.divmod(np.arange(24), 2)
    cohort = Cohort(Groups.of(24, subject=people), Classes.of("task", classes))
    rng = np.random.default_rng(0)
    scores = classes + rng.normal(size=24) / 2

    def t(scores):
        return measure(cohort, classes[None], scores[None, None].astype(np.float32))[0, -1]

    assert t(scores) > 4
    assert t(scores + 10 * rng.normal(size=12)[people]) == pytest.approx(t(scores), rel=1e-3)
    assert t(np.where(people == 0, -1000 * classes, scores)) > 2


def test_the_interactions_of_a_few_covariates_are_taken_out_beside_their_curves():
    cohort, _ = prediction.several_covariates(np.random.default_rng(0), False)
    product = cohort.covariates["age"] * cohort.covariates["sex"]
    assert abs(without(product, span(covariate_basis(cohort)))).max() < 1e-9
