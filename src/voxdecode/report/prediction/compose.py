"""Put the report of a classification or regression together."""

import pandas as pd

from voxdecode.across.prediction.jobs import ALL
from voxdecode.config.settings import PredictionAnalysis
from voxdecode.report.page import Page, Section, Table, p_text
from voxdecode.report.prediction import figures, wording
from voxdecode.report.prediction.methods import methods
from voxdecode.report.prediction.places import pattern_section, region_section
from voxdecode.report.prediction.results import Results, select
from voxdecode.report.prediction.verdicts import lead, notices, verdict
from voxdecode.report.prediction.wording import HELD_OUT, METRICS, MODELS, metric_text
from voxdecode.report.references import cited_in
from voxdecode.words import listing

WORTHWHILE = 0.01  # of the score, for twice the people


def prediction_page(analysis: PredictionAnalysis) -> Page:
    results = Results(analysis)
    sections = [_score_section(results)]
    if "site" in results.cohort.confounds:
        sections.append(Section("Sites", [figures.by_site(results)]))
    if analysis.rois or analysis.atlas:
        sections.append(region_section(results))
    sections += [pattern_section(results), *_curve_section(results), _decoder_section(analysis)]
    paragraphs = methods(results)
    prose = [item for section in sections for item in section.items if isinstance(item, str)]
    return Page(
        lead=lead(results),
        verdicts=[verdict(results, model) for model in analysis.models],
        notices=list(notices(results)),
        figure=figures.overview(results),
        sections=sections,
        methods=paragraphs,
        references=cited_in([*paragraphs, *prose]),
    )


def _score_section(results: Results) -> Section:
    scores, confounds = select(results.scores, roi=ALL), wording.confounds(results.cohort)
    columns = {"Score": "mean"}
    text = "No covariates were named, so anything that goes with the target may be what is read."
    if confounds:
        columns = {"Plain": "mean", "Adjusted": "adjusted", "Covariates alone": "covariates"}
        text = (
            f"The plain score may owe something to {confounds}. The adjusted score is what remains "
            "when that is taken out, and each p value tests it. The last score is of a model that "
            f"sees only {confounds}."
        )
    frame = pd.DataFrame(
        {"In": scores["split"].map(HELD_OUT), "Model": scores["model"].map(MODELS)}
    )
    frame["Metric"] = scores["metric"].map(METRICS)
    for title, column in columns.items():
        frame[title] = list(map(metric_text, scores["metric"], scores[column]))
    frame["p"] = scores["p_corrected"].map(p_text)
    caption = "Scores of the held-out predictions, with p values corrected across the models."
    if len(results.given.models) == 1:
        frame, caption = frame.drop(columns="Model"), "Scores of the held-out predictions."
    return Section("Scores", [text, Table("scores", caption, frame.reset_index(drop=True))])


def _curve_section(results: Results) -> list[Section]:
    metric = "balanced_accuracy" if results.target.width > 1 else results.target.statistic
    curve = results.table("learning_curve", metric=metric)
    if curve["people"].nunique() < 3:
        return []
    half, most = (curve[curve["people"] == size] for size in sorted(set(curve["people"]))[-3::2])
    last = most["mean"].mean()
    if not results.finding(results.split, results.model).found:
        advice = "Without a positive verdict, the curve cannot tell a weak effect from none."
    elif last - half["mean"].mean() > WORTHWHILE and (last > half["mean"]).all():
        advice = "The curve is still rising, so more people would probably help."
    else:
        advice = "The curve is not clearly rising, so more people would probably add little."
    text = (
        f"Going from {half['people'].mean():,.0f} to {most['people'].mean():,.0f} people in "
        f"training took the score from {metric_text(metric, half['mean'].mean())} to "
        f"{metric_text(metric, last)}. {advice}"
    )
    return [
        Section("Would more people help?", [text, figures.learning_curve(results, curve, metric)])
    ]


def _decoder_section(analysis: PredictionAnalysis) -> Section:
    files = listing([f"decoders/{model}.npz" for model in analysis.models])
    text = (
        f"Fitted to all the samples and saved: {files}. A decoder holds weights and group "
        "averages, and no one's own data. It gives the plain predictions. The command voxdecode "
        f"predict DECODER {'FEATURES ' if analysis.features else ''}--samples TABLE applies it to "
        f"a new study, and tests it there if the table has the column '{analysis.target}'."
    )
    return Section("Saved decoder", [text])
