"""Say where an analysis's data came from, and cite them."""

from dataclasses import replace
from pathlib import Path

from voxdecode.config.settings import Analysis
from voxdecode.inputs.bold.folders import description_of
from voxdecode.report.page import Page
from voxdecode.report.references import cited_in
from voxdecode.sources.facts import OPENFMRI_COLLECTION

OPENFMRI = "The maps were OpenfMRI's (Poldrack et al., 2013)"
NEUROVAULT = "collection {} of NeuroVault (Gorgolewski et al., 2015)"
ORIGINS = {
    "haxby2001": "The data were those of Haxby et al. (2001), from OpenNeuro ds000105 3.0.0.",
    "openfmri-components": f"{OPENFMRI}, as the component loadings of Mensch et al. (2021).",
    "openfmri-maps": f"{OPENFMRI}, from {NEUROVAULT.format(OPENFMRI_COLLECTION)}.",
    "neurovault": f"The maps came from {NEUROVAULT}, whose page names their authors.",
}


def credited(page: Page, analysis: Analysis) -> Page:
    """Add a paragraph on the data, and its references, to the methods."""
    keys = vars(analysis)
    if analysis.source:
        origin = ORIGINS.get(analysis.source, "").format(keys.get("collection"))
    else:
        origin = _described(Path(keys["bids"])) if keys.get("bids") else ""
    if not origin or analysis.simulated:
        return page
    references = list(dict.fromkeys([*page.references, *cited_in([origin])]))
    return replace(page, methods=[*page.methods, origin], references=references)


def _described(bids: Path) -> str:
    description = description_of(bids)
    name, doi, request = (
        " ".join(str(description.get(key) or "").split()).removeprefix("n/a")
        for key in ("Name", "DatasetDOI", "HowToAcknowledge")
    )
    if not (name and (doi or request)):
        return ""
    sentence = f"The data set was '{name}'{f' ({doi})' if doi else ''}."
    return f"{sentence} Its authors ask: {request}" if request else sentence
