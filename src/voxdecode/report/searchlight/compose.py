"""Put a searchlight's report together: verdicts, maps, peaks and clusters."""

from typing import Any

import pandas as pd

from voxdecode.config.settings import (
    SearchlightAnalysis,
)
from voxdecode.inference.finding import Status
from voxdecode.report.page import (
    Figure,
    Page,
    Section,
    Table,
    Verdict,
    number,
    p_phrase,
    p_text,
    percent,
)
from voxdecode.report.preprocessing import preprocessing_notices, preprocessing_section
from voxdecode.report.searchlight.figures import map_figure, null_figure
from voxdecode.report.searchlight.methods import methods
from voxdecode.report.searchlight.results import SearchResults, place, whose
from voxdecode.report.within.wording import judged, notices, result_text
from voxdecode.words import counted

MOST_CLUSTERS = 10  # per map


def searchlight_page(analysis: SearchlightAnalysis) -> Page:
    results = SearchResults(analysis)
    sections = [_maps_section(results), _peaks_section(results)]
    notes = [*dict.fromkeys(notices(results)), *_notices(results)]
    if analysis.preprocess:
        sections.append(preprocessing_section(results.folder, results.subjects))
        notes += preprocessing_notices(results.folder, results.subjects)
    verdicts = [_verdict(row, results) for row in results.overall("scores").itertuples()]
    return Page(_lead(results), verdicts, sections, *methods(results), notes)


def _lead(results: SearchResults) -> str:
    if not results.given.permutations:
        return "With 'permutations: 0' no test was run, so the maps only describe the data."
    test = (
        "block permutation test, corrected over all sphere centres and category sets, at "
        f"α = {results.alpha:g}"
    )
    if results.has_group:
        return (
            f"Each verdict rests on the mean map of {len(results.subjects)} subjects and its "
            f"{test}. Passing shows information in some of these subjects; it makes no claim "
            "about most people."
        )
    return f"Each verdict speaks of one subject only, and rests on that subject's {test}."


def _notices(results: SearchResults) -> list[str]:
    spheres, notes = results.table("regions"), []
    if len(results.subjects) > 1 and not results.has_group:
        notes.append(
            "There is no group map: the subjects' images share no voxels in one standard space. "
            "Set `preprocess: true` on raw data, or choose an MNI `space` of fMRIPrep's. The "
            "verdicts are not corrected for the number of subjects."
        )
    elif results.has_group and not spheres["is_mni"].all():
        notes.append(
            "The subjects' images share a grid, but are not known to be in MNI space. The group "
            "map locates information only if they are aligned with each other."
        )
    if spheres["largest_sphere"].min() == 1:
        notes.append(
            f"Spheres of {results.given.radius:g} mm hold one voxel each, so no pattern over "
            "voxels was decoded. Raise 'radius' above the voxel size."
        )
    return notes


def _verdict(row: Any, results: SearchResults) -> Verdict:
    found = judged(row, results)
    name = row.categories if results.has_group else f"{whose(row.subject)}, {row.categories}"
    peak = (
        f"The peak, at {place(row)} mm, has {percent(row.accuracy)} where chance is "
        f"{percent(row.chance)}"
    )
    if found.status not in (Status.FOUND, Status.NOT_FOUND):
        detail = f"{peak}. The best of many spheres is above chance by luck alone."
        return Verdict(name, "caution", result_text(found).capitalize(), detail)
    peak += f" (corrected {p_phrase(row.p_corrected)})."
    total = results.table("regions", subject=row.subject)["n_centres"].item()
    if not found.found:
        return Verdict(name, "no", "Not decoded", f"None of {total:,} spheres passes. {peak}")
    count = len(results.table("clusters", subject=row.subject, categories=row.categories))
    headline = f"Decoded in {counted(count, 'cluster')}"
    return Verdict(
        name, "yes", headline, f"{row.n_significant:,} of {total:,} spheres pass. {peak}"
    )


def _maps_section(results: SearchResults) -> Section:
    reading = (
        f"A significant centre means that there is information somewhere within "
        f"{results.given.radius:g} mm of it, so clusters are wider than their sources. Head "
        "motion that follows the conditions is decoded too: an ROI analysis audits it. The maps "
        "are in maps/, as NIfTI."
    )
    figures = [map_figure(categories, results) for categories in results.categories]
    return Section("Where the information is", [reading, *figures])


def _peaks_section(results: SearchResults) -> Section:
    scores = results.table("scores")
    peaks = _peak_columns(scores)
    peaks["Significant centres"] = scores["n_significant"].to_numpy()
    peaks["Result"] = [result_text(judged(row, results)) for row in scores.itertuples()]
    caption = (
        "Each map's peak: its largest z, or without a null its highest accuracy. Choosing the best "
        "sphere inflates that accuracy."
    )
    items: list[str | Table | Figure] = [Table("peaks", caption, peaks)]
    clusters = results.overall("clusters").groupby(["subject", "categories"]).head(MOST_CLUSTERS)
    if len(clusters):
        caption = (
            f"The largest clusters of significant centres, up to {MOST_CLUSTERS} per map, with "
            "their peaks. Size is not tested. All are in clusters.tsv."
        )
        sizes = clusters["n_voxels"].to_numpy()
        items.append(Table("clusters", caption, _peak_columns(clusters).assign(Centres=sizes)))
    if results.given.permutations:
        items.append(null_figure(results.overall("scores")["subject"].iloc[0], results))
    return Section("Peaks and clusters", items)


def _peak_columns(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Map": whose(row.subject),
            "Categories": row.categories,
            "Peak (mm)": place(row),
            "Accuracy": percent(row.accuracy),
            "z score": number(row.z_score, 1),
            "Corrected p": p_text(row.p_corrected),
        }
        for row in rows.itertuples()
    )
