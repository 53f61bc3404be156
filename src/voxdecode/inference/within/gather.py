"""Join the jobs of an ROI analysis into its tidy files."""

from typing import Any

import pandas as pd

from voxdecode.inference.within.curves import (
    accuracy_table,
    curves_table,
    slopes_table,
    with_binomial,
)
from voxdecode.inference.within.design import audit_table, design_table, prevalence_table
from voxdecode.inference.within.results import GROUP, KEYS, Study, stacked
from voxdecode.inference.within.tables import (
    confusion_table,
    controls_table,
    null_table,
    predictions_table,
    sizes_table,
    tests_table,
)
from voxdecode.inference.zhang import bonferroni
from voxdecode.tidy import read_tidy
from voxdecode.within.confounds import audited
from voxdecode.within.variants import Variant

Files = dict[str, list[str]]


def gather(files: Files, subjects: list[str], given: dict[str, Any]) -> dict[str, pd.DataFrame]:
    """Return the plain analysis's tables, by the names of their files."""
    study = Study.load(files["patterns"], subjects, given)
    scores = study.region_scores(files["wholes"], files["nulls"])
    confounds = audited(study.sets[0][0].samples)
    audit = audit_table(study.named(study.audit_scores(files["audits"]), "confound", confounds))
    design = design_table(study.by_subject)
    voxel_counts = stacked(files["wholes"], "n_voxels").astype(int).reshape(len(subjects), -1)
    sizes = sizes_table(study, voxel_counts)
    accuracy = accuracy_table(study, files["sweeps"])
    curves = curves_table(study, accuracy, sizes, given["fractions"])
    tests = tests_table(study, scores, "roi", study.rois).merge(sizes)
    tables = {
        "accuracy": accuracy,
        "curves": with_binomial(curves, design).drop(
            columns=["relabellings", "one_order", "order_known"]
        ),
        "slopes": slopes_table(curves),
        "scores": with_binomial(tests, design),
        "null": null_table(study, scores),
        "controls": controls_table(study, files["matched"], given),
        "prevalence": prevalence_table(
            study.named(scores, "roi", study.rois), design, audit, given["alpha"]
        ),
        "audit": audit,
        "predictions": predictions_table(study, files["wholes"]),
    }
    for name in ("regions", "counts", "excluded_runs"):
        tables[name] = pd.concat(map(read_tidy, files[name]))
    tables["confusion"] = confusion_table(tables["predictions"])
    tables["inference"] = _inference_table(tables, sizes, len(study.rois))
    return tables


def gather_variants(
    files: Files, subjects: list[str], variants: list[str], given: dict[str, Any]
) -> pd.DataFrame:
    """Each variant's block tests, corrected within that variant."""
    study = Study.load(files["patterns"], subjects, given)
    tables = []
    for name in variants:
        variant = Variant.named(name, given["seed"])
        scores = study.region_scores(files[f"wholes {name}"], files[f"nulls {name}"])
        table = tests_table(study, scores, "roi", study.rois)
        tables.append(table.assign(setting=variant.setting, value=variant.value))
    return pd.concat(tables)[["setting", "value", *KEYS, "accuracy", "p", "p_corrected"]]


def _inference_table(
    tables: dict[str, pd.DataFrame], sizes: pd.DataFrame, n_rois: int
) -> pd.DataFrame:
    """Every p value in one list. Tests that could not be made have no row."""
    scores, slopes = tables["scores"], tables["slopes"].merge(sizes)
    binomials = pd.concat([tables["curves"], scores]).drop_duplicates([*KEYS, "n_voxels"])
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
    made = (table.assign(test=test)[columns].dropna(subset="p") for test, table in tests.items())
    return pd.concat(table for table in made if len(table))
