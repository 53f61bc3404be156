"""The manual's examples work as they are printed."""

import re

import pytest
import yaml
from support.workflow import ROOT

from voxdecode.config.resolve import resolve


def test_the_false_positive_example_prints_what_the_page_shows(capsys):
    page = (ROOT / "docs/false-positives.md").read_text()
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.S))
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print.*  # (.*)", code)


@pytest.mark.parametrize("page", ["roi", "searchlight", "distances", "prediction", "surfaces"])
def test_the_guides_configs_are_valid(page):
    """A bare list of analyses stands alone, and bare keys join an ROI analysis."""
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.S)
    assert blocks
    for keys in map(yaml.safe_load, blocks):
        if isinstance(keys, list):
            keys = {"analyses": keys}
        elif "analyses" not in keys:
            usual = {"name": "a", "kind": "roi", "rois": [{"name": "r", "mask": "r.nii"}]}
            keys = {"analyses": [usual | keys]}
        assert resolve(keys)["analyses"]
