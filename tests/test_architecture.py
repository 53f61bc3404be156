import ast
import re
from collections import defaultdict

import yaml

from voxdecode.locations import PACKAGE, WORKFLOW_ROOT


def documented_layers():
    page = (WORKFLOW_ROOT / "docs/architecture.md").read_text()
    rows = page.split("## The library")[1].split("## The types")[0].splitlines()
    return [
        name
        for row in rows
        if row.startswith("| `")
        for name in re.findall(r"`(\w+)`", row.split("|")[1])
    ]


def test_imports_point_the_way_that_the_docs_say():
    layers, backwards = documented_layers(), []
    assert set(layers) == {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    for place, package in enumerate(layers):
        banned = tuple(f"voxdecode.{later}." for later in layers[place + 1 :])
        if package != "hooks":
            banned += ("snakemake",)
        for path in (PACKAGE / package).rglob("*.py"):
            backwards += [
                (str(path.relative_to(PACKAGE)), node.module)
                for node in ast.walk(ast.parse(path.read_bytes()))
                if isinstance(node, ast.ImportFrom) and f"{node.module}.".startswith(banned)
            ]
    assert not backwards


def rule_files():
    return {path.name: path.read_text() for path in WORKFLOW_ROOT.glob("workflow/rules/*.smk")}


def test_no_rule_file_takes_a_name_that_another_uses():
    """They share one namespace, in which the last definition would silently win."""
    origins = defaultdict(set)
    for file, text in rule_files().items():
        for function, constant in re.findall(r"^(?:def (\w+)|(\w+) =)", text, re.MULTILINE):
            origins[function or constant].add(file)
        for module, names in re.findall(r"^from (\S+) import (\([^)]+|.+)", text, re.MULTILINE):
            for name in re.findall(r"(?:\w+ as )?(\w+)", names):
                origins[name].add(module)
    assert not {name: places for name, places in origins.items() if len(places) > 1}


def test_the_slurm_profile_groups_rules_that_exist():
    rules = re.findall(r"^(?:use rule \w+ as|rule) (\w+)", "".join(rule_files().values()), re.M)
    profile = yaml.safe_load((WORKFLOW_ROOT / "profiles/slurm/config.yaml").read_text())
    assert set(profile["groups"]) <= set(rules)
    assert set(profile["group-components"]) == set(profile["groups"].values())
