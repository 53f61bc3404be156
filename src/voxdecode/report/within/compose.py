"""Put an ROI analysis's report together."""

from dataclasses import replace

from voxdecode.config.settings import RoiAnalysis
from voxdecode.report.page import Page, Section
from voxdecode.report.preprocessing import preprocessing_notices, preprocessing_section
from voxdecode.report.rsa.compose import with_distances
from voxdecode.report.within.audit import audit_section
from voxdecode.report.within.confusion import confusion_section
from voxdecode.report.within.decoding import accuracy_figure, decoding_section
from voxdecode.report.within.methods import methods
from voxdecode.report.within.parcels import atlas_report
from voxdecode.report.within.published import published_sections
from voxdecode.report.within.regions import regions_section
from voxdecode.report.within.results import Results
from voxdecode.report.within.sweeps import sweep_section
from voxdecode.report.within.variants import variant_sections
from voxdecode.report.within.verdicts import lead, verdicts
from voxdecode.report.within.wording import notices as design_notices
from voxdecode.within.measures import ACCURACY


def roi_page(analysis: RoiAnalysis) -> Page:
    results = Results(analysis)
    named, sections, figure = results.named, [], None
    judged = verdicts(named) if analysis.rois else []
    if analysis.atlas:
        verdict, figure, section = atlas_report(results)
        controls = [named.labelled(roi) for roi, role in named.roles.items() if role == "control"]
        judged = [verdict, *(each for each in judged if each.subject not in controls)]
        sections.append(section)
    if analysis.rois:
        tests, scores = decoding_section(named), accuracy_figure(named)
        sections.append(replace(tests, items=[scores, *tests.items]) if figure else tests)
        figure = figure or scores
    sections += [audit_section(results), *(_named_sections(named) if analysis.rois else [])]
    sections.append(regions_section(results))
    notices = design_notices(results)
    if analysis.preprocess:
        sections.append(preprocessing_section(results.folder, results.subjects))
        notices += preprocessing_notices(results.folder, results.subjects)
    paragraphs, references = methods(results)
    page = Page(
        lead(results),
        judged,
        sections,
        paragraphs,
        references,
        notices,
        figure,
    )
    return with_distances(page, results)


def _named_sections(results: Results) -> list[Section]:
    sections, is_accuracy = variant_sections(results), results.measure is ACCURACY
    if results.given.draws:
        sections.append(sweep_section(results))
        sections += published_sections(results) if is_accuracy else []
    return [*sections, confusion_section(results)] if is_accuracy else sections
