"""A real raw run with its T1, from the scanner to the verdicts."""

import json

import pandas as pd
import pytest
import yaml
from support.workflow import run_workflow


@pytest.mark.slow
def test_categories_are_decoded_in_ventral_cortex_and_not_in_white_matter(shared, tmp_path):
    (analysis,) = yaml.safe_load((shared / "configs/forrest.yaml").read_text())["analyses"]
    analysis |= {"bids": str(shared / "data/forrest"), "fractions": [1.0], "permutations": 199}
    run_workflow(tmp_path, [analysis])
    folder = tmp_path / "results/forrest"

    accuracy = pd.read_csv(folder / "accuracy.tsv", sep="\t").groupby("roi")["accuracy"].mean()
    print(accuracy)
    assert accuracy["ventral"] > 0.38  # chance is one in six
    assert accuracy["white matter"] < 0.27
    verdicts = json.loads((folder / "summary.json").read_text())["verdicts"]
    assert [verdict["outcome"] for verdict in verdicts] == ["yes", "no"]

    work = folder / "work/preprocessed/02"
    for name in ("normalisation", "coregistration"):
        agreement = pd.read_csv(work / f"{name}.tsv", sep="\t")["agreement"].item()
        print(name, agreement)
        assert agreement > 0.5
