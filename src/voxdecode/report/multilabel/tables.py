"""The tables of a multilabel report."""

import pandas as pd

from voxdecode.report.multilabel import published
from voxdecode.report.multilabel.obstacles import GROUP_NAMES
from voxdecode.report.multilabel.results import (
    BASELINE_NAMES,
    METRIC_NAMES,
    Results,
    model_name,
    select,
)
from voxdecode.report.multilabel.verdicts import statistic_name
from voxdecode.report.page import Table, number, p_text


def label_table(results: Results) -> Table:
    counts = results.label_counts
    frame = pd.DataFrame({"Label": counts.index, "Maps": counts})
    if results.settings.preset:
        frame.insert(0, "Code", list(results.codes.values()))
    if published.is_paper_data(results.samples):
        paper = published.table_1().reindex(counts.index.str.casefold()).set_axis(counts.index)
        frame["Code in the paper"] = paper["code"].fillna("")
        frame["Maps in the paper"] = paper["n_published"].map(lambda n: number(n, 0))
    return Table("table1_labels", f"Labels by prevalence{results.in_paper('Table 1')}.", frame)


def score_table(results: Results, split: str) -> Table:
    """The paper's Table 2, with AUC and the baselines."""
    with_paper = split == "image" and published.is_paper_data(results.samples)
    rows = []
    for model in results.settings.models:
        scores = select(results.scores, split=split, model=model)
        starred = published.earns_star(scores, results.settings)
        cells = [f"{number(row['mean'])} ({number(row['sd'])})" for _, row in scores.iterrows()]
        rows.append([model_name(model) + ("*" if starred else ""), *cells])
        if with_paper and model in published.TABLE_2:
            star, *cells = published.TABLE_2[model]
            rows.append([f"{model_name(model)}{star}, published", *cells, ""])
        if model in results.decoders and scores["scrambled"].notna().any():
            rows.append([f"{model_name(model)}, scrambled", *scores["scrambled"].map(number)])
    for baseline, name in BASELINE_NAMES.items():
        means = select(results.baselines, split=split, baseline=baseline)["mean"]
        rows.append([name, *means.map(number)])

    paper = results.in_paper("Table 2")
    caption = f"Mean (SD) over outer folds with {GROUP_NAMES[split]} held out{paper}."
    if results.settings.preset:
        caption += (
            f" * The paper's test: uncorrected p < {published.STAR} on all five metrics, which "
            "takes at least 1000 permutations."
        )
    if select(results.scores, split=split)["scrambled"].notna().any():
        caption += (
            " Scrambled: the contrasts swap their label sets, so the labels mean nothing and the "
            "score comes from recognising contrasts."
        )
    frame = pd.DataFrame(rows, columns=["Model", *METRIC_NAMES.values()])
    return Table(f"table2_scores_{split}", caption, frame)


def p_value_table(results: Results, split: str) -> Table:
    scores = select(results.scores, split=split)
    frame = scores.pivot(index="model", columns="metric", values="p")
    frame = frame.loc[results.settings.models, list(METRIC_NAMES)].map(p_text)
    frame = frame.rename(index=model_name, columns=METRIC_NAMES).reset_index(names="Model")
    caption = f"Uncorrected p values from {results.settings.permutations} permutations."
    return Table(f"p_values_{split}", caption, frame)


def ladder_table(results: Results) -> Table:
    rows = []
    for split in results.shown:
        for model in results.decoders:
            score = results.score(split, model, results.settings.statistic)
            deciding = p_text(score["p_corrected"]) if split == results.deciding else ""
            cells = [number(score["mean"]), _interval(score), p_text(score["p"]), deciding]
            rows.append([GROUP_NAMES[split], model_name(model), *cells])
    name = METRIC_NAMES[results.settings.statistic]
    columns = ["Held out", "Model", name, "95% interval", "p, uncorrected", "p, corrected"]
    caption = (
        f"The {statistic_name(results)} on each split. The corrected p decides the verdict. "
        "Intervals resample the held-out groups and are descriptive."
    )
    return Table("ladder", caption, pd.DataFrame(rows, columns=columns))


def comparison_table(results: Results, split: str) -> Table:
    pairs = select(results.comparisons, split=split, metric=results.settings.statistic)
    rows = [
        [
            f"{model_name(p['model'])} − {model_name(p['other'])}",
            number(p["difference"], 3),
            _interval(p, 3),
        ]
        for _, p in pairs.iterrows()
    ]
    caption = (
        f"Paired differences in {statistic_name(results)}, on the same resamples of "
        f"{GROUP_NAMES[split]}. Descriptive: not a test."
    )
    frame = pd.DataFrame(rows, columns=["Models", "Difference", "95% interval"])
    return Table(f"comparisons_{split}", caption, frame)


def label_auc_table(results: Results, split: str) -> Table:
    scores = select(results.label_scores, split=split).set_index("label")
    names = {
        name: f"{code}: {name}" if results.settings.preset else name
        for name, code in results.codes.items()
    }
    frame = pd.DataFrame({"Label": names})
    for model in results.decoders:
        rows = select(scores, model=model)
        frame[model_name(model)] = (
            rows["auc"].map(number) + " (" + rows["p_corrected"].map(p_text) + ")"
        )
    untestable = select(scores, model=results.settings.models[0])["untestable"]
    if untestable.notna().any():
        frame["Cannot be tested"] = untestable.fillna("")
    caption = (
        "Each label's mean within-fold AUC (p, corrected over this split's labels and models)."
    )
    return Table(f"label_auc_{split}", caption, frame)


def _interval(row: pd.Series, digits: int = 2) -> str:
    return f"{number(row['low'], digits)} to {number(row['high'], digits)}"
