"""Lay out one split's results as the tidy tables. Each function is named after its file."""

from itertools import combinations

import numpy as np
import pandas as pd

from voxdecode.across.folds import PART, TEST, UNUSED, groups_of, inner_sides
from voxdecode.across.multilabel.baselines import baseline_scores
from voxdecode.across.multilabel.scoring import SCORES
from voxdecode.arrays import defined_mean
from voxdecode.inference.multilabel.agreement import Agreement
from voxdecode.inference.multilabel.bootstrap import interval
from voxdecode.inference.multilabel.prospects import Flaw, Prospect
from voxdecode.inference.multilabel.results import CHANCE_MODEL, SplitResult
from voxdecode.inference.permutation import p_values
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.tidy import long_table


def tidy_tables(result: SplitResult) -> dict[str, pd.DataFrame]:
    """Return the split's rows of each tidy file, by the file's name."""
    makers = (folds, predictions, scores, null, label_scores, baselines, comparisons, splits)
    tables = {make.__name__: make(result) for make in makers}
    for table in tables.values():
        table.insert(0, "split", result.split)
    return tables


def folds(result: SplitResult) -> pd.DataFrame:
    """A sample that an outer fold does not use has no row in it."""
    parts, inner = np.where(result.folds < 0, 0, np.divmod(result.folds, PART))
    table = long_table(
        {"outer": range(len(result.folds)), "id": result.design.ids},
        inner=np.where(result.folds < 0, result.folds, inner),
    )
    if parts.any():
        table["part"] = np.where(parts > 0, parts, np.nan).ravel()
    return table[table["inner"] != UNUSED]


def predictions(result: SplitResult) -> pd.DataFrame:
    design, models = result.design, result.models
    score = np.stack([model.scores for model in models.values()])
    outer = (result.folds == TEST).argmax(axis=0)
    table = long_table(
        {"model": list(models), "id": design.ids, "label": design.labels},
        truth=design.truth.astype(int),
        score=score,
        predicted=(score > 0).astype(int),
        C=np.stack([model.C for model in models.values()]),
    )
    table.insert(1, "outer", np.broadcast_to(outer[:, None], score.shape).ravel())
    return table


def scores(result: SplitResult) -> pd.DataFrame:
    count, columns = len(SCORES), np.arange(result.observed.shape[1])
    ends = np.array([[interval(s) for s in model.T] for model in result.resampled.values()])
    return long_table(
        {"model": list(result.models), "metric": SCORES},
        mean=result.observed[:, :count],
        sd=np.sqrt(defined_mean((result.by_fold - result.observed) ** 2, axis=0))[:, :count],
        p=p_values(result.observed, result.null)[:, :count],
        p_corrected=np.column_stack([result.corrected(columns == i)[:, i] for i in range(count)]),
        low=ends[..., 0],
        high=ends[..., 1],
        scrambled=np.stack([model.scrambled[:count] for model in result.models.values()]),
    )


def null(result: SplitResult) -> pd.DataFrame:
    keys = {"model": list(result.models), "permutation": range(len(result.null)), "metric": SCORES}
    return long_table(keys, value=result.null[..., : len(SCORES)].swapaxes(0, 1))


def label_scores(result: SplitResult) -> pd.DataFrame:
    design, count = result.design, len(SCORES)
    testable = np.array([False] * count + [not reason for reason in result.obstacles])
    trained = [design.truth[fold >= 0] for fold in result.folds]
    one_class = np.sum([truth.all(axis=0) | ~truth.any(axis=0) for truth in trained], axis=0)
    return long_table(
        {"model": list(result.models), "label": design.labels},
        auc=result.observed[:, count:],
        p=np.where(testable, p_values(result.observed, result.null), np.nan)[:, count:],
        p_corrected=result.corrected(testable)[:, count:],
        untestable=result.obstacles,
        one_class_folds=one_class,
    )


def baselines(result: SplitResult) -> pd.DataFrame:
    found = baseline_scores(result.design.truth, result.folds, result.seed)
    means = np.stack(list(found.values()))[:, : len(SCORES)]
    return long_table({"baseline": list(found), "metric": SCORES}, mean=means)


def comparisons(result: SplitResult) -> pd.DataFrame:
    observed, resampled = dict(zip(result.models, result.observed, strict=True)), result.resampled
    rows = [
        (
            a,
            b,
            metric,
            observed[a][i] - observed[b][i],
            *interval((resampled[a] - resampled[b])[:, i]),
        )
        for a, b in combinations([name for name in result.models if name != CHANCE_MODEL], 2)
        for i, metric in enumerate(SCORES)
    ]
    return pd.DataFrame(rows, columns=["model", "other", "metric", "difference", "low", "high"])


def splits(result: SplitResult) -> pd.DataFrame:
    label_sets = np.unique(result.design.truth, axis=0, return_inverse=True)[1]
    labellings = {row.tobytes() for row in [label_sets, *label_sets[result.permutations]]}
    summary = {
        "groups": groups_of(result.design, result.split).max() + 1,
        "outer_folds": len(result.folds),
        "inner_folds": max(1, min(len(inner_sides(fold)) for fold in result.folds)),
        "distinct_labellings": len(labellings),
    }
    return pd.DataFrame([summary])


def tests(prospects: list[Prospect], agreement: Agreement) -> pd.DataFrame:
    """All that a verdict needs besides the scores."""
    table = pd.DataFrame(map(vars, prospects))
    return table.assign(people=agreement.people, p_agreement=agreement.p)


def read_tests(table: pd.DataFrame) -> tuple[list[Prospect], Agreement]:
    prospects = [
        Prospect(split, smallest_p, Flaw(flaw) if pd.notna(flaw) else None)
        for split, smallest_p, flaw in table[["split", "smallest_p", "flaw"]].to_numpy()
    ]
    return prospects, Agreement(int(table["people"].iloc[0]), table["p_agreement"].iloc[0])


def samples(design: LabelledSamples) -> pd.DataFrame:
    names = {"contrast": design.contrasts, "subject": design.subjects, "study": design.studies}
    if len(set(design.sites)) > 1:
        names["site"] = design.sites
    labels = [";".join(design.labels[present]) for present in design.truth]
    return pd.DataFrame({"id": design.ids, **names, "labels": labels})
