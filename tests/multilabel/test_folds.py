from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support.designs import design_of, designs, random_design

from benchmarks.baselines.multilabel import read_study
from voxdecode.across.folds import (
    SPLITS,
    UNUSED,
    groups_of,
    inner_sides,
    make_folds,
    outer_sides,
    shares_people,
)
from voxdecode.across.shuffles import permutations, scrambles
from voxdecode.data.groups import Groups, codes

splits, seeds = st.sampled_from(SPLITS), st.integers(0, 100)


def crossed(contrasts, people, **columns):
    """Everyone has a map of every contrast."""
    subject, contrast = np.divmod(np.arange(people * contrasts), contrasts)
    return Groups.of(len(subject), subject=subject, contrast=contrast, **columns)


def all_sides(folds):
    return [pair for inner in folds for pair in (outer_sides(inner), *inner_sides(inner))]


@given(designs, splits, seeds)
def test_no_group_is_on_both_sides_of_a_fold(design, split, seed):
    folds, groups = make_folds(design, split, seed), groups_of(design, split)
    assert ((folds == -1).sum(axis=0) == 1).all()
    for train, held in all_sides(folds):
        assert len(train) and len(held) and not {*groups[train]} & {*groups[held]}


@pytest.mark.parametrize("split", ["contrast", "study", "site"])
def test_people_who_recur_are_held_out_too_in_outer_and_inner_folds(split):
    study = np.arange(12 * 20) % 20 // 2
    samples = crossed(20, 12, study=study, site=study // 2)
    folds, groups = make_folds(samples, split, 0), groups_of(samples, split)
    assert ((folds == -1).sum(axis=0) == 1).all() and len(all_sides(folds)) == 15 * 7
    for train, held in all_sides(folds):
        assert not {*samples.subjects[train]} & {*samples.subjects[held]}
        assert not {*groups[train]} & {*groups[held]}


def test_one_person_who_recurs_costs_only_their_own_maps():
    subject = np.append(np.arange(99), 0)
    samples = Groups.of(100, subject=subject, study=np.arange(100) // 20)
    folds = make_folds(samples, "study", 0)
    assert len(folds) == 5 and (folds == UNUSED).sum() == 2 and not shares_people(samples, folds)


@pytest.mark.parametrize("split", ["subject", "study"])
def test_twelve_groups_with_one_label_set_each_make_three_folds(split):
    samples = pd.DataFrame({split: np.arange(60) // 5})
    assert len(make_folds(design_of(samples, samples < 6), split, 0)) == 3


def test_a_lone_person_still_gets_folds():
    samples = crossed(12, 1)
    assert shares_people(samples, make_folds(samples, "contrast", 0))


@pytest.mark.parametrize("split", SPLITS)
def test_no_shuffle_leaves_its_site(split):
    study = np.arange(48) // 4
    samples = Groups.of(48, study=study, contrast=study, site=study % 2)
    givers = permutations(samples, split, 0, range(20))
    assert (samples.sites[givers] == samples.sites).all() and (givers != np.arange(48)).any()


def test_a_site_of_its_own_does_not_pin_a_study():
    samples = Groups.of(6, study=range(6), site=range(6))
    assert len(np.unique(permutations(samples, "study", 0, range(50)), axis=0)) > 40


@pytest.mark.parametrize("studies", [1, 12])
def test_cohorts_are_exchanged_whole_even_if_one_person_is_in_both(studies):
    rows = [(c, f"{c // 6}-{s}" if s else "both") for c in range(12) for s in range(5)]
    contrast, subject = zip(*rows, strict=True)
    cohort = np.array(contrast) // 6
    samples = Groups.of(60, contrast=contrast, subject=subject, study=np.mod(contrast, studies))
    taken = cohort[permutations(samples, "contrast", 0, range(50))]
    assert {tuple(row) for row in taken} == {tuple(cohort), tuple(1 - cohort)}


def test_a_person_in_two_studies_takes_both_from_one_person():
    samples = crossed(2, 6, study=np.arange(12) % 2)
    givers = samples.subjects[permutations(samples, "subject", 0, range(20))]
    assert (givers[:, ::2] == givers[:, 1::2]).all() and (givers != samples.subjects).any()


@given(designs, splits)
def test_folds_ignore_the_labels(design, split):
    relabelled = replace(design, truth=~design.truth[::-1])
    one, other = (make_folds(each, split, 0, count=5) for each in (design, relabelled))
    assert (one == other).all()


def test_stratified_folds_spread_each_contrast_evenly():
    design = random_design(0, studies=9)
    outer = (make_folds(design, "image", 0, codes(design.contrasts)) == -1).argmax(axis=0)
    counts = pd.crosstab(design.contrasts, outer)
    assert (counts.max(axis=1) - counts.min(axis=1)).max() == 1


@given(designs, seeds)
def test_a_subject_takes_all_labels_from_one_subject_of_the_same_study(design, seed):
    assume(not design.one_target_each(design.subjects))
    for givers in permutations(design, "subject", seed, range(5)):
        assert sorted(givers) == list(range(len(givers)))
        assert (design.studies[givers] == design.studies).all()
        assert pd.Series(design.subjects[givers]).groupby(design.subjects).nunique().max() == 1


@given(designs, st.sampled_from(["contrast", "study"]), seeds)
def test_contrasts_and_studies_are_exchanged_whole(design, split, seed):
    for givers in permutations(design, split, seed, range(5)):
        for names in (design.contrasts, design.studies):
            sources = pd.Series(names[givers]).groupby(names).unique()
            assert sorted(np.concatenate(list(sources))) == sorted(set(names))


def test_people_with_different_numbers_of_maps_swap_a_trait():
    samples = pd.DataFrame({"subject": np.repeat(range(4), [1, 2, 3, 4])})
    design = design_of(samples, samples < 2)
    shuffled = design.truth[permutations(design, "subject", 0, range(60))]
    assert len(np.unique(shuffled, axis=0)) == 6


def test_every_allowed_shuffle_is_equally_likely():
    samples = pd.DataFrame({"id": list("abcde"), "study": list("xxyyz")})
    design = design_of(samples.assign(contrast=samples["id"], subject="p"), samples[[]])
    _, counts = np.unique(permutations(design, "study", 0, range(4000)), axis=0, return_counts=True)
    assert len(counts) == 2 * 2 * 2
    assert np.abs(counts - 500).max() < 80
    assert len(np.unique(scrambles(design, 0, 2000), axis=0)) == 120


@given(designs, splits)
def test_a_permutation_does_not_depend_on_its_block(design, split):
    whole = permutations(design, split, 3, range(6))
    assert (whole[4:] == permutations(design, split, 3, range(4, 6))).all()


def test_the_subject_null_moves_13_labels_on_openfmri(shared):
    _, truth, samples = read_study(shared / "data/openfmri")
    design = design_of(samples, truth)
    shuffled = design.truth[permutations(design, "subject", 0, range(200))]
    assert (shuffled != design.truth).any(axis=(0, 1)).sum() == 13
