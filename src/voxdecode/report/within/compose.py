"""Put an ROI analysis's report together."""

from voxdecode.config.settings import RoiAnalysis
from voxdecode.report.page import Page
from voxdecode.report.preprocessing import preprocessing_notices, preprocessing_section
from voxdecode.report.within.audit import audit_section
from voxdecode.report.within.confusion import confusion_section
from voxdecode.report.within.decoding import decoding_section
from voxdecode.report.within.methods import methods
from voxdecode.report.within.published import published_sections
from voxdecode.report.within.regions import regions_section
from voxdecode.report.within.results import Results
from voxdecode.report.within.sweeps import sweep_section
from voxdecode.report.within.variants import variant_sections
from voxdecode.report.within.verdicts import lead, verdicts
from voxdecode.report.within.wording import notices as design_notices


def roi_page(analysis: RoiAnalysis) -> Page:
    results = Results(analysis)
    sections = [
        decoding_section(results),
        audit_section(results),
        *variant_sections(results),
        sweep_section(results),
        *published_sections(results),
        confusion_section(results),
        regions_section(results),
    ]
    notices = design_notices(results)
    if analysis.preprocess:
        sections.append(preprocessing_section(results.folder, results.subjects))
        notices += preprocessing_notices(results.folder, results.subjects)
    paragraphs, references = methods(results)
    return Page(
        lead(results),
        verdicts(results),
        sections,
        paragraphs,
        references,
        notices,
    )
