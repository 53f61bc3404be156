"""Write configuration.md from the schemas: `python docs/write_configuration.py`."""

import json
from collections.abc import Iterator
from pathlib import Path

import yaml

from voxdecode.config.schema import KINDS, Schema
from voxdecode.locations import WORKFLOW_ROOT

PAGE = Path(__file__).with_name("configuration.md")
INTRODUCTION = """\
# Configuration

A config is a YAML file with a list of `analyses`. An explicit key wins over the `preset`, which
wins over the defaults. Relative paths in a config start at the working folder, and paths in a table
at that table's folder. [Your own data](your-data.md) has worked examples.

`docs/write_configuration.py` writes this page from `workflow/schemas`, so edit those.
"""


def rows(schema: Schema, prefix: str = "") -> Iterator[str]:
    for key, rule in schema.get("properties", {}).items():
        default = "required" if key in schema.get("required", []) else ""
        if "default" in rule:
            default = "`" + json.dumps(rule["default"]).replace('"', "") + "`"
        meaning = " ".join(
            f"{rule['description']} {rule.get('items', {}).get('description', '')}".split()
        )
        yield f"| `{prefix}{key}` | {values(rule)} | {default} | {meaning} |"
        yield from rows(rule.get("items", rule), f"{prefix}{key}.")


def values(rule: Schema) -> str:
    if "enum" in rule:
        return ", ".join(f"`{value}`" for value in rule["enum"])
    if "const" in rule:
        return f"`{rule['const']}`"
    if "type" not in rule:
        return " or ".join(map(values, rule["anyOf"]))
    if rule["type"] == "array":
        return f"list of {values(rule['items'])}"
    names = {"string": "text", "object": "keys", "boolean": "`true`, `false`"}
    name = rule.get("format") or names.get(rule["type"], rule["type"])
    return f"{name}, at most {rule['maximum']}" if "maximum" in rule else name


def page() -> str:
    workflow, parts = WORKFLOW_ROOT / "workflow", [INTRODUCTION]
    for name in dict.fromkeys(["config", *(part for kind in KINDS.values() for part in kind)]):
        schema = yaml.safe_load((workflow / "schemas" / f"{name}.schema.yaml").read_bytes())
        table = ["| key | values | default | meaning |", "|---|---|---|---|", *rows(schema)]
        if borrowed := [f"`{key}`" for keys in schema.get("borrows", {}).values() for key in keys]:
            table += ["", f"These are as in the other kinds: {', '.join(borrowed)}."]
        parts.append("\n".join([f"## {schema['title']}", "", *table, ""]))
    for preset in sorted((workflow / "presets").glob("*.yaml")):
        parts.append(f"## Preset `{preset.stem}`\n\n```yaml\n{preset.read_text()}```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
