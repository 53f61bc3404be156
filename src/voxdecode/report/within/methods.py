"""The methods paragraphs of an ROI report and their references, written from what was run."""

from pathlib import Path

from voxdecode.config.settings import Category, Roi, Side
from voxdecode.report.patterns import patterns_methods
from voxdecode.report.preprocessing import preprocessing_methods
from voxdecode.report.references import SOFTWARE, cited_in
from voxdecode.report.rsa.methods import describe_distance
from voxdecode.report.within.results import Results
from voxdecode.report.within.variants import describe
from voxdecode.report.within.wording import null_methods
from voxdecode.words import counted, listing

COST = "the inverse square of the training patterns' mean length, as in PyMVPA (Hanke et al., 2009)"
CLASSIFIERS = {
    "ridge": f"a one-vs-all ridge classifier, whose penalty was 1 / (2C) with C {COST}",
    "svm": f"a one-vs-one linear SVM, whose C was {COST}",
    "logistic": f"multinomial logistic regression, whose C was {COST}",
    "lda": "a linear discriminant, whose covariance was shrunk halfway to a sphere",
    "correlation": "the correlation with each class's mean pattern",
}


def methods(results: Results) -> tuple[list[str], list[str]]:
    """Return the paragraphs, and the references that they cite."""
    parts = [describe_data(results), [_regions(results), *_decoding(results)], _tests(results)]
    paragraphs = [" ".join(sentences) for sentences in parts if sentences]
    return paragraphs, cited_in(paragraphs)


def describe_scoring(results: Results) -> list[str]:
    """The sentences on what was computed in each region or sphere."""
    given = results.given
    sets = listing(list(map(describe_set, given.categories)))
    if given.measure == "distance":
        return [f"In each we compared the conditions of {sets}.", describe_distance(results)]
    return [
        f"In each we decoded {sets} by {CLASSIFIERS[given.classifier]}.",
        "Classes were weighed equally, one run was left out at a time, and the score was balanced "
        "accuracy.",
    ]


def describe_set(category: Category) -> str:
    """A category set in words, with its two sides if it cross-decodes."""
    trained = ", ".join(category.conditions) + _where(category.train)
    if not (test := category.test):
        return f"{category.name} ({trained})"
    tested = ", ".join(category.counterparts) + _where(test)
    return f"{category.name} (trained on {trained}; tested on {tested})"


def _where(side: Side | None) -> str:
    named = {"task": side.task, "session": side.session} if side else {}
    return "".join(f" in {key} {value}" for key, value in named.items() if value)


def describe_data(results: Results) -> list[str]:
    """The sentences on the subjects, their preprocessing and their patterns."""
    given = results.given
    whose = counted(len(results.subjects), "simulated subject" if given.simulated else "subject")
    origin = " of Haxby et al. (2001)" if given.source == "haxby2001" else ""
    return [
        f"We analysed {whose}{origin} with {SOFTWARE}.",
        *([preprocessing_methods(results.folder, results.subjects)] if given.preprocess else []),
        patterns_methods(given, results.unit),
    ]


def _regions(results: Results) -> str:
    rois = [f"{roi.name} ({roi.role}; {_shape(roi)})" for roi in results.given.rois]
    if results.given.atlas:
        count = results.table("regions")["roi"].nunique() - len(rois)
        rois.insert(0, f"the {counted(count, 'parcel')} of {Path(results.given.atlas).name}")
    return f"The regions were: {listing(rois)}."


def _shape(roi: Roi) -> str:
    if roi.mask:
        return "from an atlas" if roi.labels else "a mask"
    return f"{roi.radius:g} mm around {', '.join(f'{value:g}' for value in roi.center or ())}"


def _decoding(results: Results) -> list[str]:
    given, fractions = results.given, sorted(results.given.fractions)
    span = " to ".join(dict.fromkeys(f"{100 * f:g}%" for f in (fractions[0], fractions[-1])))
    sentences = describe_scoring(results)
    if given.draws:
        sentences.append(
            f"Following Zhang et al. (2017), we repeated this for {given.draws} random subsets of "
            f"{span} of each region's {results.unit} (seed {given.seed})."
        )
    variants = [describe(key, v) for key, values in given.variants.items() for v in values or []]
    if variants:
        sentences.append(f"Exploratory variants changed one choice each: {listing(variants)}.")
    return sentences


def _tests(results: Results) -> list[str]:
    given, sentences = results.given, []
    if given.permutations:
        statistic = results.measure.name
        if results.has_group:
            statistic = f"mean {statistic} of the subjects with data"
        sentences += [
            f"The {statistic} in each whole region was tested against {given.permutations} "
            "relabellings of whole blocks or trials within runs, shared by all regions.",
            *null_methods(results),
            "P values were corrected over regions and category sets by the maximum of scores "
            "standardised by their own nulls (Nichols and Holmes, 2002).",
            "The same null tested whether a shrinkage linear discriminant could decode the "
            "conditions from each confound alone.",
        ]
        if any(category.test for category in given.categories):
            sentences.append(
                "Cross-decoding took the largest p of three nulls, which relabelled both sides, "
                "the test side alone, and the training side alone while decoding in reverse."
            )
    if len(results.table("prevalence")):
        sentences.append("Prevalence came from the minimum statistic (Allefeld et al., 2016).")
    if results.table("controls")["p"].notna().any():
        sentences.append(
            "Targets were compared with controls at equal voxel counts, by a one-sided paired "
            "sign-flip test."
        )
    return sentences
