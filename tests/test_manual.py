"""The manual's worked example prints what its comments say."""

import re

from support.workflow import ROOT


def test_the_false_positive_example_prints_what_the_page_shows(capsys):
    page = (ROOT / "docs/false-positives.md").read_text()
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.S))
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print.*  # (.*)", code)
