"""Classification and regression: one more permutation, a biobank, and the default's quality."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeClassifierCV, RidgeCV
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.inputs import REAL
from benchmarks.measure import Row, cpu, new_folder, snakemake
from voxdecode.across.folds import FOLDS
from voxdecode.across.kernels import PAPER_GRID
from voxdecode.across.prediction.conditional import Shuffles
from voxdecode.across.prediction.crossval import Validation, cohort_folds
from voxdecode.across.prediction.metrics import measure
from voxdecode.across.prediction.models import Named
from voxdecode.across.prediction.scaling import Matrix
from voxdecode.data.cohort import Cohort
from voxdecode.data.groups import Groups
from voxdecode.data.target import Classes, Numbers

Study = tuple[str, Cohort, np.ndarray]
SEEDS = 5


def _real() -> Iterator[Study]:
    table = pd.read_csv(REAL / "abide/samples.tsv", sep="\t")
    values = pd.read_csv(REAL / "abide/features.tsv", sep="\t", index_col="id").to_numpy(float)
    groups = Groups.of(len(table), id=table["id"], site=table["site"])
    covariates = {"age": table["age"].to_numpy(), "sex": np.asarray(table["sex"], str)}
    diagnosis = Classes.of("diagnosis", np.asarray(table["diagnosis"], str))
    yield "ABIDE diagnosis", Cohort(groups, diagnosis, covariates), values
    yield "ABIDE age", Cohort(groups, Numbers("age", covariates["age"])), values
    table = pd.read_csv(REAL / "hcp/samples.tsv", sep="\t")
    tasks = Classes.of("condition", np.asarray(table["condition"], str))
    cohort = Cohort(Groups.of(len(table), subject=table["subject"]), tasks)
    yield "HCP conditions", cohort, np.load(REAL / "hcp/features.npy").astype(float)


def _simulated(n: int, width: int) -> Study:
    rng = np.random.default_rng(0)
    values = rng.standard_normal((n, width))
    score = values @ rng.standard_normal(width) / np.sqrt(width) + rng.standard_normal(n)
    return "simulated score", Cohort(Groups.of(n), Numbers("score", score)), values


def _validation(study: Study, model: str, split: str = "subject", seed: int = 0) -> Validation:
    _, cohort, values = study
    return Validation(
        Named(model), Matrix(values), cohort, cohort_folds(cohort, split, FOLDS, seed)
    )


def _scikit_learn(validation: Validation) -> np.ndarray:
    """Return its tuned ridge's (column, sample) scores on the same folds."""
    target, alphas = validation.cohort.target, np.logspace(-1, 5, 13)
    is_class = isinstance(target, Classes)
    model: Pipeline = make_pipeline(
        StandardScaler(), (RidgeClassifierCV if is_class else RidgeCV)(alphas)
    )
    folds, method = (
        PredefinedSplit(validation.test_folds),
        "decision_function" if is_class else "predict",
    )
    scores = cross_val_predict(
        model, validation.matrix.values, target.values, cv=folds, method=method
    )
    return np.atleast_2d(scores.T)


def _himalaya(validation: Validation, count: int) -> float:
    """One outer fold's seconds, with all labellings as columns of one fit."""
    from himalaya.ridge import RidgeCV as Theirs

    target, train = validation.cohort.target, validation.folds[0] >= 0
    values = StandardScaler().fit_transform(validation.matrix.values)
    labellings = np.random.default_rng(0).permuted(np.tile(target.values, (count, 1)), axis=1)
    columns = target.columns(labellings).reshape(-1, len(train)).T.astype(float)
    model = Theirs(values.shape[1] / 2 / PAPER_GRID, fit_intercept=True, cv=FOLDS)
    return cpu(lambda: model.fit(values[train], columns[train]).predict(values[~train]))


def permutations() -> Iterator[Row]:
    """Ours include the shuffles, the covariates and the metrics; the baselines only fit."""
    for study in (*(_real() if REAL.is_dir() else ()), _simulated(1000, 200)):
        name, cohort, values = study
        count, shape = 1000 // cohort.target.width, f"{name}, {len(values):,} × {values.shape[1]}"
        reference = _validation(study, "auto")
        theirs = min(cpu(_scikit_learn, reference) for _ in range(2))
        batched = FOLDS * (_himalaya(reference, 1 + count) - _himalaya(reference, 1)) / count
        for model in "auto", "ridge":
            validation, shuffles = replace(reference, learner=Named(model)), Shuffles(cohort, 0)
            first, many = (
                min(
                    cpu(lambda n=n, v=validation, s=shuffles: v.adjusted(s.labellings(range(n))))
                    for _ in range(2)
                )
                for n in (1, 1 + count)
            )
            work, ours = f"{model}, one more permutation", (many - first) / count
            yield Row(work, shape, ours, "cross_val_predict(RidgeCV)", theirs)
            yield Row(work, shape, ours, "himalaya", batched)


def biobank() -> Iterator[Row]:
    for n in 5_000, 20_000:
        (_, cohort, values), folder, rng = (
            _simulated(n, 200),
            new_folder(),
            np.random.default_rng(0),
        )
        np.save(folder / "features.npy", values.astype(np.float32))
        columns = {"score": cohort.target.values, "age": rng.uniform(40, 80, n)}
        pd.DataFrame(columns).assign(site=rng.integers(4, size=n)).to_csv(
            folder / "samples.csv", index=False
        )
        files = {"samples": str(folder / "samples.csv"), "features": str(folder / "features.npy")}
        keys = {"kind": "regression", "target": "score", "covariates": ["age"], "permutations": 100}
        used = snakemake(keys | files, "report.html")
        note = f"{used.megabytes:.0f} MB in the largest process"
        yield Row("regression, two splits, 100 permutations", f"{n:,} × 200", used.cpu, note=note)


def quality() -> Iterator[Row]:
    """The notes hold the plain scores, averaged over the folds of several seeds."""
    for study in _real() if REAL.is_dir() else ():
        name, cohort, _ = study
        target = cohort.target
        metric = "balanced_accuracy" if target.width > 1 else target.statistic
        for split in ("subject", "site") if "site" in cohort.confounds else ("subject",):
            each = [_validation(study, "auto", split, seed) for seed in range(SEEDS)]
            ours = [validation.plain()[0] for validation in each]
            theirs = [measure(cohort, target.values[None], _scikit_learn(v)[None])[0] for v in each]
            first, second = np.mean([ours, theirs], axis=1)[:, target.metrics.index(metric)]
            note = f"{metric} {first:.3f} against scikit-learn's ridge, {second:.3f}"
            yield Row(f"auto, {split} held out", name, cpu(each[0].plain), note=note)
