"""Koyejo & Poldrack's nested cross-validation. Nothing here comes from voxdecode."""

import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import SVC, LinearSVC

COSTS = np.logspace(-3, 2, 11)
MODELS = ("svm", "logistic", "ridge")
FOLDS = 5


def read_study(folder: Path) -> tuple[np.ndarray, pd.DataFrame, pd.DataFrame]:
    """Return the features, each sample's labels, and the samples' table."""
    samples, labels = (pd.read_table(folder / f"{name}.tsv") for name in ("samples", "labels"))
    carried = samples[["contrast"]].merge(labels, how="left")["labels"].str.split(";")
    binarizer = MultiLabelBinarizer()
    truth = pd.DataFrame(binarizer.fit_transform(carried) == 1, columns=binarizer.classes_)
    return np.load(folder / "features.npy"), truth, samples


def gram_of(features: np.ndarray) -> np.ndarray:
    precise = features.astype(float)
    return precise @ precise.T


def embedded(gram: np.ndarray) -> np.ndarray:
    """Short rows with these inner products. A linear model cannot tell them from the maps."""
    directions, variances, _ = np.linalg.svd(gram, hermitian=True)
    rank = np.count_nonzero(variances > variances[0] * 1e-13)
    return gram @ directions[:, :rank] / np.sqrt(variances[:rank])  # an empty map stays empty


def nested_fit(
    model: str, gram: np.ndarray, truth: np.ndarray, inner: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return the C with the fewest inner errors, and the (test sample, label) decision values.

    `inner` is each training sample's inner fold, and -1 for a test sample. The solvers run to
    convergence, which liblinear cannot reach on inseparable data of a very large scale.
    """
    rows, train = embedded(gram), inner >= 0
    estimator, grid = _converging(model)
    folds = PredefinedSplit(inner[train])
    search = GridSearchCV(estimator, grid, scoring=_hits, cv=folds, error_score="raise")
    targets = np.where(truth[train], 1, -1 if model == "ridge" else 0)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Label .* is present in all training examples")
        scores = _decide(search.fit(rows[train], targets).best_estimator_, rows[~train])
    # A label with one class is certain, whatever the estimator's placeholder says.
    always, never = truth[train].all(axis=0), ~truth[train].any(axis=0)
    return COSTS[search.best_index_], np.where(always, 1, np.where(never, -1, scores))


def seconds_per_permutation(
    gram: np.ndarray, truth: np.ndarray, libsvm_iterations: int = -1
) -> dict[str, float]:
    """CPU seconds for each model's nested cross-validation, scaled up from one inner fold.

    scikit-learn gets every advantage: the embedding for nothing, its default tolerances, warm
    starts along C, all labels in one ridge fit, and the quicker of its two SVMs.
    """
    rng = np.random.default_rng(0)
    size = len(gram) * (FOLDS - 1) ** 2 // FOLDS**2
    kernel = gram[np.ix_(*2 * [rng.choice(len(gram), size, replace=False)])]
    rows, shuffled = embedded(kernel), np.where(rng.permutation(truth)[:size], 1, -1)
    labels = [column for column in shuffled.T if abs(column.sum()) < size]
    liblinear = LinearSVC(loss="hinge", fit_intercept=False)
    libsvm = SVC(kernel="precomputed", max_iter=libsvm_iterations)
    logistic = LogisticRegression(fit_intercept=False, warm_start=True)
    seconds = {
        "svm": min(_search(liblinear, rows, labels), _search(libsvm, kernel, labels)),
        "logistic": _search(logistic, rows, labels),
        "ridge": _search(Ridge(), rows, [shuffled]),
    }
    searches = FOLDS * FOLDS + FOLDS / len(COSTS)  # the inner folds, and each outer fold's refit
    return {model: searches * each for model, each in seconds.items()}


def _converging(model: str) -> tuple[BaseEstimator, dict[str, np.ndarray]]:
    if model == "ridge":
        return Ridge(), {"alpha": 0.5 / COSTS}
    binary = LogisticRegression(solver="newton-cholesky", tol=1e-9)
    if model == "svm":
        binary = LinearSVC(loss="hinge", tol=1e-5, max_iter=200_000, random_state=0)
    return OneVsRestClassifier(binary.set_params(fit_intercept=False)), {"estimator__C": COSTS}


def _decide(fitted: BaseEstimator, rows: np.ndarray) -> np.ndarray:
    return fitted.predict(rows) if isinstance(fitted, Ridge) else fitted.decision_function(rows)


def _hits(fitted: BaseEstimator, rows: np.ndarray, targets: np.ndarray) -> int:
    return np.count_nonzero((_decide(fitted, rows) > 0) == (targets > 0))


def _search(estimator: BaseEstimator, data: np.ndarray, targets: list[np.ndarray]) -> float:
    """CPU seconds to fit each target at every C."""
    is_ridge = isinstance(estimator, Ridge)
    steps = [{"alpha": 0.5 / cost} if is_ridge else {"C": cost} for cost in COSTS]
    fresh = [clone(estimator) for _ in targets]
    start = time.process_time()
    for fitted, target in zip(fresh, targets, strict=True):
        for step in steps:
            fitted.set_params(**step).fit(data, target)
    return time.process_time() - start
