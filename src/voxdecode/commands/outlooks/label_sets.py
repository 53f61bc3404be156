"""Which split will decide a multilabel analysis."""

import math
from collections.abc import Iterator

from voxdecode.across.folds import SPLITS, chosen_strata, make_folds
from voxdecode.commands.outlooks.outlook import Outlook
from voxdecode.config.settings import MultilabelAnalysis
from voxdecode.inference.multilabel.agreement import Agreement, people_compared
from voxdecode.inference.multilabel.prospects import deciding, prospect
from voxdecode.inputs.maps.labels import labelled_samples
from voxdecode.inputs.maps.samples import read_chosen_samples
from voxdecode.inputs.survey.findings import Survey
from voxdecode.report.multilabel.obstacles import GROUP_NAMES, remedy, weakness


def outlooks(analysis: MultilabelAnalysis, survey: Survey) -> Iterator[Outlook]:
    splits = sorted(analysis.splits, key=SPLITS.index, reverse=True)
    if analysis.source:
        yield Outlook("the labels", "permutation, on the strictest split that can pass", math.nan)
        return
    table, seed = read_chosen_samples(analysis.samples, analysis.subjects), analysis.seed
    samples, prospects = labelled_samples(table, analysis.labels), []
    for split in splits:
        folds = make_folds(samples, split, seed, chosen_strata(samples, split, analysis.stratify))
        prospects.append(prospect(samples, split, folds, analysis.statistic, seed))
    best = deciding(prospects, analysis.alpha)
    weak = prospects[: prospects.index(best) + (best.smallest_p > analysis.alpha / 2)]
    advice = [f"{weakness(each)} {remedy(each, splits)}" for each in weak]
    test, least = f"permutation with {GROUP_NAMES[best.split]} held out", best.smallest_p
    people = Agreement(people_compared(samples) if best.split != "image" else 0)
    if people.can_pass(analysis.alpha):
        test += f", and agreement among {people.people} people"
        least = max(least, people.smallest_p)
    yield Outlook("the labels", test, least, advice)
