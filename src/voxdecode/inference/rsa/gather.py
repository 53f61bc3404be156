"""Join the subjects' distances in regions into tidy files, and fit the models to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from voxdecode.arrays import Floats, defined_mean
from voxdecode.config.settings import WithinAnalysis
from voxdecode.inference.rsa.findings import share_orders
from voxdecode.inference.rsa.tests import Geometry, ModelTests
from voxdecode.inference.within.design import design_of
from voxdecode.inference.within.results import Study
from voxdecode.inputs.models import predictions, read_models
from voxdecode.within.orders import one_order


@dataclass(frozen=True)
class Distances:
    """Every subject's distances. A set's pairs are those of its sorted conditions."""

    subjects: list[str]
    rois: list[str]
    conditions: dict[str, list[str]]  # by category set
    values: dict[str, Floats]  # (subject, region, pair) by category set

    @classmethod
    def load(cls, paths: Sequence[str], subjects: list[str], given: WithinAnalysis) -> Self:
        """From a file per subject, with its regions' names and a numbered array for each set."""
        rois = pd.Index([name for path in paths for name in np.load(path)["roi"].tolist()]).unique()
        conditions, values = {}, {}
        for number, category in enumerate(given.categories):
            names = conditions[category.name] = sorted(category.conditions)
            shape = len(paths), len(rois), len(names) * (len(names) - 1) // 2
            own = values[category.name] = np.full(shape, np.nan, np.float32)
            for row, arrays in enumerate(map(np.load, paths)):
                own[row, rois.get_indexer(arrays["roi"])] = arrays[str(number)]
        return cls(subjects, list(rois), conditions, values)

    def tables(self) -> Iterator[pd.DataFrame]:
        """Yield distances.tsv in parts, as many conditions in many parcels make it long."""
        for row, subject in enumerate(self.subjects):
            for name, values in self.values.items():
                yield self._table(name, values[row], subject=subject)

    def means(self) -> Iterator[pd.DataFrame]:
        return (self._table(name, defined_mean(own)) for name, own in self.values.items())

    def _table(self, name: str, values: Floats, **subject: str) -> pd.DataFrame:
        """A region without data has no rows; a pair that is never compared has an empty cell."""
        covered = np.flatnonzero(~np.isnan(values).all(axis=1))
        pairs = np.array(list(combinations(self.conditions[name], 2)), object)
        first, second = np.tile(pairs.T, len(covered))
        rois = np.array(self.rois, object)[covered].repeat(len(pairs))
        keys = {**subject, "roi": rois, "categories": name, "first": first, "second": second}
        return pd.DataFrame(keys | {"distance": values[covered].ravel()})


def model_tables(
    distances: Distances, study: Study, given: WithinAnalysis
) -> dict[str, pd.DataFrame]:
    """Return rsa.tsv, rsa_comparisons.tsv and rsa_models.tsv, by their names."""
    geometries = [
        Geometry(name, distances.values[name], models, testable(study, name))
        for name, models in predictions(read_models(given), distances.conditions).items()
    ]
    settings = given.permutations, given.alpha, given.seed
    fits, comparisons = ModelTests(geometries, study.subjects, distances.rois, *settings).tables()
    return {
        "rsa": with_shared_orders(fits, study),
        "rsa_comparisons": comparisons,
        "rsa_models": models_table(given),
    }


def testable(study: Study, categories: str) -> list[bool]:
    """Mark the subjects whose distances are not confounded with order, if most are such."""
    sets = [own[study.categories.index(categories)] for own in study.sets.values()]
    is_confounded = design_of(sets)["one_order"]
    return [not (is_confounded or one_order(each)) for each in sets]


def with_shared_orders(fits: pd.DataFrame, study: Study) -> pd.DataFrame:
    shared = {sets[0].name: share_orders(sets) for sets in zip(*study.sets.values(), strict=True)}
    return fits.assign(shared_orders=fits["categories"].map(shared))


def models_table(given: WithinAnalysis) -> pd.DataFrame:
    """The models as they were read and fitted, with the conditions in their own order."""
    models, sets = read_models(given), {each.name: each.conditions for each in given.categories}
    rows = []
    for name, fitted in predictions(models, sets).items():
        order = models[next(iter(fitted))].in_own_order(sets[name])
        for model, values in predictions({m: models[m] for m in fitted}, {name: order})[
            name
        ].items():
            pairs = zip(combinations(order, 2), values, strict=True)
            rows += [(name, model, *pair, value) for pair, value in pairs]
    return pd.DataFrame(rows, columns=["categories", "model", "first", "second", "predicted"])
