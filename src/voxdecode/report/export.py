"""Save tables and figures as the files that go into a manuscript."""

import re
from pathlib import Path

import pandas as pd

from voxdecode.report.page import Figure, Table
from voxdecode.report.style import COLOURS
from voxdecode.tidy import write_tidy

SIMULATED = "Simulated data."
DPI = 200
LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "×": r"$\times$",
    "−": "$-$",
    "α": r"$\alpha$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
}
# A spreadsheet runs a cell that starts like a formula, unless it is only a number or an interval.
FORMULA = re.compile(r"\s*([=@]|[+-](?![\d.]([-+\d.,%()\[\] e]|to)*$))")


def full_caption(item: Table | Figure, simulated: bool) -> str:
    return f"{SIMULATED} {item.caption}" if simulated else item.caption


def save_table(table: Table, folder: Path, simulated: bool) -> None:
    """Write NAME.tsv, NAME.md and NAME.tex."""
    caption, cells = full_caption(table, simulated), table.frame.map(str)
    inert = cells.map(_not_a_formula).rename(columns=_not_a_formula)
    write_tidy(inert, folder / f"{table.name}.tsv", simulated)
    (folder / f"{table.name}.md").write_text(_markdown(cells, caption), encoding="utf-8")
    (folder / f"{table.name}.tex").write_text(_latex(cells, caption), encoding="utf-8")


def save_figure(figure: Figure, folder: Path, simulated: bool) -> None:
    """Write NAME.png, NAME.pdf and the caption as NAME.rst, which `snakemake --report` shows."""
    drawing, stem = figure.drawing, folder / figure.name
    if simulated:
        drawing.text(1, 1, "SIMULATED DATA", ha="right", va="bottom", color=COLOURS[1])
    drawing.set_dpi(DPI)
    # Laying out costs as much as drawing, so it is done once for both files.
    if engine := drawing.get_layout_engine():
        engine.execute(drawing)
        drawing.set_layout_engine(None)
    box = drawing.get_tightbbox().padded(0.08)
    drawing.savefig(f"{stem}.png", dpi=DPI, bbox_inches=box)
    drawing.savefig(f"{stem}.pdf", bbox_inches=box, metadata={"CreationDate": None})
    Path(f"{stem}.rst").write_text(_unmarked(full_caption(figure, simulated)), encoding="utf-8")


def _not_a_formula(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) else text


def _unmarked(text: str) -> str:
    """Escape what Markdown and reStructuredText would read as markup."""
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(text.split()))


def _markdown(cells: pd.DataFrame, caption: str) -> str:
    plain = cells.map(_unmarked).rename(columns=_unmarked)
    return f"{_unmarked(caption)}\n\n{plain.to_markdown(index=False, disable_numparse=True)}\n"


def _latex(cells: pd.DataFrame, caption: str) -> str:
    def escape(text: str) -> str:
        return text.translate(str.maketrans(LATEX))

    return cells.map(escape).rename(columns=escape).to_latex(index=False, caption=escape(caption))
