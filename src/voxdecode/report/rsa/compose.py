"""Add distances and models to the report of regions or of a searchlight."""

from dataclasses import replace

from voxdecode.inference.rsa.tests import FEWEST_CONDITIONS
from voxdecode.report.page import Figure, Page, Section, Table
from voxdecode.report.references import cited_in
from voxdecode.report.rsa.methods import describe_models
from voxdecode.report.rsa.sections import (
    fits_figure,
    fits_tables,
    geometry_figures,
    model_maps_figure,
    models_figures,
)
from voxdecode.report.rsa.verdicts import model_verdicts
from voxdecode.report.within.results import Results

CLAIMS = (
    "A test across subjects carries a claim to new people who get the same conditions. To carry "
    "it to new conditions too, it must not hang on the ones that were chosen. That is tested "
    f"with {FEWEST_CONDITIONS} conditions or more, and holds if they are a sample of a larger set."
)
SMALLER = (
    "The score that is tested is smaller than their mean when the effect is strong, as it counts "
    "the conditions' differences as noise too."
)


def with_distances(page: Page, results: Results) -> Page:
    """Models are the question if there are any, so their figure takes the first screen."""
    given, is_regions = results.given, results.given.kind == "roi"
    if is_regions and (given.rsa or given.measure == "distance"):
        note = "distances.tsv has every subject's distance between every two conditions."
        if given.measure == "distance" and given.normalisation != "none":
            note += f" {SMALLER}"
        distances = Section("Distances between the conditions", [note, *geometry_figures(results)])
        page = replace(page, sections=[page.sections[0], distances, *page.sections[1:]])
    if not given.rsa:
        return page
    items: list[str | Table | Figure] = [*fits_tables(results)] if is_regions else []
    if is_regions and results.has_group:
        items.insert(0, CLAIMS)
    if not is_regions:
        items.append("maps/ has each model's maps, and rsa.tsv their peaks.")
    elif given.atlas:
        items.append(model_maps_figure(results))
    first = page.sections[0]
    first = replace(first, items=[*filter(None, [page.figure]), *first.items])
    methods = [*page.methods, " ".join(describe_models(results))]
    return replace(
        page,
        lead=f"{page.lead} {_lead(results)}",
        verdicts=[*page.verdicts, *model_verdicts(results)],
        sections=[Section("Models", [*items, *models_figures(results)]), first, *page.sections[1:]],
        methods=methods,
        references=cited_in(methods),
        figure=fits_figure(results) if is_regions else model_maps_figure(results),
    )


def _lead(results: Results) -> str:
    if len(results.subjects) == 1 and results.given.kind == "roi":
        return "A model's verdict rests on shuffles of its conditions."
    return "A model's verdict rests on a test across subjects."
