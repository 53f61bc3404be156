"""The methods paragraph of a multilabel report, written from what was run."""

from voxdecode.report.multilabel.obstacles import GROUP_NAMES
from voxdecode.report.multilabel.results import METRIC_NAMES, Results, select
from voxdecode.report.multilabel.verdicts import statistic_name
from voxdecode.report.page import p_phrase
from voxdecode.report.references import SOFTWARE
from voxdecode.words import counted, listing

MODELS = {
    "svm": "one-vs-all linear SVMs (hinge loss)",
    "logistic": "one-vs-all L2-penalised logistic regression",
    "ridge": "one-vs-all ridge regression on targets of ±1",
    "hybrid": "a hybrid that takes ridge or logistic regression for each label, as the inner loop "
    "chooses",
    "joint": "a joint model of the label sets, which centres the maps and scales them to unit "
    "length in its own way",
    "popularity": "a Popularity baseline that draws each label at its training prevalence",
}
SCALINGS = {
    "none": "For the one-vs-all models, features were not scaled, only ridge had an intercept, and "
    "C took 11 values from 0.001 to 100.",
    "unit": "For the one-vs-all models, each map was scaled to unit length and centred on the "
    "training mean, there was an intercept, and C took 11 values set by the training data's scale.",
}
SHUFFLES = {
    "image": "among all images",
    "subject": "within subjects, and between whole subjects of a study",
    "contrast": "among the contrasts of one study and cohort, and between whole cohorts and "
    "studies with equally many contrasts",
}
SHUFFLES["study"] = SHUFFLES["contrast"]


def methods(results: Results) -> list[str]:
    settings = results.settings
    data = (
        "a table of features" if settings.features else "the part of the brain that all maps cover"
    )
    models = listing([MODELS[model] for model in settings.models])
    one_vs_all = set(results.decoders) - {"joint"}
    decoding = (
        f"Following Koyejo and Poldrack (2013), we predicted "
        f"{counted(len(results.codes), 'label')} for "
        f"{len(results.samples)} {'simulated ' if settings.simulated else ''}contrast maps "
        f"from {data}, with {SOFTWARE}. We used {models}. "
        f"{SCALINGS[settings.scaling] if one_vs_all else ''} Models were tuned for "
        f"{METRIC_NAMES[settings.tune_on]} in the inner loop of a nested cross-validation "
        f"(seed {settings.seed})."
    )
    if settings.source == "neurosynth":
        decoding += (
            " Each map was one paper's peaks in Neurosynth (Yarkoni et al., 2011), in MNI space "
            "and pooled over grey matter by a Gaussian of 16 mm. Its labels were the topics that "
            "make up over 5% of its abstract. The saved ridge decoder was fitted to those shares."
        )
    paragraphs = [decoding, " ".join(_split(results, split) for split in results.shown)]
    paragraphs = list(filter(None, paragraphs))
    if settings.permutations:
        paragraphs.append(
            f"Each of {settings.permutations} permutations per split repeated the whole "
            "analysis, tuning included, on the same folds (Winkler et al., 2015). P values count "
            "the observed score among the null scores (Phipson and Smyth, 2010). The declared "
            f"statistic was the {statistic_name(results)} with {GROUP_NAMES[results.deciding]} "
            "held out. It was corrected across models, and the labels' AUCs across labels and "
            "models, by the maximum of scores standardised by their own nulls (Nichols and "
            "Holmes, 2002)."
        )
        if results.agreement.can_pass(settings.alpha) and results.deciding != "image":
            paragraphs[-1] += (
                f" The verdict also required that the {results.agreement.people} people agree on "
                "how their maps differ with the labels, tested by flipping the signs of whole "
                f"people's centred maps ({p_phrase(results.agreement.p)})."
            )
    return paragraphs


def _split(results: Results, split: str) -> str:
    folds = select(results.splits, split=split).iloc[0]
    stratified = split == "image" and results.settings.stratify
    text = (
        f"We held out {GROUP_NAMES[split]} (n = {folds['groups']}) in {folds['outer_folds']} outer "
        f"folds{', stratified by contrast' if stratified else ''}, and likewise in the inner "
        "folds"
    )
    if (
        split in ("contrast", "study")
        and results.samples["subject"].duplicated().any()
        and results.samples["subject"].nunique() > 1
    ):
        text += ", with no map of a tested person in training"
    shuffle = f"; the null shuffled label sets {SHUFFLES[split]}"
    if "site" in results.samples:
        shuffle += ", never across sites"
    return f"{text}{shuffle if results.settings.permutations else ''}."
