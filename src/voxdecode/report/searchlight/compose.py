"""Put a searchlight's report together: verdicts, maps, peaks and clusters."""

from typing import Any

import pandas as pd

from voxdecode.config.settings import SearchlightAnalysis
from voxdecode.inference.finding import Status
from voxdecode.inference.within.findings import finding, reach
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
from voxdecode.report.rsa.compose import with_distances
from voxdecode.report.searchlight.corrections import CORRECTIONS
from voxdecode.report.searchlight.figures import null_figure
from voxdecode.report.searchlight.methods import methods
from voxdecode.report.searchlight.results import SearchResults, place
from voxdecode.report.within.audit import audit_section
from voxdecode.report.within.maps import evidence_figures, score_figure, whose
from voxdecode.report.within.wording import (
    caveats,
    headline,
    judged,
    notices,
    result_text,
    set_text,
)
from voxdecode.words import counted

MOST_CLUSTERS = 20  # per map
SPHERES = "the sphere around each centre"


def searchlight_page(analysis: SearchlightAnalysis) -> Page:
    results = SearchResults(analysis)
    rows = results.overall("scores")
    deciding = list(rows["subject"].unique())
    maps = {c: score_figure("map", c, deciding, SPHERES, results) for c in results.categories}
    first = maps.pop(rows.sort_values("p_corrected", kind="stable")["categories"].iloc[0])
    claim = CORRECTIONS[analysis.correction].claim.format(radius=analysis.radius)
    items: list[str | Table | Figure] = [f"{claim} The maps are in maps/."]
    items += [*_clusters_table(results), *maps.values()]
    sections = [
        Section("Where the information is", [*items, *evidence_figures(deciding, results)]),
        audit_section(results),
        _peaks_section(results),
    ]
    notes = [*notices(results), *_notices(results)]
    if analysis.preprocess:
        sections.append(preprocessing_section(results.folder, results.subjects))
        notes += preprocessing_notices(results.folder, results.subjects)
    verdicts = [_verdict(row, results) for row in rows.itertuples()]
    page = Page(_lead(results), verdicts, sections, *methods(results), notes, first)
    return with_distances(page, results)


def _lead(results: SearchResults) -> str:
    if not results.given.permutations:
        return "With 'permutations: 0' no test was run, so the maps only describe the data."
    test = (
        "block permutation test, corrected over all sphere centres and category sets by "
        f"{CORRECTIONS[results.given.correction].name}, at α = {results.alpha:g}"
    )
    if results.has_group:
        count = len(results.subjects)
        return f"Each verdict rests on the mean map of {count} subjects and its {test}."
    return f"Each verdict speaks of one subject only, and rests on that subject's {test}."


def _notices(results: SearchResults) -> list[str]:
    spheres, notes = results.table("regions"), []
    if len(results.subjects) > 1 and not results.has_group:
        notes.append(
            "There is no group map: the subjects' images share no voxels in one standard space. "
            "Set 'preprocess: true' on raw data, or choose an MNI 'space' of fMRIPrep's. The "
            "verdicts are not corrected for the number of subjects."
        )
    elif results.has_group and results.unit == "voxels" and not spheres["is_mni"].all():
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
    given, text = results.given, results.measure.text
    result = finding(row, row.p_corrected, given.alpha, given.permutations, results.table("audit"))
    name = row.categories if results.has_group else f"{whose(row.subject)}, {row.categories}"
    where = f", at {place(row)}," if place(row) else ""
    peak = f"The peak{where} has {text(row.score)} where chance is {text(row.chance)}"
    total = results.table("regions", subject=row.subject)["n_centres"].item()
    if result.status in (Status.FOUND, Status.NOT_FOUND):
        passing = f"{row.n_significant:,}" if result.found else "None"
        detail = [
            f"{passing} of {total:,} spheres {'pass' if row.n_significant > 1 else 'passes'}."
        ]
        detail.append(f"{peak} (corrected {p_phrase(row.p_corrected)}).")
    else:
        detail = [f"{peak}. The best of many spheres is above chance by luck alone."]
    if row.prevalence > 0:
        detail.append(
            f"At the best centre, at least {percent(row.prevalence, 0)} of people have it."
        )
    detail += caveats(results, [row.categories] if result.found else [])
    count = len(results.table("clusters", subject=row.subject, categories=row.categories))
    whom = {
        set_text(row.categories, results): reach(results.has_group, row.p_majority, given.alpha)
    }
    title = headline(result, whom, f"; {counted(count, 'significant cluster')}")
    return Verdict(name, result.outcome, title, " ".join(detail))


def _clusters_table(results: SearchResults) -> list[Table]:
    clusters = results.overall("clusters").groupby(["subject", "categories"]).head(MOST_CLUSTERS)
    if clusters.empty:
        return []
    table = _peak_columns(clusters, results).assign(Centres=clusters["n_voxels"].to_numpy())
    # One map needs no columns to say so, and the names need the room.
    is_one = {"Map": results.has_group, "Categories": len(results.categories) == 1}
    table = table.drop(columns=[column for column in is_one if is_one[column]])
    if clusters["prevalence"].notna().any():
        table["Prevalence at least"] = [percent(share, 0) for share in clusters["prevalence"]]
    if clusters["regions"].notna().any():
        table["Covers"] = clusters["regions"].fillna("").to_numpy()
    caption = (
        f"The largest clusters of significant centres, up to {MOST_CLUSTERS} per map, with their "
        "peaks. Choosing the best sphere inflates its score. All are in clusters.tsv."
    )
    return [Table("clusters", caption, table)]


def _peaks_section(results: SearchResults) -> Section:
    scores = results.table("scores")
    peaks = _peak_columns(scores, results)
    peaks["Significant centres"] = scores["n_significant"].to_numpy()
    peaks["Result"] = [result_text(judged(row, results)) for row in scores.itertuples()]
    caption = "Each map's peak: its strongest evidence, or without a null its highest score."
    items: list[str | Table | Figure] = []
    if results.has_group:
        caption += " Single subjects of a group are tested voxelwise."
        items += [
            score_figure("subjects", categories, results.subjects, SPHERES, results)
            for categories in results.categories
        ]
    if results.given.permutations:
        items.append(null_figure(results.overall("scores")["subject"].iloc[0], results))
    return Section("Each map", [Table("peaks", caption, peaks), *items], folded=True)


def _peak_columns(rows: pd.DataFrame, results: SearchResults) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Map": whose(row.subject),
            "Categories": row.categories,
            "Peak (mm)": place(row),
            results.measure.title: results.measure.text(row.score),
            "z score": number(row.z_score, 1),
            "Corrected p": p_text(row.p_corrected),
        }
        for row in list[Any](rows.itertuples())
    )
