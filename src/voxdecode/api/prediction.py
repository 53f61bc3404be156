"""Classification and regression across people, as scikit-learn estimators."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from voxdecode.across.decoders.final import tuning_folds
from voxdecode.across.prediction.crossval import Validation, cohort_folds
from voxdecode.across.prediction.final import final_decoder
from voxdecode.across.prediction.models import MODELS, Learner, Named
from voxdecode.across.prediction.scaling import Matrix
from voxdecode.api.any_estimator import AnyLearner
from voxdecode.api.estimators import FLOATS, require_choice
from voxdecode.arrays import Floats
from voxdecode.data.cohort import Cohort
from voxdecode.data.features import Features
from voxdecode.data.groups import Groups
from voxdecode.data.target import Classes, Numbers, Target
from voxdecode.errors import InputError, refuse, suggestion
from voxdecode.inputs.maps.roster import cohort_problems

WITH_GAPS: dict[str, Any] = {"dtype": FLOATS, "ensure_all_finite": "allow-nan"}


class BrainEstimator(BaseEstimator):
    models: ClassVar[tuple[str, ...]]

    def __init__(self, model: str = "auto", standardize: bool = True, seed: int = 0):
        self.model, self.standardize, self.seed = model, standardize, seed

    def matrix(self, values: Floats) -> Matrix:
        """Check the parameters, and return the features as they say to treat them."""
        require_choice("model", self.model, self.models)
        if not self.standardize and np.isnan(values).any():
            raise InputError("X holds NaN. Mask those voxels out, or set `standardize=True`.")
        return Matrix(values, is_table=bool(self.standardize))

    def _fit(self, values: Floats, target: Target, groups: ArrayLike | None) -> Self:
        people = np.arange(len(values)) if groups is None else groups
        check_consistent_length(values, people)
        cohort = Cohort(Groups.of(len(values), subject=people), target)
        folds, space = (
            tuning_folds(cohort.groups.subjects, self.seed),
            Features.numbered(values.shape[1]),
        )
        self.decoder_ = final_decoder(self.model, self.matrix(values), cohort, folds, space)
        own = slice(-target.width, None)
        self.coef_ = self.decoder_.predictor.weights[own]
        self.intercept_ = self.decoder_.predictor.intercept[own]  # type: ignore[union-attr]
        return self

    def _scores(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.decoder_.scores(validate_data(self, X, reset=False, **WITH_GAPS))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = bool(self.standardize)
        return tags


class BrainClassifier(ClassifierMixin, BrainEstimator):
    """Predict one class per sample, with the classes weighed equally.

    ``model`` is as in a config. ``standardize`` treats X as a table of features, and without it X
    is treated as maps.
    """

    models = tuple(MODELS)

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Give each sample's subject as ``groups``, so that tuning keeps people whole."""
        values, classes = validate_data(self, X, y, ensure_min_samples=2, **WITH_GAPS)
        check_classification_targets(classes)
        target = Classes.of("y", classes)
        if len(target.names) < 2:
            raise InputError("y holds one class. Give two or more.")
        self.classes_ = target.names
        return self._fit(values, target, groups)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return (sample, class) scores; for two classes, (sample,) in favour of the second."""
        scores = self._scores(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> Any:
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]


class BrainRegressor(RegressorMixin, BrainEstimator):
    """Predict one number per sample. The parameters are those of `BrainClassifier`."""

    models = ("auto", "ridge")

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Give each sample's subject as ``groups``, so that tuning keeps people whole."""
        values, numbers = validate_data(
            self, X, y, ensure_min_samples=2, y_numeric=True, **WITH_GAPS
        )
        self._fit(values, Numbers("y", numbers.astype(float)), groups)
        self.coef_, self.intercept_ = self.coef_[0], self.intercept_[0]
        return self

    def predict(self, X: ArrayLike) -> Floats:
        return self._scores(X)[:, 0]


def people_validation(
    estimator: Any,
    X: ArrayLike,
    y: ArrayLike,
    groups: pd.DataFrame,
    covariates: Any,
    split: str,
    folds: int | str,
    seed: int,
) -> Validation:
    if folds != "leave-one-out" and not (isinstance(folds, int | np.integer) and folds > 1):
        raise InputError(f"folds is {folds!r}. Give a number from 2, or 'leave-one-out'.")
    values = check_array(X, dtype=np.float64, ensure_all_finite="allow-nan")
    cohort = _cohort(is_classifier(estimator), y, groups, _covariates(covariates, groups))
    check_consistent_length(values, cohort.target.values)
    refuse(cohort_problems(cohort))
    if split == "site" and "site" not in cohort.confounds:
        raise InputError("The split 'site' needs two sites or more. Add 'site' to `groups`.")
    learner: Learner = AnyLearner(estimator)
    matrix = Matrix(values)
    if isinstance(estimator, BrainEstimator):
        learner, matrix = Named(estimator.model), estimator.matrix(values)
    return Validation(learner, matrix, cohort, cohort_folds(cohort, split, folds, seed))


def _covariates(covariates: Any, groups: pd.DataFrame) -> pd.DataFrame:
    names = [covariates] if isinstance(covariates, str) else covariates
    if not (isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)):
        return pd.DataFrame(covariates).infer_objects()
    known = list(map(str, groups.columns))
    refuse(f"`groups` has no '{n}'. {suggestion(n, known)}" for n in names if n not in known)
    return groups[list(names)].infer_objects()


def _cohort(has_classes: bool, y: Any, groups: pd.DataFrame, covariates: pd.DataFrame) -> Cohort:
    others = {"run", "subjects"} & set(groups.columns)
    if others and "subject" not in groups:
        raise InputError(
            f"`groups` has '{min(others)}' but no 'subject', so each row would count as a "
            "person. Add 'subject', or within one person set `split='run'`."
        )
    name, values = str(getattr(y, "name", None) or "y"), column_or_1d(y)
    roles = {role: groups[role] for role in ("subject", "site") if role in groups}
    others_by_name = {str(key): column for key, column in covariates.items()}
    if "study" in groups and name != "study":
        others_by_name["study"] = groups["study"].astype(str)
    if "site" in others_by_name:
        roles["site"] = others_by_name.pop("site")
    for key, column in {name: values, **roles, **others_by_name}.items():
        check_consistent_length(values, column)
        if pd.isna(column).any() or pd.Series(column).isin([np.inf, -np.inf]).any():
            raise InputError(f"'{key}' has missing or infinite values. Leave those samples out.")
    target = Classes.of(name, values) if has_classes else Numbers(name, values.astype(float))
    typed = {key: _typed(column) for key, column in others_by_name.items()}
    return Cohort(Groups.of(len(values), **roles), target, typed)


def _typed(column: pd.Series) -> NDArray[Any]:
    return np.asarray(column, float if pd.api.types.is_numeric_dtype(column) else str)
