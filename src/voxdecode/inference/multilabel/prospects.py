"""What each split's test can show, from the design alone. No map is read, so choosing keeps α."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from voxdecode.across.folds import TEST, shares_people
from voxdecode.across.multilabel.scoring import SCORES, fold_scores
from voxdecode.across.shuffles import shuffle
from voxdecode.arrays import Bools, Floats, Ints, defined_mean
from voxdecode.inference.permutation import TIE
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.seeds import generator

# Ties are a matter of small designs, which are cheap to shuffle many times.
MOST_DRAWS, FEWEST_DRAWS, MOST_CELLS = 400, 20, 2_000_000


class Flaw(StrEnum):
    """Why a split's test is not valid, or cannot pass at any α."""

    SAME_PEOPLE = "the same people are trained and tested on"
    NO_PAIRS = "no test fold has a label both present and absent"
    SITE = "the labels follow the sites"
    FIXED = "no shuffle changes the labels"


@dataclass(frozen=True)
class Prospect:
    split: str
    smallest_p: float  # with endless permutations; 0 if too small to measure
    flaw: Flaw | None = None


def prospect(
    samples: LabelledSamples, split: str, folds: Ints, statistic: str, seed: int
) -> Prospect:
    """Run the split's test on perfect maps, which are the labels themselves.

    Shuffles that change nothing, mirror the labels, score as well or leave the score undefined
    all count against the observed score, whatever the data.
    """
    draws = np.clip(MOST_CELLS // samples.truth.size, FEWEST_DRAWS, MOST_DRAWS)
    rngs = [generator(seed, "prospect", split)] * draws
    shuffled = samples.truth[shuffle(samples, split, rngs)]
    if (shuffled == samples.truth).all():
        one_site = replace(samples, sites=np.full(len(samples), ""))
        moves = (samples.truth[shuffle(one_site, split, rngs)] != samples.truth).any()
        return Prospect(split, 1.0, Flaw.SITE if moves else Flaw.FIXED)
    one_persons_studies = split == "study" and len(set(samples.subjects)) == 1
    if shares_people(samples, folds) and not one_persons_studies:
        return Prospect(split, 1.0, Flaw.SAME_PEOPLE)
    truths = np.concatenate([samples.truth[None], shuffled])
    by_fold = np.stack([_perfect_scores(truths, fold) for fold in folds])
    observed, *null = defined_mean(by_fold[..., SCORES.index(statistic)], axis=0)
    if np.isnan(observed):
        return Prospect(split, 1.0, Flaw.NO_PAIRS)
    return Prospect(split, float(np.mean(~(np.array(null) < observed - TIE))))


def deciding(prospects: Iterable[Prospect], alpha: float) -> Prospect:
    """Choose among splits that come strictest first: the first whose test can pass with ease.

    A test that only perfect maps would just pass has hardly any power, so it is a last resort.
    """
    seen = []
    for each in prospects:
        if each.smallest_p <= alpha / 2:
            return each
        seen.append(each)
    able = [each for each in seen if each.smallest_p <= alpha]
    return able[0] if able else min(seen, key=_hopelessness)


def _hopelessness(prospect: Prospect) -> tuple[bool, float]:
    """Where no split can decide, the one that comes nearest explains best why."""
    return prospect.flaw is not Flaw.SITE, prospect.smallest_p


def _perfect_scores(truths: Bools, fold: Ints) -> Floats:
    """Fit each labelling by least squares on the first one, and score the test samples."""
    train, test = fold >= 0, fold == TEST
    maps = truths[0] - truths[0, train].mean(axis=0)
    signs = 2.0 * truths[:, train] - 1
    scores = maps[test] @ (np.linalg.pinv(maps[train], 1e-9) @ signs) + signs.mean(axis=1)[:, None]
    return fold_scores(truths[:, test], scores.round(9))
