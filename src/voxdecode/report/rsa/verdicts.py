"""Put the findings on models into plain words."""

from typing import Any

import pandas as pd

from voxdecode.inference.finding import Obstacle, Status
from voxdecode.inference.rsa.findings import ModelDoubt, ModelFinding, model_findings
from voxdecode.inference.rsa.tests import Carries, fewest_to_shuffle
from voxdecode.inference.sign_flip import fewest_subjects
from voxdecode.report.page import Verdict, number, p_phrase
from voxdecode.report.searchlight.results import place
from voxdecode.report.within.results import Results
from voxdecode.report.within.wording import ENDINGS, result_text, set_text
from voxdecode.words import counted, listing

MOST_NAMED = 3  # regions in a headline
MODEL_ENDINGS = ENDINGS | {
    ModelDoubt.CONTROL: ", but also in a control",
    ModelDoubt.SHARED_ORDERS: ", but the order of the conditions may explain it",
}


def judged_models(results: Results) -> dict[str, ModelFinding]:
    given = results.given
    tables = results.overall("rsa"), results.overall("scores"), results.table("audit")
    return model_findings(*tables, controls(results), given.alpha, given.permutations)


def controls(results: Results) -> list[str]:
    return [roi.name for roi in getattr(results.given, "rois", []) if roi.role == "control"]


def region_text(roi: str, results: Results) -> str:
    if roi in results.roles:
        return results.labelled(roi)
    return f"parcel {roi}" if roi.isdigit() else roi


def model_verdicts(results: Results) -> list[Verdict]:
    """One for each model, the best fit first."""
    ranked = sorted(judged_models(results).items(), key=lambda item: -item[1].best.r)
    return [
        Verdict(
            f"Model: {name}", each.overall.outcome, _headline(each, results), _detail(each, results)
        )
        for name, each in ranked
    ]


def _headline(model: ModelFinding, results: Results) -> str:
    if model.overall.status is Status.NOT_FOUND:
        return "Not shown to predict the distances"
    if not model.overall.found:
        return result_text(model.overall).capitalize()
    if _is_searchlight(results):
        where = counted(int(model.best.n_significant), "sphere")
    else:
        rois = [region_text(roi, results) for roi in model.found["roi"].unique()]
        where = listing(rois) if len(rois) <= MOST_NAMED else counted(len(rois), "region")
    whom = "in this subject"
    if results.has_group:
        for_both = (model.found["carries_to"] == Carries.BOTH).all()
        whom = f"for {Carries.BOTH}" if for_both else "for new people, with these conditions"
    doubts = "".join(MODEL_ENDINGS[doubt] for doubt in model.overall.doubts)
    return f"Predicts the distances in {where}, {whom}{doubts}"


def _detail(model: ModelFinding, results: Results) -> str:
    row = model.best
    if _is_searchlight(results):
        where = f"At the peak {place(row)}".strip()
    else:
        where = f"In {region_text(row.roi, results)}"
    if len(results.categories) > 1:
        where += f" ({set_text(row.categories, results)})"
    fit = f"{where}, {'the mean ' if results.has_group else ''}r is {number(row.r)}"
    if model.overall.status in (Status.FOUND, Status.NOT_FOUND):
        fit += f" (corrected {p_phrase(row.p_corrected)})"
    if not pd.isna(getattr(row, "ceiling_lower", None)):
        fit += f"; the noise ceiling is {number(row.ceiling_lower)} to {number(row.ceiling_upper)}"
    sentences = [f"{fit}."]
    if model.overall.found:
        sentences += [*_against_others(row, results), *_on_conditions(model)]
    elif model.overall.reason is Obstacle.UNDEFINED:
        sentences.append(_why_untested(row, results))
    return " ".join(filter(None, sentences))


def _against_others(row: Any, results: Results) -> list[str]:
    if _is_searchlight(results):
        return []
    pairs = results.table("rsa_comparisons", roi=row.roi, categories=row.categories)
    groups: dict[str, list[str]] = {}
    for pair in list[Any](pairs.dropna(subset="p_corrected").itertuples()):
        if row.model in (pair.model, pair.other):
            is_better = row.model == pair.model
            verb = f"fits {'better' if is_better else 'worse'} than"
            verb = verb if pair.p_corrected <= results.alpha else "is not shown to differ from"
            groups.setdefault(verb, []).append(pair.other if is_better else pair.model)
    clauses = [f"{verb} {listing(groups[verb])}" for verb in sorted(groups)]
    return [f"It {', and '.join(clauses)}."] if clauses else []


def _on_conditions(model: ModelFinding) -> list[str]:
    """Explain a claim that stops at the measured conditions."""
    carried = model.found.loc[model.found["carries_to"] == Carries.BOTH, "roi"].nunique()
    if not carried and not pd.isna(getattr(model.best, "p_new_conditions", None)):
        return ["The fit may be the luck of these conditions: it is not shown to carry to others."]
    if not carried or (model.found["carries_to"] == Carries.BOTH).all():
        return []
    return [f"It also carries to new conditions in {counted(carried, 'region')}."]


def _why_untested(row: Any, results: Results) -> str:
    needed = f"A test across people takes {fewest_subjects(results.alpha)} subjects"
    if _is_searchlight(results):
        return f"{needed} in one space. The best of many spheres fits well by luck alone."
    own = results.individual("rsa", roi=row.roi, categories=row.categories, model=row.model)
    if own["p_corrected"].isna().all():
        return f"{needed}, and one within a subject {fewest_to_shuffle(results.alpha)} conditions."
    passed = (own["p_corrected"] <= results.alpha).sum()
    return f"{needed}. On their own, {passed} of {len(own)} pass."


def _is_searchlight(results: Results) -> bool:
    return results.given.kind == "searchlight"
