"""What a report holds. All text is plain: the writers escape it for each format."""

from dataclasses import dataclass, field
from typing import Any, Literal

import matplotlib.figure
import pandas as pd


@dataclass(frozen=True)
class Table:
    name: str  # of its files in tables/
    caption: str
    frame: pd.DataFrame  # as it is shown: headers in words, cells formatted, no index


@dataclass(frozen=True)
class Viewer:
    """What viewer.js needs to let the reader click through a figure's maps."""

    settings: dict[str, Any]
    images: list[str]  # gzip in base64; the page holds equal ones once


@dataclass(frozen=True)
class Figure:
    name: str  # of its files in figures/
    caption: str
    drawing: matplotlib.figure.Figure
    viewer: Viewer | None = None


@dataclass(frozen=True)
class Section:
    title: str
    items: list[str | Table | Figure]  # a string is a paragraph
    folded: bool = False  # shown on a click, for what few readers need


@dataclass(frozen=True)
class Verdict:
    subject: str  # a model or an ROI
    outcome: Literal["yes", "no", "caution"]
    headline: str  # a few words, such as "Not decoded"
    detail: str  # the effect, the test, the controls and the baselines


@dataclass(frozen=True)
class Page:
    lead: str  # one or two sentences: what was decoded, and which test decides
    verdicts: list[Verdict]
    sections: list[Section]
    methods: list[str]  # paragraphs, written from what was run
    references: list[str]
    notices: list[str] = field(default_factory=list)  # what limits the verdicts
    figure: Figure | None = None  # stands beside the verdicts, on the first screen


def number(value: float, digits: int = 2) -> str:
    return "n/a" if pd.isna(value) else f"{value:z.{digits}f}"


def percent(share: float, digits: int = 1) -> str:
    return "n/a" if pd.isna(share) else f"{100 * share:z.{digits}f}%"


def p_text(p: float) -> str:
    """For a table's cell. A p near a usual threshold keeps the digits that show its side."""
    if pd.isna(p):
        return "n/a"
    if p < 0.001:
        return "< 0.001"
    short = f"{p:.3f}" if p < 0.1 else f"{p:.2f}"
    if short not in ("0.010", "0.050"):
        return short
    return f"{p:.4f}".rstrip("0") if abs(p - float(short)) >= 5e-5 else f"{p:.5g}"


def p_phrase(p: float) -> str:
    """For a sentence: "p < 0.001" or "p = 0.012"."""
    return f"p {p_text(p)}" if p < 0.001 else f"p = {p_text(p)}"
