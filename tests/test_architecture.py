import ast
import re

from voxdecode.locations import PACKAGE, WORKFLOW_ROOT


def documented_layers():
    page = (WORKFLOW_ROOT / "docs/architecture.md").read_text()
    rows = page.split("## The library")[1].split("## The rules")[0].splitlines()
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
