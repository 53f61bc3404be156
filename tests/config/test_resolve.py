import re
import runpy
import subprocess
import sys
from dataclasses import fields

import pytest
import yaml
from support.bids import write_betas
from support.designs import random_design, write_study

from voxdecode.config.file import as_written, read_config
from voxdecode.config.resolve import resolve
from voxdecode.config.schema import KINDS, load_schema
from voxdecode.config.settings import SETTINGS
from voxdecode.errors import InputError
from voxdecode.locations import WORKFLOW_ROOT
from voxdecode.plan import make_plan


def analysis(text):
    return resolve(yaml.safe_load(f"analyses: [{{{text}}}]"))["analyses"][0]


def test_explicit_keys_beat_the_preset_which_beats_the_defaults():
    plain = analysis("name: a, kind: multilabel")
    preset = analysis("name: a, kind: multilabel, preset: koyejo2013, splits: [study]")
    assert (plain.scaling, plain.permutations) == ("unit", 1000)
    assert (preset.scaling, preset.splits) == ("none", ["study"])


def test_values_are_read_as_they_were_meant():
    found = analysis(
        "name: 2013, kind: Multilabel, permutations: 1e3, models: SVM, alpha: 1e-2, mask: "
    )
    assert (found.name, found.permutations, found.alpha) == ("2013", 1000, 0.01)
    assert (found.models, found.mask) == (["svm"], None)


def test_leading_zeros_need_no_quotes(tmp_path):
    text = (
        "seed: 1\nanalyses:\n- {name: 1_2, kind: roi, subjects: [01, 010, 1], permutations: 1_000,"
        " rois: [{name: a, mask: m, labels: [010]}, {name: b, center: [+4, -010, 0], radius: 5}]}"
    )
    (path := tmp_path / "config.yaml").write_text(text)
    from_snakemake = yaml.safe_load(text) | {"seed": 7}
    config = resolve(as_written(from_snakemake, [path]))
    (found,) = config["analyses"]
    assert (config["seed"], found.name, found.permutations) == (7, "1_2", 1000)
    assert found.subjects == ["01", "010", "1"]
    assert (found.rois[0].labels, found.rois[1].center) == ([10], [4, -10, 0])


def test_a_key_that_would_silently_replace_another_is_refused(tmp_path):
    (path := tmp_path / "config.yaml").write_text("analyses:\n- name: a\n  kind: roi\n  name: b")
    with pytest.raises(InputError, match="line 4: the key 'name' is also on line 2"):
        read_config(path)


@pytest.mark.parametrize("kind", KINDS)
def test_the_typed_settings_hold_every_key_of_the_schemas(kind):
    keys = load_schema(*KINDS[kind])["properties"]
    assert set(keys) <= {field.name for field in fields(SETTINGS[kind])}


def test_no_analyses_means_the_demo():
    config = resolve({"results": "elsewhere"})
    assert all(a.simulated and a.folder.startswith("elsewhere/") for a in config["analyses"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name: a, kind: multilabel, permutation: 5", "Did you mean 'permutations'"),
        ("name: a, kind: multilable", "Did you mean 'multilabel'"),
        ("name: a, kind: multilabel, models: [rigde]", "'models', item 1.*Did you mean 'ridge'"),
        ("name: a, kind: multilabel, preset: zhang2017", "koyejo2013"),
        ("name: a, kind: multilabel, permutations: 1e7", "maximum of 100000"),
        ("name: ../a, kind: multilabel", "Use letters"),
        ("kind: multilabel, seeds: 1", "2 problems"),
        ("name: a, kind: roi, rois: [{name: b, center: [0, 0, 0]}]", "`center` and `radius`"),
        ("name: a, kind: roi, rois: [{name: b, mask: m}, {name: B, mask: m}]", "used twice"),
        ("name: a, kind: searchlight, categories: [{name: c, conditions: [a, null]}]", "quotes"),
    ],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        analysis(text)


def test_paths_that_snakemake_would_misread_are_refused(tmp_path):
    with pytest.raises(InputError, match="braces"):
        make_plan({"analyses": [write_study(tmp_path / "my {data}", random_design(0))]})


def test_the_reference_page_follows_the_schemas():
    writer = runpy.run_path(str(WORKFLOW_ROOT / "docs/write_configuration.py"))
    assert writer["PAGE"].read_text(encoding="utf-8") == writer["page"]()


def test_the_workflow_reads_unquoted_subjects_as_written(tmp_path):
    write_betas(tmp_path, subjects=("010", "8"), n_runs=2)
    keys = "name: a, kind: searchlight, betas: betas.tsv, subjects: [010]"
    (tmp_path / "c.yaml").write_text(f"analyses: [{{{keys}}}]")
    command = [sys.executable, "-m", "snakemake", "-n", "-s", WORKFLOW_ROOT / "Snakefile"]
    printed = subprocess.check_output([*command, "--configfile", "c.yaml"], cwd=tmp_path, text=True)
    assert set(re.findall(r"subject=(\d+)", printed)) == {"010"}
