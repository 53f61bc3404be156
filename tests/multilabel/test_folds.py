from dataclasses import replace

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from support.designs import design_of, designs, random_design

from voxdecode.across.folds import SPLITS, make_folds
from voxdecode.across.shuffles import permutations, scrambles

splits, seeds = st.sampled_from(SPLITS), st.integers(0, 100)


def group_names(design, split):
    by_split = {"subject": design.subjects, "contrast": design.contrasts, "study": design.studies}
    return by_split.get(split, design.ids)


@given(designs, splits, seeds)
def test_no_group_is_on_both_sides_of_a_fold(design, split, seed):
    folds, groups = make_folds(design, split, seed), group_names(design, split)
    assert len(folds) == min(5, len(set(groups)))
    assert ((folds == -1).sum(axis=0) == 1).all()
    for inner in folds:
        assert pd.Series(inner).groupby(groups).nunique().max() == 1
        assert set(inner) == set(range(-1, min(5, len(set(groups[inner >= 0])))))


@given(designs, splits)
def test_folds_ignore_the_labels(design, split):
    relabelled = replace(design, truth=~design.truth[::-1])
    assert (make_folds(design, split, 0) == make_folds(relabelled, split, 0)).all()


def test_stratified_folds_spread_each_contrast_evenly():
    design = random_design(0, studies=9)
    outer = (make_folds(design, "image", 0, stratify=True) == -1).argmax(axis=0)
    counts = pd.crosstab(design.contrasts, outer)
    assert (counts.max(axis=1) - counts.min(axis=1)).max() == 1


@given(designs, seeds)
def test_a_subject_takes_all_labels_from_one_subject_of_the_same_study(design, seed):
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


def test_the_subject_null_moves_13_labels_on_openfmri(shared, reference):
    samples, _, truth = reference("multilabel").load(shared / "data/openfmri")
    design = design_of(samples, truth)
    shuffled = design.truth[permutations(design, "subject", 0, range(200))]
    assert (shuffled != design.truth).any(axis=(0, 1)).sum() == 13
