"""Test every split, model and region, and lay the results out as tidy tables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from voxdecode.across.prediction.jobs import ALL, Observed
from voxdecode.across.prediction.metrics import measure, tested
from voxdecode.arrays import Floats
from voxdecode.data.cohort import Cohort
from voxdecode.data.target import Classes
from voxdecode.inference.null import NullScores
from voxdecode.tidy import long_table


@dataclass(frozen=True)
class SplitResult:
    split: str
    cohort: Cohort
    observed: Mapping[str, Observed]  # by model
    nulls: Mapping[str, Floats]  # by model: (permutation, roi, metric + 1)

    def tables(self) -> dict[str, pd.DataFrame]:
        folds = next(iter(self.observed.values())).folds
        tables = {
            "scores": self._scores(),
            "predictions": pd.concat(self._predictions()),
            "null": self._null(),
            "sites": pd.concat(self._sites()),
            "folds": pd.DataFrame({"id": self.cohort.groups.ids, "fold": folds}),
        }
        for table in tables.values():
            table.insert(0, "split", self.split)
        return tables

    def _scores(self) -> pd.DataFrame:
        """All features are corrected across the models; regions across regions and models."""
        target, fits = self.cohort.target, list(self.observed.values())
        rois = fits[0].rois.tolist()
        axes = {"model": list(self.observed), "roi": rois, "metric": target.metrics}
        adjusted = np.array([fit.adjusted for fit in fits])
        null = np.stack(list(self.nulls.values()), axis=1)
        scores = NullScores.of(axes, tested(target, adjusted), tested(target, null))
        families = [scores.take("roi", names) for names in (rois[:1], rois[1:]) if names]
        return long_table(
            axes,
            mean=np.array([fit.plain[:, :-1] for fit in fits]),
            p=scores.p(),
            p_corrected=np.concatenate([each.corrected_p("metric") for each in families], axis=1),
            adjusted=adjusted[..., :-1],
            covariates=fits[0].covariates[:-1],
        )

    def _null(self) -> pd.DataFrame:
        null = np.array([each[:, 0, :-1] for each in self.nulls.values()])
        axes = {"model": list(self.nulls), "permutation": range(null.shape[1])}
        return long_table({**axes, "metric": self.cohort.target.metrics}, adjusted=null)

    def _predictions(self) -> Iterator[pd.DataFrame]:
        target = self.cohort.target
        for model, fit in self.observed.items():
            axes = {"model": np.array([model]), "roi": fit.rois, "id": self.cohort.groups.ids}
            truth, predicted = target.shown(target.values), target.shown(fit.predicted)
            table = long_table(axes, truth=truth, predicted=predicted)
            if isinstance(target, Classes) and target.width == 1:
                table.loc[table["roi"] == ALL, "score"] = fit.scores[0, 0]
            yield table

    def _sites(self) -> Iterator[pd.DataFrame]:
        """The plain metrics of all features, among each site's own samples."""
        names, places = np.unique(self.cohort.groups.sites, return_inverse=True)
        for place, name in enumerate(names):
            own = self.cohort.take(places == place)
            for model, fit in self.observed.items():
                metrics = measure(own, own.target.values[None], fit.scores[:1, :, places == place])
                axes = {"model": [model], "site": [name], "metric": own.target.metrics}
                yield long_table(axes, people=own.n_people, mean=metrics[0, :-1])
