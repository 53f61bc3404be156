"""Reports list exactly the works that they cite."""

from voxdecode.report.references import SOFTWARE, cited_in


def test_each_cited_work_is_listed_once_by_author():
    paragraphs = [f"We used {SOFTWARE}.", "Patterns (Haufe et al., 2014).", SOFTWARE]
    assert [entry.split()[0] for entry in cited_in(paragraphs)] == ["Haufe", "Mölder"]
