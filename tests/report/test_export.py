from dataclasses import replace

import pandas as pd

from voxdecode.config.resolve import resolve
from voxdecode.locations import file_name
from voxdecode.report.html import write_report
from voxdecode.report.page import Figure, Page, Section, Table, Verdict
from voxdecode.report.style import panels
from voxdecode.tidy import read_tidy, write_tidy

NAMES = ["<script>x</script>", "=1+1", r"$\bad{$ a|b_c", "-0.5 to -0.1"]


def test_names_stay_text_and_simulated_output_says_so(tmp_path):
    drawing, axes = panels()
    axes[0, 0].set_title(NAMES[2])
    items = [Table("t", NAMES[0], pd.DataFrame({"label": NAMES})), Figure("f", '"quoted"', drawing)]
    page = Page("lead", [Verdict(NAMES[0], "no", "h", "d")], [Section("s", items)], [], [])
    write_tidy(pd.DataFrame({"path": ["p"], "sha256": ["0"]}), tmp_path / "checksums.tsv")
    (analysis,) = resolve({})["analyses"][:1]
    write_report(page, replace(analysis, folder=str(tmp_path)))

    assert NAMES[0] not in (tmp_path / "report.html").read_text()
    cells = read_tidy(tmp_path / "tables/t.tsv")["label"]
    assert list(cells) == [NAMES[0], "'=1+1", *NAMES[2:]]
    assert r"a\|b\_c" in (tmp_path / "tables/t.md").read_text()
    assert r"\$\textbackslash{}bad\{\$" in (tmp_path / "tables/t.tex").read_text()
    for name in ("report.html", "tables/t.tsv", "tables/t.md", "tables/t.tex", "figures/f.rst"):
        assert "simulated" in (tmp_path / name).read_text().lower()
    assert drawing.texts[0].get_text() == "SIMULATED DATA"


def test_tidy_files_keep_names_as_written(tmp_path):
    frame = pd.DataFrame({"subject": ["01", "1"], "label": ["NA", 'a "b"\tc'], "p": [0.5, None]})
    write_tidy(frame, tmp_path / "t.tsv")
    pd.testing.assert_frame_equal(read_tidy(tmp_path / "t.tsv"), frame)


def test_file_names_are_distinct_single_components():
    names = [file_name(text) for text in ("V1/V2", "V1_V2", "V1 V2", "..", "a" * 300)]
    assert len(set(names)) == 5
    assert not any("/" in name or "." in name or len(name) > 80 for name in names)
