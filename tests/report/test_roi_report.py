"""From patterns to verdicts, through the jobs' own scripts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.roi import FOUR, TWO, analyse, subject, untimed

from voxdecode.report.within.published import CENTERS, CONDITIONS, ROLES

REGIONS = {"target": np.arange(8), "control <b>$x$": np.arange(8, 20)}
PLANTED = np.arange(20) < 8
KEYS = ["subject", "roi", "categories", "n_voxels"]


def verdicts(summary):
    return [(verdict["outcome"], verdict["headline"]) for verdict in summary["verdicts"]]


def shown(folder, name):
    return pd.read_csv(folder / "test" / "tables" / f"{name}.tsv", sep="\t", dtype=str)


def test_six_subjects(tmp_path):
    subjects = {f"0{i}": subject(i, pattern=PLANTED, censored=0.1) for i in range(6)}
    variants = {"averaging": [2, "block"], "classifier": ["lda"], "regression": ["all"]}
    tables, summary = analyse(tmp_path, subjects, REGIONS, variants=variants)
    assert (
        verdicts(summary)[0][1]
        == "Decoded in most people (a vs b vs c vs d, a vs b), and beats the controls"
    )
    assert verdicts(summary)[1] == ("no", "Not decoded")

    accuracy, inference, scores = (tables[name] for name in ("accuracy", "inference", "scores"))
    assert list(accuracy) == [*KEYS, "draw", "accuracy"] and list(inference) == [*KEYS, "test", "p"]
    assert len(accuracy) == 6 * 2 * 2 * (2 + 1) and not accuracy.duplicated([*KEYS, "draw"]).any()
    assert not inference.duplicated([*KEYS, "test"]).any() and inference["p"].between(0, 1).all()
    group = inference.query("subject == 'group' and roi == 'target' and categories == '4-way'")
    p = group.query("n_voxels == 8").set_index("test")["p"]
    assert p["block_permutation"] == 1 / 40 and p["beats_controls"] == 1 / 64

    own = scores[scores["subject"] != "group"].set_index(KEYS[:3])["accuracy"]
    predictions = tables["predictions"].eval("hit = condition == predicted_condition")
    recalls = predictions.groupby([*KEYS[:3], "condition"])["hit"].mean().groupby(KEYS[:3]).mean()
    np.testing.assert_allclose(recalls[own.index], own)
    null = tables["null"].query("roi != 'target' and categories == '4-way'")["accuracy"]
    control = scores.query("subject == 'group' and roi != 'target'").iloc[0]
    assert control["accuracy"] == pytest.approx(own[:, control["roi"], "4-way"].mean())
    assert control["p"] == (1 + (null >= control["accuracy"] - 1e-9).sum()) / 40

    assert (tables["controls"]["n_voxels"] == 8).all()
    assert (tables["prevalence"]["lower_bound"].fillna(0) > 0.4).tolist()[::2] == [True, False]
    assert len(shown(tmp_path, "variants")) == 2 * 2 * (1 + 4)
    page = (tmp_path / "test" / "report.html").read_text()
    assert "control &lt;b&gt;$x$" in page and "never lifts" in page and "Published" not in page


def test_one_order_is_never_significant(tmp_path):
    fixed = [[0, 1, 1, 0]] * 6
    subjects = {"1": subject(orders=fixed, position=2.0), "2": subject(pattern=2.0)}
    tables, summary = analyse(tmp_path, subjects, REGIONS, categories=[TWO])
    assert set(verdicts(summary)) == {("caution", "Confounded with order")}
    assert tables["prevalence"]["lower_bound"].isna().all()
    assert shown(tmp_path, "audit")["Warning"].iloc[-1] == "yes"
    assert "every run of subject 1." in (tmp_path / "test" / "report.html").read_text()


def test_the_audit_warns_of_motion_and_regression_does_not_lift_it(tmp_path):
    patterns = subject(motion=2.0)
    patterns = replace(
        patterns, values=patterns.values + np.tile(patterns.samples.confounds["motion"], 4)[:, :20]
    )
    options = {"categories": [FOUR], "variants": {"regression": ["motion"]}}
    tables, summary = analyse(tmp_path, {"1": patterns}, {"target": np.arange(20)}, **options)
    assert verdicts(summary) == [
        ("caution", "Decoded in this subject (a vs b vs c vs d); the audit warns")
    ]
    assert "subject 1 only" in summary["lead"] and "head motion" in summary["verdicts"][0]["detail"]
    assert tables["variants"]["p"].item() > 0.05
    assert "group" not in set(tables["inference"]["subject"])


def test_the_audit_finds_position_where_orders_are_lopsided(tmp_path):
    orders = [[0, 1, 2, 3], [0, 1, 3, 2], [0, 2, 1, 3], [1, 0, 2, 3], [0, 3, 2, 1]]
    orders += [[3, 1, 2, 0], [2, 1, 0, 3]]
    subjects = {str(i): subject(i, orders, pattern=1.0) for i in range(2)}
    tables, _ = analyse(tmp_path, subjects, REGIONS, False, categories=[FOUR], permutations=200)
    position = tables["audit"].query("subject == 'group' and confound == 'position'")
    assert position["p"].item() < 0.05 and tables["prevalence"]["lower_bound"].isna().all()


@pytest.mark.parametrize(("runs", "permutations"), [(6, 0), (6, 10), (3, 39)])
def test_too_few_permutations_give_no_verdict(tmp_path, runs, permutations):
    patterns = untimed(subject(orders=[[0, 1, 2, 3]] * runs, pattern=2.0))
    patterns = patterns.with_samples(
        confounds={"global_signal": patterns.samples.confounds["global_signal"]}
    )
    options = {"categories": [TWO], "permutations": permutations, "fractions": [0.3]}
    tables, summary = analyse(tmp_path, {"1": patterns}, {"target": np.arange(20)}, **options)
    assert verdicts(summary) == [("caution", "Cannot be tested")]
    assert ("block_permutation" in set(tables["inference"]["test"])) == (permutations > 0)
    assert list(tables["audit"]["confound"]) == ["global_signal"]


def test_only_a_shared_pattern_cross_decodes(tmp_path):
    patterns = subject(orders=np.random.default_rng(0).random((12, 4)).argsort(axis=1))
    sign = dict(zip("abcd", [1, -1, 1, -1], strict=True))
    signal = np.outer([sign[name] for name in patterns.samples.conditions], np.ones(20))
    signal[np.isin(patterns.samples.conditions, [*"cd"]), 8:] = 0
    crossed = TWO | {"test": {"conditions": [*"cd"]}}
    subjects = {"1": replace(patterns, values=patterns.values + signal)}
    _, summary = analyse(tmp_path, subjects, REGIONS, categories=[crossed], permutations=100)
    assert [headline[:7] for _, headline in verdicts(summary)] == ["Decoded", "Not dec"]
    assert "trained on a, b; tested on c, d" in (tmp_path / "test" / "report.html").read_text()


def test_published_values_stand_beside_ours_for_the_papers_three_spheres(tmp_path):
    names = np.array(sorted(CONDITIONS["4-way"]))
    subjects = {str(i): subject(i, pattern=PLANTED) for i in range(3)}
    for label, patterns in subjects.items():
        planned = names[np.searchsorted([*"abcd"], patterns.samples.block_conditions)]
        subjects[label] = patterns.with_samples(
            block_conditions=planned, conditions=planned[patterns.samples.blocks]
        )
    centers = CENTERS | {"extra": [9, 9, 9]}
    rois = [
        {"name": name, "role": ROLES.get(name, "control"), "center": center, "radius": 12}
        for name, center in centers.items()
    ]
    columns = map(np.arange, [0, 8, 14, 0], [8, 14, 20, 6])
    keys = {"rois": rois, "categories": [{"name": "four", "conditions": names.tolist()}]}
    regions = dict(zip(centers, columns, strict=True))
    analyse(tmp_path, subjects, regions, source="haxby2001", permutations=0, **keys)
    assert shown(tmp_path, "precision_recall")["Precision"][0] == "50.00% (2/4)"
    beside = shown(tmp_path, "published_precision_recall")
    assert list(beside["Precision"]) == ["100.00% (2/2)"] * 2
    assert list(beside["Published precision"]) == ["52.63% (10/19)", "55.56% (10/18)"]
    assert shown(tmp_path, "published_sizes")["Published"][1] == "9 of 10, from 52 voxels"
    assert list(shown(tmp_path, "published_slopes")["Published t(5)"]) == ["10.56", "3.22", "0.11"]
    assert list(shown(tmp_path, "published_critical_values")["Published"]) == ["29.05%", "30.65%"]
