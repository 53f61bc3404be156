import argparse
import re
from dataclasses import replace

import pytest
import yaml
from support import bids
from support.maps import Lab

from voxdecode.commands import check
from voxdecode.config.schema import load_schema
from voxdecode.costs.kinds import stages_of
from voxdecode.costs.multilabel import LABELLING_SECONDS
from voxdecode.costs.steps import all_steps
from voxdecode.errors import InputError
from voxdecode.plan import make_plan


def run_check(*arguments):
    parser = argparse.ArgumentParser()
    check.add_arguments(parser)
    check.main(parser.parse_args(map(str, arguments)))


@pytest.fixture
def analyses(tmp_path):
    betas = bids.write_betas(tmp_path / "spm")
    return [
        Lab(tmp_path).analysis(),
        {"name": "regions", "kind": "roi", "betas": betas, "rois": bids.ROIS},
        {"name": "search", "kind": "searchlight", "betas": betas},
    ]


def write(folder, analyses):
    config = {"results": str(folder / "results"), "analyses": analyses}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return folder / "config.yaml"


@pytest.mark.parametrize("flag", [[], ["--configfile"]])
def test_sound_data_are_described_and_nothing_is_written(tmp_path, analyses, capsys, flag):
    run_check(*flag, write(tmp_path, analyses))
    printed = capsys.readouterr().out
    assert "12 samples, 60 voxels, 4 labels" in printed
    assert "3-way: face, house, shoe" in printed
    assert len(re.findall(r"Memory: about \d", printed)) == 3
    assert re.search(r"Estimated time: about \d", printed)
    assert not (tmp_path / "results").exists()


def test_problems_of_all_analyses_come_at_once(tmp_path, analyses):
    (tmp_path / "maps/go_01.nii").unlink()
    analyses[1]["categories"] = [{"name": "pair", "conditions": ["face", "huose"]}]
    with pytest.raises(InputError, match=r"(?s)go_01.nii: there is no such.*Did you mean 'house'"):
        run_check(write(tmp_path, analyses))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"seed: 0\nanalyses:\n\t- name: a\n", "line 3: this is not valid YAML"),
        ("results: résultats".encode("cp1252"), "reads only UTF-8"),
        (b"", "it holds no keys"),
    ],
)
def test_configs_that_cannot_be_read(tmp_path, content, message):
    (tmp_path / "config.yaml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        run_check(tmp_path / "config.yaml")


def test_the_null_is_estimated_in_proportion_to_the_permutations(analyses):
    plan = make_plan({"analyses": analyses})
    for name, analysis in plan.analyses.items():
        costs = [
            all_steps(stages_of(replace(analysis, permutations=count), plan.surveys[name]))
            for count in (10_000, 20_000, 30_000)
        ]
        few, some, many = (sum(step.cpu for step in steps) for steps in costs)
        assert 0 < some - few == pytest.approx(many - some)


def test_every_model_has_a_measured_cost():
    models = load_schema("multilabel")["properties"]["models"]["items"]["enum"]
    assert set(LABELLING_SECONDS) == set(models)
