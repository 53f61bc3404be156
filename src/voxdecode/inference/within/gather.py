"""Join the jobs on regions and parcels into the tidy files."""

import numpy as np
import pandas as pd

from voxdecode.config.settings import RoiAnalysis
from voxdecode.inference.within.curves import curves_table, draws_table, slopes_table, with_binomial
from voxdecode.inference.within.design import GROUP, prevalence_table
from voxdecode.inference.within.results import KEYS, Files, Study
from voxdecode.inference.within.tables import (
    accuracy_table,
    confusion_table,
    controls_table,
    null_table,
    predictions_table,
    sizes_table,
    tests_table,
)
from voxdecode.inference.zhang import bonferroni
from voxdecode.tidy import read_tidy
from voxdecode.within.measures import ACCURACY
from voxdecode.within.variants import Variant


def gather(files: Files, subjects: list[str], given: RoiAnalysis) -> dict[str, pd.DataFrame]:
    """Return the plain analysis's tables, by the names of their files."""
    study = Study.load(files["patterns"], subjects, given)
    tables = {name: _joined(files[name]) for name in ("regions", "counts", "excluded_runs")}
    rois, sizes = list(tables["regions"]["roi"].unique()), sizes_table(tables["regions"])
    sizes = sizes if given.atlas else sizes.drop(columns="n_subjects")
    scores = study.region_scores(files["scores"], rois, given.permutations)
    design, audit = study.design(), study.audit(files["audits"])
    draws = draws_table(study, files["sweeps"], rois)
    curves = curves_table(study, draws, sizes[["subject", "roi", "n_voxels"]], given.fractions)
    tests = tests_table(scores).merge(sizes, how="left").fillna({"n_voxels": 0, "n_subjects": 0})
    predictions = predictions_table(study, files["scores"])
    tables |= {
        "accuracy": draws,
        "curves": with_binomial(curves, design[["subject", "categories", "n_samples", "chance"]]),
        "slopes": slopes_table(curves),
        "scores": with_binomial(tests, design),
        "null": null_table(scores),
        "controls": controls_table(study, files["matched"], rois, given.alpha, given.seed),
        "prevalence": prevalence_table(scores, design, audit, given.alpha),
        "audit": audit,
        "predictions": predictions,
        "confusion": confusion_table(predictions),
    }
    if study.measure is not ACCURACY:
        tables["curves"]["p_binomial"] = tables["scores"]["p_binomial"] = np.nan
        if len(predictions):  # the audit weighs the global signal against a region's accuracy
            tables["scores"] = tables["scores"].merge(accuracy_table(predictions), how="left")
    tables["inference"] = _inference_table(tables, sizes, len(rois))
    return {name: _in_own_words(table, study) for name, table in tables.items()}


def gather_variants(
    files: Files, subjects: list[str], variants: list[str], given: RoiAnalysis
) -> pd.DataFrame:
    """Each variant's block tests, corrected within that variant."""
    study = Study.load(files["patterns"], subjects, given)
    rois, tables = list(_joined(files["regions"])["roi"].unique()), []
    for name in variants:
        variant = Variant.named(name, given.seed)
        table = tests_table(study.region_scores(files[name], rois, given.permutations))
        tables.append(table.assign(setting=variant.setting, value=variant.value))
    columns = ["setting", "value", *KEYS, "score", "p", "p_corrected"]
    return _in_own_words(pd.concat(tables)[columns], study)


def _joined(paths: list[str]) -> pd.DataFrame:
    return pd.concat(map(read_tidy, paths), ignore_index=True)


def _in_own_words(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    name = study.measure.name
    return table.rename(columns={"score": name, "control_score": f"control_{name}"})


def _inference_table(
    tables: dict[str, pd.DataFrame], sizes: pd.DataFrame, n_rois: int
) -> pd.DataFrame:
    """Every p value in one list. Tests that could not be made have no row."""
    scores, slopes = tables["scores"], tables["slopes"].merge(sizes)
    binomials = pd.concat([table for table in (tables["curves"], scores) if len(table)])
    binomials = binomials.drop_duplicates([*KEYS, "n_voxels"])
    weakest = tables["controls"].sort_values("p").drop_duplicates(KEYS[1:], keep="last")
    prevalence = tables["prevalence"].assign(subject=GROUP).merge(sizes)
    tests = {
        "binomial": binomials.assign(p=binomials["p_binomial"]),
        "binomial_bonferroni": binomials.assign(p=bonferroni(binomials["p_binomial"], n_rois)),
        "slope": slopes,
        "slope_bonferroni": slopes.assign(p=bonferroni(slopes["p"], n_rois)),
        "block_permutation": scores,
        "block_permutation_corrected": scores.assign(
            p=scores["p_corrected"].mask(scores["one_order"])
        ),
        "beats_controls": weakest.assign(subject=GROUP),
        "prevalence_majority": prevalence.assign(p=prevalence["p_majority"]),
    }
    columns = [*KEYS, "n_voxels", "test", "p"]
    made = [table.assign(test=test)[columns].dropna(subset="p") for test, table in tests.items()]
    return pd.concat([table for table in made if len(table)] or made[:1])
