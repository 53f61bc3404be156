"""The methods text follows what was done."""

from support.bids import write_betas, write_bids
from support.extraction import Extraction

from voxdecode.report.patterns import patterns_methods


def text(**keys):
    return patterns_methods(Extraction(**keys).analysis)


def test_volumes(original):
    assert "shifted by 5 s" in text(bids=original)
    papers = text(bids=original, delay=0, drop_volumes=2, exclude_runs="run-1")
    assert "less the first 2" in papers and "run-1" in papers and "shifted" not in papers


def test_betas(tmp_path):
    estimated = text(bids=write_bids(tmp_path, design="trials"))
    assert "least squares separate" in estimated and "128 s" in estimated
    assert "trend" not in text(betas=write_betas(tmp_path))
