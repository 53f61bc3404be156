"""Write a report as one self-contained page, with its tables and figures beside it."""

import base64
import json
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jinja2
import yaml
from matplotlib.image import imread

from voxdecode.config.settings import Analysis
from voxdecode.report.credit import credited
from voxdecode.report.export import DPI, full_caption, save_figure, save_table
from voxdecode.report.fonts import find_fonts
from voxdecode.report.page import Figure, Page, Table, Viewer
from voxdecode.report.provenance import stage_times, versions
from voxdecode.tidy import read_tidy

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    trim_blocks=True,
    undefined=jinja2.StrictUndefined,
)


# Named here so that editing one redraws the reports.
INCLUDED = ("page.css", "tables.js", "viewer.js")


def write_report(page: Page, analysis: Analysis) -> None:
    """Write report.html, summary.json, tables/ and figures/ into the analysis's folder."""
    folder, simulated = Path(analysis.folder), analysis.simulated
    page = credited(page, analysis)
    page = _save_items(page, folder, simulated)
    summary = {
        **{key: getattr(analysis, key) for key in ("name", "kind", "simulated")},
        "lead": page.lead,
        "verdicts": [asdict(verdict) for verdict in page.verdicts],
    }
    (folder / "summary.json").write_text(json.dumps(summary, indent=2))
    inputs = read_tidy(folder / "checksums.tsv").set_axis(["File", "SHA-256"], axis="columns")
    _render_page(
        page,
        folder,
        folder / "report.html",
        summary,
        settings=yaml.safe_dump(asdict(analysis), allow_unicode=True, default_flow_style=None),
        provenance=[stage_times(folder / "logs"), versions(), Table("inputs", "Inputs.", inputs)],
    )


def write_page(page: Page, title: str, path: Path, simulated: bool) -> None:
    """Write a page that belongs to no analysis, and nothing beside it."""
    summary = {"name": title, "simulated": simulated, "verdicts": []}
    with TemporaryDirectory() as scratch:
        page = _save_items(page, Path(scratch), simulated)
        _render_page(page, Path(scratch), path, summary, provenance=[])


def write_index(summaries: list[str], path: str) -> None:
    """Write the page that lists every analysis's verdicts and links to its report."""
    loaded = [json.loads(Path(summary).read_text()) for summary in summaries]
    _render("index.html.jinja", Path(path), title="Results", summaries=loaded)


def _save_items(page: Page, folder: Path, simulated: bool) -> Page:
    """Write tables/ and figures/, and return the page with any notice on them."""
    items = [item for section in page.sections for item in section.items]
    if page.figure:
        items.append(page.figure)
    if missing := find_fonts(item.drawing for item in items if isinstance(item, Figure)):
        notice = (
            f"No installed font has the characters {' '.join(missing[:20])}, so the figures show "
            "boxes in their place. Install one, such as Noto Sans, and delete report.html."
        )
        page = replace(page, notices=[*page.notices, notice])
    for kind in ("tables", "figures"):
        (folder / kind).mkdir(exist_ok=True)
    for item in items:
        if isinstance(item, Table):
            save_table(item, folder / "tables", simulated)
        elif isinstance(item, Figure):
            save_figure(item, folder / "figures", simulated)
    return page


def _render_page(
    page: Page, folder: Path, path: Path, summary: dict[str, Any], **values: Any
) -> None:
    def embedded(figure: Figure) -> tuple[str, float]:
        """The image, and its width in inches once its margins are cut."""
        png = folder / "figures" / f"{figure.name}.png"
        return base64.b64encode(png.read_bytes()).decode(), imread(png).shape[1] / DPI

    images: dict[str, str] = {}

    def image_ids(viewer: Viewer) -> list[str]:
        return [images.setdefault(image, f"image-{len(images)}") for image in viewer.images]

    _render(
        "report.html.jinja",
        path,
        title=summary["name"],
        summary=summary,
        page=page,
        embedded=embedded,
        image_ids=image_ids,
        images=images,
        caption=lambda item: full_caption(item, summary["simulated"]),
        **values,
    )


def _render(template: str, path: Path, **values: Any) -> None:
    page = TEMPLATES.get_template(template).render(layout="layout.html.jinja", **values)
    path.write_text(page, encoding="utf-8")
