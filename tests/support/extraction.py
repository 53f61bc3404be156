"""Go from an analysis's keys to its patterns in one process, as patterns.smk does in many."""

from functools import cached_property

import numpy as np
import pytest
from support.bids import ROIS

from voxdecode.errors import InputError
from voxdecode.inputs.bold.find_runs import RunFinder
from voxdecode.inputs.conditions import wanted_conditions
from voxdecode.patterns.estimates import RECIPE_KEYS, Recipe
from voxdecode.patterns.from_betas import from_betas
from voxdecode.patterns.from_runs import from_runs
from voxdecode.patterns.regions import place_rois
from voxdecode.plan import make_plan


class Extraction:
    """One subject of an ROI analysis: the first, unless `subject` is given."""

    def __init__(self, subject=None, **keys):
        keys |= {key: str(keys[key]) for key in ("bids", "derivatives", "betas") if key in keys}
        plan = make_plan({"analyses": [{"name": "test", "kind": "roi", "rois": ROIS} | keys]})
        self.analysis, self.survey = plan.analyses["test"], plan.surveys["test"]
        self.label = subject or next(iter(self.survey.subjects))

    @cached_property
    def runs(self):
        return RunFinder(self.analysis).runs(self.label)[0]

    @cached_property
    def subject(self):
        given, wanted = self.analysis, wanted_conditions(self.analysis)
        recipe = Recipe(wanted, **{key: getattr(given, key) for key in RECIPE_KEYS})
        if given.betas:
            rows = self.survey.betas[self.label]
            return from_betas(self.label, rows, recipe, given.exclude_runs)
        used, excluded = RunFinder(given).runs(self.label)
        return from_runs(self.label, used, recipe, excluded)

    @cached_property
    def patterns(self):
        return self.subject.finish(self.analysis.space)[0]

    def counts(self):
        return {row[1]: tuple(row[2:5]) for row in self.subject.counts().to_numpy()}

    def region(self, index=0):
        [columns], facts = place_rois(self.patterns.space, [self.analysis.rois[index]], self.label)
        return self.patterns.take(columns), facts.iloc[0].to_dict()


def refusal(**keys):
    """Return the message with which the survey, before any job, refuses an analysis."""
    with pytest.raises(InputError) as caught:
        Extraction(**keys)
    return str(caught.value)


def assert_same(patterns, expected):
    np.testing.assert_allclose(patterns.values, expected.values, atol=1e-4)
    for name in ("conditions", "runs", "blocks"):
        np.testing.assert_array_equal(*(getattr(p.samples, name) for p in (patterns, expected)))
    np.testing.assert_array_equal(patterns.space.places, expected.space.places)


def accuracy(patterns):
    """Leave one run out, and take the nearest mean."""
    names, hits = np.unique(patterns.samples.conditions), 0
    for run in np.unique(patterns.samples.runs):
        test = patterns.samples.runs == run
        means = [
            patterns.values[~test & (patterns.samples.conditions == c)].mean(axis=0) for c in names
        ]
        distances = np.linalg.norm(patterns.values[test, None] - means, axis=2)
        hits += (names[distances.argmin(axis=1)] == patterns.samples.conditions[test]).sum()
    return hits / len(patterns.samples.runs)
