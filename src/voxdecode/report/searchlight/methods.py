"""The methods paragraphs of a searchlight's report, written from what was run."""

from voxdecode.report.references import cited_in
from voxdecode.report.searchlight.corrections import CORRECTIONS
from voxdecode.report.searchlight.results import SearchResults
from voxdecode.report.within.methods import describe_data, describe_scoring
from voxdecode.report.within.wording import null_methods

ALONG_THE_MESH = (
    "On the cortex, distance was measured along the mesh, the medial wall was left out, and "
    "clusters were weighed by area. Spheres of subcortical voxels stayed within one structure."
)


def methods(results: SearchResults) -> tuple[list[str], list[str]]:
    """Return the paragraphs, and the references that they cite."""
    parts = [describe_data(results), _decoding(results), _tests(results)]
    paragraphs = [" ".join(sentences) for sentences in parts if sentences]
    return paragraphs, cited_in(paragraphs)


def _decoding(results: SearchResults) -> list[str]:
    given, spheres = results.given, results.table("regions")
    where = "of a mask" if given.search_mask else "with data"
    return [
        f"We centred a sphere of radius {given.radius:g} mm (up to "
        f"{spheres['largest_sphere'].max()} {results.unit}) on all {results.unit} {where}.",
        *([ALONG_THE_MESH] if results.unit == "vertices" else []),
        *describe_scoring(results),
    ]


def _tests(results: SearchResults) -> list[str]:
    given = results.given
    if not given.permutations:
        return []
    maps = "The subjects' mean map, at shared centres," if results.has_group else "Each map"
    sentences = [
        f"{maps} was tested against {given.permutations} relabellings of whole blocks or "
        f"trials within runs (seed {given.seed}), shared by all spheres.",
        *null_methods(results),
        f"Each centre's {results.measure.name} was standardised by its own null, and p values were "
        "corrected by the maximum over centres and category sets (Nichols and Holmes, 2002) of "
        f"{CORRECTIONS[given.correction].method}.",
        "The same null tested whether a shrinkage linear discriminant could decode the conditions "
        "from each confound alone.",
    ]
    if results.table("scores")["prevalence"].notna().any():
        sentences.append("Prevalence came from the minimum statistic (Allefeld et al., 2016).")
    if any(category.test for category in given.categories):
        sentences.append(
            "Cross-decoding had to beat relabellings of both sides, of the test side, and of the "
            "training side while decoding in reverse."
        )
    return sentences
