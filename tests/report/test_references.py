"""Reports list exactly the works that they cite."""

import pytest

from voxdecode.config.settings import Analysis
from voxdecode.report.credit import credited
from voxdecode.report.page import Page
from voxdecode.report.references import SOFTWARE, cited_in


def test_each_cited_work_is_listed_once_by_author():
    paragraphs = [f"We used {SOFTWARE}.", "Patterns (Haufe et al., 2014).", SOFTWARE]
    assert [entry.split()[0] for entry in cited_in(paragraphs)] == ["Haufe", "Mölder"]


@pytest.mark.parametrize(
    ("keys", "said", "authors"),
    [
        ({"source": "openfmri-components"}, "OpenfMRI", ["Mensch", "Poldrack"]),
        ({"source": "openfmri-maps"}, "collection 1952", ["Gorgolewski", "Poldrack"]),
        ({"source": "neurovault", "collection": 7}, "collection 7", ["Gorgolewski"]),
        ({"source": "haxby2001"}, "ds000105", ["Haxby"]),
        ({"source": None, "bids": "."}, "'Faces' (doi:10.0/x). Its authors ask: Cite us.", []),
        ({"source": "simulated"}, "", []),
    ],
)
def test_reports_credit_their_data(tmp_path, monkeypatch, keys, said, authors):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dataset_description.json").write_text(
        '{"Name": "Faces", "DatasetDOI": "doi:10.0/x", "HowToAcknowledge": "Cite us."}'
    )
    page = credited(Page("", [], [], [], []), Analysis.given(keys | {"simulated": False}))
    assert said in "".join(page.methods)
    assert sorted(entry.split()[0] for entry in page.references) == authors
