"""The methods paragraphs of a classification or regression, written from what was run."""

from voxdecode.data.target import Classes
from voxdecode.report.prediction import wording
from voxdecode.report.prediction.results import Results
from voxdecode.report.references import SOFTWARE
from voxdecode.words import listing

TUNED = "tuned on inner folds of whole groups"
MODELS = {
    "ridge": f"ridge regression, {TUNED}",
    "svm": f"a linear SVM for each class against the rest, with balanced class weights, {TUNED}",
    "logistic": "L2-penalised logistic regression for each class against the rest, with balanced "
    f"class weights, {TUNED}",
}
GROUPS = {"subject": "people", "site": "sites"}


def methods(results: Results) -> list[str]:
    given, cohort = results.given, results.cohort
    models = listing([MODELS.get(model) or _default(results) for model in given.models])
    people = f"{cohort.n_people:,} {'simulated ' if given.simulated else ''}people"
    if cohort.n_people < len(cohort):
        people = f"{len(cohort):,} samples of {people}"
    scaled = "Maps were centred on the training mean."
    if given.features:
        scaled = "Features were standardised, and gaps filled with the mean, in each training set."
    if "auto" in given.models:
        clipped = "clipped standardised features at ±6 and " if given.features else ""
        scaled += (
            f" The default model {clipped}scaled samples to unit length instead where features had "
            "one unit and that lowered its estimated error in the training set."
        )
    folds = results.table("folds").groupby("split", sort=False)["fold"].nunique()
    held = listing(
        [f"whole {GROUPS[str(split)]} in {count} folds" for split, count in folds.items()]
    )
    paragraphs = [
        f"We predicted {results.target.name} in {people} from "
        f"{len(results.space):,} {results.space.unit}, with {SOFTWARE}. We used {models}. {scaled} "
        f"We held out {held} (seed {given.seed}), and scored the predictions of all folds together."
    ]
    if cohort.confounds:
        paragraphs.append(
            f"For the adjusted scores, {wording.confounds(cohort)} were regressed out of the "
            "features in each training set, and out of the pooled predictions, with natural "
            "splines for numbers and as many pairwise interactions as the sample allowed."
        )
    return [*paragraphs, _test(results)] if given.permutations else paragraphs


def _default(results: Results) -> str:
    tuned = "with its penalty chosen by generalised cross-validation over people"
    if isinstance(results.target, Classes):
        return f"regularised linear discriminants with equal priors (Hastie et al., 1995), {tuned}"
    return f"ridge regression followed by a monotonic quadratic link, {tuned}"


def _test(results: Results) -> str:
    cohort, given = results.cohort, results.given
    kind = " in a conditional permutation test (Berrett et al., 2020)" if cohort.confounds else ""
    statistic = f"the {wording.METRICS[results.target.statistic]}, less chance"
    if isinstance(results.target, Classes) and cohort.is_paired:
        statistic = "the lead of the true classes' scores within each person"
    text = (
        f"Each of {given.permutations:,} permutations shuffled {results.target.name} "
        f"{wording.shuffled(cohort)}{kind}, and repeated the whole analysis, tuning included, on "
        f"the same folds. With {GROUPS[results.split]} held out, the statistic was {statistic}, "
        "over its standard error across people. "
        "P values count the observed statistic among the null ones (Phipson and Smyth, 2010)."
    )
    if len(given.models) > 1 or given.rois or given.atlas:
        text += (
            " They were corrected across models, and those of regions across regions too, by the "
            "maximum statistic (Nichols and Holmes, 2002)."
        )
    return text
