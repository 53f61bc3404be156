"""Our figures beside those that Zhang et al. (2017) print."""

import pandas as pd

from voxdecode.inference.zhang import bonferroni
from voxdecode.report.page import Figure, Section, Table, number, p_text, percent
from voxdecode.report.within import sweeps
from voxdecode.report.within.results import Results
from voxdecode.sources.facts import HAXBY_CONDITIONS

ALPHA, RADIUS, VOXELS, SIZES = 0.05, 12, 260, 10
CENTERS = {"OTC": [-52, -53, -17], "auditory": [-45, -21, 7], "white matter": [0, 0, 0]}
ROLES = dict(zip(CENTERS, ("target", "control", "control"), strict=True))
CONDITIONS = {
    "8-way": set(HAXBY_CONDITIONS),
    "4-way": {"cat", "chair", "face", "house"},
    "2-way": {"face", "house"},
}
PATTERNS = {"8-way": 672, "4-way": 336, "2-way": 168}
# Without correction, then with Bonferroni's (sections 2.5 and 3.4).
CRITICAL = {"8-way": (0.1458, 0.1533), "4-way": (0.2905, 0.3065), "2-way": (0.5655, 0.5833)}
# How many of each ROI's ten sizes were significant: always the largest ones (section 3).
POSITIVES = {
    "8-way": ((10, 10, 7), (10, 9, 0)),
    "4-way": ((10, 9, 0), (10, 8, 0)),
    "2-way": ((10, 7, 0), (10, 4, 0)),
}
SLOPES = {
    "8-way": ((10.72, "< 0.001"), (3.79, "0.019"), (0.69, "> 0.1")),
    "4-way": ((10.56, "< 0.001"), (3.22, "0.035"), (0.11, "> 0.1")),
    "2-way": ((6.18, "0.0025"), (7.71, "< 0.0001"), (1.52, "> 0.1")),
}


def published_sections(results: Results) -> list[Section]:
    """Results are compared on the paper's data only. Its critical values need just its design."""
    sets, rois = _paper_sets(results), _paper_rois(results)
    items: list[str | Table | Figure] = []
    if sets and results.given.source == "haxby2001":
        if len(rois) == len(CENTERS):
            items += [_preamble(results), *_result_tables(results, sets, rois)]
        else:
            items.append("The ROIs are not the paper's three spheres, so no result is compared.")
    if sets and (items or results.given.preset == "zhang2017"):
        items.append(_critical_table(results, sets))
    return [Section("Beside the published values", items)] if items else []


def _paper_sets(results: Results) -> dict[str, str]:
    """The paper's name of a category set -> ours."""
    return {
        name: ours.name
        for name, conditions in CONDITIONS.items()
        for ours in results.given.categories
        if set(ours.conditions) == conditions and not (ours.test or ours.train)
    }


def _paper_rois(results: Results) -> dict[str, str]:
    return {
        name: ours.name
        for name, center in CENTERS.items()
        for ours in results.given.rois
        if ours.center == center and ours.radius == RADIUS
    }


def _preamble(results: Results) -> str:
    return (
        "These tables use the paper's three spheres only, with its α of 0.05 and its Bonferroni "
        f"factor of 3. The paper has 6 subjects and this analysis {len(results.subjects)}. The "
        "paper used SPM8, and it gives its accuracies only as curves, so they are compared "
        "through the sizes at which they pass the critical value."
    )


def _critical_table(results: Results, sets: dict[str, str]) -> Table:
    rows = []
    for name, ours in sets.items():
        curves = results.overall("curves", categories=ours)
        for tests, published in zip((1, len(CENTERS)), CRITICAL[name], strict=True):
            value = sweeps.critical_value(curves, "none", ALPHA / tests)
            level = f"{ALPHA}" if tests == 1 else f"{ALPHA} / {tests}"
            counts = curves["n_samples"].iloc[0], PATTERNS[name]
            rows.append((ours, level, *counts, percent(value, 2), percent(published, 2)))
    headers = ["Categories", "α", "Patterns", "Published patterns", "Critical value", "Published"]
    caption = (
        "The binomial test's critical values. The paper's two 4-way values are not quantiles of "
        "its own binomial distribution; ours are computed, and not fitted to them."
    )
    return Table("published_critical_values", caption, pd.DataFrame(rows, columns=headers))


def _result_tables(results: Results, sets: dict[str, str], rois: dict[str, str]) -> list[Table]:
    detection, sizes = [], []
    roles = {rois[name]: role for name, role in ROLES.items()}
    for name, ours in sets.items():
        curves = results.overall("curves", categories=ours)
        curves = curves[curves["roi"].isin(roles)]
        for correction, counts in zip(sweeps.CORRECTIONS, POSITIVES[name], strict=True):
            found = sweeps.positives(curves, correction, ALPHA)
            precision, recall = sweeps.precision_and_recall(curves, found, roles)
            theirs = sweeps.share(counts[0], sum(counts)), sweeps.share(counts[0], SIZES)
            detection.append((ours, correction, precision, theirs[0], recall, theirs[1]))
            for roi, count in zip(roles, counts, strict=True):
                passed, tried = (t.loc[t["roi"] == roi, "n_voxels"] for t in (found, curves))
                published = _sizes(count, SIZES, VOXELS * (SIZES + 1 - count) // SIZES)
                own = _sizes(len(passed), len(tried), passed.min())
                sizes.append((ours, correction, roi, tried.max(), own, published))
    keys = ["Categories", "Correction"]
    scores = ["Precision", "Published precision", "Recall", "Published recall"]
    return [
        Table(
            "published_sizes",
            f"The sizes that pass the binomial test (Figs. 2-4). The paper has {VOXELS} voxels.",
            pd.DataFrame(sizes, columns=[*keys, "ROI", "Voxels", "Significant sizes", "Published"]),
        ),
        Table(
            "published_precision_recall",
            "Precision and recall of the binomial test.",
            pd.DataFrame(detection, columns=keys + scores),
        ),
        _slopes_table(results, sets, rois),
    ]


def _sizes(count: int, tried: int, smallest: int) -> str:
    return f"{count} of {tried}" + (f", from {smallest} voxels" if count else "")


def _slopes_table(results: Results, sets: dict[str, str], rois: dict[str, str]) -> Table:
    rows = []
    for name, ours in sets.items():
        for roi, (t, p) in zip(rois.values(), SLOPES[name], strict=True):
            own = results.overall("slopes", categories=ours, roi=roi).iloc[0]
            corrected = float(bonferroni(own["p"], len(CENTERS)))
            rows.append((ours, roi, number(own["t"]), number(t), p_text(corrected), p))
    headers = ["Categories", "ROI", "t", "Published t(5)", "Bonferroni p", "Published p"]
    caption = (
        "One-sided tests of the slope of accuracy on voxel count. By this rule the published "
        "t(5) = 7.71 has p = 0.0009, where the paper prints < 0.0001."
    )
    return Table("published_slopes", caption, pd.DataFrame(rows, columns=headers))
