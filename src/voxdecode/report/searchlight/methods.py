"""The methods paragraphs of a searchlight's report, written from what was run."""

from voxdecode.report.references import cited_in
from voxdecode.report.searchlight.results import SearchResults
from voxdecode.report.within.methods import describe_data, describe_set
from voxdecode.words import listing

COST = "the inverse square of the training patterns' mean length"
CLASSIFIERS = {
    "ridge": f"a one-vs-all ridge classifier, whose penalty was 1 / (2C) with C {COST}",
    "svm": f"a one-vs-one linear SVM, whose C was {COST}",
    "logistic": f"multinomial logistic regression, whose C was {COST}",
    "lda": "a linear discriminant, whose covariance was shrunk halfway to a sphere",
    "correlation": "the correlation with each class's mean pattern",
}


def methods(results: SearchResults) -> tuple[list[str], list[str]]:
    """Return the paragraphs, and the references that they cite."""
    parts = [describe_data(results), _decoding(results), _tests(results)]
    paragraphs = [" ".join(sentences) for sentences in parts if sentences]
    return paragraphs, cited_in(paragraphs)


def _decoding(results: SearchResults) -> list[str]:
    given, spheres = results.given, results.table("regions")
    return [
        f"We centred a sphere of radius {given.radius:g} mm (up to "
        f"{spheres['largest_sphere'].max()} voxels) on every usable voxel"
        f"{' of a mask' if given.search_mask else ''}.",
        f"In each we decoded {listing(list(map(describe_set, given.categories)))} by "
        f"{CLASSIFIERS[given.classifier]}.",
        "One run was left out at a time, and the score was balanced accuracy.",
    ]


def _tests(results: SearchResults) -> list[str]:
    given = results.given
    if not given.permutations:
        return []
    maps = "Each subject's map" + ", and the subjects' mean at shared centres," * results.has_group
    sentences = [
        f"{maps} was tested against {given.permutations} relabellings of whole blocks or "
        f"trials within runs (seed {given.seed}), shared by all spheres and by all runs with "
        "the same order of conditions.",
        "Each centre's accuracy was standardised by its own null, and p values were corrected by "
        "the maximum over centres and category sets (Nichols and Holmes, 2002).",
    ]
    if any(category.test for category in given.categories):
        sentences.append(
            "Cross-decoding had to beat relabellings of both sides, of the test side, and of the "
            "training side while decoding in reverse."
        )
    return sentences
