"""Small cohorts for classification and regression."""

import numpy as np

from voxdecode.across.prediction.crossval import Validation, cohort_folds
from voxdecode.across.prediction.models import Named
from voxdecode.across.prediction.scaling import Matrix
from voxdecode.data.cohort import Cohort
from voxdecode.data.groups import Groups
from voxdecode.data.target import Classes, Numbers


def cohort_of(values, covariates=None, **groups):
    """Floats are numbers, and anything else is classes."""
    values = np.asarray(values)
    target = Numbers("y", values) if values.dtype.kind == "f" else Classes.of("y", values)
    return Cohort(Groups.of(len(values), **groups), target, covariates or {})


def planted(values, width=12, effect=0.5, seed=0):
    """Features in very different units, with a pattern for each class or for the number."""
    rng, target = np.random.default_rng(seed), cohort_of(values).target
    causes = target.columns(target.values).T
    features = rng.standard_normal((len(values), width))
    features += effect * causes @ rng.standard_normal((target.width, width))
    return (features + 5) * np.geomspace(1e-3, 1e4, width)


def validation_of(cohort, features, model="auto", split="subject", folds=5, is_table=True):
    matrix = Matrix(features, is_table)
    return Validation(Named(model), matrix, cohort, cohort_folds(cohort, split, folds, 0))
