"""The first screen's figure: how well each label is told on the split that decides."""

import numpy as np

from voxdecode.report.multilabel.obstacles import GROUP_NAMES
from voxdecode.report.multilabel.results import Results, model_name, select, short
from voxdecode.report.page import Figure
from voxdecode.report.style import GREY, panels, series_style

MOST_LABELS = 12


def answer(results: Results) -> Figure | None:
    split, models = results.deciding, results.decoders
    scores = select(results.label_scores, split=split).dropna(subset="auc")
    scores = scores[scores["model"].isin(models) & scores["untestable"].isna()]
    if scores.empty:
        return None
    ranked = scores.groupby("label", sort=False)["auc"].mean().sort_values(ascending=False)
    labels = ranked.index[:MOST_LABELS]
    figure, axes = panels(height=1.3 + 0.24 * len(labels))
    figure.set_figwidth(4.6)
    ax = axes[0, 0]
    null = select(results.null, split=split, metric="auc").dropna()
    null = null.loc[null["model"].isin(models), "value"]
    if len(null):
        ends = np.quantile(null, [0.05, 0.95])
        ax.fill_betweenx([-0.4, 0.4], *ends, color="#d9d9d9", lw=0, label="Labels shuffled")
    for place, model in enumerate(models):
        own = select(scores, model=model).set_index("label").loc[labels]
        aucs = np.append(results.score(split, model, "auc")["mean"], own["auc"])
        passed = np.append(True, own["p_corrected"] <= results.settings.alpha)
        passed &= results.finding(model).found
        rows = np.arange(len(aucs)) + 0.6 * ((place + 0.5) / len(models) - 0.5)
        style = series_style(results.settings.models.index(model)) | {"ls": "none"}
        ax.plot(aucs[passed], rows[passed], label=model_name(model), **style)
        ax.plot(aucs[~passed], rows[~passed], mfc="white", **style)
    ax.axvline(0.5, color=GREY, lw=0.8, ls="dashed")
    ax.set_yticks(range(len(labels) + 1), ["Mean of all labels", *(short(n, 32) for n in labels)])
    ax.get_yticklabels()[0].set_weight("bold")
    ax.set(ylim=(len(labels) + 0.6, -0.6), xlabel=f"AUC with {GROUP_NAMES[split]} held out")
    ax.set_xlim(min(0.4, ax.get_xlim()[0]), 1.02)
    figure.legend(loc="outside lower center", ncols=3)
    caption = (
        "How well maps with a label are told from maps without it: 0.5 is guessing and 1 is "
        "perfect. Filled markers pass the corrected test."
    )
    if len(ranked) > len(labels):
        caption += f" These are the best {len(labels)} of {len(ranked)} testable labels."
    return Figure("answer", caption, figure)
