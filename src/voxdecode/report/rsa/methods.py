"""The methods' sentences on distances and models."""

from voxdecode.report.searchlight.corrections import CORRECTIONS
from voxdecode.report.within.results import Results
from voxdecode.words import listing


def describe_distance(results: Results) -> str:
    """The measure that is tested."""
    return (
        "The score was the mean cross-validated squared distance between the conditions (Walther "
        "et al., 2016), from products of patterns in different runs, "
        f"{_normalised(results, 'all patterns about their run means, which needs no labels')}."
    )


def describe_models(results: Results) -> list[str]:
    given, models = results.given, [model.name for model in results.given.rsa]
    sentences = [
        f"We fitted the models ({listing(models)}) by Pearson correlation to the cross-validated "
        "squared distances between all pairs of conditions (Walther et al., 2016), leaving out one "
        f"run at a time, {_normalised(results, 'the residuals of the training runs')}."
    ]
    rows = results.overall("rsa")
    if rows["p_corrected"].isna().all():
        return sentences
    if given.kind == "searchlight":
        method = CORRECTIONS[given.correction].name
        test = f"The subjects' maps were tested by sign flips of t, with {method}"
        return [*sentences, f"{test}, corrected over all models and category sets."]
    family = "corrected by the maximum over regions, category sets and models"
    if not results.has_group:
        test = (
            f"Each fit was tested against {given.permutations} shuffles of the model's conditions"
        )
        return [*sentences, f"{test}, {family}."]
    sentences += [
        "The noise ceiling predicted each subject from the others' mean and from everyone's (Nili "
        "et al., 2014).",
        "Fits, and differences between models (two-sided), were tested across subjects by sign "
        f"flips, {family}.",
    ]
    if rows["p_new_conditions"].notna().any():
        sentences.append(
            "A claim about new conditions also had to pass a Bonferroni-corrected t test whose "
            "error added the jackknife variance over conditions to the variance over subjects."
        )
    return sentences


def _normalised(results: Results, source: str) -> str:
    if results.given.normalisation == "none":
        return "without noise normalisation"
    if results.given.normalisation == "univariate":
        return f"normalised by the variance of {source}"
    between = " between neighbours within each sphere" if results.given.kind != "roi" else ""
    return f"normalised by the shrunk covariance{between} of {source}"
