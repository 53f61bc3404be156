"""A category set as one subject's decoding problem: its classes, samples and folds."""

from dataclasses import dataclass

import numpy as np

from voxdecode.arrays import Bools, Ints
from voxdecode.config.settings import Category, Side
from voxdecode.data.dataset import Dataset, Samples
from voxdecode.errors import InputError
from voxdecode.within.decode import Folds, leave_one_run_out


@dataclass(frozen=True)
class CategorySet:
    """Blocks are those that were planned, whether or not any of their samples survived."""

    subject: str  # as in file names
    name: str
    classes: list[str]  # the training conditions, sorted; a class's code is its index
    dataset: Dataset
    block_labels: Ints  # (block,) class codes, -1 outside the set
    trained: Bools  # (block,)
    tested: Bools  # (block,); the same as `trained` unless the set cross-decodes

    @property
    def samples(self) -> Samples:
        return self.dataset.samples

    @property
    def labels(self) -> Ints:
        """Each sample's class code, or -1."""
        return self.block_labels[self.samples.blocks]

    @property
    def tested_labels(self) -> Ints:
        """The codes of the samples that some fold predicts."""
        return self.labels[self.tested[self.samples.blocks]]

    @property
    def folds(self) -> Folds:
        runs, blocks = self.samples.runs, self.samples.blocks
        if not self.crossed:  # the labels alone pick the samples, so plain sets share their folds
            return leave_one_run_out(runs)
        return leave_one_run_out(runs, self.trained[blocks], self.tested[blocks])

    @property
    def crossed(self) -> bool:
        return not np.array_equal(self.trained, self.tested)

    @property
    def chance(self) -> float:
        """The balanced accuracy of guessing, whatever the class counts."""
        return 1 / len(self.classes)


def category_sets(dataset: Dataset, categories: list[Category], subject: str) -> list[CategorySet]:
    """Code each item of the `categories` setting for one subject."""
    return [_category_set(dataset, category, subject) for category in categories]


def _category_set(dataset: Dataset, category: Category, subject: str) -> CategorySet:
    conditions, test = category.conditions, category.test
    classes = sorted(conditions)
    codes = [classes.index(condition) for condition in conditions]
    counterparts = category.counterparts
    training = _block_codes(dataset.samples, conditions, codes, category.train or Side())
    testing = _block_codes(dataset.samples, counterparts, codes, test) if test else training
    if test:
        training = np.where(testing >= 0, -1, training)
    own = CategorySet(
        subject,
        category.name,
        classes,
        dataset,
        np.maximum(training, testing),
        training >= 0,
        testing >= 0,
    )
    _check_every_class(own, dict(zip(codes, counterparts, strict=True)))
    return own


def _block_codes(samples: Samples, conditions: list[str], codes: list[int], where: Side) -> Ints:
    """Code the blocks of these conditions in the runs of the given task and session."""
    chosen = np.ones(len(samples.runs), bool)
    for key, values in (("task", samples.tasks), ("session", samples.sessions)):
        if getattr(where, key) is not None:
            chosen &= values == getattr(where, key)
    coded = np.full(len(samples.block_runs), -1)
    for condition, code in zip(conditions, codes, strict=True):
        coded[samples.block_conditions == condition] = code
    return np.where(np.isin(samples.block_runs, samples.runs[chosen]), coded, -1)


def _check_every_class(own: CategorySet, counterparts: dict[int, str]) -> None:
    """Chance is only 1 / classes if each class is tested, on a fit that has seen it."""
    folds, labels = own.folds, own.labels
    for code, condition in enumerate(own.classes):
        members = labels == code
        if not (folds.train[:, members].any(axis=1) & folds.test[:, members].any(axis=1)).any():
            raise InputError(
                f"subject {own.subject}: category set '{own.name}' needs usable samples of "
                f"'{condition}' to train on in one run, and of '{counterparts[code]}' to test on "
                "in another. Check the events and the censoring, or leave out this condition or "
                "this subject."
            )
