"""Give the conditions equal noise, so that a classifier cannot tell them apart by it.

A beta from few trials, short events or censored volumes is noisier than its neighbours. A linear
classifier then beats chance on noise alone, and relabelling does not show it.
"""

from dataclasses import replace

import numpy as np

from voxdecode.arrays import Floats, Ints, Strings
from voxdecode.data.dataset import Dataset

# The ratio of two conditions' noise SD up to which nothing is done. The harm grows with its square.
TOLERATED = 1.1
OUTLYING = 3  # times the usual squared residual, of a condition's samples or of the columns
MOST_COLUMNS = 4000  # that the estimate reads


def equalised(dataset: Dataset) -> Dataset:
    """Rescale each run's samples about their mean, so that all have the same noise.

    The noise of the result is exchangeable, and a pattern common to all samples stays common.
    """
    samples = dataset.samples
    if (samples.noise == 1).all():
        return dataset
    values = np.empty_like(dataset.values)
    for run in np.unique(samples.runs):
        rows = samples.runs == run
        values[rows] = _mixing(samples.noise[rows] ** 2).astype(values.dtype) @ dataset.values[rows]
    return replace(dataset, values=values).with_samples(noise=np.ones(len(samples)))


def _mixing(variances: Floats) -> Floats:
    """Whiten the differences between samples, and keep their mean. Equal variances give I."""
    centring = np.eye(len(variances)) - 1 / len(variances)
    spreads, axes = np.linalg.eigh(centring * variances @ centring)
    spreads, axes = spreads[1:], axes[:, 1:]  # the first is the mean's
    return 1 / len(variances) + axes * np.sqrt(variances.mean() / spreads) @ axes.T


def if_unequal(noise: Floats, conditions: Strings) -> Floats:
    """Return the samples' noise SD if it differs by condition, and else ones."""
    codes = np.unique(conditions, return_inverse=True)[1]
    means = np.sqrt(np.bincount(codes, noise**2) / np.bincount(codes))
    return noise / means.mean() if means.max() > TOLERATED * means.min() else np.ones(len(noise))


def estimated_noise(values: Floats, conditions: Strings, runs: Ints) -> Floats:
    """Estimate each sample's noise SD as its condition's, or ones if no difference is evident.

    It is read from what the conditions' and runs' mean patterns leave, so it holds no pattern.
    """
    codes = np.unique(conditions, return_inverse=True)[1]
    members = (codes[:, None] == np.unique(codes)).astype(float)
    model = np.column_stack([members, runs[:, None] == np.unique(runs)])
    values = values[:, :: 1 + values.shape[1] // MOST_COLUMNS].astype(float)
    squares, basis = _residual_squares(values, model)
    if squares.shape[1] < 2:
        return np.ones(len(codes))
    sizes = squares.mean(axis=1)
    usual = sizes <= OUTLYING * np.array([np.median(sizes[own > 0]) for own in members.T])[codes]
    if not usual.all():  # a spike in one sample says nothing of its condition
        members, (squares, basis) = members[usual], _residual_squares(values[usual], model[usual])
    if squares.shape[1] < 2:
        return np.ones(len(codes))
    # Fitting the means passes some of each condition's noise to the others' residuals.
    shared = [((basis[own > 0] @ basis.T) ** 2).sum(axis=0) @ members for own in members.T]
    passed = np.diag((1 - 2 * (basis**2).sum(axis=1)) @ members) + shared
    # Departures from equal noise; those that the design cannot show come out as 0.
    equal = passed.sum(axis=1, keepdims=True)
    excess = np.linalg.pinv(passed, 1e-8) @ (
        members.T @ squares * equal.sum() - equal * squares.sum(axis=0)
    )
    mean, error = excess.mean(axis=1), excess.std(axis=1, ddof=1) / np.sqrt(excess.shape[1])
    if (np.abs(mean) <= 3 * error).all():
        return np.ones(len(codes))
    return np.sqrt(np.maximum(1 + mean, np.maximum(error, 1e-4)))[codes]


def _residual_squares(values: Floats, model: Floats) -> tuple[Floats, Floats]:
    """Return squared residuals whose columns sum to 1 on average, and the model's axes.

    Columns without noise are dropped, and the noisiest are scaled down, lest a few decide.
    """
    basis, lengths, _ = np.linalg.svd(model, full_matrices=False)
    basis = basis[:, lengths > 1e-9]
    squares = (values - basis @ (basis.T @ values)) ** 2
    squares = squares[:, squares.sum(axis=0) > 1e-12 * (values**2).sum(axis=0)]
    if squares.size:
        totals = squares.sum(axis=0)
        squares /= np.maximum(totals, OUTLYING * np.median(totals))
        squares /= squares.sum(axis=0).mean()
    return squares, basis
