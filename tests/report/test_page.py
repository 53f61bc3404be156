import os
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nibabel.affines import from_matvec

from voxdecode.config.resolve import resolve
from voxdecode.data.volume import Volume
from voxdecode.report.brain.figure import brain_figure
from voxdecode.report.brain.maps import BrainMap, Scale
from voxdecode.report.brain.slices import slices
from voxdecode.report.html import write_report
from voxdecode.report.page import Figure, Page, Section, Table, p_phrase
from voxdecode.report.style import colour, panels
from voxdecode.tidy import write_tidy

PEAK = (-42, -20, 10)
CLICKS = """<script>
document.querySelector(".viewer").open = true;
document.querySelector("th").click();
</script>"""


def blob(flip, mni):
    affine = from_matvec(np.diag([6 * flip, 6, 6]), [-60 * flip, -80, -20])
    space = Volume.of(np.ones((21, 21, 12), bool), affine, mni)
    return space, 0.75 * (np.linalg.norm(space.positions() - PEAK, axis=1) < 1)


def written(folder, items, figure=None):
    write_tidy(pd.DataFrame({"path": ["p"], "sha256": ["0"]}), folder / "checksums.tsv")
    page = Page("lead", [], [Section("s", items)], [], [], figure=figure)
    write_report(page, replace(resolve({})["analyses"][0], folder=str(folder)))
    return (folder / "report.html").read_text()


@pytest.mark.parametrize(
    ("p", "text"),
    [
        (1 / 1001, "p < 0.001"),
        (0.0123, "p = 0.012"),
        (0.0504, "p = 0.0504"),
        (0.5, "p = 0.50"),
        (1 / 101, "p = 0.0099"),
    ],
)
def test_p_values_are_short_and_stay_on_their_side_of_a_threshold(p, text):
    assert p_phrase(p) == text


def test_a_narrow_drawing_is_not_blown_up_to_the_pages_width(tmp_path):
    drawing, axes = panels(1, 1, 2)
    axes[0, 0].imshow(np.eye(3))
    page = BeautifulSoup(written(tmp_path, [Figure("f", "c", drawing)]), "html.parser")
    assert int(page.find("img")["width"]) < 0.75 * 128 * drawing.get_figwidth()


def test_no_two_series_share_a_colour():
    assert len(set(map(colour, range(100)))) == 100


@pytest.mark.parametrize("mni", [True, False])
@pytest.mark.parametrize("flip", [1, -1])
def test_the_left_is_drawn_on_the_left_however_the_image_is_stored(flip, mni):
    space, values = blob(flip, mni)
    views = slices(space, None, values, wide=False)
    assert [view.name for view in views] == ["x = −42", "y = −20", "z = 10"]
    for view in views[1:]:
        across = np.nonzero(view.columns == values.argmax())[1]
        assert view.sides == ("L", "R") and across.max() < view.columns.shape[1] / 3


@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_character_that_no_font_has_is_named(tmp_path):
    drawing, axes = panels()
    axes[0, 0].set_title("face \N{CUNEIFORM SIGN AN}")
    assert "characters \N{CUNEIFORM SIGN AN}, so" in written(tmp_path, [Figure("f", "c", drawing)])


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_viewer_reads_out_the_peak_and_tables_sort_by_number(tmp_path):
    figure = brain_figure("map", "c", [BrainMap("t", *blob(-1, True))], Scale("Score"))
    table = Table("t", "c", pd.DataFrame({"p": ["0.50", "n/a", "0.001", "< 0.001", "10"]}))
    page = written(tmp_path, [table], figure)
    assert not re.search(r'(src|href)="http', page)
    (tmp_path / "clicked.html").write_text(page + CLICKS)
    flags = "--headless --disable-gpu --disable-background-networking --disable-component-update"
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path}/profile", "--dump-dom"]
    if os.geteuid() == 0:
        command.append("--no-sandbox")
    command += ["--virtual-time-budget=60000", (tmp_path / "clicked.html").as_uri()]
    shown = BeautifulSoup(subprocess.check_output(command, timeout=120), "html.parser")
    assert shown.output.text == "x = -42, y = -20, z = 10. Score: 0.75"
    assert [cell.text for cell in shown.tbody("td")] == ["< 0.001", "0.001", "0.50", "10", "n/a"]
